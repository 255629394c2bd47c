// A form's or a report's values are often drawn long after, or before, their labels.
import { overlapOf } from '../geometry.js';
import { isValue } from '../values.js';
import { isSameRow, type Line, toRows } from './lines.js';

const MAX_LABEL_LENGTH = 50;
const MIN_PROSE_LENGTH = 30;
/** How far text may stand from the colon before it, in font sizes. */
const MAX_GAP = 12;

const isAdjacent = (a: Line, b: Line): boolean =>
  Math.abs(a.baseline - b.baseline) < 1.5 * b.size && overlapOf(a, b) > 0;

/** `drawnWith` are the lines that were drawn before and after `line`. It stays if it goes with one. */
function belongsTo(label: Line, line: Line, drawnWith: Line[]): boolean {
  if (label.angle !== line.angle || label.right > line.left) return false;
  if (label.text.length > MAX_LABEL_LENGTH || line.text.endsWith(':')) return false;
  const others = drawnWith.filter((other) => !isValue(other) || !isValue(line));
  if (others.some((other) => isSameRow(other, line))) return false;
  const paragraph = others.filter((other) => isAdjacent(other, line));
  if (label.text.endsWith(':')) {
    const isProse = paragraph.some(({ text }) => text.length > MIN_PROSE_LENGTH);
    return !isProse && line.left - label.right < MAX_GAP * label.size;
  }
  return (
    isValue(line) &&
    paragraph.length === 0 &&
    Math.abs(label.baseline - line.baseline) < 0.15 * label.size &&
    Math.abs(label.size - line.size) < 0.1 * label.size
  );
}

/** Moves each such value behind the label on its row. */
export function withValuesInPlace(lines: Line[]): Line[] {
  const places = new Map(lines.map((line, at) => [line, at]));
  const drawnWith = (line: Line): Line[] =>
    [-1, 1].flatMap((step) => lines[places.get(line)! + step] ?? []);
  const valuesOf = new Map<Line, Line[]>();
  for (const row of toRows(lines)) {
    let label: Line | undefined;
    for (const line of row) {
      const values = (label && valuesOf.get(label)) ?? [];
      const before = values.at(-1) ?? label;
      if (label && belongsTo(before!, line, drawnWith(line))) {
        valuesOf.set(label, [...values, line]);
      } else label = /\p{L}{2}/u.test(line.text) ? line : undefined;
    }
  }
  const moved = new Set([...valuesOf.values()].flat());
  return lines.flatMap((line) => (moved.has(line) ? [] : [line, ...(valuesOf.get(line) ?? [])]));
}
