import assert from 'node:assert/strict';
import { buildZip } from './fixtures.js';
import {
  buildChart,
  buildCompoundFile,
  buildDoc,
  relationships,
  tag,
  u16,
} from './office-fixtures.js';
import { assertUnreadable, readHere } from './support.js';

const set = (name: string, value: string | number) => `<w:${name} w:val="${value}"/>`;
const run = (text: string, properties = '') =>
  tag('w:r', tag('w:rPr', properties) + tag('w:t', text));
const p = (content: string, properties = '') => tag('w:p', tag('w:pPr', properties) + content);
const read = (body: string, parts = {}) =>
  readHere(
    'a.docx',
    buildZip({ 'word/document.xml': tag('w:document', tag('w:body', body)), ...parts }),
  );

describe('reading DOCX', () => {
  it('keeps marks, also those of a style, and the letters of a symbol font', async () => {
    const style = (id: string, content: string) => tag('w:style', content, `w:styleId="${id}"`);
    const { text, warnings } = await read(
      p(
        run('10') +
          run('5', set('vertAlign', 'superscript')) +
          run(' at 5 ') +
          run('m', '<w:rFonts w:ascii="Symbol"/>') +
          run('g'),
      ) +
        p(
          run('400', set('rStyle', 'Old')) +
            run(' 450', set('strike', 0)) +
            run(' secret', '<w:vanish/>'),
        ),
      {
        'word/styles.xml': tag(
          'w:styles',
          style('Old', set('basedOn', 'Gone')) + style('Gone', tag('w:rPr', '<w:strike/>')),
        ),
      },
    );
    assert.equal(text, '10^5 at 5 μg\n\n~~400~~ 450');
    assert.deepEqual(warnings, ['Not read: 1 hidden passage.']);
  });

  it('reads the results of fields, forms and ruby text', async () => {
    const mark = (type: string, data = '') =>
      tag('w:r', tag('w:fldChar', tag('w:ffData', data), `w:fldCharType="${type}"`));
    const field = (instruction: string, result: string, data = '') =>
      mark('begin', data) + tag('w:r', tag('w:instrText', instruction)) + result + mark('end');
    const box = (state: string) =>
      field('FORMCHECKBOX', '', tag('w:checkBox', set('default', 0) + state));
    const nested = field('MERGEFIELD a', mark('separate') + run('inner'));
    const { text } = await read(
      p(
        tag('w:fldSimple', run('3 May'), 'w:instr="DATE"') +
          field('IF', nested + mark('separate') + run(' due')),
      ) +
        p(box('') + run('Yes') + box('<w:checked/>') + run('No')) +
        p(
          field(
            'FORMDROPDOWN',
            '',
            tag('w:ddList', set('result', 1) + set('listEntry', 'Day') + set('listEntry', 'Night')),
          ),
        ) +
        p(
          tag(
            'w:sdt',
            tag('w:sdtPr', tag('w14:checkbox', '<w14:checked w14:val="1"/>')) +
              tag('w:sdtContent', run('☒')),
          ) + run('Done'),
        ) +
        p(tag('w:r', tag('w:ruby', tag('w:rt', run('かま')) + tag('w:rubyBase', run('窯'))))),
    );
    assert.deepEqual(text.split('\n\n'), [
      '3 May due',
      '[ ] Yes [x] No',
      'Night',
      '[x] Done',
      '窯(かま)',
    ]);
  });

  it('reads tracked changes as if accepted, and says so', async () => {
    const deleted = tag('w:del', tag('w:r', tag('w:delText', '30')));
    const { text, warnings } = await read(
      p(run('In ') + deleted + tag('w:ins', run('14')) + tag('w:moveFrom', run(' days'))) +
        p(tag('w:moveTo', run('days'))),
    );
    assert.equal(text, 'In 14\n\ndays');
    assert.deepEqual(warnings, ['Not read: 1 tracked deletion.']);
  });

  it('numbers clauses as Word shows them, across other text and after a restart', async () => {
    const level = (depth: number, format: string, template: string) =>
      tag(
        'w:lvl',
        set('start', 1) + set('numFmt', format) + set('lvlText', template),
        `w:ilvl="${depth}"`,
      );
    const use = (id: number, override = '') =>
      tag('w:num', set('abstractNumId', 0) + override, `w:numId="${id}"`);
    const numbering =
      tag(
        'w:abstractNum',
        level(0, 'upperRoman', '%1.') + level(1, 'lowerLetter', '%1(%2)'),
        'w:abstractNumId="0"',
      ) +
      use(1) +
      use(2, tag('w:lvlOverride', set('startOverride', 9), 'w:ilvl="0"'));
    const item = (list: number, depth: number) =>
      p(run('x'), tag('w:numPr', set('ilvl', depth) + set('numId', list)));
    const { text } = await read(
      item(1, 0) +
        item(1, 1) +
        p(run('Aside')) +
        item(1, 1) +
        item(1, 0) +
        item(1, 1) +
        item(2, 0) +
        item(2, 0),
      { 'word/numbering.xml': tag('w:numbering', numbering) },
    );
    assert.equal(text.replace(/\s+/g, ' '), 'I. x I(a) x Aside I(b) x II. x II(a) x IX. x X. x');
  });

  it('repeats merged cells', async () => {
    const cell = (text: string, properties = '') =>
      tag('w:tc', tag('w:tcPr', properties) + p(run(text)));
    const rows = [
      cell('Wood') + cell('In') + cell('Out'),
      cell('Oak', set('vMerge', 'restart')) + cell('none', set('gridSpan', 2)),
      cell('', '<w:vMerge/>') + cell('') + cell('4'),
    ];
    const { text } = await read(tag('w:tbl', rows.map((row) => tag('w:tr', row)).join('')));
    assert.match(text, /\n\| Oak \| none \| none \|\n\| Oak \| \| 4 \|$/);
  });

  it('reads equations, charts, text boxes and inserted files', async () => {
    const math = (text: string) => tag('m:r', tag('m:t', text));
    const power = tag('m:sSup', tag('m:e', math('x')) + tag('m:sup', math('2')));
    const box = tag('w:txbxContent', p(run('Boxed')));
    const { text, warnings } = await read(
      p(tag('m:oMath', tag('m:f', tag('m:num', power) + tag('m:den', math('3'))))) +
        p(tag('w:r', tag('w:drawing', '<c:chart r:id="charts/chart1.xml"/>'))) +
        p(tag('w:r', tag('mc:AlternateContent', tag('mc:Choice', box) + tag('mc:Fallback', box)))),
      {
        'word/_rels/document.xml.rels': relationships({
          'charts/chart1.xml': 'chart',
          'more.html': 'aFChunk',
        }),
        'word/charts/chart1.xml': buildChart('Losses', { Gas: { May: 0.07, June: 0.1 } }),
        'word/more.html': '<p>Inserted',
      },
    );
    assert.equal(
      text,
      '$\\frac{x^2}{3}$\n\nChart: Losses\n\n| | Gas |\n| --- | --- |\n| May | 7% |\n| June | 10% |\n\nBoxed\nInserted',
    );
    assert.deepEqual(warnings, []);
  });

  it('reads a file that has other prefixes for the namespaces', async () => {
    const xml =
      '<document xmlns="http://purl.oclc.org/ooxml/wordprocessingml/main"><p><r><t>Clay</t></r></p></document>';
    assert.equal((await readHere('a.docx', buildZip({ 'word/document.xml': xml }))).text, 'Clay');
  });
});

