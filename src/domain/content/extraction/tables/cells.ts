import { groupBy } from '../../../../common/collections.js';
import { parseDate } from './dates.js';
import { parseNumber, type ParsedNumber } from './numbers.js';

/** Text is trimmed, and an empty cell is ''. Only workbooks and JSON have the other types. */
export type Cell = string | number | boolean;

export type CellKind = 'empty' | 'number' | 'date' | 'boolean' | 'text';

/** What a workbook says about a cell besides its value. */
export interface CellStyle {
  /** A currency, or a word such as "kg" or "CR", that the number's format adds. */
  unit?: string;
  /** How many decimals the format shows. */
  decimals?: number;
  link?: string;
  /** How many columns a merged cell covers. */
  colSpan?: number;
}

/** A row that is not empty. */
export interface Row {
  cells: Cell[];
  /** As a spreadsheet would show it: from 1, and empty rows count. */
  number: number;
  followsGap: boolean;
  styles?: (CellStyle | undefined)[];
  /** The cells of a delimited file before trimming, if that changed any. */
  written?: string[];
  /** Set if an unquoted separator had cut a value in two, by whether it could be put together. */
  straySeparator?: 'joined' | 'unclear';
}

/** A sheet's rows from a number on. It is called for each pass, so that no pass keeps the rows. */
export type Rows = (from: number) => Iterable<Row>;

const PLACEHOLDER = /^(?:n\/?a|n\.a\.|null|nan|none|\\N|--?|\.{1,3}|[–—…])$/i;
const ERROR = /^(?:#(?:N\/A|DIV\/0!|VALUE!|REF!|NAME\?|NUM!|NULL!)|Err:\d{3})$/i;

/** Whether the text is what a spreadsheet shows for a formula that failed. */
export function isErrorText(text: string): boolean {
  return ERROR.test(text);
}

/** Whether the cell is a marker such as "N/A", which in a typed column means a missing value. */
export function isPlaceholder(cell: Cell): boolean {
  return (
    typeof cell === 'string' && cell.length < 8 && (PLACEHOLDER.test(cell) || isErrorText(cell))
  );
}

export function numberIn(cell: Cell): ParsedNumber | undefined {
  if (typeof cell === 'string') return parseNumber(cell);
  return typeof cell === 'number' ? { point: cell, comma: cell } : undefined;
}

export function booleanIn(cell: Cell): boolean | undefined {
  if (typeof cell !== 'string') return typeof cell === 'boolean' ? cell : undefined;
  return /^(?:true|false)$/i.test(cell) ? cell.length === 4 : undefined;
}

export function kindOf(cell: Cell = ''): CellKind {
  if (cell === '' || isPlaceholder(cell)) return 'empty';
  if (numberIn(cell)) return 'number';
  if (booleanIn(cell) !== undefined) return 'boolean';
  return parseDate(String(cell)) ? 'date' : 'text';
}

export function isTyped(kind: CellKind | undefined): boolean {
  return kind === 'number' || kind === 'date' || kind === 'boolean';
}

export function filledCells(row: Row): Cell[] {
  return row.cells.filter((cell) => cell !== '');
}

/** Whether the row is a label and its value, such as "Exported by:", "Ada". */
export function isMetadataRow(row: Row): boolean {
  return String(filledCells(row)[0]).endsWith(':');
}

export function firstFilledColumn(row: Row): number {
  return row.cells.findIndex((cell) => cell !== '');
}

export function isYear(cell: Cell | undefined): boolean {
  return /^(?:19|20)\d\d$/.test(String(cell));
}

/** Whether two cells are the same but for their digits, as "INV-7" and "INV-12" are. */
export function differInDigitsOnly(a: Cell, b: Cell = ''): boolean {
  const [first, second] = [a, b].map((cell) => String(cell).replace(/\d+/g, '0'));
  return first === second && first!.includes('0');
}

/** The kind of most of a column's cells that are not empty. */
export function usualKind(rows: Row[], column: number): CellKind {
  const kinds = rows.map(({ cells }) => kindOf(cells[column])).filter((kind) => kind !== 'empty');
  return mostCommon(kinds) ?? 'empty';
}

/** In a tie, the one that comes first. */
export function mostCommon<Value>(values: Value[]): Value | undefined {
  const groups = [...groupBy(values, (value) => value).values()];
  return groups.sort((a, b) => b.length - a.length)[0]?.[0];
}

/** "A" for 0, and "AA" for 26. */
export function columnLetters(column: number): string {
  const letter = String.fromCharCode(65 + (column % 26));
  return column < 26 ? letter : columnLetters(Math.floor(column / 26) - 1) + letter;
}

export function setCell(row: Row, column: number, value: Cell, style: CellStyle | undefined): void {
  while (row.cells.length < column) row.cells.push('');
  row.cells[column] = value;
  if (style) (row.styles ??= [])[column] = style;
}
