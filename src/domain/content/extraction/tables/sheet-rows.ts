// Turns the library's cells into rows, and says what of them the rows do not show.
import { type CellObject, utils, type WorkSheet } from '@e965/xlsx';
import { normalizeText } from '../decode-text.js';
import { listOf } from '../extraction.js';
import { childElements, parseXml, textOf } from '../markup.js';
import type { Run } from '../model/document.js';
import { renderText } from '../model/render-text.js';
import { type NumberFormat, parseNumberFormat, withoutMidnight } from './cell-formats.js';
import { type Cell, columnLetters, isErrorText, type Row, setCell } from './cells.js';
import { repeatDown } from './merged-cells.js';
import { parseNumber } from './numbers.js';
import { isSwitchedOn, type Range, type SheetMarks } from './sheet-marks.js';

export interface SheetContent {
  rows: Row[];
  comments: string[];
  warnings: string[];
}

const UNCOMPUTED =
  'Formulas with no stored value were read as empty. Open and save the file in a spreadsheet program';
const ERRORS = 'Errors such as #DIV/0! count as missing among numbers and dates';
const STRUCK = 'Struck-out values are kept as text, written ~~so~~';
const MERGED =
  'A number that is merged down several rows is only in the first, so that sums count it once';

const SCRIPTS: Record<string, Run['script']> = { superscript: 'super', subscript: 'sub' };

/** A cell's text, in which raised and struck parts stay so: 10^5 is not 105. */
function textIn({ v: value, r: richText }: CellObject): string {
  const plain = normalizeText(String(value)).trim();
  if (typeof richText !== 'string' || !/<(?:vertAlign|strike)\b/.test(richText)) return plain;
  const runs = childElements(parseXml(`<si>${richText}</si>`), 'r').map((run): Run => {
    const [properties] = childElements(run, 'rPr');
    return {
      text: textOf(childElements(run, 't')[0]).replaceAll('_x000D_', ''),
      script: SCRIPTS[childElements(properties, 'vertAlign')[0]?.attributes.val ?? ''],
      struck: isSwitchedOn(childElements(properties, 'strike')[0]),
    };
  });
  return renderText(runs, { hiddenPassages: 0 }) || plain;
}

/** In ODS, an error is a formula's text. */
function isError({ t: type, f: formula, v: value }: CellObject): boolean {
  return type === 'e' || (formula !== undefined && isErrorText(String(value)));
}

/** For a cell of ODS that has its column's format, which the library does not look up. */
function formatShownBy(shown: string | undefined): string | undefined {
  const currency = shown && parseNumber(shown)?.currency;
  return currency && `"${currency}"0`;
}

function valueOf(cell: CellObject, format: NumberFormat | undefined): Cell {
  const { t: type, v: value } = cell;
  if (type === 'e')
    return typeof value === 'number' ? utils.format_cell({ t: type, v: value }) : '#N/A';
  if (type === 'z' || value === undefined) return '';
  if (typeof value === 'string') return textIn(cell);
  if (value instanceof Date) return withoutMidnight(value.toISOString().slice(0, 19));
  if (typeof value !== 'number') return value;
  return Number.isFinite(value) ? (format?.read(value) ?? value) : '';
}

/** Where a cell's link leads, unless that is in the workbook, or is what the cell says. */
function linkIn({ l: link, f: formula }: CellObject, value: Cell): string | undefined {
  const target = link?.Target ?? (formula && /^HYPERLINK\("([^"]+)" *[,;)]/i.exec(formula)?.[1]);
  if (!target || target.startsWith('#') || value === '') return undefined;
  const bare = (text: string): string => text.replace(/^(?:mailto:|https?:\/\/)|\/$/g, '');
  return bare(target) === bare(String(value)) ? undefined : target.replaceAll('&amp;', '&');
}

