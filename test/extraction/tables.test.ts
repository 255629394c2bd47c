import assert from 'node:assert/strict';
import fc from 'fast-check';
import { buildWorkbook } from './fixtures.js';
import { assertUnreadable, extract, readHere } from './support.js';

const csv = (...lines: string[]) => readHere('a.csv', lines.join('\n'));

async function column(values: string[], separator = ',') {
  const { rows, warnings } = await csv(
    `name${separator}value`,
    ...values.map((value, index) => `item ${index}${separator}"${value}"`),
  );
  return { values: rows.map((row) => row.value), warning: warnings.join() };
}

describe('typing a column', () => {
  for (const [written, values] of [
    [
      ['1,234.50', '-7', '.5'],
      [1234.5, -7, 0.5],
    ],
    [
      ['1.234,50 €', '3 €'],
      [1234.5, 3],
    ],
    [
      ['$1,234', '($5)', '-$6'],
      [1234, -5, -6],
    ],
    [
      ['1 234,5', "2'000", '−3', '4-'],
      [1234.5, 2000, -3, -4],
    ],
    [
      ['776', '1,158'],
      [776, 1158],
    ],
    [
      ['1.234', '2.5e3'],
      [1.234, 2500],
    ],
    [
      ['1', 'N/A', '-', 'null', '', '2'],
      [1, undefined, undefined, undefined, undefined, 2],
    ],
    [
      ['red', 'N/A'],
      ['red', 'N/A'],
    ],
    [
      ['007', '12', '13'],
      ['007', '12', '13'],
    ],
    [
      ['9007199254740993', '1'],
      ['9007199254740993', '1'],
    ],
    [['+4930123456'], ['+4930123456']],
    [
      ['TRUE', 'false'],
      [true, false],
    ],
    [
      ['03/04/2026', '31/01/2026'],
      ['2026-04-03', '2026-01-31'],
    ],
    [
      ['3/4/2026', '1/31/2026 1:05 PM'],
      ['2026-03-04', '2026-01-31T13:05:00'],
    ],
    [
      ['03.04.2026', '3. März 2026', 'Apr 3, 2026'],
      ['2026-04-03', '2026-03-03', '2026-04-03'],
    ],
    [
      ['2026/4/3', '2026-04-03 10:00+0200'],
      ['2026-04-03', '2026-04-03T10:00:00+02:00'],
    ],
  ] as [string[], unknown[]][]) {
    it(`reads ${written.join(' ¦ ')}`, async () => {
      assert.deepEqual(await column(written), { values, warning: '' });
    });
  }

  for (const [written, cause, separator] of [
    [['03/04/2026', '05/06/2026'], /day or the month first/],
    [['31/01/2026', '01/31/2026'], /has the day first/],
    [['1,234', '5,678'], /thousands or decimals/],
    [['1.234', '5.678'], /thousands or decimals/, ';'],
    [['1.5', '2,5'], /different decimal marks/],
    [['$1', '€2'], /mixes currencies/],
    [['1.10', '1.2', '1.2.3'], /"1.2.3" is not/],
    [['1,234', '5,678', 'pending'], /decimalMark "point"/],
    [['5 kg', '6 kg'], /unit/],
    [['about 5', '6'], /half of its values are numbers/],
  ] as [string[], RegExp, string?][]) {
    it(`keeps ${written.join(' ¦ ')} as text, and says why`, async () => {
      const { values, warning } = await column(written, separator);
      assert.deepEqual(values, written);
      assert.match(warning, /^Column "value" stays text/);
      assert.match(warning, cause);
    });
  }

  for (const [written, values, cause] of [
    [
      ['pending', '1,200.50', 'N/A', '3'],
      ['pending', 1200.5, undefined, 3],
      /except for "pending",/,
    ],
    [['1', '2', '3', 'about 3', 'tbd'], [1, 2, 3, 'about 3', 'tbd'], /"about 3" and 1 more/],
    [['31/1/2026', '1/2/2026', 'soon'], ['2026-01-31', '2026-02-01', 'soon'], /dates, except/],
  ] as [string[], unknown[], RegExp][]) {
    it(`types the rest of ${written.join(' ¦ ')}, and keeps the outlier`, async () => {
      const read = await column(written);
      assert.deepEqual(read.values, values);
      assert.match(read.warning, cause);
    });
  }

  it('types a column alike wherever its one word is', async () => {
    const property = fc.asyncProperty(
      fc.array(fc.integer({ min: 1, max: 999 }), { minLength: 2, maxLength: 8 }),
      fc.nat(),
      async (numbers, place) => {
        const values = numbers
          .map((number) => number + 0.25)
          .toSpliced(place % (numbers.length + 1), 0, 'pending');
        assert.deepEqual((await column(values.map(String))).values, values);
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 60 });
  });

  it('keeps as text the amounts whose cell formats differ in currency', async () => {
    const cell = (v, z) => ({ t: 'n', v, z });
    const sheet = [
      ['item', 'mixed', 'same'],
      ['pot', cell(5, '"$"#,##0.00'), cell(1, '[$€-407] 0')],
      ['jar', cell(7.5, '#,##0.00 [$€-407]'), cell(2, '0 "€"')],
    ];
    const { rows, warnings } = await readHere('a.xlsx', buildWorkbook({ sheet }));
    assert.deepEqual(rows, [
      { item: 'pot', mixed: '5 $', same: 1 },
      { item: 'jar', mixed: '7.5 €', same: 2 },
    ]);
    assert.match(warnings.join(), /"mixed" stays text: it mixes currencies/);
  });

  it('lets the last of many rows decide', async () => {
    const { values } = await column([...Array(9000).fill('1,234'), '1,5']);
    assert.deepEqual([values.length, values[0]], [9001, 1.234]);
  });
});

