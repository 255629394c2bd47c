import { groupBy } from '../../../../../common/collections.js';
import { type Box, boxAround, countWhile, type Extent, splitWhere } from '../geometry.js';
import { type Line, joinPhrases, type Phrase, toLine, toRows } from '../layout/lines.js';
import { isAmount } from '../values.js';

/** The rows and columns that a cell covers, first and last included. */
interface Place {
  row: number;
  lastRow: number;
  column: number;
  lastColumn: number;
}

export interface DraftCell extends Place {
  phrases: Phrase[];
}

export interface PageCell extends Place {
  lines: Line[];
}

export interface PageTable extends Box {
  /** Those that have text, row by row. */
  cells: PageCell[];
  /** Where the text of each column stands. */
  columns: Extent[];
  headerRows: number;
  order: number;
  /** Set if it may be text that merely stands side by side, or its columns were not all found. */
  isDoubtful?: boolean;
}

export function startsInLowerCase({ text }: { text: string }): boolean {
  return /^[(]?\p{Ll}/u.test(text);
}

function linesOf(phrases: Phrase[]): Line[] {
  const [turned, level] = [true, false].map((is) =>
    phrases.filter(({ words }) => Boolean(words[0]!.isTurned) === is),
  );
  const joined = toRows(level!).map(joinPhrases);
  return [...joined, ...turned!.sort((a, b) => a.order - b.order)].map((line) =>
    toLine({ ...line, text: line.text.replace(/(?<=[^.])\.{4,}$/, '') }),
  );
}

/** The first row, and those that its merged cells reach or group. None if it holds data. */
function countHeaderRows(cells: PageCell[]): number {
  const rows = [...groupBy(cells, (cell) => cell.row).values()];
  const hasAmounts = (row: PageCell[]): boolean => {
    const values = row.filter(({ column }) => column > 0);
    return (
      values.filter(({ lines }) => lines.every(isAmount)).length >= Math.max(1, values.length / 3)
    );
  };
  let count = 0;
  for (const row of rows.slice(0, Math.min(4, rows.length - 1))) {
    if (hasAmounts(row)) break;
    count++;
    const isOpen = (cell: PageCell): boolean =>
      cell.row < count &&
      (cell.lastRow >= count ||
        (cell.lastRow === count - 1 &&
          cell.lastColumn > cell.column &&
          (cell.column > 0 || row.length === 1)));
    if (!cells.some(isOpen)) break;
  }
  return count;
}

/** Leaves out the rows and columns in which no text starts. */
export function toPageTable(drafts: DraftCell[]): PageTable {
  const filled = drafts.filter(({ phrases }) => phrases.length > 0);
  const indexer = (key: 'row' | 'column'): ((at: number) => number) => {
    const starts = [...new Set(filled.map((cell) => cell[key]))].sort((a, b) => a - b);
    return (at) => countWhile(starts, (start) => start <= at) - 1;
  };
  const [rowOf, columnOf] = [indexer('row'), indexer('column')];
  const cells = filled
    .map((cell) => ({
      row: rowOf(cell.row),
      lastRow: rowOf(cell.lastRow),
      column: columnOf(cell.column),
      lastColumn: columnOf(cell.lastColumn),
      lines: linesOf(cell.phrases),
    }))
    .sort((a, b) => a.row - b.row || a.column - b.column);
  const byColumn = cells.toSorted((a, b) => a.column - b.column);
  const columns = splitWhere(byColumn, (a, b) => a.column !== b.column).map((column) => {
    const single = column.filter((cell) => cell.column === cell.lastColumn);
    return boxAround((single.length > 0 ? single : column).flatMap(({ lines }) => lines));
  });
  const lines = cells.flatMap((cell) => cell.lines);
  const order = lines.reduce((first, line) => Math.min(first, line.order), Infinity);
  return { ...boxAround(lines), cells, columns, headerRows: countHeaderRows(cells), order };
}