export function readSheetRows(
  sheet: WorkSheet,
  marks: SheetMarks,
  date1904: boolean,
): SheetContent {
  const comments: string[] = [];
  const cellsByWarning = new Map<string, string[]>();
  const warn = (warning: string, r: number, c: number): void => {
    if (!cellsByWarning.has(warning)) cellsByWarning.set(warning, []);
    cellsByWarning.get(warning)!.push(utils.encode_cell({ r, c }));
  };
  const formats = new Map<string, NumberFormat>();
  const formatOf = ({ v: value, z, w: shown }: CellObject): NumberFormat | undefined => {
    if (typeof value !== 'number') return;
    const code = z ?? formatShownBy(shown);
    if (typeof code !== 'string' || code === 'General') return;
    if (!formats.has(code)) formats.set(code, parseNumberFormat(code, date1904));
    return formats.get(code);
  };

  const rows: Row[] = [];
  // Rows and cells that hold nothing are holes in these arrays, which forEach skips.
  const stored: ((CellObject | undefined)[] | undefined)[] = sheet['!data'] ?? [];
  stored.forEach((line, r) => {
    const followsGap = r > (rows.at(-1)?.number ?? 0);
    const row: Row = { cells: [], number: r + 1, followsGap };
    line?.forEach((cell, c) => {
      if (!cell) return;
      for (const { t } of cell.c ?? [])
        comments.push(`Comment on ${utils.encode_cell({ r, c })}: ${t}`);
      if (cell.f && (cell.t === 'z' || cell.v === undefined)) warn(UNCOMPUTED, r, c);
      else if (isError(cell)) warn(ERRORS, r, c);
      const format = formatOf(cell);
      let value = valueOf(cell, format);
      if (value === '') return;
      const link = linkIn(cell, value);
      if (
        marks.struck.size > 0 &&
        marks.struck.has(utils.encode_cell({ r, c })) &&
        !cell.r?.includes('<r>')
      ) {
        value = `~~${value}~~`;
        warn(STRUCK, r, c);
      }
      setCell(row, c, value, link ? { ...format?.style, link } : format?.style);
    });
    // Copying drops an array's spare capacity, which is most of the memory of a short row.
    if (row.cells.length > 0)
      rows.push({ ...row, cells: row.cells.slice(), styles: row.styles?.slice() });
    // The library's cells are no longer needed.
    stored[r] = undefined;
  });
  repeatDown(rows, sheet['!merges'] ?? [], (r, c) => warn(MERGED, r, c));
  const warnings = [...cellsByWarning].map(
    ([text, cells]) => `${text} (${listOf('cell', cells)}).`,
  );
  return { rows, comments, warnings: [...describeHidden(rows, marks), ...warnings] };
}

/** Names what is hidden and has values. It is read all the same, as a spreadsheet's sums include it. */
function describeHidden(rows: Row[], marks: SheetMarks): string[] {
  if (marks.isHidden) return rows.length > 0 ? ['It is hidden, and was read like the others.'] : [];
  const among = (indexes: number[], ranges: Range[]): number[] => {
    const sorted = ranges.toSorted((a, b) => a[0] - b[0]);
    let at = 0;
    return indexes.filter((index) => {
      while (at < sorted.length && sorted[at]![1] < index) at++;
      return at < sorted.length && sorted[at]![0] <= index;
    });
  };
  const length = rows.reduce((longest, { cells }) => Math.max(longest, cells.length), 0);
  const numbers = among(
    rows.map(({ number }) => number - 1),
    marks.hiddenRows,
  ).map((at) => at + 1);
  const columns = among(
    Array.from({ length }, (_, at) => at),
    marks.hiddenColumns,
  )
    .filter((column) => rows.some(({ cells }) => (cells[column] ?? '') !== ''))
    .map(columnLetters);
  return [
    ...(numbers.length > 0
      ? [`Hidden rows were read like the others (${listOf('row', numbers)}).`]
      : []),
    ...(columns.length > 0
      ? [`Hidden columns were read like the others (${listOf('column', columns)}).`]
      : []),
  ];
}
