// The numbers in the margin of a transcript, a pleading or a manuscript.
import type { Word } from '../drawing/drawing.js';
import { overlapOf, splitWhere } from '../geometry.js';
import { toRows } from './lines.js';

const MIN_NUMBERED_LINES = 20;

/** Unlike a table's or a list's numbers, they go on beside empty lines or in mid-sentence. */
export function findLineNumbers(words: Word[]): Word[] {
  const isNumber = ({ text }: Word): boolean => /^\d{1,4}$/.test(text);
  if (words.filter(isNumber).length < MIN_NUMBERED_LINES) return [];
  const numbered = toRows(words).filter(([first]) => isNumber(first!));
  const runs = splitWhere(
    numbered,
    ([above], [word]) =>
      Number(word!.text) !== Number(above!.text) + 1 || overlapOf(above!, word!) <= 0,
  );
  const rows = runs.find((run) => run.length >= MIN_NUMBERED_LINES) ?? [];
  const hasColumns = (row: Word[]): boolean =>
    row.some((word, at) => at > 1 && word.left - row[at - 1]!.right > 2 * word.size);
  const continuesSentence = (row: Word[], at: number): boolean =>
    /^\p{Ll}/u.test(row[1]?.text ?? '') && (rows[at - 1]?.length ?? 0) > 7;
  const isProse =
    rows.filter(hasColumns).length < 0.3 * rows.length &&
    rows.filter(continuesSentence).length >= 1 &&
    rows.filter((row, at) => row.length === 1 || continuesSentence(row, at)).length >
      0.2 * rows.length;
  return isProse ? rows.map(([first]) => first!) : [];
}
