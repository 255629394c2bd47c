// A row that holds only a label may head the records below it, or be a record with no values.
import { sumBy } from '../../../../common/collections.js';
import {
  type Cell,
  differInDigitsOnly,
  firstFilledColumn,
  isTyped,
  kindOf,
  type Row,
} from './cells.js';
import type { Column } from './column.js';
import type { Header } from './header.js';

/** A row of one cell that the first pass took for a record. */
export interface LoneCell {
  row: Row;
  /** How many records, lone cells included, come before it. */
  position: number;
  /** The record or total after it. */
  next?: Row;
  /** Whether the header is repeated right below it. */
  precedesHeader: boolean;
}

/** What the first pass has seen of a table. */
export interface Scanned {
  loneCells: LoneCell[];
  columns: Column[];
  records: number;
  /** How often a record's first cell sorts before the one above it. */
  descents: number;
  hasTotals: boolean;
}

const NOT_A_SECTION = /^[#*†] |^(?:notes?|sources?): |^page \d|\bcontinued\b/i;
/** A table's only label is more likely a remark if it is as long as a sentence. */
const SENTENCE = /(?:\S+ ){5}/;

const labelOf = (row: Row): Cell => row.cells[firstFilledColumn(row)]!;

const isCapitals = (cell: Cell = ''): boolean => /^\P{Ll}*\p{Lu}{2}\P{Ll}*$/u.test(String(cell));

/** The rows that label sections, and those that might but stay records. */
export function findSections(scanned: Scanned, header: Header): { labels: Row[]; unclear: Row[] } {
  const { loneCells, columns, records } = scanned;
  const others = records - loneCells.length;
  if (others === 0 || header.typicalWidth < 2) return { labels: [], unclear: [] };
  const ownCounts = columns.map(() => 0);
  for (const { row } of loneCells) ownCounts[firstFilledColumn(row)]!++;
  const leftmost = columns.findIndex(({ size }, at) => size > ownCounts[at]!);

  const isPlain = ({ row, precedesHeader }: LoneCell): boolean => {
    const column = firstFilledColumn(row);
    const [label, { kind }] = [labelOf(row), columns[column]!];
    const span = row.styles?.[column]?.colSpan ?? 1;
    const coversColumns = columns.slice(column + 1, column + span).some(({ size }) => size > 0);
    if (coversColumns || precedesHeader || column < leftmost) return true;
    if (column > leftmost) return false;
    return (
      String(label).endsWith(':') ||
      (isTyped(kind) ? kindOf(label) === 'text' : kindOf(label) === 'date')
    );
  };
  const followed = loneCells.filter(({ next }) => next);
  const plain = new Set(followed.filter(isPlain));
  const names = columns.findIndex(({ kind }, at) => at >= leftmost && kind === 'text');
  const possible = followed.filter(
    (lone) =>
      !plain.has(lone) &&
      firstFilledColumn(lone.row) === names &&
      !differInDigitsOnly(labelOf(lone.row), lone.next!.cells[names]),
  );
  const rowsOf = (cells: Iterable<LoneCell>): Row[] => [...cells].map(({ row }) => row);
  if (possible.length > 0 && arePlacedAsSections(possible, plain, scanned, header, names)) {
    return {
      labels: rowsOf([...plain, ...possible]).sort((a, b) => a.number - b.number),
      unclear: [],
    };
  }
  const isNotable =
    columns.filter(({ size }) => size >= others).length > 2 &&
    ((possible.length > 1 && names === leftmost) || possible[0]?.position === 0);
  return { labels: rowsOf(plain), unclear: isNotable ? rowsOf(possible) : [] };
}

function arePlacedAsSections(
  possible: LoneCell[],
  plain: Set<LoneCell>,
  { loneCells, columns, records, descents, hasTotals }: Scanned,
  header: Header,
  column: number,
): boolean {
  const all = [...plain, ...possible];
  const others = records - loneCells.length;
  const opensTable = all.some(({ position }) => position === 0);
  const isSetOff = ({ row, position, next }: LoneCell): boolean =>
    !next!.followsGap && (row.followsGap || position === 0);
  const standsOut = ({ row, next }: LoneCell): boolean =>
    isCapitals(labelOf(row)) && !isCapitals(next!.cells[column]);
  if ((all.length > 1 && possible.every(isSetOff)) || (opensTable && possible.every(standsOut)))
    return true;
  if (!opensTable || all.length < (hasTotals ? 1 : 2)) return false;
  if (hasTotals) return true;
  // In a sorted list, such as one of countries, the first may well lack its figures.
  if (records > 5 && descents * 10 <= records) return false;
  const values = sumBy(
    columns.filter(({ kind }) => isTyped(kind)),
    ({ size }) => size,
  );
  const endsInLabel = loneCells.at(-1)!.next === undefined;
  return (
    !endsInLabel && values >= others && others >= all.length * (header.typicalWidth > 2 ? 1.5 : 2)
  );
}

/**
 * The section that starts at each label. Where labels come in runs throughout, the first of a run
 * names the larger section: "Costs / Travel".
 */
export function sectionNames(labels: Row[]): Map<number, string> {
  if (labels.length === 1 && SENTENCE.test(String(labelOf(labels[0]!)))) return new Map();
  const runs: Row[][] = [];
  for (const row of labels.filter((each) => !NOT_A_SECTION.test(String(labelOf(each))))) {
    if (runs.at(-1)?.at(-1)!.number === row.number - 1) runs.at(-1)!.push(row);
    else runs.push([row]);
  }
  const depth = runs[0]?.length ?? 1;
  const isNested = runs.filter((run) => run.length === depth).length > 1;
  let path: string[] = [];
  return new Map(
    runs.map((run) => {
      const names = run
        .slice(isNested ? -depth : -1)
        .map((row) => String(labelOf(row)).replace(/ ?:$/, ''));
      path = [...path.slice(0, -names.length), ...names];
      return [run.at(-1)!.number, path.join(' / ')];
    }),
  );
}