describe('reading RTF', () => {
  it('keeps marks, numbers, ticks and merged cells', async () => {
    const { text, warnings } = await readHere(
      'a.rtf',
      String.raw`{\rtf1 10{\super 5} {\strike 400} 450{\v secret}{\deleted gone}\par
{\listtext 2.1\tab}\ls1 Pay {\field{\*\fldinst DATE}{\fldrslt today}}\par\pard
{\field{\*\fldinst FORMCHECKBOX{\*\formfield{\fftype1\ffres25\ffdefres1}}}{\fldrslt}}No\par
\trowd\cellx100\cellx200\cellx300\intbl A\cell B\cell C\cell\row
\trowd\clvmgf\cellx100\cellx300 Oak\cell none\cell\row
\trowd\clvmrg\cellx100\cellx200\cellx300\cell\cell 4\cell\row}`,
    );
    assert.equal(
      text,
      '10^5 ~~400~~ 450\n\n2.1 Pay today\n\n[x] No\n\n| A | B | C |\n| --- | --- | --- |\n| Oak | none | none |\n| Oak | | 4 |',
    );
    assert.deepEqual(warnings, ['Not read: 1 tracked deletion, 1 hidden passage.']);
  });
});

describe('reading DOC', () => {
  it('keeps marks, numbers, fields, tables and footnotes', async () => {
    const [raised, struck, hidden, deleted] = [
      [0x48, 0x2a, 1],
      [0x37, 8, 1],
      [0x3c, 8, 1],
      [0, 8, 1],
    ];
    const item = (depth: number) => [0x0b, 0x46, 1, 0, 0x0a, 0x26, depth];
    const inTable = [0x16, 0x24, 1];
    const row = (...cells: string[]) => [
      [cells.map((cell) => `${cell}\x07`).join(''), undefined, inTable],
      ['\x07', undefined, [...inTable, 0x17, 0x24, 1]],
    ];
    const { text, warnings } = await readHere(
      'a.doc',
      buildDoc(
        [
          ['Печь\r', undefined, [0x40, 0x26, 0]],
          ['10'],
          ['5', raised],
          [' 400', struck],
          [' secret', hidden],
          [' gone', deleted],
          [' \x13DATE\x14today\x15\x02\r'],
          ['Pay\r', undefined, item(0)],
          ['Now\rLater\r', undefined, item(1)],
          ...row('Cone', 'Heat'),
          ...row('', '1222'),
        ],
        '\x02 Or not.',
      ),
    );
    assert.equal(
      text,
      '# Печь\n\n10^5 ~~400~~ today[1]\n\n1. Pay\n   1.a Now\n   1.b Later\n\n| Cone | Heat |\n| --- | --- |\n| | 1222 |\n\n[1] Or not.',
    );
    assert.deepEqual(warnings, ['Not read: 1 tracked deletion, 1 hidden passage.']);
  });

  it('names the cause for a file with a password, an older one and a damaged one', async () => {
    const doc = (...header: number[]) =>
      readHere('a.doc', buildCompoundFile({ WordDocument: u16(...header) }));
    await assertUnreadable(doc(0xa5ec, 0, 0, 0, 0, 0x100), /password/);
    await assertUnreadable(doc(0xa5dc, 0, 0, 0, 0, 0), /Word 95/);
    await assertUnreadable(doc(0xa5ec, 0, 0, 0, 0, 0), /damaged/);
  });
});
