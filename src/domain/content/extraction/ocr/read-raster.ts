// Reads the words in a picture: levels and cleans it, finds which way is up, and runs Tesseract.
import { type Box, boxAround, heightOf, middleOf, widthOf } from '../pdf/geometry.js';
import { confidenceOf, countLetters, countSureLetters, SURE, wordsOf } from './confidence.js';
import { findBlobs } from './image/blobs.js';
import { flatten, lightenBanners } from './image/clean.js';
import { crop, invert, pad, type Raster, resample, upsideDown } from './image/raster.js';
import { takeRules } from './image/rules.js';
import { survey, type Survey } from './image/survey.js';
import { readSkipped, rereadDoubtful } from './second-look.js';
import type { ReadBlock, ReadText } from './tesseract.js';

export interface Reading {
  blocks: ReadBlock[];
  rules: Box[];
  /** The pixels of the reading for each pixel of the picture. */
  scale: number;
  /** Whether the text was upright in the picture, give or take a slant. */
  isUpright: boolean;
  /** Set if some or all of what looks like text was left out, or if the rest is unsure. */
  doubt?: 'unsure' | 'unreadable';
}

/** The size in pixels at which Tesseract reads best. */
const LETTER_HEIGHT = 26;
const MAX_ENLARGEMENT = 5;
/** A line with less confidence is noise, or in a script that is not loaded. */
const MIN_LINE_CONFIDENCE = 35;
const MIN_PAGE_CONFIDENCE = 55;

interface Prepared {
  raster: Raster;
  scale: number;
  letterHeight: number;
  /** Where the letters are densest. Undefined if there are none. */
  sample?: Raster;
}

function sampleOf(raster: Raster, letterHeight: number): Raster | undefined {
  const letters = findBlobs(raster).filter(
    (blob) =>
      heightOf(blob) > 0.5 * letterHeight &&
      heightOf(blob) < 1.8 * letterHeight &&
      widthOf(blob) > 0.25 * letterHeight,
  );
  const bandOf = (blob: Box): number => Math.floor(middleOf(blob) / (6 * letterHeight));
  const counts: number[] = [];
  for (const blob of letters) counts[bandOf(blob)] = (counts[bandOf(blob)] ?? 0) + 1;
  const densest = counts.indexOf(counts.reduce((a, b) => Math.max(a, b), 0));
  if (densest < 0) return undefined;
  const box = boxAround(letters.filter((blob) => bandOf(blob) === densest));
  const right = Math.min(box.right, box.left + 40 * letterHeight);
  return pad(crop(raster, { ...box, right }), letterHeight);
}

function prepare(picture: Raster, { angle, isLightOnDark, letterHeight: own }: Survey): Prepared {
  const source = isLightOnDark ? invert(picture) : picture;
  const level = resample(source, Math.min(MAX_ENLARGEMENT, LETTER_HEIGHT / own), angle);
  const [cos, sin] = [Math.cos, Math.sin].map((part) => Math.abs(part((angle * Math.PI) / 180)));
  const scale = level.width / (picture.width * cos! + picture.height * sin!);
  const letterHeight = Math.max(8, Math.round(own * scale));
  const raster = flatten(lightenBanners(level, letterHeight), 1.2 * letterHeight);
  return { raster, scale, letterHeight, sample: sampleOf(raster, letterHeight) };
}

/** Reads a sample both ways up. The score is the number of letters that were surely read. */
async function orient(
  read: ReadText,
  { sample }: Prepared,
): Promise<{ isFlipped: boolean; score: number; isSure: boolean }> {
  if (!sample) return { isFlipped: false, score: 0, isSure: false };
  const words = wordsOf(await read(sample, 'block'));
  const score = countSureLetters(words);
  // Digits read well upside down too.
  const isSure = score > 20 && confidenceOf(words) > 85;
  if (isSure) return { isFlipped: false, score, isSure };
  const flipped = countSureLetters(wordsOf(await read(upsideDown(sample), 'block')));
  const isFlipped = flipped > 1.2 * score + 2;
  const best = isFlipped ? flipped : score;
  return { isFlipped, score: best, isSure: best > 8 };
}

/** Leaves out the lines that are noise, and says whether more than noise was lost. */
function judge(all: ReadBlock[]): Pick<Reading, 'blocks' | 'doubt'> {
  const words = wordsOf(all);
  const isLegible = confidenceOf(words) >= MIN_PAGE_CONFIDENCE && countSureLetters(words) > 0;
  const blocks = all.map((block) =>
    block.filter(({ words: own }) =>
      isLegible
        ? confidenceOf(own) >= MIN_LINE_CONFIDENCE
        : confidenceOf(own) >= 85 && countSureLetters(own) > 3,
    ),
  );
  const kept = wordsOf(blocks);
  const lost = countLetters(words) - countLetters(kept);
  const isUnreadable = lost > Math.max(12, 0.1 * countLetters(words));
  const isUnsure = kept.length > 0 && confidenceOf(kept) < SURE + 5;
  return { blocks, doubt: isUnreadable ? 'unreadable' : isUnsure ? 'unsure' : undefined };
}

export async function readRaster(read: ReadText, picture: Raster): Promise<Reading> {
  const found = survey(picture);
  if (!found) return { blocks: [], rules: [], scale: 1, isUpright: true };
  let { angle } = found;
  let page = prepare(picture, found);
  let way = await orient(read, page);
  // The survey can take columns for lines, and a few large letters for their background.
  for (const other of [{ angle: angle + 90 }, { isLightOnDark: !found.isLightOnDark }]) {
    if (way.isSure) break;
    const tried = prepare(picture, { ...found, ...other });
    const itsWay = await orient(read, tried);
    if (itsWay.score > 1.5 * way.score + 3)
      [page, way, angle] = [tried, itsWay, other.angle ?? found.angle];
  }
  const { letterHeight, scale } = page;
  const upright = way.isFlipped ? upsideDown(page.raster) : page.raster;
  const { raster, rules } = takeRules(pad(upright, letterHeight), letterHeight);
  const blocks = await read(raster, 'page');
  if (countSureLetters(wordsOf(blocks)) > 0.15 * countLetters(wordsOf(blocks))) {
    await rereadDoubtful(read, raster, blocks);
  }
  blocks.push(...(await readSkipped(read, raster, blocks, letterHeight)));
  return { ...judge(blocks), rules, scale, isUpright: !way.isFlipped && Math.abs(angle) < 10 };
}
