import type { Box } from '../pdf/geometry.js';
import { confidenceOf, countLetters } from './confidence.js';
import { type Raster, resample, smooth } from './image/raster.js';
import { cutOut, type TextLine } from './image/text-lines.js';
import type { ReadWord, ReadWords } from './tesseract.js';

export interface ReadLine extends Box, Pick<TextLine, 'baseline' | 'letterHeight'> {
  words: ReadWord[];
}

interface Look {
  blur: number;
  widening: number;
  isRaw?: boolean;
}

const CERTAIN = 88;
/** Later looks mend faults of print: letters of dots or with gaps, and narrow letters. */
export const LOOKS: Look[] = [
  { blur: 0, widening: 1 },
  { blur: 1, widening: 1, isRaw: true },
  { blur: 2, widening: 1.35 },
];

/** Reads a line in up to `looks` ways until it is certain, and keeps the surest reading. */
export async function readLine(
  read: ReadWords,
  page: Raster,
  line: TextLine,
  looks = LOOKS.length,
): Promise<ReadLine> {
  const { raster, left } = cutOut(page, line);
  let best: ReadWord[] = [];
  for (const { blur, widening, isRaw } of LOOKS.slice(0, looks)) {
    const words = await read(resample(smooth(raster, blur), widening, 0, 1 / widening), isRaw);
    if (countLetters(words) >= 0.7 * countLetters(best) && confidenceOf(words) > confidenceOf(best)) {
      best = words.map((word) => ({
        ...word,
        left: left + word.left / widening,
        right: left + word.right / widening,
      }));
    }
    if (best.length > 0 && best.every((word) => word.confidence >= CERTAIN)) break;
  }
  return { ...line, words: best };
}
