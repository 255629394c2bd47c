import assert from 'node:assert/strict';
import fc from 'fast-check';
import { chunkDocument } from '#dist/domain/content/extraction/model/chunk-document.js';
import { readHere } from './support.js';

const paragraph = (...text) => ({ kind: 'paragraph', text });
const cell = (text: string, spans = {}) => ({ blocks: [paragraph(text)], ...spans });
const table = (rows, headerRows?: number) => ({ kind: 'table', rows, headerRows });
const chunksOf = (...blocks) => [...chunkDocument({ sections: [{ blocks }] }).items];
const contents = (...blocks) => chunksOf(...blocks).map((chunk) => chunk.content);
const textOf = (...blocks) => contents(...blocks).join('\n');

describe('the document model', () => {
  it('writes raised, lowered, struck and ticked text so that it keeps its meaning', () => {
    const [up, down] = ['super', 'sub'].map((script) => (text: string) => ({ text, script }));
    const struck = (text: string) => ({ text, struck: true });
    for (const [expected, ...text] of [
      ['10^5 cells', '10', up('5 '), 'cells'],
      ['10^-12', '10', up('-'), up('12')],
      ['x^(2)y^(n+1)', 'x', up('2'), 'y', up('n+1')],
      ['the 1st[2]', 'the 1', up('st'), '', { text: '[2]' }],
      ['H₂O and x_i', 'H', down('2'), 'O and x', down('i')],
      ['was ~~400 euros~~ 450', 'was', struck(' 400'), struck(' euros '), '450'],
      ['[ ] Yes [x] No', { ticked: false }, 'Yes', { ticked: true }, ' No'],
    ]) {
      assert.equal(textOf(paragraph(...text)), expected);
    }
  });

  it('leaves out hidden text, and counts it with what the reader left out', () => {
    const blocks = [paragraph('Rent', { text: ' was 9', hidden: true }, ' is 10')];
    const { items, warnings } = chunkDocument({
      sections: [{ blocks }],
      unread: ['picture', 'picture'],
    });
    assert.equal(items[0].content, 'Rent is 10');
    assert.deepEqual(warnings, ['Not read: 2 pictures, 1 hidden passage.']);
  });

  it('indents items under their own numbers', () => {
    const item = (depth: number, marker: string | undefined, text: string) => ({
      kind: 'item',
      depth,
      marker,
      text,
    });
    assert.equal(
      textOf(
        item(0, '7.', 'Pay'),
        item(1, '(a)', 'now'),
        item(0, '', 'or'),
        item(1, undefined, 'x'),
      ),
      '7. Pay\n   (a) now\n   or\n   - x',
    );
  });

  it('keeps empty cells, and repeats merged values', () => {
    const rows = [
      [cell('Prices', { colSpan: 3 })],
      ['Wood', 'In', 'Out'],
      [cell('Oak', { rowSpan: 2 }), '', 'a|b'],
      [cell('none', { colSpan: 2 })],
      ['Elm'],
    ];
    assert.equal(
      textOf(table(rows)),
      'Prices\n\n| Wood | In | Out |\n| --- | --- | --- |\n| Oak | | a\\|b |\n| Oak | none | none |\n| Elm | | |',
    );
  });

  it('keeps the rows of a table that holds a table, and unwraps one that only arranges', () => {
    const inner = table([
      ['S', '1'],
      ['M', '2'],
    ]);
    const outer = table([
      ['Wood', 'Sizes'],
      ['Oak', { blocks: [inner] }],
    ]);
    assert.match(textOf(outer), /\| Oak \| S, 1; M, 2 \|$/);
    assert.match(textOf(table([['Menu', { blocks: [inner] }]])), /^Menu\n\n\| S \| 1 \|/);
  });

  it('repeats names of groups with the header, but no row of data', () => {
    const rows = Array.from({ length: 200 }, () => ['Oak', '1', '2']);
    const group = ['', cell('2026', { colSpan: 2 })];
    for (const [top, opening] of [
      [
        [group, ['Wood', 'In', 'Out']],
        '| | 2026 | 2026 |\n| --- | --- | --- |\n| Wood | In | Out |',
      ],
      [[group, ['Assets:', '', '']], '| | 2026 | 2026 |\n| --- | --- | --- |'],
      [[['Elm', '4.50', '']], '| | | |\n| --- | --- | --- |'],
    ]) {
      assert.equal(contents(table([...top, ...rows]))[1].split('\n| Oak')[0], opening);
    }
  });

  it('refuses a table whose merged cells cover too much', () => {
    const rows = Array.from({ length: 6000 }, () => [cell('a', { colSpan: 1000 }), 'b']);
    assert.throws(() => textOf(table(rows)), /more than 5,000,000 cells/);
  });

  it('starts each chunk of a table with its header, and has each row once', () => {
    const length = fc.integer({ min: 1, max: 350 });
    fc.assert(
      fc.property(length, fc.array(length, { minLength: 1, size: 'medium' }), (width, lengths) => {
        const rows = lengths.map((size, index) => [`r${index}`, 'word '.repeat(size / 2) + 'end']);
        const header = ['Name', 'h'.repeat(width * 2)];
        const found = contents(table([header, ...rows])).flatMap((content) => {
          assert.ok(content.length <= 2000);
          const [first, , ...lines] = content.split('\n');
          assert.equal(first, `| ${header.join(' | ')} |`);
          return lines;
        });
        assert.deepEqual(
          found,
          rows.map((row) => `| ${row.join(' | ')} |`),
        );
      }),
      { seed: 1, numRuns: 150 },
    );
  });

  it('keeps any Markdown within the size of a chunk, and loses none of it', () => {
    const piece = fc.oneof(
      fc.constantFrom('\n\n', '\n# T\n', '\n```\n', '\n| a | b |\n|---|---|', '\nc | d', '\n--|--'),
      fc
        .tuple(fc.constantFrom('x', 'x ', '\n| x | y |', 'x|', '\n'), fc.nat(1200))
        .map(([unit, count]) => unit.repeat(count)),
    );
    fc.assert(
      fc.property(fc.array(piece, { maxLength: 20, size: 'max' }), (pieces) => {
        const text = pieces.join('');
        const chunks = contents({ kind: 'verbatim', text, isMarkdown: true });
        assert.ok(chunks.every((chunk) => chunk.length <= 2000));
        assert.ok(chunks.join('').split('x').length >= text.split('x').length);
      }),
      { seed: 1, numRuns: 300 },
    );
  });

  it('marks struck text and code in each chunk that they reach', () => {
    const long = 'The old rule applies. '.repeat(200);
    for (const [block, pattern] of [
      [paragraph({ text: long, struck: true }), /^~~[^~]+~~$/],
      [{ kind: 'code', code: 'step();\n'.repeat(600), language: 'js' }, /^```js\n[^`]+\n```$/],
    ]) {
      assert.ok(contents(block).length > 1);
      for (const content of contents(block)) assert.match(content, pattern);
    }
  });

  it('carries a heading over to the next page', () => {
    const { items } = chunkDocument({
      sections: [
        { locator: { page: 1 }, blocks: [{ kind: 'heading', level: 1, text: 'Kilns' }] },
        { locator: { page: 2 }, blocks: [paragraph('Fire slowly')] },
      ],
    });
    assert.deepEqual([items[1].page, items[1].sectionHeader], [2, 'Kilns']);
  });

  it('cites Markdown by line, and repeats the header of its tables', async () => {
    const rows = Array.from({ length: 300 }, (_, index) => `K${index} | ${index % 5} years`);
    const lines = ['', '# Models', '', 'Model | Warranty', '--- | ---', ...rows];
    const { chunks } = await readHere('a.md', lines.join('\r\n'));
    assert.ok(chunks.length > 2);
    for (const { content, startLine, endLine } of chunks) {
      assert.ok(content.includes('Model | Warranty\n--- | ---\nK'));
      assert.ok(content.endsWith(lines.slice(startLine - 1, endLine).join('\n')));
    }
  });
});
