// An empty column may stand between two tables, or be a mere spacer inside one.
import {
  type CellKind,
  filledCells,
  isTyped,
  isYear,
  kindOf,
  type Row,
  type Rows,
  usualKind,
} from './cells.js';
import { repeatedRuns } from './header-rows.js';
import { findHeader } from './header.js';

const MAX_GAPS = 50;

/** The table in some of a sheet's columns. */
interface Side {
  names: string[];
  headerRow: number | undefined;
  body: Row[];
  /** Those of the columns that have values. */
  kinds: CellKind[];
}

export interface Gap {
  /** The first column of the table on the right. */
  column: number;
  /** The row below both tables at which something else crosses the gap. */
  end: number | undefined;
  /** False if they are probably one table, but might be two. */
  isClear: boolean;
}

function* sliced(rows: Iterable<Row>, start: number, end?: number): Generator<Row> {
  let previous: number | undefined;
  for (const { cells, number, styles, followsGap } of rows) {
    const own = cells.slice(start, end);
    if (own.every((cell) => cell === '')) continue;
    const skipped = previous !== undefined && number > previous + 1;
    yield {
      cells: own,
      number,
      followsGap: followsGap || skipped,
      styles: styles?.slice(start, end),
    };
    previous = number;
  }
}

export function inColumns(rows: Rows, start: number, end?: number): Rows {
  return (from) => sliced(rows(from), start, end);
}

function sideOf(rows: Row[], start: number, end?: number): Side | undefined {
  const own = [...sliced(rows, start, end)];
  if (own.length < 2) return undefined;
  const header = findHeader(own);
  const body = own.filter((row) => row.number >= header.bodyStart && filledCells(row).length > 1);
  const length = Math.max(0, ...body.map(({ cells }) => cells.length));
  const kinds = Array.from({ length }, (_, column) => usualKind(body, column));
  if (body.length === 0) return undefined;
  return {
    names: header.rows.at(-1)?.cells.map(String).filter(Boolean) ?? [],
    headerRow: header.rows.at(-1)?.number,
    body,
    kinds: kinds.filter((kind) => kind !== 'empty'),
  };
}

function startsWithLabels({ kinds, body }: Side): boolean {
  return kinds[0] !== 'number' || body.every((row) => isYear(filledCells(row)[0]));
}

/** Undefined where nothing suggests two tables. */
function areTwoTables(left: Side, right: Side): boolean | undefined {
  if (left.headerRow === undefined || right.headerRow === undefined) return undefined;
  if (right.names.length < 2) return undefined;
  // Groups of columns have the same names too, but only the first has the rows' labels before it.
  const isFullyNamed = left.names.length > 1 && left.names.length >= left.kinds.length;
  if (isFullyNamed && left.names[0] === right.names[0]) return true;
  const startsBy = ({ body }: Side, number: number): boolean =>
    body.some((row) => row.number <= number && row.cells.some((cell) => isTyped(kindOf(cell))));
  if (startsBy(left, right.headerRow) || startsBy(right, left.headerRow)) return true;
  const leftRows = new Set(left.body.map(({ number }) => number));
  const alone = right.body.filter(({ number }) => !leftRows.has(number));
  // Remarks beside some records skip rows, which a table of its own does not.
  const isUnbroken = right.body.every((row, at) => row.number === left.body[at]?.number);
  if (!startsWithLabels(right)) {
    const isShorter = isUnbroken && right.body.length < left.body.length;
    return isShorter || alone.length * 4 > right.body.length ? false : undefined;
  }
  if (alone.length > 0 && alone.at(-1)!.number > left.body.at(-1)!.number) return true;
  if (!isUnbroken) return undefined;
  const hasFigures = ({ kinds }: Side): boolean => kinds.slice(1).includes('number');
  return hasFigures(left) && hasFigures(right);
}

/** Where a header starts over with no gap, as in "Item, Amount, Item, Amount". */
function findSeam(top: Row[]): Gap | undefined {
  const { names } = findHeader(top);
  const [first, second] = repeatedRuns(names);
  if (!first || !second || first.start !== names.findIndex(Boolean)) return undefined;
  const sides = [sideOf(top, first.start, first.end), sideOf(top, second.start, second.end)];
  const isClear = sides.every(
    (side) => side && side.kinds[0] !== 'number' && side.kinds.includes('number'),
  );
  return isClear ? { column: second.start, end: undefined, isClear } : undefined;
}

/** The first empty column that separates two tables in a sheet's first rows, or else that may. */
export function findGap(top: Row[]): Gap | undefined {
  const wide = top.filter((row) => filledCells(row).length > 1);
  const firstValues = wide.findIndex(
    ({ cells }) => cells.filter((cell) => isTyped(kindOf(cell))).length > 1,
  );
  const blockEnd = wide.findIndex((row, at) => at > firstValues + 1 && row.followsGap);
  const block = blockEnd < 0 ? wide : wide.slice(0, blockEnd);
  const used: boolean[] = [];
  for (const { cells } of block) cells.forEach((cell, at) => (used[at] ||= cell !== ''));
  const first = used.indexOf(true);
  const starts = used.flatMap((isUsed, at) => (isUsed && at > first && !used[at - 1] ? [at] : []));
  let unclear: Gap | undefined;
  for (const [at, column] of starts.slice(0, MAX_GAPS).entries()) {
    const crossing = wide.find(({ cells }) => (cells[column - 1] ?? '') !== '');
    const end =
      crossing && top.findLast((row) => row.number <= crossing.number && row.followsGap)?.number;
    const rows = top.filter(({ number }) => number < (end ?? Infinity));
    const right = sideOf(rows, column, starts[at + 1]);
    const left = right && sideOf(rows, 0, column);
    const isClear = left && areTwoTables(left, right);
    if (isClear) return { column, end, isClear };
    if (isClear === false) unclear ??= { column, end, isClear };
  }
  return findSeam(top) ?? unclear;
}
