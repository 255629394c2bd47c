// A table that runs over pages, or is drawn in parts, gets its header on each of them.
import { boxAround, holdsCenter, overlapOf } from '../geometry.js';
import { type Line, toRows } from '../layout/lines.js';
import { isAmount } from '../values.js';
import { columnsUnder } from './alignment.js';
import { type PageCell, type PageTable } from './cells.js';

/** The lines of a page's header or footer, which may stand between the parts of a table. */
const MAX_MARGIN_ROWS = 3;

interface Content {
  lines: Line[];
  tables: PageTable[];
}

const textOf = (cell: PageCell): string => cell.lines.map((line) => line.text).join(' ');
const headerOf = (table: PageTable): PageCell[] =>
  table.cells.filter((cell) => cell.row < table.headerRows);

/** Whether the first row names columns: as the earlier part does, or in a style of its own. */
function hasOwnHeader(table: PageTable, earlier: PageTable): boolean {
  if (table.headerRows === 0) return false;
  const names = new Set(headerOf(earlier).map(textOf));
  const first = table.cells.filter((cell) => cell.row === 0);
  if (first.filter((cell) => names.has(textOf(cell))).length > first.length / 2) return true;
  const below = (column: number): PageCell[] =>
    table.cells.filter((cell) => cell.column === column && cell.row >= table.headerRows);
  const differs = ({ column, lines: [name] }: PageCell): boolean =>
    below(column).length > 0 &&
    below(column).every(
      ({ lines: [line] }) => line!.font !== name!.font || (isAmount(line!) && !isAmount(name!)),
    );
  return first.some(differs);
}

/** The table under the header of an earlier one, if its columns stand where that one's do. */
function underHeader(table: PageTable, earlier: PageTable): PageTable | undefined {
  const targets = table.columns.map((column) => columnsUnder(column, earlier.columns));
  const places = targets.map((under, at) =>
    table.columns.length === earlier.columns.length && under.includes(at)
      ? at
      : under.length === 1
        ? under[0]!
        : -1,
  );
  if (places.includes(-1) || new Set(places).size < places.length) return undefined;
  const { headerRows, columns } = earlier;
  const cells = table.cells.map((cell) => ({
    ...cell,
    row: cell.row + headerRows,
    lastRow: cell.lastRow + headerRows,
    column: places[cell.column]!,
    lastColumn: places[cell.lastColumn]!,
  }));
  return { ...table, columns, headerRows, cells: [...headerOf(earlier), ...cells] };
}

/** The last rows of a table, which are too few to be found by themselves. */
function lastRows(lines: Line[], earlier: PageTable): PageTable | undefined {
  const { columns } = earlier;
  const fits = (row: Line[]): boolean =>
    row.length >= Math.max(3, columns.length / 2) &&
    row.some(isAmount) &&
    row.every((line) => columnsUnder(line, columns).length === 1) &&
    new Set(row.flatMap((line) => columnsUnder(line, columns))).size === row.length;
  const rows = toRows(lines);
  const start = rows.slice(0, MAX_MARGIN_ROWS + 1).findIndex(fits);
  if (start < 0) return undefined;
  const end = rows.findIndex((row, at) => at > start && !fits(row));
  const own = rows.slice(start, end < 0 ? undefined : end);
  const cells = own.flatMap((row, at) =>
    row.map((line) => {
      const column = columnsUnder(line, columns)[0]!;
      return { row: at, lastRow: at, column, lastColumn: column, lines: [line] };
    }),
  );
  return { ...boxAround(own.flat()), cells, columns, headerRows: 0, order: own[0]![0]!.order };
}

/** Gives the first table of a page the header of the table that ended the page before. */
export function continueTable<Page extends Content>(page: Page, before: Content | undefined): Page {
  const earlier = before?.tables.toSorted((a, b) => a.bottom - b.bottom).at(-1);
  if (!earlier?.headerRows) return page;
  if (toRows(before!.lines.filter((line) => line.top > earlier.bottom)).length > MAX_MARGIN_ROWS)
    return page;
  const [first] = page.tables.toSorted((a, b) => a.top - b.top);
  const above = page.lines.filter((line) => !first || line.bottom < first.top);
  const table = first && toRows(above).length <= MAX_MARGIN_ROWS ? first : lastRows(above, earlier);
  if (!table || overlapOf(table, earlier) <= 0 || hasOwnHeader(table, earlier)) return page;
  const continued = underHeader(table, earlier);
  if (!continued) return page;
  const used = new Set(table.cells.flatMap((cell) => cell.lines));
  return {
    ...page,
    lines: page.lines.filter((line) => !used.has(line)),
    tables: [continued, ...page.tables.filter((other) => other !== table)],
  };
}

/** Whether it holds only the names of columns, in the style of a header. */
function isHeaderOnly({ cells }: PageTable): boolean {
  return cells.at(-1)!.row < 3 && !cells.some((cell) => cell.lines.some(isAmount));
}

/** Whether nothing but the title of a section stands between two tables with the same columns. */
function isNextPart(table: PageTable, above: PageTable, lines: Line[]): boolean {
  const gap = { ...table, top: above.bottom, bottom: table.top };
  const between = lines.filter((line) => holdsCenter(gap, line));
  return (
    table.headerRows === 0 &&
    table.columns.length === above.columns.length &&
    table.columns.length > 2 &&
    between.length <= 1 &&
    table.top - above.bottom < 6 * table.cells[0]!.lines[0]!.size
  );
}

/** Gives a table without a header that of the part right above it. */
export function continueParts<Page extends Content>(page: Page): Page {
  const tables: PageTable[] = [];
  for (const table of page.tables.toSorted((a, b) => a.top - b.top)) {
    const above = tables.findLast((other) => overlapOf(other, table) > 0);
    const isHeader = above && isHeaderOnly(above);
    const earlier = isHeader ? { ...above, headerRows: above.cells.at(-1)!.row + 1 } : above;
    const continued =
      earlier?.headerRows && isNextPart(table, earlier, page.lines) && underHeader(table, earlier);
    if (continued && isHeader) tables.splice(tables.indexOf(above), 1);
    tables.push(continued || table);
  }
  return { ...page, tables };
}