describe('finding the table', () => {
  const body = ['pot,1,10', 'jar,2,25', 'mug,4,30'];
  const records = [
    { item: 'pot', count: 1, price: 10 },
    { item: 'jar', count: 2, price: 25 },
    { item: 'mug', count: 4, price: 30 },
  ];
  const header = 'item,count,price';

  for (const [what, lines, kept] of [
    ['details of the export', ['By:,Ada', 'On:,2026-01-01', '', header, ...body], 'Ada'],
    [
      'details that look like a table',
      ['Report,Sales', 'From,2026-01-01', 'To,2026-02-01', header, ...body],
      'From',
    ],
    ['a title of two cells', ['The shop,,Spring', header, ...body], 'Spring'],
    ['units', [header, ',pcs,EUR', ...body], 'pcs'],
    ['a total', [header, ...body, 'Total,7,65'], 'Total | 7 | 65'],
    ['a total with no label', [header, ...body, ',7,65'], '7 | 65'],
    ['subtotals', [header, body[0], body[1], 'Subtotal,3,35', body[2], 'Total,7,65'], 'Subtotal'],
    ['a total and notes', [header, ...body, 'Sum,,65', 'Average,,21.7', '', 'Draft,,'], 'Average'],
    ['a note with no gap', [header, ...body, 'Source: the shop,,'], 'the shop'],
    ['a note with commas', [header, ...body, '', 'Source: the shop, 1, 2'], 'the shop'],
    ['a repeated header', [header, body[0], header, body[1], body[2]], 'count'],
    ['a legend', [header, ...body, '', 'sign,meaning', 'x,sold out'], 'x | sold out'],
  ] as [string, string[], string][]) {
    it(`keeps ${what} as text, outside the records`, async () => {
      const { rows, text } = await csv(...lines);
      assert.deepEqual(rows, records);
      assert.ok(text.includes(kept), text);
    });
  }

  it('finds the header of one column below a title', async () => {
    for (const clean of [
      ['weight', '1', '2', '3'],
      ['Name', 'Ada', 'Bob'],
      ['Contact', 'ada@example.org', 'bob@example.org'],
      ['due', '2026-01-31', 'N/A', '2026-02-28'],
    ]) {
      const expected = await csv(...clean);
      assert.deepEqual(expected.warnings, [], clean[0]);
      for (const title of [
        ['Report, spring 2026'],
        ['Spring report', ''],
        ['A list', 'Made by hand'],
      ]) {
        const { rows, text } = await csv(...title, ...clean);
        assert.deepEqual(rows, expected.rows, `${title} ${clean}`);
        assert.ok(text.includes(title[0]));
      }
    }
  });

  it('says so where the first line of one column may be a title', async () => {
    for (const lines of [
      ['Things to buy', 'Fruit', 'Apple', 'Pear'],
      ['Stock', 'weight', '1', '2'],
      ['Stock;May', 'weight', '1', '2'],
    ]) {
      const { warnings } = await csv(...lines);
      assert.match(warnings[0], /Row 1 was taken as the header. If it is a title/);
    }
  });

  it('keeps records that only look like notes or totals', async () => {
    assert.equal((await csv(header, ...body, 'vase,,')).rows.length, 4);
    assert.equal((await csv('n', '1', '2', '3')).rows.length, 3);
    assert.equal((await csv('x,y', '2001,2002', '5,6', '7,8')).rows.length, 3);
    assert.equal((await csv('film,n', 'Up,5', 'Total Recall,5', 'Jaws,4')).rows.length, 3);
    const { rows, warnings } = await csv('firm,staff', 'Shell,5', 'BP,4', 'Total,3');
    assert.equal(rows.length, 3);
    assert.match(warnings.join(), /labelled as totals.*row 4/);
  });

  it('gives final field names, in column order', async () => {
    const { items } = await csv(
      'id,ID,,_source,__proto__,2024,id_2',
      '1,2,3,4,5,6,7',
      '1,2,3,4,5,6,7',
    );
    assert.equal(
      items[0].json,
      '{"id":1,"ID_3":2,"column_3":3,"_source_2":4,"__proto__":5,"2024":6,"id_2":7}',
    );
  });

  it('numbers the columns of a table with no header', async () => {
    const { rows, warnings } = await csv(...body);
    assert.deepEqual(rows[0], { column_1: 'pot', column_2: 1, column_3: 10 });
    assert.match(warnings.join(), /No header row/);
  });

  it('is not misled by other separators in the values', async () => {
    assert.deepEqual((await csv('price', '1,5', '2,5')).rows, [{ price: 1.5 }, { price: 2.5 }]);
    assert.deepEqual((await csv('id,tags', '1,a;b;c', '2,d;e;f')).rows[0], {
      id: 1,
      tags: 'a;b;c',
    });
    assert.deepEqual((await readHere('a.tsv', 'a\tb\n"Big" Al\t1')).rows, [
      { a: '"Big" Al', b: 1 },
    ]);
  });

  it('names rows of the wrong length, and a quote that never closes', async () => {
    const { warnings } = await csv(header, ...body, 'cup,1,2,3', 'urn,5');
    assert.match(warnings.join(), /More cells.*row 5.*Fewer cells.*row 6/);
    await assertUnreadable(
      extract('a.csv', [header, ...body, '"cut'].join('\n')),
      /line 5 is never closed/,
    );
  });

  it('reads a quoted value that is longer than the window of the parser', async () => {
    const long = 'a line\n'.repeat(30_000).trim();
    const { rows } = await csv('id,text', '1,x', `2,"${long}"`, '3,y');
    assert.deepEqual(
      rows.map((row) => row.text),
      ['x', long, 'y'],
    );
  });

  it('gives the same records however the table was saved', async () => {
    const record = fc.record({
      Name: fc.stringMatching(/^Qu[a-zé,;|"\n ]{0,8}[a-z]$/),
      Amount: fc.integer({ min: -9_999_999, max: 9_999_999 }).map((cents) => cents / 100),
      Day: fc.integer({ min: 13, max: 28 }).map((day) => `2026-03-${day}`),
    });
    const saving = fc.record({
      separator: fc.constantFrom(',', ';', '\t', '|'),
      newline: fc.constantFrom('\n', '\r\n', '\r'),
      padding: fc.constantFrom('', ' '),
      locale: fc.constantFrom('en-US', 'en-GB', 'de-DE', 'fr-FR', 'de-CH'),
      currency: fc.constantFrom(undefined, 'EUR'),
      encoding: fc.constantFrom('utf8', 'utf16le'),
      above: fc.constantFrom([], [''], ['Sales, first quarter'], ['Sales', '', '']),
      below: fc.constantFrom([], ['', ''], ['', 'Source: the shop']),
      gapAt: fc.nat(12),
    });
    const property = fc.asyncProperty(
      fc.array(record, { minLength: 2 }),
      saving,
      async (table, how) => {
        const style = how.currency ? 'currency' : 'decimal';
        const money = new Intl.NumberFormat(how.locale, {
          style,
          currency: how.currency,
          minimumFractionDigits: 2,
        });
        const quote = (cell: string) =>
          /["\n]/.test(cell) || cell.includes(how.separator)
            ? `"${cell.replaceAll('"', '""')}"`
            : cell;
        const lines = table.map(({ Name, Amount, Day }) => [
          Name,
          money.format(Amount),
          new Date(Day).toLocaleDateString(how.locale, { timeZone: 'UTC' }),
        ]);
        const written = [
          ['Name', 'Amount', 'Day'],
          ...lines.toSpliced(how.gapAt, 0, ['', '', '']),
        ].map((cells) =>
          cells.map((cell) => how.padding + quote(cell) + how.padding).join(how.separator),
        );
        const text = `\ufeff${[...how.above, ...written, ...how.below].join(how.newline)}`;
        assert.deepEqual(
          (await readHere('a.csv', Buffer.from(text, how.encoding))).rows,
          table.map((row) => ({ ...row })),
        );
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 300 });
  });

  it('loses no word of any table', async () => {
    const cell = fc.constantFrom('', '', 'word', 'word', '1', '2.5', 'Total', '2026-01-01');
    const grids = fc.array(fc.array(cell, { minLength: 1, maxLength: 5 }), { minLength: 1 });
    const property = fc.asyncProperty(grids, async (grid) => {
      fc.pre(grid.flat().some(Boolean));
      let count = 0;
      const named = grid.map((cells) =>
        cells.map((text) => (text === 'word' ? `w${count++}x` : text)),
      );
      const { items } = await csv('sep=,', ...named.map((cells) => cells.join()));
      const all = items.map((item) => item.json ?? item.content).join();
      const lostRows = named.filter((cells) =>
        cells.some((text) => text.startsWith('w') && !all.includes(text)),
      );
      // Only a header cell may be missing, if its column has no values.
      assert.ok(lostRows.length <= 1, all);
    });
    await fc.assert(property, { seed: 1, numRuns: 500 });
  });
});

describe('reading a workbook', () => {
  const day = { t: 'n', v: 46_115, z: 'm/d/yy' };
  const sales = [['Sales'], [], ['item', 'price', 'day'], ['pot', 1.234, day], ['jar', '2', day]];

  for (const type of ['xlsx', 'xls', 'ods'] as const) {
    it(`reads each sheet of an ${type} file as a table`, async () => {
      const file = buildWorkbook({ Sales: sales, Staff: [['name'], ['Ada'], ['Bo']] }, type);
      const { items, rows, text } = await extract(`a.${type}`, file);
      assert.deepEqual(
        items.map((item) => item.sheet),
        [undefined, 'Sales', 'Sales', 'Staff', 'Staff'],
      );
      assert.deepEqual(rows.slice(0, 2), [
        { item: 'pot', price: 1.234, day: '2026-04-03' },
        { item: 'jar', price: 2, day: '2026-04-03' },
      ]);
      assert.equal(text, 'Sales');
    });

    it(`fails on half of an ${type} file`, () => {
      const file = buildWorkbook({ Sales: sales }, type);
      return assertUnreadable(
        extract(`a.${type}`, file.subarray(0, file.length / 2)),
        /damaged or incomplete/,
      );
    });
  }

  it('names no sheet when the others hold only remarks', async () => {
    const file = buildWorkbook({
      About: [['Made by the shop'], ['Prices include tax.']],
      Sales: sales,
    });
    const { items, rows, text } = await readHere('a.xlsx', file);
    assert.equal(rows.length, 2);
    assert.ok(items.every((item) => item.sheet === undefined));
    assert.match(text, /include tax/);
  });

  it('warns of formulas that were never computed', async () => {
    const file = buildWorkbook({
      S: [
        ['a', 'b'],
        [1, { t: 'n', f: 'A2*2' }],
        [2, 4],
      ],
    });
    assert.match((await readHere('a.xlsx', file)).warnings.join(), /no stored value/);
  });

  it('reads text and HTML that were exported as .xls', async () => {
    const html =
      '<table><tr><td>a</td><td>b</td></tr><tr><td>03/04/2026</td><td>007</td></tr></table>';
    for (const content of ['a\tb\n03/04/2026\t007', html]) {
      assert.deepEqual((await readHere('a.xls', content)).rows, [{ a: '03/04/2026', b: '007' }]);
    }
  });
});
