// A header of several rows has names of groups above the names of their columns.
import {
  type Cell,
  type CellKind,
  filledCells,
  firstFilledColumn,
  isMetadataRow,
  isTyped,
  isYear,
  kindOf,
  type Row,
} from './cells.js';

const MAX_HEADER_ROWS = 6;
/** Finding groups takes time by the square of the width. A wider table comes from a program. */
const MAX_GROUPED_COLUMNS = 2000;

/** A name in a header row, and the columns that it stands above. `end` is exclusive. */
interface Group {
  name: string;
  start: number;
  end: number;
}

const hasMergedCells = (row: Row): boolean => row.styles?.some((style) => style?.colSpan) ?? false;

function hasRepeats(names: string[]): boolean {
  const given = names.filter((name) => name !== '');
  return new Set(given).size < given.length;
}

/** The runs of columns that repeat the same names, as "Units, Revenue, Units, Revenue" has two. */
export function repeatedRuns(names: string[]): Omit<Group, 'name'>[] {
  const last = new Map(names.map((name, at) => [name, at]));
  const first = names.findIndex((name, at) => name !== '' && last.get(name)! > at);
  if (first < 0) return [];
  const length = names.indexOf(names[first]!, first + 1) - first;
  const run = names.slice(first, first + length);
  const runs = [];
  for (let start = first; run.every((name, at) => name === (names[start + at] ?? ''));) {
    runs.push({ start, end: (start += length) });
  }
  return runs;
}

/** Without merged cells, a name reaches to the next one, or as far as the names below it repeat. */
function groupsOf(row: Row, below: string[]): Group[] {
  const starts = row.cells.flatMap((cell, column) => (cell === '' ? [] : [column]));
  const isMerged = hasMergedCells(row);
  const runs = isMerged ? [] : repeatedRuns(below);
  const within = ({ start, end }: (typeof runs)[number]): number[] =>
    starts.filter((column) => column >= start && column < end);
  const hasOneForEachRun = runs.length > 1 && runs.every((run) => within(run).length === 1);
  return starts.map((start, at) => {
    const name = String(row.cells[start]);
    if (isMerged) return { name, start, end: start + (row.styles![start]?.colSpan ?? 1) };
    if (hasOneForEachRun) {
      const run = runs.find((each) => start >= each.start && start < each.end);
      return { name, ...(run ?? { start, end: start + 1 }) };
    }
    const limit = starts[at + 1] ?? below.length;
    let end = start + 1;
    // A name with none below it is a column's own.
    while (end < limit && below[end] && (below[start] || start > starts[0]!)) end++;
    return { name, start, end };
  });
}

/** Each column's names, from the top down and joined by spaces. */
export function joinNames(rows: Row[]): string[] {
  const bottom = rows.at(-1)!;
  const parts: (string[] | undefined)[] = bottom.cells.map((cell) =>
    cell === '' ? [] : [String(cell)],
  );
  const joined = (): string[] => Array.from(parts, (names = []) => names.join(' '));
  for (const row of rows.slice(0, -1).toReversed()) {
    for (const { name, start, end } of groupsOf(row, joined())) {
      for (let column = start; column < end; column++) {
        const names = (parts[column] ??= []);
        if (names[0] !== name) names.unshift(name);
      }
    }
  }
  return joined();
}

