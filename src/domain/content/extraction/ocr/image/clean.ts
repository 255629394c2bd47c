// Makes dark text on white of whatever the text stands on: shadows, tinted paper, a dark banner.
import { crop, invert, mapPixels, type Raster, transpose, WHITE } from './raster.js';

/** Ink that is fainter than this share of its background is taken for noise. */
const MIN_CONTRAST = 0.15;
const FAINTEST_INK = 225;
const OUTLIER_SHARE = 0.25;
const EDGE_SHARE = 0.05;

/** Gives each pixel the lightest value within `reach` in its row (van Herk's algorithm). */
function lightestInRows({ width, height, data }: Raster, reach: number): Raster {
  const size = 2 * reach + 1;
  const length = Math.ceil((width + 2 * reach) / size) * size;
  const [row, rising, falling] = [0, 0, 0].map(() => new Uint8Array(length)) as [
    Uint8Array,
    Uint8Array,
    Uint8Array,
  ];
  const result = new Uint8Array(data.length);
  for (let start = 0; start < data.length; start += width) {
    row.set(data.subarray(start, start + width), reach);
    for (let block = 0; block < length; block += size) {
      for (let at = block, back = block + size - 1, a = 0, b = 0; back >= block; at++, back--) {
        rising[at] = a = Math.max(a, row[at]!);
        falling[back] = b = Math.max(b, row[back]!);
      }
    }
    for (let x = 0; x < width; x++)
      result[start + x] = Math.max(falling[x]!, rising[x + size - 1]!);
  }
  return { width, height, data: result };
}

/** Removes whatever is dark and smaller than a rectangle: a morphological closing. */
function withoutDarkDetail(raster: Raster, width: number, height = width): Raster {
  const [across, down] = [Math.ceil(width / 2), Math.ceil(height / 2)];
  const lightest = lightestInRows(transpose(lightestInRows(raster, across)), down);
  return invert(lightestInRows(transpose(lightestInRows(invert(lightest), down)), across));
}

function histogramOf({ data }: Raster): Uint32Array {
  const counts = new Uint32Array(256);
  for (let at = 0; at < data.length; at++) counts[data[at]!]!++;
  return counts;
}

/** The value that best divides dark from light (Otsu's method), and the mean of each side. */
function divide(counts: Uint32Array): { threshold: number; dark: number; light: number } {
  const pixels = counts.reduce((sum, count) => sum + count, 0);
  const total = counts.reduce((sum, count, value) => sum + count * value, 0);
  let [best, most, count, sum] = [{ threshold: 0, dark: 0, light: WHITE }, 0, 0, 0];
  counts.forEach((own, value) => {
    count += own;
    sum += own * value;
    const rest = pixels - count;
    const [dark, light] = [sum / count, (total - sum) / rest];
    const variance = count * rest * (light - dark) ** 2;
    if (variance > most) [best, most] = [{ threshold: (dark + light) / 2, dark, light }, variance];
  });
  return best;
}

/** A scanner leaves black along them. */
function withoutEdges(raster: Raster): Raster {
  const { width, height } = raster;
  const margin = Math.floor(EDGE_SHARE * Math.min(width, height));
  return crop(raster, {
    left: margin,
    top: margin,
    right: width - margin,
    bottom: height - margin,
  });
}

/** Lifts the darkest of the ink to the rest, so that a stamp or a staple does not outweigh faint print. */
function withoutOutliers(counts: Uint32Array): Uint32Array {
  const ink = counts.subarray(0, FAINTEST_INK).reduce((sum, count) => sum + count, 0);
  let [floor, darker] = [0, counts[0]!];
  while (darker < ink * OUTLIER_SHARE) darker += counts[++floor]!;
  return counts.map((count, value) => (value < floor ? 0 : value === floor ? darker : count));
}

/** Makes the background white and the ink black. No stroke is wider than `strokeLimit`. */
export function flatten(raster: Raster, strokeLimit: number): Raster {
  const ground = withoutDarkDetail(raster, strokeLimit).data;
  // The addend keeps the noise of dark areas from becoming ink.
  const flat = mapPixels(raster, (value, at) => (WHITE * (value + 24)) / (ground[at]! + 24));
  const { dark, light } = divide(withoutOutliers(histogramOf(withoutEdges(flat))));
  const black = Math.min(dark, light * (1 - MIN_CONTRAST));
  const tones = Uint8ClampedArray.from({ length: 256 }, (_, value) =>
    Math.max(0, 40 + ((WHITE - 40) * (value - black)) / (light - black)),
  );
  return mapPixels(flat, (value) => tones[value]!);
}

/** Inverts dark areas that are large enough to hold text, such as the header row of a table. */
export function lightenBanners(raster: Raster, letterHeight: number): Raster {
  const { dark, light } = divide(histogramOf(raster));
  const limit = dark + 0.7 * (light - dark);
  const solid = withoutDarkDetail(invert(raster), 0.35 * letterHeight);
  const ground = withoutDarkDetail(invert(solid), 6 * letterHeight, 1.6 * letterHeight).data;
  return mapPixels(raster, (value, at) =>
    ground[at]! < Math.min(limit, 150)
      ? Math.max(0, Math.min(WHITE, (WHITE * (WHITE - value)) / (WHITE - ground[at]!)))
      : value,
  );
}
