import { MEGABYTE } from '../../../common/limits.js';
import { UnreadableFileError } from './extracted.js';

export const MAX_READING_MINUTES = 10;
export const MAX_MEMORY_MEGABYTES = 900;
export const MAX_UNPACKED_MEGABYTES = 500;
/** Of the process that runs OCR or speech to text on one range. */
export const MAX_RANGE_MINUTES = 10;
export const MAX_ENGINE_MEGABYTES = 1500;
/** Of one uploaded file, with the files inside it. A picture counts as a page. */
export const MAX_OCR_PAGES = 5000;
export const MAX_SPEECH_HOURS = 24;
/** Of one sheet, delimited file or JSON file. */
export const MAX_TABLES = 20;
/** Of a picture, or of one page of it. */
export const MAX_PIXELS = 120_000_000;
const MAX_ROWS = 2_000_000;
const MAX_TABLE_CELLS = 5_000_000;
const MAX_INNER_FILES = 50_000;
const MAX_NESTING = 500;

export function checkRowCount(rows: number): void {
  if (rows <= MAX_ROWS) return;
  throw new UnreadableFileError(
    `The file has more than ${MAX_ROWS.toLocaleString('en')} rows, which is the limit. Split it.`,
  );
}

export function checkUnpackedSize(bytes: number): void {
  if (bytes <= MAX_UNPACKED_MEGABYTES * MEGABYTE) return;
  throw new UnreadableFileError(
    `The file unpacks to more than ${MAX_UNPACKED_MEGABYTES} MB, which is the limit.`,
  );
}

export function checkInnerFileCount(files: number): void {
  if (files <= MAX_INNER_FILES) return;
  throw new UnreadableFileError(
    `The file holds more than ${MAX_INNER_FILES.toLocaleString('en')} files, which is the limit. Split it.`,
  );
}

export function checkTableSize(cells: number): void {
  if (cells <= MAX_TABLE_CELLS) return;
  throw new UnreadableFileError(
    `A table has more than ${MAX_TABLE_CELLS.toLocaleString('en')} cells, which is the limit.`,
  );
}

export function checkNesting(depth: number): void {
  if (depth <= MAX_NESTING) return;
  throw new UnreadableFileError(
    `The file is nested more than ${MAX_NESTING} levels deep, which is the limit.`,
  );
}

export function checkPixelCount(width: number, height: number): void {
  if (width * height <= MAX_PIXELS) return;
  throw new UnreadableFileError(
    `The picture has more than ${MAX_PIXELS / 1e6} million pixels, which is the limit. Scale it down.`,
  );
}
