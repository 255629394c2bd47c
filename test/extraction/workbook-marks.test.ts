import assert from 'node:assert/strict';
import { CFB, utils, write } from '@e965/xlsx';
import { readHere } from './support.js';

/** A workbook of one sheet. `extras` are the library's properties of a sheet, such as `!rows`. */
function build(rows: unknown[][], extras = {}, bookType = 'xlsx') {
  const workbook = utils.book_new();
  utils.book_append_sheet(workbook, Object.assign(utils.aoa_to_sheet(rows), extras), 'S');
  return write(workbook, { type: 'buffer', bookType, bookSST: true, cellStyles: true });
}

/** Edits members of a workbook's ZIP, for what the library does not write. */
function edited(file: Buffer, edits: Record<string, (xml: string) => string>) {
  const zip = CFB.read(file, { type: 'buffer' });
  for (const [name, edit] of Object.entries(edits)) {
    const member = CFB.find(zip, `/${name}`);
    member.content = Buffer.from(edit(Buffer.from(member.content).toString()));
    member.size = member.content.length;
  }
  return CFB.write(zip, { type: 'buffer', fileType: 'zip' });
}

async function read(file: Buffer, name = 'a.xlsx') {
  const result = await readHere(name, file);
  return { ...result, warning: result.warnings.join('\n') };
}

const merges = (...ranges: string[]) => ({ '!merges': ranges.map(utils.decode_range) });
const formatted = (v: number, z: string) => ({ t: 'n', v, z });
const PRICES = [
  ['item', 'price'],
  ['pot', 5],
  ['jar', 7],
  ['mug', 4],
];

describe('what a workbook hides', () => {
  for (const type of ['xlsx', 'xlsb']) {
    it(`is read and named, in ${type}`, async () => {
      const hidden = {
        '!rows': [{}, {}, { hidden: true }],
        '!cols': [{ wch: 9 }, { wch: 9, hidden: true }],
      };
      const { rows, warning } = await read(build(PRICES, hidden, type), `a.${type}`);
      assert.equal(rows.length, 3);
      assert.match(warning, /Hidden rows .*\(row 3\)\.\n.*Hidden columns .*\(column B\)/);
    });
  }

  it('is read and named, in ods', async () => {
    let row = 0;
    const file = edited(build(PRICES, {}, 'ods'), {
      'content.xml': (xml) =>
        xml.replace(/<table:table-row/g, (tag) =>
          ++row === 3 ? `${tag} table:visibility="filter"` : tag,
        ),
    });
    assert.match((await read(file, 'a.ods')).warning, /Hidden rows .*\(row 3\)/);
    const sheet = edited(file, {
      'content.xml': (xml) => xml.replace('display="true"', 'display="false"'),
    });
    assert.match((await read(sheet, 'a.ods')).warning, /Sheet "S": It is hidden/);
  });

  for (const bookType of ['xlsx', 'xls']) {
    it(`includes whole sheets, in ${bookType}`, async () => {
      const workbook = utils.book_new();
      for (const name of ['Now', 'Draft'])
        utils.book_append_sheet(workbook, utils.aoa_to_sheet(PRICES), name);
      utils.book_set_sheet_visibility(workbook, 'Draft', 2);
      const { warning } = await read(
        write(workbook, { type: 'buffer', bookType }),
        `a.${bookType}`,
      );
      assert.equal(warning, 'Sheet "Draft": It is hidden, and was read like the others.');
    });
  }
});

describe('merged cells', () => {
  it('name groups of columns, and label sections', async () => {
    const sheet = [
      ['Item', 'Money', null, 'Note'],
      [null, 'In', 'Out'],
      ['Home'],
      ['gas', null, 5, 'due'],
      ['Job'],
      ['pay', 9],
    ];
    const { rows } = await read(build(sheet, merges('A1:A2', 'B1:C1', 'D1:D2', 'A3:D3', 'A5:D5')));
    assert.deepEqual(rows, [
      { Item: 'gas', 'Money Out': 5, Note: 'due', section: 'Home' },
      { Item: 'pay', 'Money In': 9, section: 'Job' },
    ]);
  });

  it('repeat a label, a key and a word, but no amount', async () => {
    const sheet = [
      ['order', 'who', 'fee', 'early', 'late'],
      [17, 'Ada', 5, 'shut'],
      [null, null, null, 'Bo', 'Cy'],
      [18, 'Dee', 2, 'Eve', 'Fay'],
    ];
    const { rows, warning } = await read(build(sheet, merges('A2:A3', 'B2:B3', 'C2:C3', 'D2:E2')));
    assert.deepEqual(rows.slice(0, 2), [
      { order: 17, who: 'Ada', fee: 5, early: 'shut', late: 'shut' },
      { order: 17, who: 'Ada', early: 'Bo', late: 'Cy' },
    ]);
    assert.match(warning, /merged down several rows.*\(cell C2\)/);
  });
});

