// Lays out the words that OCR has read, as those of a PDF's own text are laid out.
import { heightsOf, type Word } from '../pdf/drawing/drawing.js';
import { RIGHT_TO_LEFT } from '../pdf/drawing/fonts.js';
import { joinRules } from '../pdf/drawing/rules.js';
import { type Box, median, splitWhere } from '../pdf/geometry.js';
import { inLogicalOrder } from '../pdf/layout/bidi.js';
import { isSameRow, type Line, phraseOf, toLine } from '../pdf/layout/lines.js';
import { emptyPage, type Page } from '../pdf/read-page.js';
import { findTables } from '../pdf/tables/find-tables.js';
import type { Reading } from './read-raster.js';
import type { ReadLine } from './read-line.js';
import { inScanOrder } from './reading-order.js';

/** The size in points that the rules of layout are made for. */
const USUAL_SIZE = 10;
/** Of a capital, in font sizes. */
const CAP_HEIGHT = 0.7;
const UNSPACED = /^[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}ー、。，]{2}$/u;
/** What remains of a rule or a speck. A real bar would also read as the edge of a cell. */
const NOISE = /^[|¦_~‘’'`"“”.,]+$/;

const scaled = ({ left, right, top, bottom }: Box, by: number): Box => ({
  left: left * by,
  right: right * by,
  top: top * by,
  bottom: bottom * by,
});

/** Measured sizes vary from line to line, so only one that clearly differs is not the body's. */
function sizeOf({ letterHeight, words }: ReadLine, body: number): number {
  // A total in large type is no heading.
  if (words.some(({ text }) => /\d[.,]\d\d$/.test(text))) return 1;
  const ratio = letterHeight / CAP_HEIGHT / body;
  return ratio < 1.25 ? 1 : ratio < 1.6 ? 1.35 : 1.7;
}

/** Tesseract gives a word in the order of reading, and the layout takes it as it is shown. */
function asShown(text: string): string {
  if (!RIGHT_TO_LEFT.test(text)) return text;
  return inLogicalOrder([{ text }])
    .map((run) => run.text)
    .join('');
}

/** `space` is the widest gap that is only a space. Such gaps get the width that they have in type. */
function toWords(line: ReadLine, size: number, unit: number, space: number): Word[] {
  const read = line.words.filter(({ text }) => !NOISE.test(text)).sort((a, b) => a.left - b.left);
  const baseline = line.baseline * unit;
  const words = splitWhere(
    read,
    (a, b) => !UNSPACED.test(a.text.at(-1)! + b.text[0]) || (b.left - a.right) * unit > size,
  ).map((parts): Word => ({
    left: Math.max(line.left, parts[0]!.left) * unit,
    right: Math.min(line.right, parts.at(-1)!.right) * unit,
    ...heightsOf(baseline, size),
    text: asShown(parts.map(({ text }) => text).join('')),
    baseline,
    size,
    font: '',
    angle: 0,
    order: 0,
    isSpaced: true,
  }));
  words.slice(1).forEach((word, at) => {
    const before = words[at]!;
    if (word.left - before.right > space * size) return;
    before.right = Math.max(before.left + 0.2, word.left - 0.25 * size);
  });
  return words;
}

/** In font sizes. A typewriter's spaces are twice as wide as those of type. */
function widestSpace(lines: ReadLine[], body: number): number {
  const gaps = lines.flatMap(({ words }) =>
    words.slice(1).map((word, at) => (word.left - words[at]!.right) / body),
  );
  return Math.max(0.7, 1.5 * (median(gaps.filter((gap) => gap > 0 && gap < 1.1)) ?? 0));
}

/** Puts the lines that the PDF holds as text among those that were read, by their height. */
function withOwnLines(lines: Line[], own: Line[]): Line[] {
  const simple = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
  // An earlier OCR may have left some of the scan's words as hidden text.
  const isHeld = (line: Line): boolean =>
    own.some((other) => isSameRow(other, line) && simple(other.text) === simple(line.text));
  const all = lines.filter((line) => !isHeld(line));
  for (const line of own) {
    const next = all.findIndex((other) =>
      isSameRow(other, line) ? other.left > line.left : other.baseline > line.baseline,
    );
    all.splice(next < 0 ? all.length : next, 0, line);
  }
  return all;
}

export interface TextLayer {
  page: Page;
  pixelsPerPoint: number;
}

export function toPage(number: number, reading: Reading, layer?: TextLayer): Page {
  const read = reading.lines;
  const body =
    median(read.flatMap((line) => line.words.map(() => line.letterHeight)))! / CAP_HEIGHT;
  // Pages of one document should share their unit, so that a table's columns go on where they were.
  const point = 1 / (reading.scale * (layer?.pixelsPerPoint ?? 4));
  const zoom = 2 ** Math.round(Math.log2(USUAL_SIZE / (body * point)));
  const unit = point * zoom;
  const bodySize = Math.round(10 * body * unit) / 10;
  const space = widestSpace(read, body);
  const phrases = read
    .map((line) => toWords(line, bodySize * sizeOf(line, body), unit, space))
    .filter((words) => words.length > 0)
    .map(phraseOf);
  const words = inScanOrder(phrases)
    .flatMap((phrase) => phrase.words)
    .map((word, order) => ({ ...word, order }));
  const rules = joinRules(reading.rules.map((rule) => scaled(rule, unit)));
  const { tables, lines, panels } = findTables(words, rules, []);

  const own = layer?.page ?? emptyPage(number);
  const isInPlace = (line: Line): boolean => reading.isUpright && line.angle === 0;
  const placed = own.lines.filter(isInPlace).map((line) => ({
    ...line,
    ...scaled(line, zoom),
    baseline: line.baseline * zoom,
    size: bodySize,
    font: '',
  }));
  return {
    ...own,
    lines: withOwnLines(lines.map(toLine), placed),
    tables: [...tables, ...own.tables],
    panels,
    notes: [...own.lines.filter((line) => !isInPlace(line)).map((line) => line.text), ...own.notes],
    pictures: 0,
    lacksText: undefined,
    ocr: { bodySize, doubt: reading.doubt },
  };
}
