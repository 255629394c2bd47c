// Tesseract's first reading of a page has doubtful words, and skips some, such as a digit that is
// alone in its cell. Both get a second look.
import { type Box, boxAround, heightOf, splitWhere, widthOf } from '../pdf/geometry.js';
import { confidenceOf, countLetters, SURE, wordsOf } from './confidence.js';
import { findBlobs } from './image/blobs.js';
import { crop, erase, pad, type Raster, resample, smooth } from './image/raster.js';
import type { ReadBlock, ReadLine, ReadText, ReadWord } from './tesseract.js';

const MARGIN = 12;
const CERTAIN = 88;
/** Bounds the time for a page that is all doubt. */
const MAX_LOOKS = 250;

/** Each mends a fault of print: letters of dots or with gaps, and narrow letters. */
const VARIANTS = [
  { blur: 1, widening: 1 },
  { blur: 2, widening: 1.35 },
];

const grown = (box: Box, by: number): Box => ({
  left: box.left - by,
  right: box.right + by,
  top: box.top - by,
  bottom: box.bottom + by,
});

async function readPhrase(
  read: ReadText,
  page: Raster,
  box: Box,
  { blur, widening }: (typeof VARIANTS)[number],
): Promise<ReadLine> {
  const [left, top] = [Math.max(0, Math.floor(box.left)), Math.max(0, Math.floor(box.top))];
  const piece = smooth(pad(crop(page, box), MARGIN), blur);
  const blocks = await read(resample(piece, widening, 0, 1 / widening), 'line');
  const words = wordsOf(blocks).map((word) => ({
    ...word,
    left: left + word.left / widening - MARGIN,
    right: left + word.right / widening - MARGIN,
    top: top + word.top - MARGIN,
    bottom: top + word.bottom - MARGIN,
    baseline: top + word.baseline - MARGIN,
  }));
  return { words, height: blocks[0]?.[0]?.height ?? heightOf(box) };
}

/** Reads each doubtful phrase again in other ways, and keeps the surest reading. */
export async function rereadDoubtful(
  read: ReadText,
  page: Raster,
  blocks: ReadBlock[],
): Promise<void> {
  let looks = 0;
  const isCertain = (words: ReadWord[]): boolean =>
    words.every((word) => word.confidence >= CERTAIN);
  for (const line of blocks.flat()) {
    const phrases = splitWhere(line.words, (a, b) => b.left - a.right > 1.5 * line.height);
    line.words = [];
    for (let best of phrases) {
      const box = grown(boxAround(best), 2);
      for (const variant of VARIANTS) {
        if (isCertain(best) || countLetters(best) === 0 || ++looks > MAX_LOOKS) break;
        const { words } = await readPhrase(read, page, box, variant);
        const isWhole = countLetters(words) >= 0.7 * countLetters(best);
        if (isWhole && confidenceOf(words) > confidenceOf(best)) best = words;
      }
      line.words.push(...best);
    }
  }
}

/** Joins blobs that stand side by side into the boxes of phrases. */
function toPhraseBoxes(blobs: Box[], gap: number): Box[] {
  const boxes: Box[] = [];
  for (const blob of blobs.toSorted((a, b) => a.left - b.left)) {
    const at = boxes.findLastIndex(
      (box) =>
        blob.left - box.right < gap &&
        Math.min(box.bottom, blob.bottom) - Math.max(box.top, blob.top) >
          0.5 * Math.min(heightOf(box), heightOf(blob)),
    );
    if (at < 0) boxes.push(blob);
    else boxes[at] = boxAround([boxes[at]!, blob]);
  }
  return boxes;
}

/** Reads the ink of a letter's size that no word covers. Each phrase becomes a block. */
export async function readSkipped(
  read: ReadText,
  page: Raster,
  blocks: ReadBlock[],
  letterHeight: number,
): Promise<ReadBlock[]> {
  const rest = { ...page, data: page.data.slice() };
  for (const word of wordsOf(blocks)) erase(rest, grown(word, 3));
  const letters = findBlobs(rest).filter(
    (blob) => heightOf(blob) > 0.5 * letterHeight && heightOf(blob) < 8 * letterHeight,
  );
  const boxes = toPhraseBoxes(letters.slice(0, 5000), 1.5 * letterHeight)
    .sort((a, b) => widthOf(b) - widthOf(a))
    .slice(0, MAX_LOOKS);
  const found: ReadBlock[] = [];
  for (const box of boxes) {
    // A sign before a number and a stop after it are too small to be among the letters.
    const reach = { left: box.left - letterHeight, right: box.right + 0.5 * letterHeight };
    const line = await readPhrase(
      read,
      rest,
      { ...grown(box, 4), ...reach },
      { blur: 0, widening: 1 },
    );
    const needed = countLetters(line.words) > 2 ? 50 : SURE;
    if (countLetters(line.words) > 0 && confidenceOf(line.words) >= needed) found.push([line]);
  }
  return found;
}
