import { type ParsingOptions, read, type WorkBook, type WorkSheet } from '@e965/xlsx';
import { sumBy } from '../../../../common/collections.js';
import { openArchive } from '../archive.js';
import { decodeText } from '../decode-text.js';
import { type ExtractedItem, UnreadableFileError } from '../extracted.js';
import { checkRowCount } from '../limits.js';
import { BINARY_TYPES, isZip, TEXT_TYPES } from '../mime-types.js';
import {
  inTable,
  joinExtractions,
  listOf,
  passwordError,
  type Extraction,
  extractionOf,
  type SourceFile,
  textChunks,
} from '../extraction.js';
import { filledCells, type Row } from './cells.js';
import type { TableFormat } from './column.js';
import { statedHeaderRow } from './header.js';
import { readSheet, type Sheet } from './read-sheet.js';
import { rowsAsText } from './rows-as-text.js';
import { readDrawings } from './sheet-drawings.js';
import { hasMarksInXml, readMarks } from './sheet-marks.js';
import { readSheetRows, type SheetContent } from './sheet-rows.js';

export async function readWorkbook(bytes: Buffer, file: SourceFile): Promise<Extraction> {
  const archive = isZip(bytes) ? await openArchive(bytes) : undefined;
  // An "Excel file" that is text is HTML or XML.
  const isText = file.mimeType === TEXT_TYPES.txt;
  const content = isText ? await decodeText(bytes, { mimeType: TEXT_TYPES.html }) : bytes;
  const workbook = parse(content, {
    cellStyles: !hasMarksInXml(archive),
    cellText: file.mimeType === BINARY_TYPES.ods,
  });
  const marks = await readMarks(workbook, archive);
  const date1904 = Boolean(workbook.Workbook?.WBProps?.date1904);
  const isStatedFor = headerSheets(workbook, file);
  const sheets = workbook.SheetNames.map((name, at) => {
    const stored: WorkSheet | undefined = workbook.Sheets[name];
    if (!stored) return { name, ...extractionOf([], ['Damaged and not read.']), records: 0 };
    const own = readSheetRows(stored, marks[at]!, date1904);
    const headerRow = isStatedFor(name) ? statedHeaderRow(file) : undefined;
    return { name, ...readContent(own, { ...file, headerRow }) };
  });
  checkRowCount(sumBy(sheets, (sheet) => sheet.records));
  const hasSeveral = sheets.filter((sheet) => sheet.records > 0).length > 1;
  const named = sheets.map(({ name, ...sheet }) => ({
    total: sheet.total,
    items: underHeading((hasSeveral ? inTable(sheet, name) : sheet).items, name),
    warnings: sheet.warnings.map((warning) => `Sheet "${name}": ${warning}`),
  }));
  return joinExtractions([...named, ...(archive ? [await readDrawings(archive)] : [])]);
}

/** Tells the sheets that `headerRow` is for. */
function headerSheets(
  { SheetNames: names }: WorkBook,
  { headerSheet }: SourceFile,
): (name: string) => boolean {
  const isNamed = (name: string): boolean =>
    !headerSheet || name.normalize().trim().toLowerCase() === headerSheet.trim().toLowerCase();
  if (headerSheet && !names.some(isNamed)) {
    const listed = listOf(
      'sheet',
      names.map((name) => `"${name}"`),
    );
    throw new UnreadableFileError(
      `headerSheet is "${headerSheet}", but the file has the ${listed}.`,
    );
  }
  return isNamed;
}

function parse(
  content: Buffer | string,
  options: Pick<ParsingOptions, 'cellStyles' | 'cellText'>,
): WorkBook {
  try {
    return read(content, {
      type: typeof content === 'string' ? 'string' : 'buffer',
      dense: true,
      cellNF: true,
      cellHTML: false,
      ...options,
      // Cells of an HTML table stay text, for the table reader to type.
      raw: true,
      // Without this, a formula that was never computed would be dropped silently.
      sheetStubs: true,
    });
  } catch (error) {
    throw /password|encrypt/i.test(String(error)) ? passwordError() : error;
  }
}

function* underHeading(items: Iterable<ExtractedItem>, name: string): Generator<ExtractedItem> {
  for (const item of items) yield item.kind === 'text' ? { ...item, sectionHeader: name } : item;
}

function readContent({ rows, comments, warnings }: SheetContent, format: TableFormat): Sheet {
  const isStated = format.headerRow !== undefined && format.headerSheet !== undefined;
  const tables =
    !isStated && isProse(rows)
      ? { ...extractionOf(rowsAsText(rows)), records: 0 }
      : readSheet((from) => rows.filter(({ number }) => number >= from), format);
  const extras = extractionOf(textChunks(comments.join('\n'), 'text/plain'), warnings);
  return { ...joinExtractions([tables, extras]), records: tables.records };
}

/** Whether the sheet has a remark in each row, and is not a table of one column. */
function isProse(rows: Row[]): boolean {
  let words = 0;
  for (const row of rows) {
    const [cell, another] = filledCells(row);
    if (another !== undefined || typeof cell !== 'string') return false;
    words += cell.split(' ').length;
  }
  return rows.length === 1 || words >= rows.length * 3;
}
