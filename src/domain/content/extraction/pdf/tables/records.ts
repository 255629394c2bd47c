// Tells the rows of a table from the lines of its cells, where no rule does.
import { type Box, boxAround, median, splitWhere } from '../geometry.js';
import type { Phrase } from '../layout/lines.js';
import { isValue } from '../values.js';
import { startsInLowerCase } from './cells.js';

export interface Entry {
  phrase: Phrase;
  column: number;
  lastColumn: number;
}

/** What stands on one baseline, from the left. */
export type TextRow = Entry[];

export const baselineOf = (row: TextRow): number => row[0]!.phrase.baseline;
const hasValue = (row: TextRow): boolean =>
  row.some(({ phrase, column }) => column > 0 && isValue(phrase));

/** Whether a row of text goes on with the record above it. `pitch` is the usual step between records. */
function continues(
  record: TextRow[],
  row: TextRow,
  next: TextRow | undefined,
  pitch: number,
): boolean {
  const above = record.flat();
  const step = baselineOf(row) - baselineOf(record.at(-1)!);
  const { size } = row[0]!.phrase;
  const over = ({ column }: Entry): Entry | undefined =>
    above.findLast((entry) => entry.column === column);
  if (row.some((entry) => isValue(entry.phrase) && over(entry) && isValue(over(entry)!.phrase)))
    return false;
  // Cells that are centred on a taller one.
  if (step < 0.9 * size) return true;
  if (step > 1.7 * size) return false;
  const hasLabel = row[0]!.column === 0;
  const isWrapped =
    startsInLowerCase(row[0]!.phrase) &&
    !record[0]!.every(({ phrase }) => startsInLowerCase(phrase));
  if (hasValue(row)) {
    // The values may stand on the last line of their label.
    return (
      !hasValue(above) &&
      (hasLabel ? isWrapped : above.length > 1 || row.every((entry) => !over(entry)))
    );
  }
  const nextStep = next ? baselineOf(next) - baselineOf(row) : Infinity;
  if (nextStep < 0.9 * size && nextStep < step) return false;
  if (!hasLabel) return true;
  const isShort = row.length < new Set(above.map(({ column }) => column)).size;
  return (
    (isWrapped && (isShort || above.length === 1)) ||
    (step < 0.85 * pitch && step < 0.85 * nextStep)
  );
}

export function toRecords(rows: TextRow[]): TextRow[][] {
  const steps = rows.flatMap((row, at) =>
    at > 0 && row.length > 1 && row[0]!.column === 0
      ? [baselineOf(row) - baselineOf(rows[at - 1]!)]
      : [],
  );
  const pitch = median(steps) ?? 0;
  let at = 1;
  return splitWhere(rows, (_, row, record) => {
    at++;
    return record.length > 40 || !continues(record, row, rows[at], pitch);
  });
}

/**
 * Whether the space between two rules holds several records, rather than one whose cells have
 * several lines. `bands` is the number of such spaces in the table.
 */
export function isStacked(records: TextRow[][], bands: number): boolean {
  const full = records.map((record) => record.flat()).filter((record) => record.length > 1);
  const counted = full.filter(hasValue);
  const labelled = counted.filter((record) =>
    record.some(({ column, phrase }) => column === 0 && !startsInLowerCase(phrase)),
  );
  if (labelled.length >= 2 || counted.filter((record) => record.length > 2).length >= 3)
    return true;
  const fresh = full.filter((record) => !record.some(({ phrase }) => startsInLowerCase(phrase)));
  const least = bands <= 2 && fresh.every((record) => record.length > 2) ? 3 : 4;
  return bands <= 3 && fresh.length >= Math.max(least, records.length * 0.7);
}

export function boxOfRecord(record: TextRow[]): Box {
  return boxAround(record.flat().map(({ phrase }) => phrase));
}
