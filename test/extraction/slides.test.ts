import assert from 'node:assert/strict';
import { buildZip } from './fixtures.js';
import {
  atom,
  buildChart,
  buildPpt,
  container,
  relationships,
  tag,
  u16,
  u32,
  utf16,
} from './office-fixtures.js';
import { readHere } from './support.js';

const summary = ({ chunks }) =>
  chunks.map((chunk) => [chunk.slide, chunk.sectionHeader, chunk.content]);
const HIDDEN = 'Hidden in the slide show, but read: slide 2.';

describe('reading slides', () => {
  it('reads PPTX with its numbers, marks, charts, master text and hidden slides', async () => {
    const run = (text: string, attributes = '') =>
      tag('a:r', tag('a:rPr', '', attributes) + tag('a:t', text));
    const numbered = (content: string) =>
      tag('a:p', tag('a:pPr', '<a:buAutoNum type="alphaLcParenR" startAt="3"/>') + content);
    const hidden = tag(
      'p:sp',
      tag('p:nvSpPr', '<p:cNvPr hidden="1"/>') + tag('a:p', run('secret')),
    );
    const read = await readHere(
      'a.pptx',
      buildZip({
        'ppt/presentation.xml': '<p><p:sldId r:id="a.xml"/><p:sldId r:id="b.xml"/></p>',
        'ppt/_rels/presentation.xml.rels': relationships({ 'a.xml': 'slide', 'b.xml': 'slide' }),
        'ppt/a.xml': tag(
          'p:sld',
          tag(
            'p:sp',
            numbered(run('10') + run('5', 'baseline="30000"')) +
              numbered(run('400', 'strike="sngStrike"')),
          ) + hidden,
        ),
        'ppt/b.xml': tag('p:sld', '<c:chart r:id="charts/chart1.xml"/>', 'show="0"'),
        'ppt/_rels/a.xml.rels': relationships({ 'layout.xml': 'slideLayout' }),
        'ppt/_rels/b.xml.rels': relationships({
          'layout.xml': 'slideLayout',
          'charts/chart1.xml': 'chart',
        }),
        'ppt/layout.xml': tag(
          'p:sldLayout',
          tag('p:sp', tag('a:p', run('Draft'))) + tag('p:sp', `<p:ph/>${tag('a:p', run('Click'))}`),
        ),
        'ppt/charts/chart1.xml': buildChart('Losses', { Gas: { May: 0.5 } }),
      }),
    );
    assert.deepEqual(summary(read), [
      [1, 'Slide 1', 'c) 10^5\nd) ~~400~~\n\nDraft'],
      [
        2,
        'Slide 2 (hidden slide)',
        '(Hidden slide)\n\nChart: Losses\n\n| | Gas |\n| --- | --- |\n| May | 50% |',
      ],
    ]);
    assert.deepEqual(read.warnings, ['Not read: 1 hidden passage.', HIDDEN]);
  });

  it('reads ODP with its notes and hidden slides', async () => {
    const frame = (kind: string, text: string) =>
      tag('draw:frame', tag('draw:text-box', tag('text:p', text)), `presentation:class="${kind}"`);
    const read = await readHere(
      'a.odp',
      buildZip({
        mimetype: 'application/vnd.oasis.opendocument.presentation',
        'content.xml': tag(
          'd',
          tag(
            'style:style',
            '<style:drawing-page-properties presentation:visibility="hidden"/>',
            'style:name="off"',
          ) +
            tag(
              'draw:page',
              frame('outline', 'Slowly') +
                frame('title', 'Kilns') +
                tag('presentation:notes', frame('notes', 'Smile.')),
            ) +
            tag(
              'draw:page',
              frame('title', 'Old') + frame('page-number', '2'),
              'draw:style-name="off"',
            ),
        ),
      }),
    );
    assert.deepEqual(summary(read), [
      [1, 'Kilns', '# Kilns\n\nSlowly\n\nNotes:\n\nSmile.'],
      [2, 'Old (hidden slide)', '(Hidden slide)\n\n# Old'],
    ]);
    assert.deepEqual(read.warnings, [HIDDEN]);
  });

  it('reads PPT with its marks, tables and hidden slides', async () => {
    const shape = (kind: number, text: string, ...more: Buffer[]) =>
      container(
        0xf004,
        ...more,
        container(0xf00d, atom(0x0f9f, u32(kind)), atom(0x0fa0, utf16(text)), ...more),
      );
    const group = (...shapes: Buffer[]) => container(0xf003, container(0xf004), ...shapes);
    const raised = atom(0x0fa1, Buffer.concat([u32(4), u16(0), u32(0, 2, 0, 2, 0x80000), u16(30)]));
    const cell = (text: string, ...edges: number[]) => shape(4, text, atom(0xf00f, u32(...edges)));
    const table = container(
      0xf003,
      container(0xf004, atom(0xf122, u16(0x039f, 1, 0), 1)),
      cell('none', 0, 10, 20, 20),
      cell('Out', 10, 0, 20, 10),
      cell('In', 0, 0, 10, 10),
    );
    const read = await readHere(
      'a.ppt',
      buildPpt([
        [group(shape(1, '105', raised), shape(0, 'Печь'))],
        [atom(0x03f9, u16(0, 0, 0, 0, 0, 4)), group(table)],
      ]),
    );
    assert.deepEqual(summary(read), [
      [1, 'Печь', '# Печь\n\n- 10^5'],
      [
        2,
        'Slide 2 (hidden slide)',
        '(Hidden slide)\n\n| In | Out |\n| --- | --- |\n| none | none |',
      ],
    ]);
    assert.deepEqual(read.warnings, [HIDDEN]);
  });
});
