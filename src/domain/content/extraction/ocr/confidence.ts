// How far what Tesseract has read can be trusted.
import { sumBy } from '../../../../common/collections.js';
import type { ReadWord } from './tesseract.js';

/** Noise, and letters of another script, seldom get this confidence. */
export const SURE = 75;

export const wordsOf = (lines: { words: ReadWord[] }[]): ReadWord[] =>
  lines.flatMap((line) => line.words);

const lettersIn = ({ text }: ReadWord): number => text.match(/[\p{L}\p{N}]/gu)?.length ?? 0;

export const countLetters = (words: ReadWord[]): number => sumBy(words, lettersIn);

/** The mean, weighted by length. */
export function confidenceOf(words: ReadWord[]): number {
  const length = sumBy(words, ({ text }) => text.length);
  return sumBy(words, ({ text, confidence }) => text.length * confidence) / (length || 1);
}

/** The letters and digits of words that are too long and too sure to be chance. */
export function countSureLetters(words: ReadWord[]): number {
  const isLong = (word: ReadWord): boolean =>
    lettersIn(word) >= 3 || (lettersIn(word) > 0 && /\p{Lo}/u.test(word.text));
  return countLetters(words.filter((word) => word.confidence >= SURE && isLong(word)));
}
