import assert from 'node:assert/strict';
import { box, line, picture, read, rows, text } from './pdf-canvas.js';

const linesOf = async (page) => (await read([page])).text.split('\n');

describe('reports and forms in a PDF', () => {
  it('reads lists that rules set side by side one after the other', async () => {
    const left = [['North'], ['Pears', '10'], ['Plums', '11'], ['Figs', '12'], ['Limes', '13']];
    const right = [['Oak', '20'], ['Elm', '21'], ['South'], ['Ash', '22'], ['Yew', '23']];
    const page = [
      box(40, 40, 400, 160),
      line(40, 60, 440, 60),
      line(240, 60, 240, 200),
      text(50, 54, 'Stock'),
      ...left.flatMap((row, at) => [
        ...rows([50, 200], 80 + 16 * at, [row]),
        ...rows([250, 400], 80 + 16 * at, [right[at]]),
      ]),
    ];
    assert.deepEqual((await read([page])).text.match(/\w+/g), ['Stock', ...left, ...right].flat());
  });

  it('puts the name of a group over each of its columns, where no rule is below it', async () => {
    const page = [
      box(40, 40, 300, 100),
      ...[76, 96, 116].map((y) => line(40, y, 340, y)),
      ...[120, 280].map((x) => line(x, 40, x, 140)),
      line(200, 76, 200, 140),
      text(188, 54, 'Sales'),
      ...rows([50, 130, 210, 290], 70, [['Town', 'Spring', 'Autumn', 'Staff']]),
      ...rows(
        [50, 130, 210, 290],
        90,
        [
          ['Leeds', '1.5', '2.5', '3'],
          ['York', '4.5', '5.5', '6'],
          ['Hull', '7.5', '8.5', '9'],
        ],
        { step: 20 },
      ),
    ];
    const [groups, , names] = await linesOf(page);
    assert.deepEqual(
      [groups, names],
      ['| Town | Sales | Sales | Staff |', '| Town | Spring | Autumn | Staff |'],
    );
  });

  const grid = (top: number, cells: string[][]) => [
    ...cells.flatMap((row, at) => row.map((_, x) => box(40 + 100 * x, top + 16 * at, 100, 16))),
    ...rows([45, 145, 245], top + 12, cells),
  ];

  it('gives the parts of a table the header that is drawn apart from them', async () => {
    const lines = await linesOf([
      ...grid(40, [
        ['Loan', 'Owner', 'Investor'],
        ['type', 'rate', 'rate'],
      ]),
      text(45, 86, 'Fixed'),
      ...grid(92, [
        ['One year', '4.1', '4.3'],
        ['Two years', '3.9', '4.0'],
      ]),
    ]);
    const table = lines.filter((each) => each.startsWith('|') && !each.includes('---'));
    assert.deepEqual(table, [
      '| Loan | Owner | Investor |',
      '| type | rate | rate |',
      '| One year | 4.1 | 4.3 |',
      '| Two years | 3.9 | 4.0 |',
    ]);
  });

  it('warns of a cell that holds the amounts of two columns', async () => {
    const cells = [
      ['Town', 'Rain', 'Sun'],
      ['Leeds', '1.5', '2.5'],
      ['York', '4.5', '5.5'],
    ];
    const { warnings } = await read([[...grid(40, cells), text(215, 68, '9.5')]]);
    assert.match(warnings.join(), /^An irregular table on page 1/);
  });

  it('keeps the fields of a form out of the table below them', async () => {
    const lines = await linesOf(
      rows([50, 200, 350], 80, [
        ['Sample: 114', 'Taken: Monday', 'Ward: East'],
        ['Test', 'Result', 'Limit'],
        ['Iron', '3.9', '10.5'],
        ['Zinc', '2.3', '6.3'],
        ['Lead', '0.1', '0.5'],
      ]),
    );
    assert.deepEqual(lines.slice(0, 3), [
      'Sample: 114 | Taken: Monday | Ward: East',
      '',
      '| Test | Result | Limit |',
    ]);
  });

  it('reads a title first that is drawn last, unless it heads the second column', async () => {
    const body = rows([50], 100, [
      ['Bees keep the hive warm.'],
      ['They eat honey.'],
      ['Mice stay out.'],
    ]);
    const title = (x: number) => text(x, 70, 'Winter', { size: 20 });
    assert.equal((await linesOf([...body, title(50)]))[0], '# Winter');
    assert.equal((await linesOf([...body, title(400)])).at(-1), '# Winter');
  });

  it('says that text which is hidden in a scan comes from an earlier OCR', async () => {
    const body = rows([50], 200, Array(8).fill(['The ferry leaves the north pier at noon.']));
    const scan = picture(0, 0, 595, 842);
    const { warnings } = await read([
      [scan, '3 Tr', ...body],
      [...body, scan],
      [scan, ...body],
    ]);
    assert.deepEqual(warnings.toSorted(), [
      'Not read: 1 picture.',
      'The text of the scan on pages 1, 2 comes from an earlier OCR, which can misread.',
    ]);
  });

  it('takes typed dashes for a rule', async () => {
    const cells = [
      ['Name', 'Role'],
      ['----------------', '----------------'],
      ['Mixer', 'Kitchen'],
      ['Drill', 'Garage'],
      ['Rake', 'Garden'],
    ];
    assert.deepEqual(await linesOf(rows([50, 152], 80, cells, { font: 'Mono', step: 12 })), [
      '| Name | Role |',
      '| --- | --- |',
      ...cells.slice(2).map((row) => `| ${row.join(' | ')} |`),
    ]);
  });

  it('puts values that are drawn last behind their labels', async () => {
    const page = [
      text(50, 80, 'Tenant:'),
      text(50, 200, 'Deposit held'),
      text(50, 400, 'Signed in duplicate.'),
      text(300, 200, '950.00'),
      text(110, 80, 'Harbour Cafe'),
    ];
    assert.deepEqual((await linesOf(page)).filter(Boolean), [
      'Tenant: Harbour Cafe',
      'Deposit held | 950.00',
      'Signed in duplicate.',
    ]);
  });

  it("leaves out the line numbers of prose and says so, but keeps a list's numbers", async () => {
    const numbered = (words) =>
      rows(
        [50, 90],
        60,
        Array.from({ length: 25 }, (_, at) => [`${at + 1}`, words]),
      );
    const prose = await read([numbered('and so the witness went on to tell of the day')]);
    assert.doesNotMatch(prose.text, /\d/);
    assert.deepEqual(prose.warnings, ['Not read: the line numbers in the margin of page 1.']);
    assert.match((await read([numbered('spare bolt')])).text, /25.*spare bolt/);
  });

  it('keeps small text apart from the display type above it', async () => {
    const page = [text(50, 100, '2.5', { size: 50 }), text(50, 122, 'tonnes a year')];
    assert.deepEqual((await read([page])).text.split(/\n+/), ['2.5', 'tonnes a year']);
  });
});
