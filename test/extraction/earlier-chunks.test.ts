import assert from 'node:assert/strict';
import fc from 'fast-check';
import { readText } from '#dist/domain/content/extraction/documents/text.js';
import { setEarlierChunks } from '#dist/domain/content/extraction/earlier-chunks.js';
import { readDocx } from '#dist/domain/content/extraction/word/docx.js';
import { buildZip } from './fixtures.js';

const WORDPROCESSING = 'http://schemas.openxmlformats.org/wordprocessingml/2006/main';
const RELATIONSHIP = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';

function docx(paragraphs) {
  const body = paragraphs.map((text) => `<w:p><w:r><w:t>${text}</w:t></w:r></w:p>`).join('');
  return buildZip({
    '_rels/.rels': `<Relationships><Relationship Id="a" Type="${RELATIONSHIP}/officeDocument" Target="word/document.xml"/></Relationships>`,
    'word/document.xml': `<w:document xmlns:w="${WORDPROCESSING}"><w:body>${body}</w:body></w:document>`,
  });
}

const text = (mimeType, join) => (paragraphs) =>
  readText(Buffer.from(join(paragraphs)), { name: 'a', mimeType });

const FORMATS = {
  'plain text': text('text/plain', (all) => all.join('\n\n')),
  'one line': text('text/plain', (all) => all.join(' ')),
  Markdown: text('text/markdown', (all) =>
    all.map((each) => (each.length % 7 === 0 ? `## Part\n\n${each}` : each)).join('\n\n'),
  ),
  'a Markdown table': text('text/markdown', (all) =>
    ['| Rule |', '| --- |', ...all.map((each) => `| ${each} |`)].join('\n'),
  ),
  'a code block': text('text/markdown', (all) => ['```', ...all, '```'].join('\n')),
  Word: (paragraphs) => readDocx(docx(paragraphs), { name: 'a.docx' }),
};

async function chunksOf(read, paragraphs, earlier) {
  setEarlierChunks(earlier);
  return [...(await read(paragraphs)).items].map(({ content }) => content);
}

const paragraph = (name, sentences) =>
  Array.from({ length: sentences }, (_, at) => `Rule ${name}x${at} binds the whole crew.`).join(
    ' ',
  );
const rulesIn = (texts) => texts.join(' ').match(/Rule \w+/g);

describe('the chunks of a new version', () => {
  after(() => setEarlierChunks());

  const length = fc.integer({ min: 1, max: 25 });
  const lengths = fc.array(length, { minLength: 40, maxLength: 60 });
  const edit = fc.tuple(
    fc.nat(35),
    fc.constantFrom('replace', 'insert', 'delete', 'append'),
    length,
  );

  for (const [format, read] of Object.entries(FORMATS)) {
    it(`differ in at most three after each edit of a paragraph in ${format}`, () =>
      fc.assert(
        fc.asyncProperty(
          lengths,
          fc.array(edit, { minLength: 4, maxLength: 4 }),
          async (sizes, edits) => {
            const paragraphs = sizes.map((size, at) => paragraph(at, size));
            let earlier = await chunksOf(read, paragraphs, []);
            assert.deepEqual(await chunksOf(read, paragraphs, earlier), earlier);
            for (const [number, [at, kind, size]] of edits.entries()) {
              const added = paragraph(`new${number}`, size);
              if (kind === 'append') paragraphs[at] += ` ${added.slice(0, 200).trim()}`;
              else
                paragraphs.splice(
                  at,
                  kind === 'insert' ? 0 : 1,
                  ...(kind === 'delete' ? [] : [added]),
                );
              const chunks = await chunksOf(read, paragraphs, earlier);
              assert.deepEqual(rulesIn(chunks), rulesIn(paragraphs));
              assert.ok(chunks.every((chunk) => chunk.length <= 2000));
              const known = new Set(earlier);
              assert.ok(chunks.filter((chunk) => !known.has(chunk)).length <= 3);
              earlier = chunks;
            }
          },
        ),
        { seed: 16, numRuns: 15 },
      ));
  }
});
