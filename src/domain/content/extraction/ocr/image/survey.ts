// Finds out from the shapes in a picture how large its text is and how it lies, before any is read.
import { groupBy } from '../../../../../common/collections.js';
import { areaOf, centerOf, heightOf, median, middleOf, widthOf } from '../../pdf/geometry.js';
import { type Blob, findBlobs } from './blobs.js';
import { flatten } from './clean.js';
import { invert, type Raster, resample } from './raster.js';

export interface Survey {
  /** In pixels, between that of a small letter and that of a capital. */
  letterHeight: number;
  /** Of the lines, in degrees. The text may still be upside down. */
  angle: number;
  isLightOnDark: boolean;
}

const SURVEY_PIXELS = 5_000_000;
const MIN_LETTER_SIZE = 5;
const MAX_LETTERS = 20_000;

const sizeOf = (blob: Blob): number => Math.max(widthOf(blob), heightOf(blob));

/** Blobs with a neighbour of their own size, and the direction to the nearest such, in radians. */
function findLetters(raster: Raster): { blob: Blob; direction: number }[] {
  const flat = flatten(raster, Math.max(15, Math.sqrt(raster.data.length) / 50));
  const blobs = findBlobs(flat)
    .filter((blob) => sizeOf(blob) >= MIN_LETTER_SIZE && blob.pixels > 0.12 * areaOf(blob))
    .filter((blob) => sizeOf(blob) < 8 * Math.min(widthOf(blob), heightOf(blob)))
    .sort((a, b) => b.pixels - a.pixels)
    .slice(0, MAX_LETTERS)
    .sort((a, b) => centerOf(a) - centerOf(b));
  return blobs.flatMap((blob, at) => {
    const size = sizeOf(blob);
    let [nearest, direction] = [1.6 * size, NaN];
    for (const step of [-1, 1]) {
      for (let next = at + step; blobs[next]; next += step) {
        const other = blobs[next]!;
        const [dx, dy] = [centerOf(other) - centerOf(blob), middleOf(other) - middleOf(blob)];
        if (Math.abs(dx) > nearest) break;
        if (Math.abs(dy) > nearest || Math.abs(Math.log2(sizeOf(other) / size)) > 1) continue;
        const distance = Math.hypot(dx, dy);
        if (distance < nearest) [nearest, direction] = [distance, Math.atan2(dy, dx)];
      }
    }
    return Number.isNaN(direction) ? [] : [{ blob, direction }];
  });
}

/** How well blobs fall into lines at an angle: the sum of squares of their projection. */
function sharpness(blobs: Blob[], angle: number, step: number): number {
  const [cos, sin] = [Math.cos((angle * Math.PI) / 180), Math.sin((angle * Math.PI) / 180)];
  const counts = new Map<number, number>();
  for (const blob of blobs) {
    const place = (middleOf(blob) * cos - centerOf(blob) * sin) / step;
    const bin = Math.floor(place);
    counts.set(bin, (counts.get(bin) ?? 0) + 1 - (place - bin));
    counts.set(bin + 1, (counts.get(bin + 1) ?? 0) + place - bin);
  }
  return [...counts.values()].reduce((sum, count) => sum + count * count, 0);
}

/** The angle at which the lines are sharpest. A right angle wins unless another is clearly better. */
function refine(blobs: Blob[], rough: number, size: number): number {
  const bestNear = (center: number, reach: number, step: number): number =>
    Array.from({ length: (2 * reach) / step + 1 }, (_, at) => center - reach + at * step)
      .map((angle) => ({ angle, score: sharpness(blobs, angle, size / 3) }))
      .reduce((a, b) => (b.score > a.score ? b : a)).angle;
  const best = bestNear(bestNear(Math.round(rough), 15, 0.5), 0.5, 0.0625);
  const square = 90 * Math.round(best / 90);
  const gain = sharpness(blobs, best, size / 3) / sharpness(blobs, square, size / 3);
  return gain > (blobs.length < 40 ? 1.3 : 1.02) ? best : square;
}

/** Text is the minority of its surroundings, so it skews their values to its own side. */
function isLightOnDark({ width, height, data }: Raster): boolean {
  const side = 48;
  let votes = 0;
  for (let top = 0; top < height; top += side) {
    for (let left = 0; left < width; left += side) {
      let [count, sum, squares, cubes] = [0, 0, 0, 0];
      for (let y = top; y < Math.min(height, top + side); y += 2) {
        for (let x = left; x < Math.min(width, left + side); x++, count++) {
          const value = data[y * width + x]!;
          [sum, squares, cubes] = [sum + value, squares + value * value, cubes + value ** 3];
        }
      }
      const mean = sum / count;
      const variance = squares / count - mean * mean;
      const skew = cubes / count - 3 * mean * variance - mean ** 3;
      if (variance > 150) votes += Math.sign(skew);
    }
  }
  return votes > 0;
}

/** Undefined if nothing in the picture looks like letters. */
export function survey(raster: Raster): Survey | undefined {
  const scale = raster.data.length > SURVEY_PIXELS ? 0.5 : 1;
  const small = resample(raster, scale);
  const isLight = isLightOnDark(small);
  const letters = findLetters(isLight ? invert(small) : small);
  if (letters.length < 2) return undefined;
  // Weighted by size, so that specks and the dots of a halftone do not outvote the text.
  const classes = groupBy(letters, ({ blob }) => Math.round(2 * Math.log2(sizeOf(blob))));
  const near = (key: number): typeof letters =>
    [key - 1, key, key + 1].flatMap((other) => classes.get(other) ?? []);
  const weightOf = (own: typeof letters): number =>
    own.reduce((sum, { blob }) => sum + sizeOf(blob), 0);
  const body = [...classes.keys()].map(near).reduce((a, b) => (weightOf(b) > weightOf(a) ? b : a));
  // Opposite directions are the same line, so the angles are doubled before they are averaged.
  const sumOf = (part: (angle: number) => number): number =>
    body.reduce((sum, { direction }) => sum + part(2 * direction), 0);
  const rough = (Math.atan2(sumOf(Math.sin), sumOf(Math.cos)) * 90) / Math.PI;
  const blobs = body.map(({ blob }) => blob);
  const angle = refine(blobs, rough, median(blobs.map(sizeOf))!);
  const heights = blobs.map(Math.abs(angle) > 45 ? widthOf : heightOf).sort((a, b) => a - b);
  return {
    letterHeight: heights[Math.floor(heights.length * 0.75)]! / scale,
    angle,
    isLightOnDark: isLight,
  };
}
