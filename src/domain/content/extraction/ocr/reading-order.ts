// A scan has no order of drawing. Its columns of prose are read in turn, and all else row by row.
import { splitWhere } from '../pdf/geometry.js';
import { isRightToLeft } from '../pdf/layout/bidi.js';
import { bandsOf, isProse, sidesOf } from '../pdf/layout/columns.js';
import { type Line, toRows } from '../pdf/layout/lines.js';

const MIN_LINES = 4;
/** So many lines of prose are a column, whatever stands beside them. */
const LONG_COLUMN = 10;

const longOf = <T extends Line>(lines: T[]): T[] => lines.filter((line) => line.text.length >= 20);

/** The places just before which several long lines start, and just after which several end. */
function guttersOf(lines: Line[]): number[] {
  const long = longOf(lines);
  const reach = (long[0]?.size ?? 0) / 3;
  const clusters = (edges: number[]): number[][] =>
    splitWhere(
      edges.sort((a, b) => a - b),
      (before, edge) => edge - before > reach,
    ).filter((cluster) => cluster.length >= MIN_LINES);
  return [
    ...clusters(long.map(({ left }) => left)).map((cluster) => cluster[0]! - reach),
    ...clusters(long.map(({ right }) => right)).map((cluster) => cluster.at(-1)! + reach),
  ];
}

function areColumns(sides: Line[][]): boolean {
  const isLongColumn = (side: Line[]): boolean => side.length >= LONG_COLUMN && isProse(side);
  if (sides.some((side) => side.length < 2)) return false;
  return sides.every((side) => isProse(longOf(side))) || sides.some(isLongColumn);
}

export function inScanOrder<T extends Line>(lines: T[]): T[] {
  for (const gutter of guttersOf(lines)) {
    const bands = bandsOf(lines, gutter).map((band) => {
      const sides = sidesOf(band, gutter);
      return { band, sides: areColumns(sides) ? sides : undefined };
    });
    if (!bands.some(({ sides }) => sides)) continue;
    return splitWhere(bands, (a, b) => Boolean(a.sides ?? b.sides)).flatMap((run) => {
      const { sides, band } = run[0]!;
      if (!sides) return inScanOrder(run.flatMap((part) => part.band));
      const isMirrored = isRightToLeft(band.map(({ text }) => text).join(''));
      return (isMirrored ? sides.toReversed() : sides).flatMap(inScanOrder);
    });
  }
  return toRows(lines).flat();
}
