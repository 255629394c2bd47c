// Finds columns from the way in which text lines up.
import { groupBy } from '../../../../../common/collections.js';
import type { Word } from '../drawing/drawing.js';
import { type Extent, overlapOf, splitWhere } from '../geometry.js';
import { joinPhrases, type Phrase, phraseOf, toRows } from '../layout/lines.js';
import { isAmount, isValue } from '../values.js';

/** A bullet, or the number of an item or a heading. */
export const MARKER =
  /^(?:[^\p{L}\p{N}]|o|[([]?(?:\d{1,3}|\p{L}|[ivx]{1,4})[.)\]]|\d{1,2}(?:\.\d{1,2})+\.?)$/u;
const BULLET = /^[•·▪■●◦○‣⁃➢►❖\ufffd☐☒]$/;
export const LEADER = /^[.·…_]+$/;

const gapOf = (before: Word, word: Word): number =>
  (word.left - before.right) / Math.max(before.size, word.size);

/** A dot by itself stays: it may be a decimal point. */
function withoutLeaders(words: Word[]): Word[] {
  const isDots = ({ text }: Word): boolean => LEADER.test(text);
  return splitWhere(words, (before, word) => isDots(before) !== isDots(word))
    .filter((run) => !isDots(run[0]!) || run.map(({ text }) => text).join('').length < 4)
    .flat();
}

/** Cuts a line where a gap is wider than a space would be, and leaves out dots that lead the eye. */
export function cutAtGaps(line: Phrase): Phrase[] {
  const hasLeader = /(?:[.·…_] ?){4}/.test(line.text);
  const words = hasLeader ? withoutLeaders(line.words) : line.words;
  const spaces = words
    .slice(1)
    .map((word, at) => gapOf(words[at]!, word))
    .filter((gap) => gap > 0.14);
  const narrowest = spaces.length > 1 ? spaces.reduce((a, b) => Math.min(a, b)) : 0.4;
  const pieces = splitWhere(words, (before, word) => {
    const gap = gapOf(before, word);
    if (gap < 0.42 || (word.isMonospace && gap < 0.7)) return false;
    return gap > Math.max(0.62, Math.min(1.2, 2 * narrowest)) || (isValue(before) && isValue(word));
  });
  return pieces.length === 1 && !hasLeader ? [line] : pieces.map(phraseOf);
}

/** Rows of text, in which what touches is joined, and signs and bullets join what follows them. */
export function toTextRows(phrases: Phrase[]): Phrase[][] {
  return toRows(phrases).map((row) =>
    splitWhere(row, (before, phrase) => {
      const gap = (phrase.left - before.right) / phrase.size;
      const isSign = /^[$€£¥₹]$/.test(before.text) && isValue(phrase);
      const isBullet = BULLET.test(before.text) && gap < 2.5 && /\p{L}/u.test(phrase.text);
      return !isSign && !isBullet && (gap > 0.3 || (gap < -1 && phrase.size === before.size));
    }).map(joinPhrases),
  );
}

/** The indexes of the columns that something stands in. */
export function columnsUnder(extent: Extent, columns: Extent[]): number[] {
  const under: number[] = [];
  columns.forEach((column, at) => overlapOf(column, extent) > 0.5 && under.push(at));
  return under;
}

export function nearestColumn(extent: Extent, columns: Extent[]): number {
  const overlaps = columns.map((column) => overlapOf(column, extent));
  return overlaps.indexOf(Math.max(...overlaps));
}

/** Widens the columns to hold a row, and adds those that it has of its own. */
export function widen(columns: Extent[], row: Phrase[]): void {
  for (const { left, right } of row) {
    const under = columnsUnder({ left, right }, columns);
    if (under.length === 0) {
      columns.push({ left, right });
      columns.sort((a, b) => a.left - b.left);
    } else if (under.length === 1) {
      const column = columns[under[0]!]!;
      column.left = Math.min(column.left, left);
      column.right = Math.max(column.right, right);
    }
  }
}

/** Cuts a phrase that crosses a gutter, if it has a wide space there or is two values. */
export function cutAtGutters(phrase: Phrase, columns: Extent[]): Phrase[] {
  if (columnsUnder(phrase, columns).length < 2) return [phrase];
  const pieces = splitWhere(phrase.words, (before, word) => {
    const to = nearestColumn(word, columns);
    if (nearestColumn(before, columns) === to) return false;
    const gap = gapOf(before, word);
    const startsColumn = Math.abs(word.left - columns[to]!.left) < 0.5;
    // A long value may touch the next cell's, or run on under it.
    if (startsColumn && !word.isSpaced && word.text.length > 3) return true;
    if ([before, word].some((one) => columnsUnder(one, columns).length > 1)) return false;
    return gap > 0.45 || (gap > 0.14 && (startsColumn || (isValue(before) && isValue(word))));
  });
  return pieces.map(phraseOf);
}

export function findColumns(rows: Phrase[][]): Extent[] {
  const columns: Extent[] = [];
  const isNumeric = rows.filter((row) => row.some(isAmount)).length > rows.length / 2;
  const alike = groupBy(rows, (row) => row.length);
  // Full rows of the usual kind first, so that a heading over two columns does not join them.
  const rank = (row: Phrase[]): number =>
    row.length - (alike.get(row.length)!.length > 1 ? 0 : 1.5) + (row.some(isValue) ? 0.2 : 0);
  for (const row of rows.toSorted((a, b) => rank(b) - rank(a))) {
    // A name may reach into the next column without touching its values.
    const mayWiden = row.length > 1 && (!isNumeric || row.some(isAmount));
    widen(
      columns,
      mayWiden ? row : row.filter((phrase) => columnsUnder(phrase, columns).length === 0),
    );
  }
  const rowsIn = columns.map(() => new Set<number>());
  rows.forEach((row, at) => {
    for (const phrase of row) {
      const under = columnsUnder(phrase, columns);
      if (under.length === 1) rowsIn[under[0]!]!.add(at);
    }
  });
  // A name that is aligned otherwise than its values stands beside them, in no row with them.
  for (let at = columns.length - 1; at > 0; at--) {
    const [before, own] = [rowsIn[at - 1]!, rowsIn[at]!];
    if ([...own].some((row) => before.has(row))) continue;
    const isStray = (filled: Set<number>): boolean =>
      filled.size < 2 || [...filled].every((row) => row < 3);
    if (!isStray(before) && !isStray(own)) continue;
    // Money in and money out share no row either.
    const hasAmounts = (index: number): boolean =>
      [...rowsIn[index]!].some((row) =>
        rows[row]!.some((phrase) => isAmount(phrase) && overlapOf(phrase, columns[index]!) > 0),
      );
    if (hasAmounts(at - 1) && hasAmounts(at)) continue;
    // It joins the nearer of its neighbours.
    const gap = columns[at]!.left - columns[at - 1]!.right;
    const other = isStray(own) ? at + 1 : at - 2;
    const stray = isStray(own) ? at : at - 1;
    const isFree = rowsIn[other] && ![...rowsIn[stray]!].some((row) => rowsIn[other]!.has(row));
    if (isFree && -overlapOf(columns[stray]!, columns[other]!) < gap) continue;
    columns.splice(at - 1, 2, { left: columns[at - 1]!.left, right: columns[at]!.right });
    rowsIn.splice(at - 1, 2, new Set([...before, ...own]));
  }
  return columns;
}