/** Whether the row names groups of the columns below it, and is no title or detail of an export. */
function namesGroups(row: Row, names: string[], next: Row, kinds: CellKind[]): boolean {
  const needsGroups = hasRepeats(names);
  if (next.followsGap && !(needsGroups && filledCells(row).length > 1)) return false;
  const named = names.flatMap((name, column) => (name === '' ? [] : [column]));
  const groups = groupsOf(row, names);
  const sizeOf = ({ start, end }: Group): number =>
    named.filter((column) => column >= start && column < end).length;
  const leftmost = kinds.findIndex((kind) => kind !== 'empty');
  const startsAtLeft =
    firstFilledColumn(row) <= Math.min(named[0]!, leftmost < 0 ? Infinity : leftmost);
  const isMerged = hasMergedCells(row);
  if (new Set(filledCells(row)).size === 1) {
    const size = groups.reduce((sum, group) => sum + sizeOf(group), 0);
    const isSpanning = isMerged || groups.length > 1 || needsGroups;
    return !startsAtLeft && isSpanning && size > 1 && size < named.length;
  }
  const isValue = (cell: Cell): boolean => kindOf(cell) === 'number' && !isYear(cell);
  if (!needsGroups && (isMetadataRow(row) || row.cells.some(isValue))) return false;
  const wide = groups.filter((group) => sizeOf(group) > 1).length;
  if (needsGroups) {
    const joined = joinNames([row, { ...next, cells: names }]);
    const helps = startsAtLeft ? !hasRepeats(joined) : new Set(joined).size > new Set(names).size;
    return helps || wide > (isMerged ? 0 : 1);
  }
  const repeatsAcross = row.cells.some((cell, at) => cell !== '' && cell === row.cells[at + 1]);
  const sharesName = groups.some(({ name, start }) => names[start] === name);
  const fillsBlank = groups.some(({ start }) => start < names.length && names[start] === '');
  if (isMerged) return wide > 1 || (wide > 0 && (sharesName || fillsBlank || !startsAtLeft));
  return repeatsAcross || fillsBlank || (wide > 1 && !startsAtLeft);
}

/** Whether the row tells apart columns that the header so far names alike, or not at all. */
function namesColumns(row: Row, header: Row[], kinds: CellKind[]): boolean {
  const above = header.at(-1)!.cells;
  const names = joinNames(header);
  const hasNoLabel = kinds.some((kind, at) => kind === 'text' && row.cells[at] === '');
  let isNeeded = false;
  for (const [column, cell] of row.cells.entries()) {
    if (kindOf(cell) === 'empty' || cell === above[column]) continue;
    const name = names[column] ?? '';
    if (!isTyped(kinds[column])) {
      if (name !== '' && !header.at(-1)!.styles?.[column]?.colSpan) return false;
    } else if (kindOf(cell) === kinds[column] && !isYear(cell)) return false;
    else isNeeded ||= name === '' || names.indexOf(name) !== column || (isYear(cell) && hasNoLabel);
  }
  return isNeeded;
}

/** Whether the row has a name under each column of the merged cells above it. */
function dividesMergedCells(row: Row, above: Row): boolean {
  const merged = hasMergedCells(above) ? groupsOf(above, []) : [];
  const isDivided = ({ start, end }: Group): boolean =>
    row.cells.slice(start, end).filter((cell) => kindOf(cell) === 'text').length > 1;
  return (
    merged.length > 1 && merged.some(isDivided) && !row.cells.some((cell) => isTyped(kindOf(cell)))
  );
}

/**
 * Widens the header at `index` to the rows around it that also name columns. `kinds` are those of
 * the columns, and no row from `dataIndex` on is taken. Returns the first index and the last.
 */
export function widenHeader(
  rows: Row[],
  index: number,
  { kinds, dataIndex }: { kinds: CellKind[]; dataIndex: number },
): [first: number, last: number] {
  let [first, last] = [index, index];
  const header = (): Row[] => rows.slice(first, last + 1);
  const hasRoom = (): boolean =>
    last - first + 1 < MAX_HEADER_ROWS && rows[index]!.cells.length <= MAX_GROUPED_COLUMNS;
  while (hasRoom() && last + 1 < dataIndex) {
    const row = rows[last + 1]!;
    if (!namesColumns(row, header(), kinds) && !dividesMergedCells(row, rows[last]!)) break;
    last++;
  }
  while (
    hasRoom() &&
    first > 0 &&
    namesGroups(rows[first - 1]!, joinNames(header()), rows[first]!, kinds)
  ) {
    first--;
  }
  return [first, last];
}
