// Text that lines up without being a table.
import { groupBy } from '../../../../../common/collections.js';
import { type Box, heightOf, holdsCenter } from '../geometry.js';
import { isProse } from '../layout/columns.js';
import { isSameRow, type Line, type Phrase, toRows } from '../layout/lines.js';
import { isAmount, isValue } from '../values.js';
import { MARKER } from './alignment.js';
import { type DraftCell, type PageTable, startsInLowerCase } from './cells.js';
import { baselineOf, type TextRow } from './records.js';

function shareOf<T>(items: T[], test: (item: T) => unknown): number {
  return items.filter(test).length / Math.max(1, items.length);
}

/** Titles, perhaps numbered, with page numbers that rise. */
function isContents(rows: TextRow[], columns: Phrase[][]): boolean {
  const pages = columns
    .at(-1)!
    .filter(({ text }) => /^\d{1,4}$/.test(text))
    .map(({ text }) => Number(text));
  const numbers = rows.filter((row) => row.length === 3).map(([first]) => first!.phrase);
  return (
    columns.length <= 3 &&
    shareOf(columns.at(-1)!, ({ text }) => /^(?:\d{1,4}|[ivxl]+|Page)$/.test(text)) > 0.9 &&
    shareOf(numbers, ({ text }) => text.length > 12) < 0.4 &&
    shareOf(columns.at(-2)!, isValue) < 0.3 &&
    pages.every((page, at) => at === 0 || page >= pages[at - 1]!)
  );
}

function isNumbering(column: Phrase[]): boolean {
  return shareOf(column, ({ text }) => MARKER.test(text) || /^\d{1,3}$/.test(text)) > 0.7;
}

function isList([first, ...rest]: Phrase[][]): boolean {
  return isNumbering(first!) && rest.length === 1 && shareOf(rest[0]!, isValue) < 0.5;
}

function isMathematical({ text, font }: Line): boolean {
  return /[=⇒⇔→↦∈⊆∑∫∀∃]|\ufffd/.test(text) || /cmmi|cmsy|cmex|math/i.test(font);
}

