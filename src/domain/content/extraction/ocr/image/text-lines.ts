// Finds the lines of text in a level picture. A line ends at a wide gap, so that each column and
// each cell has its own. Tesseract's own search skips lone digits, and mixes the lines of cells.
import {
  type Box,
  boxAround,
  byHeight,
  heightOf,
  holdsCenter,
  median,
  middleOf,
  overlapOf,
  widthOf,
} from '../../pdf/geometry.js';
import { type Blob, findBlobs } from './blobs.js';
import { crop, erase, pad, type Raster } from './raster.js';

export interface TextLine extends Box {
  baseline: number;
  /** Of its capitals and tall letters. */
  letterHeight: number;
  /** The number of blobs that are large enough to be letters. */
  letters: number;
  /** The ink of other lines that reaches into its box. */
  intruders: Box[];
}

/** The widest gap within a line, in letter heights. The gutter between columns is wider. */
const MAX_GAP = 1.25;
/** A page with more is a texture. */
const MAX_BLOBS = 100_000;

const sharedHeight = (a: Box, b: Box): number =>
  Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);

/** Each blob joins the chain whose last few letters it best lines up with, so a line may bend. */
function toChains(blobs: Box[], usual: number): Box[][] {
  const chains: Box[][] = [];
  let open: { chain: Box[]; end: Box; reach: number }[] = [];
  for (const blob of blobs.toSorted((a, b) => a.left - b.left)) {
    let [best, most] = [undefined as (typeof open)[number] | undefined, 0];
    for (const line of open) {
      const shared = sharedHeight(line.end, blob);
      if (shared <= 0) continue;
      const [low, high] = [heightOf(line.end), heightOf(blob)].sort((a, b) => a - b) as [
        number,
        number,
      ];
      if (shared < 0.55 * low || high > 2.6 * low || blob.left > line.reach) continue;
      if (shared / high > most) [best, most] = [line, shared / high];
    }
    if (!best) {
      open = open.filter((line) => line.reach >= blob.left);
      open.push((best = { chain: [], end: blob, reach: 0 }));
      chains.push(best.chain);
    }
    best.chain.push(blob);
    best.end = boxAround(best.chain.slice(-3));
    best.reach = Math.max(
      best.reach,
      best.end.right + MAX_GAP * Math.max(usual, 0.75 * heightOf(best.end)),
    );
  }
  return chains;
}

/** Cuts the blobs in which letters of two lines touch, or a stroke of a pen crosses them. */
function divideAmongLines(tall: Box[], letters: Box[], usual: number): Box[] {
  const lettersBetween = byHeight(letters);
  return tall.flatMap((blob) => {
    const beside = lettersBetween(blob.top, blob.bottom).filter(
      (letter) => overlapOf(letter, blob) > -1.5 * usual,
    );
    const rows = toChains(
      beside.map((letter) => ({ ...letter, left: 0, right: 1 })),
      usual,
    ).map(boxAround);
    if (rows.length < 2 || beside.length < 3) return [blob];
    return rows.map(({ top, bottom }) => ({ left: blob.left, right: blob.right, top, bottom }));
  });
}

/** Adds stops, dashes, signs and accents, and joins the chains that they stand between. */
function withMarks(chains: Box[][], marks: Box[]): { box: Box; letters: Box[] }[] {
  const marksBetween = byHeight(marks);
  const lines: { box: Box; letters: Box[] }[] = [];
  for (const letters of chains) {
    const core = boxAround(letters);
    const height = median(letters.map(heightOf))!;
    const near = marksBetween(core.top - 0.3 * height, core.bottom + 0.15 * height).filter(
      (mark) =>
        middleOf(mark) < core.top || middleOf(mark) > core.bottom
          ? overlapOf(mark, core) > -0.6 * height &&
            widthOf(mark) < (mark.top < core.top ? 1.2 : 0.5) * height
          : overlapOf(mark, core) > -1.1 * height && widthOf(mark) < 2 * height,
    );
    const box = boxAround([core, ...near]);
    const before = lines.findLast(
      (line) =>
        sharedHeight(line.box, box) > 0.6 * Math.max(heightOf(line.box), heightOf(box)) &&
        overlapOf(line.box, box) > -0.8 * height,
    );
    if (!before) lines.push({ box, letters });
    else
      Object.assign(before, {
        box: boxAround([before.box, box]),
        letters: [...before.letters, ...letters],
      });
  }
  return lines;
}

