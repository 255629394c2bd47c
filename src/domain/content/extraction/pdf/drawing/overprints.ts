// Text is drawn twice to look bold, to cast a shadow, or where a printer's strips of a page meet.
import { sumBy } from '../../../../../common/collections.js';
import { splitWhere } from '../geometry.js';
import type { Word } from './drawing.js';

/** How far from the first a second print may be, in font sizes. */
const REACH = 0.11;
/** The side of the squares by which glyphs are looked up, in points. */
const SQUARE = 8;

/** How many words lie on top of another. Without any, there is no need to compare each glyph. */
export function countOverlaps(words: Word[]): number {
  const rows = splitWhere(
    words.toSorted((a, b) => a.baseline - b.baseline),
    (above, word) => word.baseline - above.baseline > REACH * word.size,
  );
  return sumBy(
    rows,
    (row) =>
      row
        .sort((a, b) => a.left - b.left)
        .filter((word, at) => at > 0 && row[at - 1]!.right - word.left > 0.2 * word.size).length,
  );
}

/** Whether the same glyph has been drawn at this place before. */
export type OverprintTest = (text: string, left: number, baseline: number, size: number) => boolean;

export function createOverprintTest(): OverprintTest {
  const seen = new Map<string, [left: number, baseline: number][]>();
  return (text, left, baseline, size) => {
    const reach = REACH * size;
    const keyOf = (x: number, y: number): string =>
      `${text} ${Math.round(size)} ${Math.floor(x / SQUARE)} ${Math.floor(y / SQUARE)}`;
    const near = new Set(
      [-reach, reach].flatMap((x) => [
        keyOf(left + x, baseline - reach),
        keyOf(left + x, baseline + reach),
      ]),
    );
    for (const key of near) {
      if (
        seen
          .get(key)
          ?.some(([x, y]) => Math.abs(x - left) < reach && Math.abs(y - baseline) < reach)
      )
        return true;
    }
    const key = keyOf(left, baseline);
    seen.set(key, [[left, baseline], ...(seen.get(key)?.slice(0, 8) ?? [])]);
    return false;
  };
}
