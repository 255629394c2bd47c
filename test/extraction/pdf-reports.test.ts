import assert from 'node:assert/strict';
import { box, line, read, rows, text } from './pdf-canvas.js';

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
