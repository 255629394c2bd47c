// Reads a table that has no grid of rules.
import { isRuled, type Rule, rulesBetween } from '../drawing/rules.js';
import { centerOf, type Extent, overlapOf, splitWhere, widthOf } from '../geometry.js';
import type { Phrase } from '../layout/lines.js';
import { isAmount } from '../values.js';
import { isRuledOff } from './aligned-blocks.js';
import { columnsUnder, cutAtGutters, findColumns, nearestColumn } from './alignment.js';
import { type DraftCell } from './cells.js';
import { isOtherThanTable } from './lookalikes.js';
import { baselineOf, type Entry, isStacked, type TextRow, toRecords } from './records.js';

const MAX_HEADER_LINES = 7;

const phrasesOf = (row: TextRow): Phrase[] => row.map(({ phrase }) => phrase);

function toEntries(row: Phrase[], columns: Extent[]): TextRow {
  return row
    .flatMap((phrase) => cutAtGutters(phrase, columns))
    .map((phrase) => {
      const under = columnsUnder(phrase, columns);
      const nearest = nearestColumn(phrase, columns);
      return { phrase, column: under[0] ?? nearest, lastColumn: under.at(-1) ?? nearest };
    });
}

/** Whether a row with a label and more is further than so many font sizes below another. */
function isApart(above: TextRow, row: TextRow, sizes: number): boolean {
  const step = baselineOf(row) - baselineOf(above);
  return row.length > 1 && row[0]!.column === 0 && step > sizes * row[0]!.phrase.size;
}

/** The lines above the first full rule, or else above the first amounts. */
function countHeaderLines(
  rows: TextRow[],
  isDivided: (above: TextRow, row: TextRow) => boolean,
): number {
  const top = rows.slice(0, MAX_HEADER_LINES + 1);
  const amounts = top.findIndex((row) =>
    row.some(({ phrase, column }) => column > 0 && isAmount(phrase)),
  );
  const ruled = top.findIndex(
    (row, at) =>
      at > 0 && isDivided(top[at - 1]!, row) && top.slice(0, at).some((above) => above.length > 1),
  );
  // The lines of a header are close together, and those of records further apart.
  const records = top
    .slice(0, amounts)
    .filter((row, at) => at > 0 && isApart(top[at - 1]!, row, 1.45));
  const isOneHeader = !top.slice(1, ruled).some((row, at) => isApart(top[at]!, row, 2));
  if (ruled > 0 && isOneHeader && (amounts < 0 || ruled <= amounts)) return ruled;
  if (amounts < 0 || records.length > 1) return 1;
  // The label of a section, or the first line of a record, may come before the amounts.
  const labelled = top.findIndex((row) => row.length > 1 && row[0]!.column === 0);
  let count = amounts;
  const isBody = (row: TextRow): boolean =>
    row[0]!.column === 0 && row.length <= top[labelled]!.length / 2;
  while (labelled >= 0 && count > labelled + 1 && isBody(top[count - 1]!)) count--;
  return count;
}

/** Widens a name to the group of columns that it stands for: those of its underline, or that it is centred on. */
function spread(
  entry: Entry,
  row: TextRow,
  below: TextRow,
  columns: Extent[],
  rules: Rule[],
): void {
  const { phrase } = entry;
  const isFree = (first: number, last: number): boolean =>
    first > 0 &&
    last < columns.length &&
    row.every((other) => other === entry || other.lastColumn < first || other.column > last);
  for (const { from, to } of rulesBetween(rules, phrase.baseline, baselineOf(below))) {
    const under = columnsUnder({ left: from + 2, right: to - 2 }, columns);
    if (
      from > phrase.left + 2 ||
      to < phrase.right - 2 ||
      under.length < 2 ||
      !isFree(under[0]!, under.at(-1)!)
    )
      continue;
    [entry.column, entry.lastColumn] = [under[0]!, under.at(-1)!];
    return;
  }
  const isInColumn =
    entry.column === entry.lastColumn &&
    overlapOf(phrase, columns[entry.column]!) > 0.6 * widthOf(phrase);
  if (isInColumn) return;
  for (const [before, after] of [
    [1, 1],
    [0, 1],
    [1, 0],
  ] as const) {
    const [first, last] = [entry.column - before, entry.lastColumn + after];
    if (!isFree(first, last)) continue;
    const center = (columns[first]!.left + columns[last]!.right) / 2;
    if (Math.abs(center - centerOf(phrase)) > phrase.size) continue;
    [entry.column, entry.lastColumn] = [first, last];
    return;
  }
}

/** A name's lines make one cell, which stands below the names of its groups. */
function headerCells(rows: TextRow[], columns: Extent[], rules: Rule[]): DraftCell[] {
  const cells: DraftCell[] = [];
  const latest: DraftCell[] = [];
  rows.forEach((row, at) => {
    for (const entry of row) {
      if (rows[at + 1]) spread(entry, row, rows[at + 1]!, columns, rules);
      const { phrase, column, lastColumn } = entry;
      const above = latest[column];
      const isSameName =
        above?.column === column &&
        above.lastColumn === lastColumn &&
        !isRuled(rules, above.phrases.at(-1)!.bottom + 1, phrase.top, centerOf(phrase));
      if (isSameName) {
        above.phrases.push(phrase);
        continue;
      }
      const level =
        Math.max(-1, ...latest.slice(column, lastColumn + 1).flatMap((cell) => cell.row)) + 1;
      cells.push({ row: level, lastRow: level, column, lastColumn, phrases: [phrase] });
      for (let covered = column; covered <= lastColumn; covered++) latest[covered] = cells.at(-1)!;
    }
  });
  const depth = Math.max(0, ...cells.map((cell) => cell.row));
  for (const cell of cells) {
    if (latest.slice(cell.column, cell.lastColumn + 1).every((last) => last === cell))
      cell.lastRow = depth;
  }
  return cells;
}

function recordCells(record: TextRow[], row: number): DraftCell[] {
  const entries = record.flat().sort((a, b) => a.column - b.column);
  return splitWhere(entries, (before, entry) => entry.column !== before.column).map((own) => {
    const { column } = own[0]!;
    return { row, lastRow: row, column, lastColumn: column, phrases: phrasesOf(own) };
  });
}

/** The cells of rows that line up, or nothing if they are a list, code, prose or the like. */
export function readBlock(block: Phrase[][], rules: Rule[]): DraftCell[] | undefined {
  const columns = findColumns(block);
  if (columns.length < 2) return undefined;
  const extent = { left: columns[0]!.left, right: columns.at(-1)!.right };
  const isDivided = (above: TextRow, row: TextRow): boolean =>
    isRuledOff(phrasesOf(above), phrasesOf(row), rules, extent);
  const rows = block.map((row) => toEntries(row, columns));
  const headerLines = countHeaderLines(rows, isDivided);
  const bands = splitWhere(rows.slice(headerLines), isDivided);
  const records = bands.flatMap((band) => {
    const own = toRecords(band);
    return bands.length < 3 || isStacked(own, bands.length) ? own : [band];
  });
  const hasRules =
    bands.length > 1 ||
    (headerLines > 0 &&
      headerLines < rows.length &&
      isDivided(rows[headerLines - 1]!, rows[headerLines]!));
  if (records.length === 0 || isOtherThanTable(rows, columns.length, hasRules)) return undefined;
  return [
    ...headerCells(rows.slice(0, headerLines), columns, rules),
    ...records.flatMap((record, at) => recordCells(record, MAX_HEADER_LINES * columns.length + at)),
  ];
}
