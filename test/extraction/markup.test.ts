import assert from 'node:assert/strict';
import { buildZip } from './fixtures.js';
import { tag } from './office-fixtures.js';
import { assertUnreadable, readHere } from './support.js';

describe('reading HTML', () => {
  for (const [behaviour, html, expected, warning] of [
    [
      'keeps marks',
      '10<sup>5</sup> <del>400</del> <ruby>窯<rp>(<rt>かま<rp>)</ruby>',
      '10^5 ~~400~~ 窯(かま)',
    ],
    [
      'takes marks from a style sheet',
      '<style>.a{vertical-align:super} p .b{display:none} .c{text-decoration:line-through}</style>m<i class=a>2</i> <i class="b c">old</i>',
      'm^2 ~~old~~',
    ],
    [
      'leaves out hidden text',
      'a <div hidden><p>b</div><i style="DISPLAY: none">c</i> d',
      'a d',
      'Not read: 1 hidden passage.',
    ],
    [
      'keeps what another rule may show',
      '<style>.tab{display:none} .on>.tab{display:block} @media print{.nav{display:none}}</style><p class=tab>a<p class=nav>b',
      'a\n\nb',
    ],
    [
      'reads a form',
      '<input type=radio>Yes<input type=radio checked>No <input value=Ada><input type=password value=x><select><option>Day<option selected>Night</select>',
      '[ ] Yes [x] No Ada Night',
      'Not read: 1 unselected option.',
    ],
    [
      'numbers lists as shown',
      '<ol type=I start=4><li>a<li value=9>b<li>c</ol><ol reversed><li>d<li>e</ol>',
      'IV. a\nIX. b\nX. c\n2. d\n1. e',
    ],
    [
      'reads an equation',
      '<math><mfrac><msup><mi>x</mi><mn>2</mn></msup><mn>3</mn></mfrac></math>',
      '$\\frac{x^2}{3}$',
    ],
    [
      'reads the equations of KaTeX and MathJax once',
      '<math><mn>1</mn><annotation encoding="application/x-tex">10^5</annotation></math><i class=katex-html>105</i> <script type="math/tex">a_1</script>',
      '$10^5$ $a_1$',
    ],
    ['marks a quotation', 'No.<blockquote>Ready?<br>Ada</blockquote>', 'No.\n\n> Ready?\n> Ada'],
    [
      'invents no header for a table of names and values',
      '<table><caption>Kiln</caption><tr><th>Cone<td>6<tr><th>Heat<td>1222</table>',
      'Kiln\n\n| | |\n| --- | --- |\n| Cone | 6 |\n| Heat | 1222 |',
    ],
    [
      'lets no stray end tag close a table',
      '<center><table></center><tr><th>C<th>Si<tr><td>0.4<td>0.2</table>',
      '| C | Si |\n| --- | --- |\n| 0.4 | 0.2 |',
    ],
    ['keeps marks in preformatted text', '<pre>  10<sup>5</sup></pre>', '```\n  10^5\n```'],
    [
      'gives no place to a cell that is not displayed',
      '<table><tr><td>In<td>Out<tr><td hidden>id<td>1<td>2</table>',
      '| In | Out |\n| --- | --- |\n| 1 | 2 |',
      'Not read: 1 hidden passage.',
    ],
    ['counts pictures', '<img alt="A pot" src=a.png>', 'A pot', 'Not read: 1 picture.'],
  ]) {
    it(behaviour, async () => {
      const { text, warnings } = await readHere('a.html', html);
      assert.equal(text, expected);
      assert.deepEqual(warnings, warning ? [warning] : []);
    });
  }

  it('does not repeat the name of a section as part of the header', async () => {
    const top = '<tr><th>Wood<th>Cost<tr><th colspan=2>Hard';
    const { chunks } = await readHere('a.html', `<table>${top}${'<tr><td>Oak<td>4'.repeat(300)}`);
    assert.match(chunks[1].content, /^\| Wood \| Cost \|\n\| --- \| --- \|\n\| Oak /);
  });

  it('writes a cell that holds whole sections below its table', async () => {
    const { text } = await readHere(
      'a.html',
      `<table><tr><td>a<td>b<tr><td>Menu<td><h2>Kilns</h2>${'<p>x'.repeat(20)}</table>`,
    );
    assert.match(text, /\| Menu \| \[cell 1\] \|\n\n\[cell 1\]\n\n## Kilns\n\nx\n\nx/);
  });
});

describe('reading ODT', () => {
  it('keeps marks, numbers, ticks, equations and merged cells', async () => {
    const style = (name: string, property: string) =>
      tag('style:style', `<style:text-properties ${property}/>`, `style:name="${name}"`);
    const span = (name: string, text: string) =>
      tag('text:span', text, `text:style-name="${name}"`);
    const list = (text: string, attributes = '') =>
      tag(
        'text:list',
        tag('text:list-item', tag('text:p', text)),
        `text:style-name="L" ${attributes}`,
      );
    const cell = (text: string, attributes = '') =>
      tag('table:table-cell', tag('text:p', text), attributes);
    const styles =
      style('up', 'style:text-position="super 58%"') +
      style('old', 'style:text-line-through-style="solid"') +
      style('off', 'text:display="none"') +
      tag(
        'text:list-style',
        '<text:list-level-style-number text:level="1" style:num-format="a" style:num-suffix=")"/>',
        'style:name="L"',
      );
    const body =
      tag(
        'office:forms',
        '<form:checkbox form:id="c" form:label="No" form:current-state="checked"/>',
      ) +
      tag('text:tracked-changes', tag('text:deletion', tag('text:p', 'gone'))) +
      list(`10${span('up', '5')} ${span('old', '400')}${span('off', 'secret')}`) +
      tag('text:p', '<draw:control draw:control="c"/><draw:object xlink:href="./Object 1"/>') +
      list('On', 'text:continue-numbering="true"') +
      tag(
        'table:table',
        tag('table:table-row', cell('A', 'table:number-columns-repeated="2"')) +
          tag(
            'table:table-row',
            `${cell('none', 'table:number-columns-spanned="2"')}<table:covered-table-cell/>`,
          ),
      );
    const { text, warnings } = await readHere(
      'a.odt',
      buildZip({
        mimetype: 'application/vnd.oasis.opendocument.text',
        'content.xml': tag('d', styles + tag('office:body', body)),
        'Object 1/content.xml': '<math><msqrt><mi>x</mi></msqrt></math>',
      }),
    );
    assert.equal(
      text,
      'a) 10^5 ~~400~~\n\n[x] No $\\sqrt{x}$\n\nb) On\n\n| A | A |\n| --- | --- |\n| none | none |',
    );
    assert.deepEqual(warnings, ['Not read: 1 tracked deletion, 1 hidden passage.']);
  });
});

describe('reading a notebook', () => {
  it('reads cells and their output, without the bytes of pictures', async () => {
    const outputs = [
      { text: ['\x1b[31mrain\x1b[0m\n'] },
      { data: { 'text/html': '<table><tr><th>a<th>b<tr><td>1<td>2</table>', 'text/plain': 'a b' } },
      { data: { 'image/png': 'iVBOR', 'text/plain': '<Figure>' } },
      { ename: 'KeyError', evalue: 'x' },
    ];
    const cells = [
      { cell_type: 'markdown', source: ['# Rain\n', '![a](data:image/png;base64,iVBOR)'] },
      { cell_type: 'code', source: 'plot()', outputs },
    ];
    const metadata = { language_info: { name: 'python' } };
    const { text, warnings } = await readHere('a.ipynb', JSON.stringify({ cells, metadata }));
    assert.equal(
      text,
      '# Rain\n![a]()\n\n```python\nplot()\n```\n\nOutput:\n\n```\nrain\n```\n\n| a | b |\n| --- | --- |\n| 1 | 2 |\n\n```\nKeyError: x\n```',
    );
    assert.deepEqual(warnings, ['Not read: 2 pictures.']);
    await assertUnreadable(readHere('a.ipynb', '{}'), /not a notebook/);
  });
});

describe('reading subtitles', () => {
  it('names the speakers, and cites by time', async () => {
    const vtt =
      'WEBVTT\n\nNOTE Draft\n\n1\n00:01.500 --> 00:04.000 line:0\n<v Ada>Is 3 &lt; <b>4</b>?\n\n2\n01:00:00.000 --> 01:00:02.250\n42\n';
    const [chunk] = (await readHere('a.vtt', vtt)).chunks;
    assert.deepEqual(
      [chunk.content, chunk.startSeconds, chunk.endSeconds],
      ['NOTE Draft\n\nAda: Is 3 < 4?\n\n42', 1.5, 3602.25],
    );
  });
});

describe('reading source code', () => {
  const body = (statement: string) =>
    Array(12).fill(`    ${statement}(first_argument, second_argument);`).join('\n');
  const [A, B] = [body('heat'), body('vent')];
  for (const [name, first, second, titles] of [
    [
      'a.py',
      `class Kiln:\n  def fire(self):\n    """\ndef fake():\n"""\n${A}`,
      `  @cached\n  def cool(self):\n${B}`,
      'Kiln.fire Kiln.cool',
    ],
    [
      'a.ts',
      `export async function fire() {\n${A}\n}`,
      `/** Slowly. */\nexport const cool = (a: A): B => {\n${B}\n};`,
      'fire cool',
    ],
    [
      'a.java',
      `public class Kiln {\n  List<A> fire(int a) throws B {\n${A}\n  }`,
      `  @Override\n  void cool() {\n${B}\n  }\n}`,
      'Kiln.fire Kiln.cool',
    ],
    [
      'a.go',
      `func (k *Kiln) Fire() {\n${A}\n}`,
      `// Cool waits.\nfunc Cool() {\n${B}\n}`,
      'Kiln.Fire Cool',
    ],
    [
      'a.rs',
      `impl Hot for Kiln {\n  pub fn fire() {\n${A}\n  }\n}`,
      `#[test]\nfn cool() {\n${B}\n}`,
      'Kiln.fire cool',
    ],
    [
      'a.c',
      `static struct kiln *fire(int a)\n{\n${A}\n}`,
      `void cool(int a,\n  int b)\n{\n${B}\n}`,
      'fire cool',
    ],
    [
      'a.rb',
      `module Kiln\n  def fire\n${A}\n  end`,
      `  def cool\n${B}\n  end\nend`,
      'Kiln.fire Kiln.cool',
    ],
  ]) {
    it(`cuts ${name} at its definitions, and gives their lines`, async () => {
      const { chunks } = await readHere(name, `${first}\n\n${second}\n`);
      const lines = first.split('\n').length;
      assert.deepEqual(
        chunks.map(({ content, startLine, endLine }) => [content, startLine, endLine]),
        [
          [first, 1, lines],
          [second, lines + 2, lines + 1 + second.split('\n').length],
        ],
      );
      assert.equal(chunks.map((chunk) => chunk.sectionHeader).join(' '), titles);
    });
  }
});
