import { type Canvas, createCanvas, ImageData } from '@napi-rs/canvas';
import type { Box } from '../../pdf/geometry.js';

/** A grey picture: one byte a pixel, row by row, with 0 for black. */
export interface Raster {
  width: number;
  height: number;
  data: Uint8Array;
}

export const WHITE = 255;
/** A picture is scaled down to this for reading. An A3 page at 300 dpi fits. */
const MAX_WORKING_PIXELS = 18_000_000;

/** The factor, up to `wanted`, that keeps a picture of this size within a limit. */
export function scaleWithinLimit(
  width: number,
  height: number,
  wanted: number,
  limit = MAX_WORKING_PIXELS,
): number {
  return Math.min(wanted, Math.sqrt(limit / (width * height)));
}

export function mapPixels(raster: Raster, map: (value: number, at: number) => number): Raster {
  const data = new Uint8Array(raster.data.length);
  for (let at = 0; at < data.length; at++) data[at] = map(raster.data[at]!, at);
  return { ...raster, data };
}

export const invert = (raster: Raster): Raster => mapPixels(raster, (value) => WHITE - value);

/** What is transparent becomes white, or black if what is drawn on it is light. */
export function fromRgba(rgba: ArrayLike<number>, width: number, height: number): Raster {
  const data = new Uint8Array(width * height);
  let [light, opacity] = [0, 0];
  for (let at = 0; at < data.length; at++) {
    data[at] = (77 * rgba[4 * at]! + 150 * rgba[4 * at + 1]! + 29 * rgba[4 * at + 2]!) >> 8;
    light += data[at]! * rgba[4 * at + 3]!;
    opacity += rgba[4 * at + 3]!;
  }
  const raster = { width, height, data };
  if (opacity === WHITE * data.length) return raster;
  const ground = light > 180 * opacity && opacity < (WHITE * data.length) / 2 ? 0 : WHITE;
  return mapPixels(raster, (value, at) => ground + ((value - ground) * rgba[4 * at + 3]!) / WHITE);
}

/** Draws on a canvas of this size, and frees it at once: the collector does not see its memory. */
export async function paint(
  width: number,
  height: number,
  draw: (canvas: Canvas) => unknown,
): Promise<Raster> {
  const canvas = createCanvas(Math.max(1, Math.round(width)), Math.max(1, Math.round(height)));
  canvas.getContext('2d').imageSmoothingQuality = 'high';
  await draw(canvas);
  const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
  const raster = fromRgba(data, canvas.width, canvas.height);
  canvas.width = canvas.height = 1;
  return raster;
}

export function toCanvas({ width, height, data }: Raster): Canvas {
  const pixels = new Uint32Array(data.length);
  for (let at = 0; at < data.length; at++) pixels[at] = 0xff000000 | (data[at]! * 0x010101);
  const canvas = createCanvas(width, height);
  canvas
    .getContext('2d')
    .putImageData(new ImageData(new Uint8ClampedArray(pixels.buffer), width, height), 0, 0);
  return canvas;
}

export function crop(raster: Raster, box: Box): Raster {
  const [left, top] = [Math.max(0, Math.floor(box.left)), Math.max(0, Math.floor(box.top))];
  const width = Math.min(raster.width, Math.ceil(box.right)) - left;
  const height = Math.min(raster.height, Math.ceil(box.bottom)) - top;
  const data = new Uint8Array(width * height);
  for (let y = 0; y < height; y++) {
    const start = (top + y) * raster.width + left;
    data.set(raster.data.subarray(start, start + width), y * width);
  }
  return { width, height, data };
}

export function erase({ width, height, data }: Raster, box: Box): void {
  const [left, right] = [Math.max(0, Math.floor(box.left)), Math.min(width, Math.ceil(box.right))];
  for (let y = Math.max(0, Math.floor(box.top)); y < Math.min(height, box.bottom); y++) {
    data.fill(WHITE, y * width + left, y * width + right);
  }
}

