// Places on a page are in points, from the left and from the top.

export interface Extent {
  left: number;
  right: number;
}

export interface Box extends Extent {
  top: number;
  bottom: number;
}

export type Matrix = [a: number, b: number, c: number, d: number, x: number, y: number];
export type Point = [x: number, y: number];

export const IDENTITY: Matrix = [1, 0, 0, 1, 0, 0];

export const widthOf = (extent: Extent): number => extent.right - extent.left;
export const heightOf = (box: Box): number => box.bottom - box.top;
export const areaOf = (box: Box): number => widthOf(box) * heightOf(box);
export const centerOf = (extent: Extent): number => (extent.left + extent.right) / 2;
export const middleOf = (box: Box): number => (box.top + box.bottom) / 2;

/** The width that both cover. It is negative where there is a gap between them. */
export function overlapOf(a: Extent, b: Extent): number {
  return Math.min(a.right, b.right) - Math.max(a.left, b.left);
}

export function holdsCenter(outer: Box, inner: Box): boolean {
  const [x, y] = [centerOf(inner), middleOf(inner)];
  return x >= outer.left && x <= outer.right && y >= outer.top && y <= outer.bottom;
}

export function boxAround(boxes: Box[]): Box {
  const around = { left: Infinity, right: -Infinity, top: Infinity, bottom: -Infinity };
  for (const box of boxes) {
    around.left = Math.min(around.left, box.left);
    around.right = Math.max(around.right, box.right);
    around.top = Math.min(around.top, box.top);
    around.bottom = Math.max(around.bottom, box.bottom);
  }
  return around;
}

/** The matrix that applies `inner`, then `outer`. */
export function multiply(outer: Matrix, inner: Matrix): Matrix {
  const [a, b, c, d] = outer;
  return [
    a * inner[0] + c * inner[1],
    b * inner[0] + d * inner[1],
    a * inner[2] + c * inner[3],
    b * inner[2] + d * inner[3],
    ...transform(outer, inner[4], inner[5]),
  ];
}

export function transform(matrix: Matrix, x: number, y: number): Point {
  return [matrix[0] * x + matrix[2] * y + matrix[4], matrix[1] * x + matrix[3] * y + matrix[5]];
}

export function boxOfPoints(points: Point[]): Box {
  return boxAround(points.map(([x, y]) => ({ left: x, right: x, top: y, bottom: y })));
}

export function transformBox(matrix: Matrix, { left, right, top, bottom }: Box): Box {
  return boxOfPoints(
    [left, right].flatMap((x) => [transform(matrix, x, top), transform(matrix, x, bottom)]),
  );
}

/** The matrix that makes text upright which is written at this angle, in degrees. */
export function upright(angle: number): Matrix {
  const [cos, sin] = [Math.cos((angle * Math.PI) / 180), Math.sin((angle * Math.PI) / 180)];
  return [cos, -sin, sin, cos, 0, 0];
}

/** How many items pass a test that only the start of the list passes, by binary search. */
export function countWhile<T>(items: T[], test: (item: T) => boolean): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (test(items[middle]!)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Indexes boxes by their height on the page, and finds those whose middle is in a range. */
export function byHeight<T extends Box>(boxes: T[]): (top: number, bottom: number) => T[] {
  const sorted = boxes.toSorted((a, b) => middleOf(a) - middleOf(b));
  const countAbove = (y: number): number => countWhile(sorted, (box) => middleOf(box) < y);
  return (top, bottom) => sorted.slice(countAbove(top), countAbove(bottom));
}

/** Cuts a list into runs, between the neighbours that `isBreak` accepts. */
export function splitWhere<T>(
  items: T[],
  isBreak: (before: T, item: T, run: T[]) => boolean,
): T[][] {
  const runs: T[][] = [];
  for (const item of items) {
    const run = runs.at(-1);
    if (run && !isBreak(run.at(-1)!, item, run)) run.push(item);
    else runs.push([item]);
  }
  return runs;
}

export function median(values: number[]): number | undefined {
  return values.toSorted((a, b) => a - b)[(values.length - 1) >> 1];
}

/** The key that most of the text has. */
export function mostCommon<T extends { text: string }, Key>(
  items: Iterable<T>,
  keyOf: (item: T) => Key,
): Key | undefined {
  const weights = new Map<Key, number>();
  for (const item of items) {
    weights.set(keyOf(item), (weights.get(keyOf(item)) ?? 0) + item.text.length);
  }
  return [...weights].sort((a, b) => b[1] - a[1])[0]?.[0];
}