describe("a cell's format", () => {
  const column = async (name: string, ...cells: unknown[]) => {
    const { rows, warning } = await read(
      build([['item', name], ...cells.map((cell, at) => [`item ${at}`, cell])]),
    );
    return { values: rows.map((row) => row[name]), warning, rows };
  };

  it('keeps credits and debits apart where only it tells them', async () => {
    const { values, warning } = await column(
      'sum',
      formatted(5, '0.00" Cr"'),
      formatted(7, '0.00" Dr"'),
    );
    assert.deepEqual(values, ['5 Cr', '7 Dr']);
    assert.match(warning, /mixes units \(Cr, Dr\)/);
    const signed = '0.00" Cr";0.00" Dr"';
    assert.deepEqual(
      (await column('sum', formatted(5, signed), formatted(-7, signed))).values,
      [5, -7],
    );
  });

  it('has its one currency named', async () => {
    const { values, warning } = await column(
      'sum',
      formatted(5, '[$€-407] 0'),
      formatted(-7, '0\\ "€";[Red]-0\\ "€"'),
    );
    assert.deepEqual(values, [5, -7]);
    assert.match(warning, /without their currency or unit, €, in column "sum"/);
  });

  it('gives versions and codes their zeros', async () => {
    assert.deepEqual((await column('version', formatted(1.1, '0.00'), 1.1)).values, [
      '1.10',
      '1.1',
    ]);
    assert.deepEqual((await column('zip', formatted(21_340_001, '00000\\-0000'))).values, [
      '02134-0001',
    ]);
  });

  it('has its link kept beside it, and its error named', async () => {
    const link = { t: 's', v: 'open', l: { Target: 'https://example.org/a?b=1&c=2' } };
    const formula = { t: 's', v: 'see', f: 'HYPERLINK("https://example.org/d","see")' };
    const { rows } = await column('file', link, formula);
    assert.deepEqual(
      rows.map((row) => row.file_link),
      ['https://example.org/a?b=1&c=2', 'https://example.org/d'],
    );
    assert.match((await column('rate', 1, { t: 'e', v: 7 }, 3)).warning, /Errors .*\(cell B3\)/);
  });

  it('shows what is raised or struck out', async () => {
    const file = edited(build([...PRICES, ['dose', 'RAISED']]), {
      'xl/sharedStrings.xml': (xml) =>
        xml.replace(
          '<t>RAISED</t>',
          '<r><t>10</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>5</t></r>',
        ),
      'xl/styles.xml': (xml) =>
        xml
          .replace('</fonts>', '<font><strike/></font>$&')
          .replace(/<cellXfs.*?<\/cellXfs>/, '<cellXfs><xf fontId="0"/><xf fontId="1"/></cellXfs>'),
      'xl/worksheets/sheet1.xml': (xml) =>
        xml
          .replace('<c r="B3"', '$& s="1"')
          .replace('</sheetData>', '<row r="6"><c r="B6"><v>1</v></c></row>$&'),
    });
    const { rows, warning } = await read(file);
    assert.deepEqual(
      rows.map(({ price }) => price),
      [5, '~~7~~', 4, '10^5', 1],
    );
    assert.match(warning, /Struck-out values .*\(cell B3\)/);
  });
});

describe('what a cell shows', () => {
  it('is kept for an error among text', async () => {
    const help = ['see above', { t: 'e', v: 15 }, 'none yet'];
    const sheet = PRICES.map((row, at) => [...row, help[at - 1] ?? 'help']);
    const { rows, warning } = await read(build(sheet));
    assert.equal(rows[1].help, '#VALUE!');
    assert.match(warning, /Errors such as .*\(cell C3\)/);
  });

  it('names the currency and the errors of ODS cells without a format of their own', async () => {
    const error = '<table:table-cell table:formula="of:=A1" office:value-type="string">';
    const file = edited(build(PRICES, {}, 'ods'), {
      'content.xml': (xml) =>
        xml
          .replace(/<text:p>([57])</g, '<text:p>£$1<')
          .replace(
            /<table:table-cell[^>]*value="4".*?<\/text:p>/s,
            `${error}<text:p>Err:508</text:p>`,
          ),
    });
    const { rows, warning } = await read(file, 'a.ods');
    assert.deepEqual(
      rows.map(({ price }) => price),
      [5, 7, undefined],
    );
    assert.match(warning, /£/);
    assert.match(warning, /Errors such as .*\(cell B4\)/);
  });
});
