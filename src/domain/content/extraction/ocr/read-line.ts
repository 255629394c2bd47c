import { sumBy } from '../../../../common/collections.js';
import { type Box, overlapOf, splitWhere, widthOf } from '../pdf/geometry.js';
import { confidenceOf, countLetters } from './confidence.js';
import { darken, type Raster, resample, smooth } from './image/raster.js';
import { cutOut, type TextLine } from './image/text-lines.js';
import type { ReadWord, ReadWords } from './tesseract.js';

export interface ReadLine extends Box, Pick<TextLine, 'baseline' | 'letterHeight'> {
  words: ReadWord[];
}

const CERTAIN = 88;
/** Blurring and darkening closes the gaps in faint or dotted print. Widening helps narrow letters. */
const LOOKS = [
  { blur: 1, gamma: 2, widening: 1 },
  { blur: 0, gamma: 1, widening: 1 },
  { blur: 1, gamma: 2, widening: 1.35, isRaw: true },
  { blur: 2, gamma: 1.5, widening: 1.7 },
];

const textOf = (words: ReadWord[]): string => words.map(({ text }) => text).join(' ');

/** A till prints its decimal point so wide that `12.50` reads as `12. 50`. */
function joinCents(words: ReadWord[]): ReadWord[] {
  const isCents = (before: ReadWord, word: ReadWord): boolean =>
    /\d(?:\. | \.)\d\d$/.test(textOf([before, word])) &&
    countLetters(words.slice(words.indexOf(word) + 1)) < 3;
  return splitWhere(words, (before, word) => !isCents(before, word)).map((parts) => ({
    ...parts[0]!,
    right: parts.at(-1)!.right,
    text: parts.map(({ text }) => text).join(''),
  }));
}

/** Replaces each word of a reading with the one at its place that all readings together trust most. */
function vote(best: ReadWord[], readings: ReadWord[][]): ReadWord[] {
  return best.map((word) => {
    const isAtPlace = (other: ReadWord): boolean =>
      overlapOf(word, other) > 0.7 * Math.max(widthOf(word), widthOf(other));
    const rivals = [
      word,
      ...readings
        .filter((words) => words !== best)
        .flat()
        .filter(isAtPlace),
    ];
    const support = ({ text }: ReadWord): number =>
      sumBy(rivals, (other) => (other.text === text ? other.confidence : 0));
    return rivals.toSorted((a, b) => support(b) - support(a) || b.confidence - a.confidence)[0]!;
  });
}

/** Reads a line in up to `looks` ways, until one is certain or two agree, and lets those vote. */
export async function readLine(
  read: ReadWords,
  page: Raster,
  line: TextLine,
  looks = LOOKS.length,
): Promise<ReadLine> {
  const { raster, left } = cutOut(page, line);
  const readings: ReadWord[][] = [];
  let best: ReadWord[] = [];
  for (const { blur, gamma, widening, isRaw } of LOOKS.slice(0, looks)) {
    const shown = resample(darken(smooth(raster, blur), gamma), widening, 0, 1 / widening);
    const words = (await read(shown, isRaw)).map((word) => ({
      ...word,
      left: left + word.left / widening,
      right: left + word.right / widening,
    }));
    readings.push(words);
    const isAgreed = textOf(words) === textOf(best) && confidenceOf(best) > 60;
    const isWhole = countLetters(words) >= 0.7 * countLetters(best);
    if (isWhole && confidenceOf(words) > confidenceOf(best)) best = words;
    if (isAgreed || (best.length > 0 && best.every((word) => word.confidence >= CERTAIN))) break;
  }
  return { ...line, words: joinCents(vote(best, readings)) };
}
