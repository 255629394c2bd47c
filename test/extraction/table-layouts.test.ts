import assert from 'node:assert/strict';
import fc from 'fast-check';
import { buildWorkbook } from './fixtures.js';
import { readHere } from './support.js';

/** Reads lines of CSV, which ` / ` separates. `tables` has the records of each table. */
async function csv(text: string, options = {}) {
  const read = await readHere('a.csv', text.replaceAll(' / ', '\n'), options);
  return { ...read, tables: tablesOf(read), warning: read.warnings.join('\n') };
}

function tablesOf({ items }) {
  const tables = {};
  for (const { json, sheet = '' } of items) if (json) (tables[sheet] ??= []).push(JSON.parse(json));
  return tables;
}

const valuesOf = (rows: object[]) => rows.map((row) => Object.values(row).join(' '));

describe('the header of a table', () => {
  it("is in doubt if it may be a pivot table's filter", async () => {
    const { warning } = await csv('Glazed?,- all - /  / Kind, / pot,83 / jar,60 / mug,53');
    assert.match(warning, /Row 1 was taken as the header/);
  });

  const byYear = ['Item', '2025 Units', '2025 Takings', '2026 Units', '2026 Takings'];
  const body = 'pot,1,20,3,40 / jar,5,60,7,80';

  for (const [header, names] of [
    ['Item,2025,,2026, / ,Units,Takings,Units,Takings', byYear],
    [',2025,2025,2026,2026 / Item,Units,Takings,Units,Takings', byYear],
    [',,2025,,2026 / Item,Units,Takings,Units,Takings', byYear],
    ['The shop,,,, /  / ,2025,,2026, / Item,Units,Takings,Units,Takings', byYear],
    [
      ',In,,Out, / Item,2025,2026,2025,2026',
      ['Item', 'In 2025', 'In 2026', 'Out 2025', 'Out 2026'],
    ],
    ['Item,Money,,Fee,Tax / ,In,Out,,', ['Item', 'Money In', 'Money Out', 'Fee', 'Tax']],
    [
      'Item,Q3,Q4,Q1,Q2 / ,2025,2025,2026,2026',
      ['Item', 'Q3 2025', 'Q4 2025', 'Q1 2026', 'Q2 2026'],
    ],
    ['Item,2026,2025,2024,2023', ['Item', '2026', '2025', '2024', '2023']],
    ['The shop,,,Spring, / Item,a,b,c,d', ['Item', 'a', 'b', 'c', 'd']],
  ] as [string, string[]][]) {
    it(`names the columns under ${header}`, async () => {
      const { items, rows } = await csv(`${header} / ${body}`);
      const fields = names.map((name, at) => `"${name}":${['"pot"', 1, 20, 3, 40][at]}`);
      assert.equal(items.find(({ json }) => json).json, `{${fields.join()}}`);
      assert.equal(rows.length, 2);
    });
  }

  it('joins two rows above text, and says how to undo that', async () => {
    const text =
      'Name,Home,,Work, / ,Street,City,Street,City / Ada,Elm,Oslo,Oak,Rome / Bo,Ash,Bonn,Fir,Riga';
    const { rows, warning } = await csv(text);
    assert.equal(rows[1]['Work City'], 'Riga');
    assert.match(warning, /Rows 1 to 2 were read as one header.*headerRow/);
  });

  it('takes no record of words for a header where its values show what it is', async () => {
    for (const text of ['Ada,ada@example.org / Bo,bo@example.org', 'A-1,red / A-2,red / A-7,tan']) {
      const { rows, warning } = await csv(text);
      assert.deepEqual(Object.values(rows[0]), text.split(' / ')[0].split(','));
      assert.match(warning, /No header row.*headerRow/);
    }
  });

  it('takes no payment for a header because the next is in another column', async () => {
    const { rows } = await csv('week 1,Birch,50, / week 2,Birch,,70');
    assert.deepEqual(
      rows.map((row) => [row.column_3, row.column_4]),
      [
        [50, undefined],
        [undefined, 70],
      ],
    );
  });

  it('says so where the first row of words may be either', async () => {
    assert.match(
      (await csv('Ada,Oslo / Bo,Rome / Cy,Bern')).warning,
      /headerRow \(0 for no header/,
    );
    assert.equal((await csv('Name,City / Bo,Rome / Cy,Bern')).warning, '');
  });

  it('is where the uploader says', async () => {
    const text = 'Shop,North,South / Item,1,2 / pot,5,6 / jar,7,9';
    const first = async (options) => (await csv(text, options)).rows[0];
    assert.deepEqual(await first({ headerRow: 2 }), { Item: 'pot', 1: 5, 2: 6 });
    assert.deepEqual(await first({ headerRowCount: 2 }), {
      'Shop Item': 'pot',
      'North 1': 5,
      'South 2': 6,
    });
    assert.deepEqual(await first({ headerRow: 0 }), {
      column_1: 'Shop',
      column_2: 'North',
      column_3: 'South',
    });
    const settled = await csv(text, { headerRow: 2 });
    assert.deepEqual([settled.text, settled.warning], ['Shop | North | South', '']);
    await assert.rejects(csv(text, { headerRow: 9 }), /headerRow is 9, but that row is empty/);
  });

  it('is settled for one sheet of a workbook', async () => {
    const sheet = [
      ['Item', 'Count'],
      ['Kind', 1],
      ['pot', 5],
    ];
    const read = (headerSheet) =>
      readHere('a.xlsx', buildWorkbook({ A: sheet, B: sheet }), { headerRow: 2, headerSheet });
    const tables = tablesOf(await read('b'));
    assert.deepEqual([tables.A.length, tables.B], [2, [{ Kind: 'pot', 1: 5 }]]);
    await assert.rejects(read('C'), /headerSheet is "C", but the file has the sheets "A", "B"/);
  });
});

describe('the separator of a table', () => {
  it('is named where another fits as well, and is what the uploader says', async () => {
    for (const [text, separator, record] of [
      ['a;b,c / x;y,1 / z;w,2', 'comma', { 'a;b': 'x;y', c: 1 }],
      ['name^count / pot^1 / jar^2', '^', { name: 'pot', count: 1 }],
    ] as [string, string, object][]) {
      assert.ok((await csv(text)).warning.includes(`again with separator "${separator}"`));
      const { rows, warning } = await csv(text, { separator });
      assert.deepEqual([rows[0], warning], [record, '']);
    }
    assert.deepEqual((await csv('who,what / Lee, Ada', { separator: 'none' })).rows, [
      { 'who,what': 'Lee, Ada' },
    ]);
    assert.deepEqual((await csv('a]b / 1] "x]y"', { separator: ']' })).rows, [{ a: 1, b: 'x]y' }]);
  });

  it('is part of a value where only that keeps the columns in line', async () => {
    const start = 'Date,Payee,Out,In / 2026-01-01,Birch,,4.50 / 2026-01-02,Cedar,7.25,';
    for (const [written, values] of [
      ['Acme, Inc.,250.00,', { Payee: 'Acme, Inc.', Out: 250 }],
      ['Dale,Ltd,,5.00', { Payee: 'Dale,Ltd', In: 5 }],
      ['Elm,1,200.50,', { Payee: 'Elm', Out: 1200.5 }],
    ] as [string, object][]) {
      const { rows, warning } = await csv(`${start} / 2026-01-03,${written}`);
      assert.deepEqual(rows[2], { Date: '2026-01-03', ...values });
      assert.match(warning, /read as part of a value \(row 4\)/);
    }
    const unclear = await csv(`${start} / 2026-01-03,Flat 1,2,,9.50`);
    assert.deepEqual([unclear.rows.length, unclear.text], [2, '2026-01-03 | Flat 1 | 2 | | 9.50']);
    assert.match(unclear.warning, /kept as text.*row 4/);
    const trailing = await csv('item,count,price / pot,5,200, / jar,1,3 / mug,2,4');
    assert.deepEqual(trailing.rows[0], { item: 'pot', count: 5, price: 200 });
    const inHeader = await csv('Payee, or firm,Out,In / Birch,,4.50 / Cedar,7.25,');
    assert.deepEqual(inHeader.rows[0], { 'Payee, or firm': 'Birch', In: 4.5 });
  });
});

describe('the rows of a table', () => {
  for (const [what, text, records] of [
    [
      'open the table',
      'Item,Cost / Home, / gas,5 / tax,2 / Car, / oil,3 / fee,1',
      ['gas 5 Home', 'tax 2 Home', 'oil 3 Car', 'fee 1 Car'],
    ],
    [
      'stand among dates',
      'Day,Cost / Paid in, / 2026-01-02,5 / 2026-01-03,1 / Paid out, / 2026-01-04,2',
      ['2026-01-02 5 Paid in', '2026-01-03 1 Paid in', '2026-01-04 2 Paid out'],
    ],
    [
      'follow units',
      'Item,Cost / ,$ / Home, / gas,5 / tax,2 / Car, / oil,3 / fee,1',
      ['gas 5 Home', 'tax 2 Home', 'oil 3 Car', 'fee 1 Car'],
    ],
    [
      'stand on the right',
      'Cost,Item / ,Home / 5,gas / 2,tax / ,Car / 3,oil / 1,fee',
      ['5 gas Home', '2 tax Home', '3 oil Car', '1 fee Car'],
    ],
    [
      'have totals',
      'Item,Cost / Home, / gas,5 / tax,2 / Total,7 / Car, / oil,3 / Total,3 / Total,10',
      ['gas 5 Home', 'tax 2 Home', 'oil 3 Car'],
    ],
    [
      'repeat the header',
      'Home, / Item,Cost / gas,5 / tax,1 /  / Car, / Item,Cost / oil,3',
      ['gas 5 Home', 'tax 1 Home', 'oil 3 Car'],
    ],
    [
      'are nested',
      'Item,Cost / In:, / Job:, / pay,9 / tip,1 / Out:, / Car:, / oil,3 / Home:, / gas,5',
      ['pay 9 In / Job', 'tip 1 In / Job', 'oil 3 Out / Car', 'gas 5 Out / Home'],
    ],
  ] as [string, string, string[]][]) {
    it(`have the labels of sections that ${what} in a field`, async () => {
      assert.deepEqual(valuesOf((await csv(text)).rows), records);
    });
  }

  it('stay records where they only lack their values', async () => {
    for (const text of [
      'Name,Score / Ada, / Bo,3 / Cy, / Dee,4',
      'sku,count / A-1,5 / A-2,7 / \nA-3,none yet / A-4,1',
      'Land,a,b / Aruba,, / Benin,1,2 / Chad,3,5 / Cuba,2,2 / Fiji,, / Mali,4,1 / Peru,7,3',
    ]) {
      assert.equal((await csv(text)).rows.length, text.split(' / ').length - 1);
    }
    const unclear = await csv('Item,a,b / Home,, / gas,1,2 / Car,, / oil,3,5');
    assert.match(unclear.warning, /may label sections \(rows 2, 4\)/);
  });

  it('stay records where they only look like a total', async () => {
    for (const [text, warning] of [
      [
        'firm,land,staff / Shell,UK,10 / BP,UK,20 / Eni,Italy,5 / Total,France,35',
        /labelled as totals/,
      ],
      ['film,year,gross / Up,2009,10 / Jaws,1975,20 / Total Recall,1990,30', /^$/],
      [
        'item,n,cost / pot,1,10 / jar,1,20 / mug,1,30 / urn,1,40 / vat,4,100',
        /may be totals \(row 6/,
      ],
      ['item,note,cost / pot,red,10 / jar,old,20 / mug,,30', /may be totals \(row 4/],
      ['land,people / All,60 / Chad,10 / Mali,20 / Peru,30', /first record equals the sum/],
    ] as [string, RegExp][]) {
      const read = await csv(text);
      assert.equal(read.rows.length, text.split(' / ').length - 1, text);
      assert.match(read.warning, warning);
    }
  });

  it('leave out a total that has a name of its own', async () => {
    for (const text of [
      'land,a / Chad,10 / Mali,20 / World,30',
      'state,a,b,c,share / North,10,20,30,0.5 / South,15,25,35,0.7 / Ruritania,25,45,65,0.6',
    ]) {
      assert.equal((await csv(text)).rows.length, 2, text);
    }
  });
});

describe('several tables in one sheet', () => {
  for (const [what, text, first, second] of [
    [
      'side by side',
      'Item,Cost,,City,People / pot,5,,Oslo,700 / jar,7,,Rome,2800 / mug,3,,,',
      ['pot 5', 'jar 7', 'mug 3'],
      ['Oslo 700', 'Rome 2800'],
    ],
    [
      'under titles',
      'In,,,Out, / Item,Sum,,Item,Sum / pay,50,,rent,30 / tip,2,,gas,1 / Total,52,,,',
      ['pay 50 In', 'tip 2 In'],
      ['rent 30 Out', 'gas 1 Out'],
    ],
    [
      'with no gap',
      'Item,Cost,Item,Cost / pay,50,rent,30 / tip,2,gas,1',
      ['pay 50', 'tip 2'],
      ['rent 30', 'gas 1'],
    ],
    [
      'one below the other',
      'Item,Cost / pot,5 / jar,7 /  / city,zone / Oslo,4',
      ['pot 5', 'jar 7'],
      ['Oslo 4'],
    ],
    [
      'under another header',
      'Who,Paid in / Ada,5 / Bo,7 / Who,Paid out / Cy,9',
      ['Ada 5', 'Bo 7'],
      ['Cy 9'],
    ],
  ] as [string, string, string[], string[]][]) {
    it(`are read apart ${what}`, async () => {
      const { tables, warning } = await csv(text);
      assert.deepEqual([valuesOf(tables['']), valuesOf(tables['table 2'])], [first, second]);
      assert.match(warning, /Another table starts at [A-D]\d/);
    });
  }

  it('are one table around a spacer, or where the uploader names the header', async () => {
    const spaced = await csv('Payee,Ref,,Out,In / Ada,x,,5, / Bo,y,,,7 / Cy,z,,2,');
    assert.deepEqual(
      [valuesOf(spaced.rows), spaced.warning],
      [['Ada x 5', 'Bo y 7', 'Cy z 2'], ''],
    );
    assert.match(
      (await csv('x,y,,a,b / 1,2,,3,4 / 5,6,,7,8 / 9,1,,,')).warning,
      /columns from D on/,
    );
    const stated = await csv('Item,Cost,,Shop,Tax / pot,5,,Elm,1 / jar,7,,Oak,2', { headerRow: 1 });
    assert.deepEqual(valuesOf(stated.tables['']), ['pot 5 Elm 1', 'jar 7 Oak 2']);
  });

  it('are found past the first window of a long file, and only up to the limit', async () => {
    const long = Array.from({ length: 9000 }, (_, at) => `item ${at},${at % 7}`).join(' / ');
    const small = Array.from({ length: 25 }, (_, at) => ` / name,size${at} / pot,1 / jar,5`);
    const { tables, warning, text } = await csv(`item,count / ${long} / ${small.join(' / ')}`);
    assert.deepEqual([tables[''].length, Object.keys(tables).length], [9000, 20]);
    assert.deepEqual(tables['table 20'][1], { name: 'jar', size18: 5 });
    assert.match(warning, /Past 20 tables/);
    assert.match(text, /size24/);
  });
});

describe('versions and signs', () => {
  const column = async (name: string, values: string, options = {}) => {
    const lines = values.split(' ').map((value, at) => `item ${at},${value}`);
    const { rows, warning } = await csv([`item,${name}`, ...lines].join(' / '), options);
    return [rows.map((row) => row[name]), warning];
  };

  it('keeps versions as they are written', async () => {
    assert.deepEqual(await column('version', '1.10 1.1 2'), [['1.10', '1.1', '2'], '']);
    assert.deepEqual(await column('appVersion', '10.11.12 10.12.13'), [
      ['10.11.12', '10.12.13'],
      '',
    ]);
    const [values, warning] = await column('python', '3.9 3.10 3.11');
    assert.deepEqual(values, ['3.9', '3.10', '3.11']);
    assert.match(warning, /looks like a version.*decimalMark/);
  });

  it('takes no amount for a version', async () => {
    assert.deepEqual(await column('price', '1.10 1.1'), [[1.1, 1.1], '']);
    assert.deepEqual(await column('conversion', '1.10 1.25'), [[1.1, 1.25], '']);
    assert.deepEqual(await column('x', '3.9 3.10', { decimalMark: 'point' }), [[3.9, 3.1], '']);
  });

  it('drops no plus that alone marks money in', async () => {
    assert.deepEqual(await column('sum', '5.00- 7.00+ +2.00'), [[-5, 7, 2], '']);
    assert.deepEqual((await column('age', '63 64 65+'))[0], [63, 64, '65+']);
    const [values, warning] = await column('sum', '5.00 +7.00 2.00');
    assert.deepEqual(values, ['5.00', '+7.00', '2.00']);
    assert.match(warning, /plus sign/);
  });
});

describe('any layout', () => {
  it('never turns money in into money out', async () => {
    const payment = fc.record({
      payee: fc.constantFrom('Birch Studio', 'Acme, Inc.', 'Total Wine', 'Flat 12', 'Lee, Ada, Dr'),
      cents: fc.integer({ min: 1, max: 99_999 }),
      isIn: fc.boolean(),
    });
    const layout = fc.record({
      above: fc.constantFrom([], ['Statement, March'], ['Account,12345678', '']),
      header: fc.constantFrom(['Date,Payee,Money out,Money in'], ['Date,Payee,Money,', ',,out,in']),
      hasTotal: fc.boolean(),
      gapAt: fc.nat(12),
    });
    const property = fc.asyncProperty(fc.array(payment), layout, async (some, how) => {
      const fixed = [true, false].map((isIn) => ({ payee: 'Bank', cents: 100_001, isIn }));
      const payments = [...some, ...fixed];
      const amounts = (isIn: boolean, cents: number) =>
        isIn ? `,${(cents / 100).toFixed(2)}` : `${(cents / 100).toFixed(2)},`;
      const lines = payments.map(
        ({ payee, cents, isIn }, at) => `2026-03-${10 + at},${payee},${amounts(isIn, cents)}`,
      );
      const sums = [false, true].map(
        (side) =>
          payments.reduce((sum, { cents, isIn }) => sum + (isIn === side ? cents : 0), 0) / 100,
      );
      const total = how.hasTotal ? [`,Total,${sums.map((sum) => sum.toFixed(2))}`] : [];
      const { rows } = await csv(
        [...how.above, ...how.header, ...lines.toSpliced(how.gapAt + 1, 0, ''), ...total].join(
          '\n',
        ),
      );
      assert.deepEqual(
        rows,
        payments.map(({ payee, cents, isIn }, at) => ({
          Date: `2026-03-${10 + at}`,
          Payee: payee,
          [isIn ? 'Money in' : 'Money out']: cents / 100,
        })),
      );
    });
    await fc.assert(property, { seed: 1, numRuns: 200 });
  });

  it('reads a plain table as it is, whatever it lacks', async () => {
    const amount = fc.option(fc.integer({ min: 1000, max: 1899 }), { nil: undefined, freq: 4 });
    const name = fc.stringMatching(/^[B-F][aeiou][klmn]{2}$/);
    const records = fc.array(fc.record({ name, paid: amount, owed: amount }));
    const property = fc.asyncProperty(records, async (rest) => {
      const table = [{ name: 'Ada', paid: 1001, owed: 1002 }, ...rest];
      const lines = table.map(({ name, paid = '', owed = '' }) => `${name},${paid},${owed}`);
      const { rows } = await csv(['name,paid,owed', ...lines].join('\n'));
      assert.deepEqual(rows, JSON.parse(JSON.stringify(table)));
    });
    await fc.assert(property, { seed: 1, numRuns: 200 });
  });

  it('stores each number of any grid exactly once', async () => {
    const cell = fc.constantFrom('', '', '', 'name', 'Total', 'Costs:', 'word', 'n', 'n', 'n');
    const grids = fc.array(fc.array(cell, { maxLength: 7 }), { minLength: 1, maxLength: 14 });
    const property = fc.asyncProperty(grids, async (grid) => {
      fc.pre(grid.flat().some(Boolean));
      let count = 0;
      const lines = grid.map((cells) =>
        cells.map((text) => (text === 'n' ? 7000 + count++ : text)),
      );
      const { rows, text, items, warning } = await csv(
        ['sep=;', ...lines.map((cells) => cells.join(';'))].join('\n'),
      );
      const stored = rows.flatMap(({ section: _, ...row }) => Object.values(row)).join();
      const all = text + warning + items.map(({ json }) => json).join();
      for (let number = 7000; number < 7000 + count; number++) {
        assert.ok(stored.split(String(number)).length <= 2, `${number} is repeated`);
        assert.ok(all.includes(String(number)), `${number} is lost`);
      }
    });
    await fc.assert(property, { seed: 1, numRuns: 250 });
  });
});
