// Columns of prose, which are read one after the other and are not tables.
import { type Box, splitWhere, widthOf } from '../geometry.js';
import { isRightToLeft } from './bidi.js';
import { isSameRow, type Line } from './lines.js';

const MIN_COLUMN_LINES = 4;
const MIN_PROSE_LENGTH = 20;
const MAX_GUTTERS_TRIED = 8;

const isLong = (line: Line): boolean => line.text.length >= MIN_PROSE_LENGTH;
const continuesSentence = (line: Line): boolean => /^[\p{Ll}\p{Lo}]/u.test(line.text);

/** Whether the lines are prose, which unlike table cells fill the column and continue a sentence. */
export function isProse(column: Line[]): boolean {
  const width = column.reduce((widest, line) => Math.max(widest, widthOf(line)), 0);
  const full = column.filter((line) => isLong(line) && widthOf(line) > width * 0.7);
  return (
    full.length >= Math.max(MIN_COLUMN_LINES, column.length * 0.6) &&
    column.filter(continuesSentence).length >= column.length * 0.25
  );
}

/** The places at which several long lines have an edge, from the left. */
function commonEdges(lines: Line[], edgeOf: (line: Line) => number): number[] {
  const counts = new Map<number, number>();
  for (const edge of lines.filter(isLong).map(edgeOf))
    counts.set(edge, (counts.get(edge) ?? 0) + 1);
  return [...counts]
    .filter(([, count]) => count >= MIN_COLUMN_LINES)
    .map(([edge]) => edge)
    .sort((a, b) => a - b)
    .slice(0, MAX_GUTTERS_TRIED);
}

const startOf = (line: Line): number => Math.floor(line.left) - 1;
const crosses = (box: Box, gutter: number): boolean => box.left < gutter && box.right > gutter;

/** The stretches of the page between the lines that cross a gutter, and each of those lines. */
export function bandsOf<T extends Line>(lines: T[], gutter: number): T[][] {
  const fromTop = lines.toSorted((a, b) =>
    isSameRow(a, b) ? a.left - b.left : a.baseline - b.baseline,
  );
  return splitWhere(fromTop, (above, line) => crosses(above, gutter) || crosses(line, gutter));
}

export function sidesOf<T extends Line>(band: T[], gutter: number): [T[], T[]] {
  return [band.filter((line) => line.left < gutter), band.filter((line) => line.left >= gutter)];
}

/** The lines that were drawn right after one on the other side of the gutter. */
function switchesOf(drawn: Line[], gutter: number): Line[] {
  return drawn.filter(
    (line, at) => at > 0 && line.left >= gutter !== drawn[at - 1]!.left >= gutter,
  );
}

/**
 * Puts a page's lines in reading order. The drawing order is usually right, so it is changed only
 * where columns of prose were drawn row by row across the page, or the right column first.
 */
export function inReadingOrder<T extends Line>(lines: T[]): T[] {
  const gutter = commonEdges(lines, startOf)
    .slice(1)
    .find((edge) => {
      const left = lines.filter((line) => line.right <= edge);
      const right = lines.filter((line) => line.left >= edge && line.left < edge + 3 * line.size);
      return isProse(left) && isProse(right) && isOutOfOrder(lines.filter(isLong), edge);
    });
  if (gutter === undefined) return lines;
  return bandsOf(lines, gutter).flatMap((band) => {
    const [left, right] = sidesOf(band, gutter);
    return [...left, ...inReadingOrder(right)];
  });
}

function isOutOfOrder(lines: Line[], gutter: number): boolean {
  const sided = lines.filter((line) => !crosses(line, gutter));
  const switches = switchesOf(sided, gutter);
  if (switches.length > sided.length * 0.6) return true;
  const [first] = sided as [Line];
  return (
    switches.length === 1 &&
    first.left >= gutter &&
    !isRightToLeft(first.text) &&
    isSameRow(first, switches[0]!)
  );
}

function areColumns(band: Line[], gutter: number): boolean {
  const sides = sidesOf(band, gutter);
  if (sides.some((side) => side.length < 2)) return false;
  if (sides.every(isProse)) return true;
  // The cells of a table are drawn row by row, and the columns of a page one after the other.
  const drawn = band.toSorted((a, b) => a.order - b.order);
  const hasProse = (side: Line[]): boolean =>
    side.filter((line) => line.text.length > 1.5 * MIN_PROSE_LENGTH && continuesSentence(line))
      .length >= 3;
  return switchesOf(drawn, gutter).length <= 3 && sides.some(hasProse);
}

/** Divides a page into its columns and the rest, so that no table is sought across a gutter. */
export function toRegions<T extends Line>(lines: T[], depth = 0): T[][] {
  if (depth > MAX_GUTTERS_TRIED) return [lines];
  const ends = commonEdges(lines, (line) => Math.ceil(line.right / 4) * 4 + 2);
  for (const gutter of [...commonEdges(lines, startOf), ...ends]) {
    if (!lines.some((line) => line.right < gutter) || !lines.some((line) => line.left > gutter))
      continue;
    const bands = bandsOf(lines, gutter);
    const divided = new Set(bands.filter((band) => areColumns(band, gutter)));
    if (divided.size === 0) continue;
    const rest = bands.filter((band) => !divided.has(band)).flat();
    return [...sidesOf([...divided].flat(), gutter), rest].flatMap((part) =>
      toRegions(part, depth + 1),
    );
  }
  return [lines];
}
