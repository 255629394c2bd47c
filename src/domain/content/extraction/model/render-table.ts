import { sumBy } from '../../../../common/collections.js';
import { checkTableSize } from '../limits.js';
import type { Block, Cell, Table } from './document.js';

/** A longer value of a merged cell is repeated only by its start. */
const MAX_REPEATED_LENGTH = 200;
const MAX_PARAGRAPHS_IN_CELL = 12;
const MAX_COLUMN_SPAN = 1000;
const AMOUNT = /^(?:\p{Sc} ?[\d,.]*[1-9][\d,.]*|-?\d[\d,]*\.\d\d)$/u;

export interface RenderedTable {
  /** Rows at the top that are a single cell across the whole table. */
  titles: string[];
  /** The lines to repeat in each chunk. */
  header: string[];
  body: string[];
}

export function cellsOf({ rows }: Table): Cell[][] {
  return rows.map((row) =>
    row.map((cell) =>
      typeof cell === 'string' ? { blocks: cell ? [{ kind: 'paragraph', text: cell }] : [] } : cell,
    ),
  );
}

function countParagraphs(blocks: Block[]): number {
  return sumBy(blocks, (block) =>
    block.kind === 'table'
      ? countParagraphs(
          cellsOf(block)
            .flat()
            .flatMap((cell) => cell.blocks),
        )
      : 1,
  );
}

function hasStructure({ blocks }: Cell): boolean {
  return blocks.some(({ kind }) => kind === 'heading' || kind === 'table');
}

/** Whether a cell holds sections or tables that are too large to be written on one line. */
export function isBulky(cell: Cell): boolean {
  return hasStructure(cell) && countParagraphs(cell.blocks) > MAX_PARAGRAPHS_IN_CELL;
}

/** Whether the table only arranges other content on the page. */
export function isLayout(table: Table): boolean {
  const rows = cellsOf(table);
  if (rows.every((cells) => cells.length < 2)) return true;
  if (table.headerRows) return false;
  const [pairs, morePairs] = rows.filter(
    (cells) => cells.filter(({ blocks }) => countParagraphs(blocks) > 0).length > 1,
  );
  if (morePairs) return false;
  return !pairs || rows.flat().some((cell) => hasStructure(cell) || cell.blocks.length > 2);
}

function shortened(text: string): string {
  return text.length > MAX_REPEATED_LENGTH ? `${text.slice(0, 60).toWellFormed()}…` : text;
}

/** The text at each place of the table, with the value of a merged cell at all that it covers. */
export function gridOf(table: Table, write: (cell: Cell) => string): string[][] {
  const rows = cellsOf(table);
  const grid = rows.map((): (string | undefined)[] => []);
  let [width, covered] = [0, 0];
  rows.forEach((cells, top) => {
    let left = 0;
    for (const cell of cells) {
      while (grid[top]![left] !== undefined) left++;
      const text = write(cell);
      const across = Math.min(Math.max(1, cell.colSpan || 1), MAX_COLUMN_SPAN);
      width = Math.max(width, left + across);
      for (const row of grid.slice(top, top + Math.max(1, cell.rowSpan || 1))) {
        checkTableSize((covered += across));
        for (let column = left; column < left + across; column++) row[column] ??= shortened(text);
      }
      grid[top]![left] = text;
    }
  });
  checkTableSize(width * rows.length);
  return grid.map((row) => Array.from({ length: width }, (_, column) => row[column] ?? ''));
}

/** For a table that does not mark its header. A row of data must not be repeated as one. */
function guessHeaderRows([first = [], second, third]: string[][]): number {
  const isNamesAndValues = first.length === 2 && first[0]!.endsWith(':');
  if (isNamesAndValues || first.some((text) => AMOUNT.test(text))) return 0;
  // A merged cell that has names below it is the name of a group of columns.
  const isName = (text = ''): boolean => /\p{L}|^\d{4}$/u.test(text);
  const isGroup = (text: string, at: number): boolean =>
    text !== '' && text === first[at + 1] && isName(second?.[at]) && isName(second?.[at + 1]);
  return third && first.some(isGroup) ? 2 : 1;
}

function lineOf(cells: string[]): string {
  return `|${cells.map((text) => (text ? ` ${text.replaceAll('|', '\\|')} |` : ' |')).join('')}`;
}

export function renderTable(table: Table, write: (cell: Cell) => string): RenderedTable {
  const cells = cellsOf(table);
  const grid = gridOf(table, write);
  const isFilled = (row: string[]): boolean => row.some(Boolean);
  let top = 0;
  while (grid[top] && (!isFilled(grid[top]!) || isTitle(cells[top]!))) top++;
  const stated = table.headerRows;
  const headerRows =
    stated === 0
      ? 0
      : (stated ?? 0) > top
        ? stated! - top
        : guessHeaderRows(grid.slice(top, top + 3));
  const titles = grid.slice(0, top).flatMap(([title]) => title || []);
  if (!grid[top]) return { titles, header: [], body: [] };
  const blank = grid[top]!.map(() => '');
  const [first = blank, ...others] = grid.slice(top, top + headerRows).filter(isFilled);
  return {
    titles,
    header: [first, blank.map(() => '---'), ...others].map(lineOf),
    body: grid
      .slice(top + headerRows)
      .filter(isFilled)
      .map(lineOf),
  };
}

function isTitle([cell, another]: Cell[]): boolean {
  return !another && (cell?.colSpan ?? 1) > 1 && (cell?.rowSpan ?? 1) === 1;
}