/** Adds a white margin. */
export function pad({ width, height, data }: Raster, margin: number): Raster {
  const padded = { width: width + 2 * margin, height: height + 2 * margin };
  const result = new Uint8Array(padded.width * padded.height).fill(WHITE);
  for (let y = 0; y < height; y++) {
    result.set(data.subarray(y * width, (y + 1) * width), (y + margin) * padded.width + margin);
  }
  return { ...padded, data: result };
}

/** A gamma above 1 darkens the greys, and leaves black and white. */
export function darken(raster: Raster, gamma: number): Raster {
  const tones = Uint8Array.from({ length: 256 }, (_, value) => WHITE * (value / WHITE) ** gamma);
  return mapPixels(raster, (value) => tones[value]!);
}

/** Blurs a picture that has a margin, by about a pixel for each pass. */
export function smooth(raster: Raster, passes: number): Raster {
  const along = (from: Raster, step: number): Raster =>
    mapPixels(
      from,
      (value, at) =>
        ((from.data[at - step] ?? WHITE) + value + (from.data[at + step] ?? WHITE)) / 3,
    );
  return passes === 0 ? raster : smooth(along(along(raster, 1), raster.width), passes - 1);
}

export const upsideDown = (raster: Raster): Raster => ({
  ...raster,
  data: raster.data.toReversed(),
});

export function transpose({ width, height, data }: Raster): Raster {
  const turned = new Uint8Array(data.length);
  for (let band = 0; band < height; band += 32) {
    const end = Math.min(height, band + 32);
    for (let x = 0; x < width; x++) {
      for (let y = band; y < end; y++) turned[x * height + y] = data[y * width + x]!;
    }
  }
  return { width: height, height: width, data: turned };
}

/** Halves a picture by averaging, which keeps thin strokes that sampling would skip. */
function halve(source: Raster): Raster {
  const [width, height] = [source.width >> 1, source.height >> 1];
  const [from, data] = [source.data, new Uint8Array(width * height)];
  for (let y = 0; y < height; y++) {
    for (let x = 0, at = 2 * y * source.width; x < width; x++, at += 2) {
      const below = at + source.width;
      data[y * width + x] = (from[at]! + from[at + 1]! + from[below]! + from[below + 1]!) >> 2;
    }
  }
  return { width, height, data };
}

/**
 * Scales a picture, and turns it so that text written at `angle` degrees is level. The corners that
 * this adds repeat the picture's edge. `stretch` scales its height further.
 */
export function resample(source: Raster, wanted: number, angle = 0, stretch = 1): Raster {
  const [cos, sin] = [Math.cos((angle * Math.PI) / 180), Math.sin((angle * Math.PI) / 180)];
  const across = source.width * Math.abs(cos) + source.height * stretch * Math.abs(sin);
  const down = source.width * Math.abs(sin) + source.height * stretch * Math.abs(cos);
  const scale = scaleWithinLimit(across, down, wanted);
  if (scale === 1 && angle === 0 && stretch === 1) return source;
  if (scale <= 0.5 && Math.min(source.width, source.height) > 3) {
    return resample(halve(source), 2 * scale, angle, stretch);
  }
  const [width, height] = [Math.ceil(across * scale - 0.01), Math.ceil(down * scale - 0.01)];
  const [from, data] = [source.data, new Uint8Array(width * height)];
  const [lastX, lastY] = [source.width - 1.001, source.height - 1.001];
  for (let y = 0; y < height; y++) {
    const dy = (y + 0.5 - height / 2) / scale;
    for (let x = 0; x < width; x++) {
      const dx = (x + 0.5 - width / 2) / scale;
      const u = Math.max(0, Math.min(lastX, dx * cos - dy * sin + source.width / 2 - 0.5));
      const v = Math.max(
        0,
        Math.min(lastY, (dx * sin + dy * cos) / stretch + source.height / 2 - 0.5),
      );
      const at = (v | 0) * source.width + (u | 0);
      const [right, below] = [u - (u | 0), at + source.width];
      const upper = from[at]! + (from[at + 1]! - from[at]!) * right;
      const lower = from[below]! + (from[below + 1]! - from[below]!) * right;
      data[y * width + x] = upper + (lower - upper) * (v - (v | 0)) + 0.5;
    }
  }
  return { width, height, data };
}