function isCodeOrFormula(rows: TextRow[]): boolean {
  const isCode = (row: TextRow): boolean =>
    row.some(({ phrase }) => phrase.isMonospace && /[{};=]|\/\/|\/\*|^#|\w\(/.test(phrase.text));
  const isFormula = (row: TextRow): boolean => row.some(({ phrase }) => isMathematical(phrase));
  return shareOf(rows, isCode) > 0.3 || shareOf(rows, isFormula) > 0.4;
}

/** Lines of a narrow column whose words were pulled apart to fill it. */
function isJustified(rows: TextRow[]): boolean {
  const gaps = rows.flatMap((row) =>
    row.slice(1).map(({ phrase }, at) => (phrase.left - row[at]!.phrase.right) / phrase.size),
  );
  const phrases = rows.flat().map(({ phrase }) => phrase);
  return shareOf(gaps, (gap) => gap < 3) > 0.8 && shareOf(phrases, startsInLowerCase) > 0.45;
}

/** Lists, quotations and captions side by side, in many fonts and on baselines of their own. */
function isCollage(rows: TextRow[]): boolean {
  const fonts = new Set(rows.flat().map(({ phrase }) => `${phrase.font} ${phrase.size}`));
  const isUneven = (row: TextRow): boolean =>
    row.some(({ phrase }) => Math.abs(phrase.baseline - baselineOf(row)) > 0.1 * phrase.size);
  const drawn = rows.flat().sort((a, b) => a.phrase.order - b.phrase.order);
  const steps = drawn.filter(
    ({ phrase }, at) => at > 0 && isSameRow(phrase, drawn[at - 1]!.phrase),
  );
  return fonts.size > 3 && shareOf(rows, isUneven) > 0.4 && steps.length < drawn.length / 3;
}

/** Whether the first row names each column. */
function hasHeader([first]: TextRow[], width: number): boolean {
  const { phrase } = first!.at(-1)!;
  return first!.length === width && !isValue(phrase) && !/^(?:[ivxl]+|Page)$/.test(phrase.text);
}

/** Without rules or numbers, a table takes three columns of text that were drawn row by row. */
function isTableOfWords(rows: TextRow[], columns: Phrase[][]): boolean {
  const drawn = rows.flat().sort((a, b) => a.phrase.order - b.phrase.order);
  const returns = drawn.filter((entry, at) => at > 0 && entry.column < drawn[at - 1]!.column);
  const meaningful = columns.filter(
    (column) => !isNumbering(column) || shareOf(column, ({ text }) => /[☐☒✓✔✗]/.test(text)) > 0.5,
  );
  const full = rows.filter((row) => row.length > 1);
  return (
    meaningful.length >= 3 &&
    returns.length >= 2 &&
    full.length >= rows.length * 0.4 &&
    full.flat().length >= full.length * columns.length * 0.55
  );
}

/** `hasRules` says whether rules as wide as the rows run between them. */
export function isOtherThanTable(rows: TextRow[], width: number, hasRules: boolean): boolean {
  const columns = Array.from({ length: width }, (): Phrase[] => []);
  for (const { phrase, column } of rows.flat()) columns[column]!.push(phrase);
  const full = rows.filter((row) => row.length > 1);
  const numeric = columns
    .slice(1)
    .filter(
      (column) => shareOf(column, isValue) >= 0.5 && column.some(({ text }) => /\d/.test(text)),
    ).length;
  const isHeaded = hasHeader(rows, width) && rows[0]![0]!.phrase.font !== rows[1]![0]!.phrase.font;
  const isEvident = hasRules && full.length > 2;
  return (
    full.length < (width > 2 && (hasRules || numeric > 1 || (numeric > 0 && isHeaded)) ? 2 : 3) ||
    columns.filter((column) => column.length > 1).length < Math.max(2, width / 2) ||
    shareOf(full.flat(), (entry) => entry.lastColumn > entry.column) > 0.3 ||
    isList(columns) ||
    columns.filter(isProse).length > Math.max(1, width - 2) ||
    (numeric < 2 && (isJustified(full) || isCollage(full))) ||
    (!hasHeader(rows, width) && isContents(rows, columns)) ||
    (!isEvident && numeric < 2 && isCodeOrFormula(rows)) ||
    (!hasRules && (numeric > 0 ? full.length < rows.length * 0.25 : !isTableOfWords(rows, columns)))
  );
}

/** The labels of a chart or a diagram line up too, but are few for the space, or lie among curves. */
export function isFigure(table: PageTable, curves: Box[]): boolean {
  const { cells, columns } = table;
  const height = cells.at(-1)!.row + 1;
  const share = cells.length / (columns.length * height);
  const hasWords =
    shareOf(cells, (cell) => cell.lines.some(({ text }) => /\p{L}{3}|\p{Lo}|\d\d/u.test(text))) >
    0.1;
  const lines = cells.flatMap((cell) => cell.lines);
  const isPattern = new Set(lines.map(({ text }) => text)).size === 1;
  const isFormula = shareOf(lines, isMathematical) > 0.8;
  const isInside = (curve: Box): boolean =>
    holdsCenter(table, curve) && heightOf(curve) < heightOf(table);
  return (
    share < 0.2 ||
    (share < 0.7 && curves.some(isInside)) ||
    (!hasWords && (share < 0.85 || height < 3 || isPattern || isFormula))
  );
}

/** Whether a table without a grid has so many gaps and so few amounts that it may be none. */
export function isIrregular({ cells, columns, headerRows }: PageTable): boolean {
  const body = cells.filter((cell) => cell.row >= headerRows);
  const rows = [...groupBy(body, (cell) => cell.row).values()];
  return (
    shareOf(rows, (row) => row.length < columns.length) > 0.5 &&
    shareOf(body, ({ lines }) => lines.every(isValue)) < 0.2
  );
}

/** Whether a cell holds amounts that stand far apart, and so belong to columns of their own. */
export function hasCrowdedCell(cells: DraftCell[]): boolean {
  const isFar = (before: Phrase, next: Phrase | undefined): boolean =>
    Boolean(next && isAmount(before) && isAmount(next) && next.left - before.right > 2 * next.size);
  return cells.some(({ phrases }) =>
    toRows(phrases).some((row) => row.some((phrase, at) => isFar(phrase, row[at + 1]))),
  );
}
