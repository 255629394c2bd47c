import assert from 'node:assert/strict';
import fc from 'fast-check';
import { chunkPages, openPdf, readPages } from '#dist/domain/content/extraction/pdf/read-pdf.js';
import { box, drawPdf, line, read, rows, text } from './pdf-canvas.js';

const XS = [50, 120, 300, 380, 460];
const HEADER = ['Date', 'Details', 'Debit', 'Credit', 'Balance'];
const RENT = ['2 May', 'Rent', '800.00', '', '200.00'];
const WAGES = ['5 May', 'Wages', '', '950.00', '1,150.00'];
const FUEL = ['9 May', 'Fuel', '60.00', '', '1,090.00'];

function markdown(header: string[], ...body: string[][]) {
  return [header, header.map(() => '---'), ...body]
    .map((row) => `| ${row.join(' | ')} |`.replace(/ +/g, ' '))
    .join('\n');
}

describe('tables in a PDF', () => {
  it('keeps the empty cells of a table without rules, between the text around it', async () => {
    const page = [
      text(
        50,
        50,
        'Here is what happened in your account during the month, in order of the dates.',
      ),
      ...rows(XS, 80, [HEADER, RENT, WAGES, FUEL]),
      text(50, 170, 'Tell us soon of any mistake.'),
    ];
    const [before, table, after] = (await read([page])).text.split('\n\n');
    assert.equal(table, markdown(HEADER, RENT, WAGES, FUEL));
    assert.match(`${before} ${after}`, /^Here is .* mistake\.$/);
  });

  it('joins the lines of a cell, and keeps a column that has no values', async () => {
    const cells = [
      HEADER,
      RENT,
      ['', 'Flat 4, Mill Lane'],
      FUEL,
      ['', 'Bus', '5.00', '', '1,085.00'],
    ];
    const result = await read([rows(XS, 80, cells, { step: 12 })]);
    assert.equal(
      result.text,
      markdown(HEADER, RENT.with(1, 'Rent Flat 4, Mill Lane'), FUEL, cells[4]),
    );
  });

  it('keeps money in apart from money out when it comes only once', async () => {
    const result = await read([rows(XS, 80, [RENT, FUEL, WAGES, FUEL])]);
    assert.equal(result.text, markdown(Array(5).fill(''), RENT, FUEL, WAGES, FUEL));
  });

  it('repeats the values of merged cells in a ruled table', async () => {
    const page = [
      box(50, 50, 300, 80),
      line(150, 50, 150, 130),
      line(250, 70, 250, 130),
      line(150, 70, 350, 70),
      line(50, 90, 350, 90),
      line(150, 110, 350, 110),
      text(55, 74, 'Site'),
      text(235, 64, 'Harvest'),
      text(55, 114, 'North'),
      ...rows(
        [155, 255],
        84,
        [
          ['Pears', 'Plums'],
          ['12', ''],
          ['7', '9'],
        ],
        { step: 20 },
      ),
    ];
    assert.equal(
      (await read([page])).text,
      markdown(
        ['Site', 'Harvest', 'Harvest'],
        ['Site', 'Pears', 'Plums'],
        ['North', '12', ''],
        ['North', '7', '9'],
      ),
    );
  });

  it('divides the rows of a table that has rules only between its columns', async () => {
    const page = [
      box(45, 66, 480, 70),
      line(45, 84, 525, 84),
      ...XS.slice(1).map((x) => line(x - 5, 66, x - 5, 136)),
      ...rows(XS, 80, [HEADER, RENT, WAGES, FUEL]),
    ];
    assert.equal((await read([page])).text, markdown(HEADER, RENT, WAGES, FUEL));
  });

  it('leaves out the dots that lead to a value, but not its decimal point', async () => {
    const row = (y: number) => [
      text(50, y, 'Sold . . . . . . 12', { font: 'Mono' }),
      text(164, y, '.', { font: 'Mono' }),
      text(170, y, '5', { font: 'Mono' }),
    ];
    assert.match((await read([[80, 92, 104].flatMap(row)])).text, /^\| Sold \| 12\.5 \|$/m);
  });

  it('reads a table that is printed sideways', async () => {
    const page = ['0 1 -1 0 850 0 cm', ...rows(XS, 80, [HEADER, RENT, WAGES, FUEL])];
    assert.equal((await read([page])).text, markdown(HEADER, RENT, WAGES, FUEL));
  });

  const longTable = [
    rows(XS, 700, [HEADER, RENT, WAGES, FUEL]),
    rows(XS, 50, [WAGES, WAGES, WAGES]),
    rows(XS, 50, [FUEL]),
  ];

  it('carries the header and the columns over pages, down to a single row', async () => {
    const { chunks } = await read(longTable);
    assert.deepEqual(
      chunks.slice(1).map((chunk) => [chunk.page, chunk.content]),
      [
        [2, markdown(HEADER, WAGES, WAGES, WAGES)],
        [3, markdown(HEADER, FUEL)],
      ],
    );
  });

  it('gives the same chunks from ranges of pages that were stored as JSON', async () => {
    const ranges = [];
    for (const [first, last] of [
      [1, 1],
      [2, 3],
    ]) {
      const pdf = await openPdf(drawPdf(longTable));
      ranges.push(JSON.parse(JSON.stringify(await readPages(pdf, first, last))));
    }
    assert.deepEqual(chunkPages(ranges.flat()).items, (await read(longTable)).items);
  });

  const four = (row: (at: number) => string[]) => [1, 2, 3, 4].map(row);
  for (const [kind, page] of Object.entries({
    'a numbered list': rows(
      [50, 80],
      80,
      four((at) => [`${at}.`, 'Close the gate']),
    ),
    'a table of contents': rows(
      [50, 80, 500],
      80,
      four((at) => [`${at}`, 'On bees', `${at * 7}`]),
    ),
    code: rows(
      [50, 150, 300],
      80,
      four((at) => ['int size', `= ${at};`, '// bytes']),
      { font: 'Mono' },
    ),
    'three columns of prose': rows(
      [50, 220, 390],
      80,
      four(() => Array(3).fill('and so the words run on here')),
    ),
    'a framed note': [
      box(40, 60, 300, 80),
      line(40, 84, 340, 84),
      ...rows(
        [50],
        80,
        four(() => ['Mind the step']),
      ),
    ],
  })) {
    it(`finds no table in ${kind}`, async () =>
      assert.doesNotMatch((await read([page])).text, /---/));
  }

  it('neither loses nor fails on words, wherever they and the rules are', async () => {
    const spot = fc.tuple(fc.integer({ min: 1, max: 8 }), fc.integer({ min: 1, max: 12 }));
    const word = fc.tuple(
      spot,
      fc.constantFrom('', 'Item', 'a much longer label '),
      fc.integer({ min: 0, max: 9 }),
    );
    const words = fc.uniqueArray(word, {
      minLength: 1,
      maxLength: 60,
      size: 'max',
      selector: ([at]) => at.join(),
    });
    const property = fc.asyncProperty(
      words,
      fc.array(fc.tuple(spot, spot)),
      async (placed, boxes) => {
        const result = await read([
          [
            ...placed.map(([[x, y], label, shift], at) =>
              text(x * 50 + shift, y * 14, `${label}${700 + at}`, { size: 4 + (shift % 2) * 2 }),
            ),
            ...boxes.map(([[x, y], [width, height]]) =>
              box(x * 50 - 2, y * 14 + 3, width * 50, height * 14),
            ),
          ],
        ]);
        for (const warning of result.warnings) assert.match(warning, /^An irregular table/);
        placed.forEach((_, at) => assert.ok(result.text.includes(String(700 + at)), result.text));
      },
    );
    await fc.assert(property, { seed: 15, numRuns: 60 });
  });
});
