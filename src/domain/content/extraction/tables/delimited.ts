import Papa from 'papaparse';
import type { TableOptions } from '../../../../contract/tools/table-options.js';
import { decodeText, lineAt } from '../decode-text.js';
import { UnreadableFileError } from '../extracted.js';
import type { Extraction } from '../extraction.js';
import type { Row, Rows } from './cells.js';
import { statedHeaderRow } from './header.js';
import { readSheet } from './read-sheet.js';
import { chooseSeparator, withoutPaddingBeforeQuotes } from './separator.js';

const WINDOW_CHARACTERS = 64 * 1024;

class QuoteError extends UnreadableFileError {}

export async function readDelimited(bytes: Buffer, options: TableOptions): Promise<Extraction> {
  const decoded = await decodeText(bytes);
  // Excel's "sep=" line. It is left in as an empty line, so that rows keep their numbers.
  const declared = /^"?sep=([,;|\t])"?(?=\n)/i.exec(decoded);
  const body = decoded.slice(declared?.[0].length);
  const { delimiter, warnings } = chooseSeparator(body, options.separator ?? declared?.[1]);
  const read = (text: string, hasQuoting: boolean): Extraction => {
    const format = { ...options, headerRow: statedHeaderRow(options), delimiter };
    const sheet = readSheet(createRows(text, delimiter, hasQuoting), format);
    return { ...sheet, warnings: [...warnings, ...sheet.warnings] };
  };
  try {
    return read(withoutPaddingBeforeQuotes(body, delimiter), true);
  } catch (error) {
    // Many programs write tab-separated files with no quoting, so a quote there may be just text.
    if (!(error instanceof QuoteError) || delimiter !== '\t' || body.startsWith('"')) throw error;
    warnings.push('Quotes do not pair up, so they were read as part of the values.');
    return read(body, false);
  }
}

/** Where a window of the text starts, and the state of the parser there. */
interface Checkpoint {
  start: number;
  /** The numbers of the row before it, and of the last one that was not empty. */
  number: number;
  filled: number;
}

/** Parses a window at a time, so that the rows are never all in memory. */
function createRows(text: string, delimiter: string, hasQuoting: boolean): Rows {
  // A table far down the file is read without parsing all that is above it again.
  const checkpoints: Checkpoint[] = [{ start: 0, number: 0, filled: 0 }];
  const parser = new Papa.Parser({ delimiter, newline: '\n', fastMode: !hasQuoting });
  return function* (from) {
    let { start, number, filled } =
      checkpoints.findLast((each) => each.number < from) ?? checkpoints[0]!;
    for (let size = WINDOW_CHARACTERS; start < text.length;) {
      const end = text.indexOf('\n', start + size) + 1 || text.length;
      const hasMore = end < text.length;
      const result: Papa.ParseResult<string[]> = parser.parse(text.slice(start, end), 0, hasMore);
      if (result.errors[0]) throw quoteError(result.errors[0], text, start);
      for (const written of result.data) {
        const row = rowOf(written, ++number, number > filled + 1);
        if (!row) continue;
        filled = number;
        if (number >= from) yield row;
      }
      start = hasMore ? start + result.meta.cursor : end;
      size = result.meta.cursor === 0 ? size * 2 : WINDOW_CHARACTERS;
      if (start > checkpoints.at(-1)!.start) checkpoints.push({ start, number, filled });
    }
  };
}

function quoteError({ code, index = 0 }: Papa.ParseError, text: string, start: number): Error {
  const fault =
    code === 'MissingQuotes'
      ? 'is never closed: the file may be cut short'
      : 'does not end at a separator. Write a quote inside a value as two quotes, or upload the file again with separator';
  return new QuoteError(
    `The quoted value that starts on line ${lineAt(text, start + index)} ${fault}.`,
  );
}

/** Undefined for an empty row. */
function rowOf(written: string[], number: number, followsGap: boolean): Row | undefined {
  let cells = written;
  let isEmpty = true;
  for (let index = 0; index < written.length; index++) {
    const cell = clean(written[index]!);
    if (cell !== '') isEmpty = false;
    if (cell.length === written[index]!.length) continue;
    if (cells === written) cells = [...written];
    cells[index] = cell;
  }
  return isEmpty
    ? undefined
    : { cells, number, followsGap, written: cells === written ? undefined : written };
}

/** Trims a cell, and unwraps ="007", which exports write to keep Excel from making it a number. */
function clean(cell: string): string {
  const trimmed = cell.trim();
  return trimmed.startsWith('="') && /^="[^"]*"$/.test(trimmed) ? trimmed.slice(2, -1) : trimmed;
}
