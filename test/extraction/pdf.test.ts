import assert from 'node:assert/strict';
import { buildPdf, PICTURE_PAGE } from './fixtures.js';
import { assertUnreadable, extract } from './support.js';

const column = (side: string, x: number) =>
  [1, 2, 3, 4, 5, 6].map((line) => ({
    text: `words of the ${side} column run on in line ${line}`,
    x,
    y: 700 - line * 13,
  }));

describe('reading a PDF', () => {
  it('numbers pages, carries a heading over, and names a page without text', async () => {
    const pdf = buildPdf(['# Kilns\nThe kiln is behind the barn.', PICTURE_PAGE, 'It is hot.']);
    const { chunks, warnings } = await extract('a.pdf', pdf);
    assert.deepEqual(
      chunks.map((chunk) => [chunk.page, chunk.sectionHeader, chunk.content]),
      [
        [1, 'Kilns', '# Kilns\n\nThe kiln is behind the barn.'],
        [3, 'Kilns', 'It is hot.'],
      ],
    );
    assert.match(warnings.join(), /No text layer on page 2:/);
  });

  it('reads two columns in order however they were drawn', async () => {
    const [left, right] = [column('left', 50), column('right', 310)];
    const across = left.flatMap((line, at) => [line, right[at]]);
    const { chunks } = await extract(
      'a.pdf',
      buildPdf([[...left, ...right], across, [...right, ...left]]),
    );
    const expected = [...left, ...right].map((line) => line.text).join('\n');
    assert.deepEqual(
      chunks.map((chunk) => chunk.content),
      [expected, expected, expected],
    );
  });

  it('keeps the rows of a table together', async () => {
    const cells = [1, 2, 3, 4, 5].flatMap((row) => [
      { text: `Stainless steel bracket, size ${row}`, x: 50, y: 700 - row * 13 },
      { text: `Shipped from warehouse number ${row}`, x: 310, y: 700 - row * 13 },
    ]);
    const { text } = await extract('a.pdf', buildPdf([cells]));
    assert.match(text, /^Stainless steel bracket, size 3 \| Shipped from warehouse number 3$/m);
  });

  it('joins words that are hyphenated at a line end, and keeps the hyphen of compounds', async () => {
    const page = 'A well-known rule of the ware-\nhouse is a well-\nknown one.';
    const { text } = await extract('a.pdf', buildPdf([page]));
    assert.equal(text, 'A well-known rule of the warehouse is a well-known one.');
  });

  it('reads form values', async () => {
    const { text } = await extract('a.pdf', buildPdf(['Application'], { form: { Name: 'Ada' } }));
    assert.equal(text, 'Application\n\nName: Ada');
  });

  it('opens a file that is encrypted but asks for no password', async () => {
    assert.equal((await extract('a.pdf', buildPdf(['Open'], { password: '' }))).text, 'Open');
  });

  for (const [fault, bytes, cause] of [
    ['a password', buildPdf(['Secret'], { password: 'sesame' }), /password/],
    ['only pictures', buildPdf([PICTURE_PAGE]), /no text layer/],
    ['only a signature', '%PDF-1.7', /damaged or incomplete/],
    ['its end cut off', buildPdf(['One', 'Two']).subarray(0, 400), /damaged or incomplete/],
  ] as const) {
    it(`names the cause for a file with ${fault}`, () =>
      assertUnreadable(extract('a.pdf', bytes), cause));
  }
});
