// Reads the words in a picture: levels and cleans it, finds which way is up, and reads its lines.
import type { Box } from '../pdf/geometry.js';
import { confidenceOf, countLetters, countSureLetters, SURE, wordsOf } from './confidence.js';
import { flatten, lightenBanners } from './image/clean.js';
import { darken, invert, type Raster, resample, smooth, upsideDown } from './image/raster.js';
import { takeRules } from './image/rules.js';
import { survey, type Survey } from './image/survey.js';
import { cutOut, findTextLines, type TextLine } from './image/text-lines.js';
import { readLine, type ReadLine } from './read-line.js';
import type { ReadWord, ReadWords } from './tesseract.js';

export interface Reading {
  lines: ReadLine[];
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
const MIN_LINE_CONFIDENCE = 40;
const MIN_PAGE_CONFIDENCE = 55;
const SAMPLE_LINES = 6;
/** So many sure letters in the sample show that a picture is read the right way. */
const LEGIBLE_SCORE = 30;
const JOINING_BLUR = 2;
/** Far more than the cells of a dense table. */
const MAX_LINES = 5000;

interface Prepared extends Pick<Reading, 'rules' | 'scale'> {
  raster: Raster;
  lines: TextLine[];
  letterHeight: number;
  angle: number;
}

function withLines(page: Omit<Prepared, 'lines'>): Prepared {
  return { ...page, lines: findTextLines(page.raster, page.letterHeight) };
}

function prepare(picture: Raster, { angle, isLightOnDark, letterHeight: own }: Survey): Prepared {
  const source = isLightOnDark ? invert(picture) : picture;
  const level = resample(source, Math.min(MAX_ENLARGEMENT, LETTER_HEIGHT / own), angle);
  const [cos, sin] = [Math.cos, Math.sin].map((part) => Math.abs(part((angle * Math.PI) / 180)));
  const scale = level.width / (picture.width * cos! + picture.height * sin!);
  const letterHeight = Math.max(8, Math.round(own * scale));
  const clean = flatten(lightenBanners(level, letterHeight), 1.2 * letterHeight);
  return withLines({ ...takeRules(clean, letterHeight), scale, letterHeight, angle });
}

function flip(page: Prepared): Prepared {
  const { width, height } = page.raster;
  const rules = page.rules.map(({ left, right, top, bottom }) => ({
    left: width - right,
    right: width - left,
    top: height - bottom,
    bottom: height - top,
  }));
  return withLines({ ...page, rules, raster: upsideDown(page.raster), angle: page.angle + 180 });
}

/** Reads a sample of lines both ways up. The score counts the letters that were surely read. */
async function orient(read: ReadWords, page: Prepared): Promise<{ page: Prepared; score: number }> {
  const step = Math.ceil(page.lines.length / (4 * SAMPLE_LINES));
  const sample = page.lines.filter((_, at) => at % step === 0).slice(0, SAMPLE_LINES);
  const [upright, flipped]: [ReadWord[], ReadWord[]] = [[], []];
  for (const line of sample) {
    const { raster } = cutOut(page.raster, line);
    upright.push(...(await read(raster)));
    if (countSureLetters(upright) > LEGIBLE_SCORE && confidenceOf(upright) > 85) break;
    flipped.push(...(await read(upsideDown(raster))));
    if (countSureLetters(flipped) > LEGIBLE_SCORE + 3 * countSureLetters(upright)) break;
  }
  const [score, other] = [countSureLetters(upright), countSureLetters(flipped)];
  return other > 1.2 * score + 2 ? { page: flip(page), score: other } : { page, score };
}

const hasSureWord = ({ words }: ReadLine): boolean =>
  countLetters(words.filter(({ confidence }) => confidence >= SURE)) > 0;
/** What a pattern, or a letter of another script, is read as. */
const isScrap = (line: ReadLine): boolean =>
  !hasSureWord(line) && !line.words.some(({ text }) => /\d.?\d|\p{L}{4}/u.test(text));

/** Leaves out the lines that are noise, and says whether more than noise was lost. */
function judge(all: ReadLine[]): Pick<Reading, 'lines' | 'doubt'> {
  const long = all.filter(({ words }) => countLetters(words) > 3);
  const isLegible =
    confidenceOf(wordsOf(long)) >= MIN_PAGE_CONFIDENCE && countSureLetters(wordsOf(all)) > 0;
  // Among few scraps, one may well be a short cell of a table.
  const scraps = new Set(all.filter((line) => countLetters(line.words) > 0 && isScrap(line)));
  const isCluttered = scraps.size > Math.max(2, all.filter(hasSureWord).length);
  const lines = all.filter((line) => {
    const { words } = line;
    if (isCluttered && isScrap(line)) return false;
    const confidence = confidenceOf(words);
    if (!isLegible) return confidence >= 85 && countSureLetters(words) > 3;
    const letters = countLetters(words);
    return confidence >= (letters > 2 ? MIN_LINE_CONFIDENCE : letters > 0 ? 55 : SURE);
  });
  const kept = new Set(lines);
  const lost = countLetters(wordsOf(long.filter((line) => !kept.has(line))));
  const isUnreadable =
    (isCluttered && lines.length > 0) || lost > Math.max(12, 0.05 * countLetters(wordsOf(long)));
  const hasUnsureNumber = wordsOf(all).some(
    ({ text, confidence }) => /\d.?\d/.test(text) && confidence < MIN_PAGE_CONFIDENCE,
  );
  const isUnsure = lines.length > 0 && (hasUnsureNumber || confidenceOf(wordsOf(lines)) < 85);
  return { lines, doubt: isUnreadable ? 'unreadable' : isUnsure ? 'unsure' : undefined };
}

export async function readRaster(read: ReadWords, picture: Raster): Promise<Reading> {
  const found = survey(picture);
  if (!found) return { lines: [], rules: [], scale: 1, isUpright: true };
  let best = await orient(read, prepare(picture, found));
  // The letters of a needle printer or a worn ribbon fall into pieces, which a blur joins.
  if (best.score <= LEGIBLE_SCORE) {
    const joined = darken(smooth(picture, JOINING_BLUR), 3);
    const whole = found.isLightOnDark ? undefined : survey(joined);
    const tried = whole && (await orient(read, prepare(joined, whole)));
    if (tried && tried.score > 1.5 * best.score + 3) best = tried;
  }
  // The survey can take columns for lines, and a few large letters for their background.
  for (const other of [{ angle: found.angle + 90 }, { isLightOnDark: !found.isLightOnDark }]) {
    if (best.score > 8) break;
    const tried = await orient(read, prepare(picture, { ...found, ...other }));
    if (tried.score > 1.5 * best.score + 3) best = tried;
  }
  const { raster, rules, scale, angle, lines } = best.page;
  const all: ReadLine[] = [];
  // Where the sample was illegible, as in a photograph, less effort goes into the rest.
  for (const line of lines.slice(0, best.score > 0 ? MAX_LINES : 60)) {
    all.push(await readLine(read, raster, line, best.score > 0 ? undefined : 1));
  }
  const { lines: kept, doubt } = judge(all);
  const isCut = kept.length > 0 && all.length < lines.length;
  return {
    lines: kept,
    doubt: isCut ? 'unreadable' : doubt,
    rules,
    scale,
    isUpright: Math.abs(angle) < 10,
  };
}