/** Leaves out QR codes and their like, whose loose dots would be read as letters. */
function withoutCodes(blobs: Blob[], usual: number): Blob[] {
  const codes = blobs.filter((blob) => {
    const [width, height] = [widthOf(blob), heightOf(blob)];
    const isSquare = height > 4 * usual && Math.abs(width - height) < 0.2 * height;
    // A grid has less ink, and a thick frame is crossed only twice by each row.
    return isSquare && blob.pixels > 0.25 * width * height && blob.runs > 4 * height;
  });
  return blobs.filter((blob) => !codes.some((code) => holdsCenter(code, blob)));
}

/** `usual` is the height of most letters. The lines with the most letters come first. */
export function findTextLines(raster: Raster, usual: number): TextLine[] {
  const inked = findBlobs(raster)
    .filter((blob) => blob.pixels > 2)
    .slice(0, MAX_BLOBS);
  const blobs = withoutCodes(inked, usual);
  const ofHeight = (low: number, high: number): Box[] =>
    blobs.filter((blob) => heightOf(blob) >= low * usual && heightOf(blob) < high * usual);
  const letters = ofHeight(0.42, 1.7);
  const chains = toChains(
    [...letters, ...divideAmongLines(ofHeight(1.7, 12), letters, usual)],
    usual,
  );
  const blobsBetween = byHeight(blobs);
  const lines = withMarks(chains, ofHeight(0, 0.42)).map(({ box, letters: own }): TextLine => {
    const heights = own.map(heightOf).sort((a, b) => a - b);
    const baseline = median(own.map(({ bottom }) => bottom))!;
    const rises = own.map(({ top }) => baseline - top).sort((a, b) => a - b);
    const outside = [
      ...blobsBetween(box.top - usual, box.top),
      ...blobsBetween(box.bottom, box.bottom + usual),
    ];
    return {
      ...box,
      baseline,
      letterHeight: Math.min(rises[Math.floor(0.85 * own.length)]!, heights.at(-1)!),
      letters: own.length,
      intruders: outside.filter(
        (blob) => overlapOf(blob, box) > 0 && sharedHeight(blob, box) < 0.35 * heightOf(box),
      ),
    };
  });
  // The parts of a large letter, such as its dot, are no line of their own.
  const isPart = (line: TextLine): boolean =>
    line.letters < 4 &&
    lines.some(
      (other) =>
        other.letters > line.letters &&
        overlapOf(other, line) >= widthOf(line) &&
        sharedHeight(other, line) > 0.7 * heightOf(line),
    );
  return lines.filter((line) => !isPart(line)).sort((a, b) => b.letters - a.letters);
}

/** The line alone, with a margin. `left` is where that picture starts on the page. */
export function cutOut(page: Raster, line: TextLine): { raster: Raster; left: number } {
  const margin = Math.round(0.4 * line.letterHeight);
  const [left, top] = [Math.max(0, line.left - 2), Math.max(0, line.top - 2)];
  const piece = crop(page, { left, top, right: line.right + 2, bottom: line.bottom + 2 });
  for (const other of line.intruders) {
    erase(piece, {
      left: other.left - left - 1,
      right: other.right - left + 1,
      top: other.top - top - 1,
      bottom: other.bottom - top + 1,
    });
  }
  return { raster: pad(piece, margin), left: left - margin };
}
