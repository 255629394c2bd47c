// A separator inside a value without quotes moves the rest of its row one column to the right.
import {
  type Cell,
  type CellKind,
  isTyped,
  kindOf,
  mostCommon,
  type Row,
  usualKind,
} from './cells.js';
import type { Header } from './header.js';

const MAX_STRAY_SEPARATORS = 10;
const GROUPED = /\d,\d{3}(?!\d)/;

/** Joins each cell that starts with a space to the one before it, as in `Acme, Inc.`. */
function joinedAtSpaces({ cells, written }: Row, delimiter: string): Cell[] {
  const joined: Cell[] = [];
  cells.forEach((cell, at) => {
    const continues = at > 0 && cell !== '' && written?.[at]!.startsWith(' ');
    joined.push(continues ? `${joined.pop()}${delimiter} ${cell}` : cell);
  });
  return joined;
}

/**
 * A file's first rows, fit for finding the header in: a row is joined at its spaces where that
 * gives it the length of a row above it.
 */
export function withoutStraySeparators(top: Row[], delimiter: string): Row[] {
  const lengths = new Set<number>();
  return top.map((row) => {
    if (lengths.has(row.cells.length)) return row;
    const cells = joinedAtSpaces(row, delimiter);
    if (cells.length > 1 && lengths.has(cells.length)) return { ...row, cells, written: undefined };
    lengths.add(row.cells.length);
    return row;
  });
}

/** The header with its names put together, if only that gives it the length of the rows below. */
export function withWholeNames(header: Header, body: Row[], delimiter: string): Header {
  const [row, another] = header.rows;
  if (!row || another || body.some(({ cells }) => cells.length >= row.cells.length)) return header;
  const names = joinedAtSpaces(row, delimiter).map(String);
  return names.length === mostCommon(body.map(({ cells }) => cells.length))
    ? { ...header, names }
    : header;
}

/** How many cells a row should have. */
function expectedLength({ names }: Header, body: Row[]): number {
  const usual = mostCommon(body.map(({ cells }) => cells.length)) ?? 0;
  const endInSeparator = body.every(
    ({ cells }) => cells.length > names.length && cells.at(-1) === '',
  );
  return names.length === 0 || endInSeparator ? usual : names.length;
}

/**
 * Returns a function that puts the cut values of a row together again, where the types of the
 * columns in `body`, the table's first rows, leave only one reading.
 */
export function createRowRepair(header: Header, body: Row[], delimiter: string): (row: Row) => Row {
  const length = expectedLength(header, body);
  const regular = body.filter(({ cells }) => cells.length === length);
  const kinds = Array.from({ length }, (_, column): CellKind => usualKind(regular, column));
  const fits = (cells: Cell[]): boolean =>
    kinds.every((kind, at) => !isTyped(kind) || [kind, 'empty'].includes(kindOf(cells[at])));
  const filledIn = (cells: Cell[]): string =>
    kinds.map((_, at) => Number(cells[at] !== '')).join('');
  const usualPatterns = new Set(regular.map(({ cells }) => filledIn(cells)));
  const typedValues = (cells: Cell[]): string =>
    JSON.stringify(cells.filter((_, at) => kinds[at] !== 'text' && at < length));

  return (row) => {
    const { cells } = row;
    const extra = cells.length - length;
    if (extra <= 0 || extra > MAX_STRAY_SEPARATORS || length < 2) return row;
    const spaced = joinedAtSpaces(row, delimiter);
    if (spaced.length === length && fits(spaced)) {
      return { ...row, cells: spaced, straySeparator: 'joined' };
    }
    // Where most rows are longer, the header lacks a name.
    if (regular.length * 2 < body.length) return row;
    const addsRemark = cells.slice(length).every((cell) => !isTyped(kindOf(cell)));
    // With money both in and out, `1,200.50,` fits the types, but is like no other row.
    const isUsual = usualPatterns.has(filledIn(cells)) || !GROUPED.test(cells.join(delimiter));
    if (addsRemark && isUsual && fits(cells)) return row;
    const readings = kinds
      .flatMap((_, at) => {
        const pieces = cells.slice(at, at + extra + 1);
        const whole = pieces.join(delimiter);
        return pieces.includes('') ? [] : [{ whole, cells: cells.toSpliced(at, extra + 1, whole) }];
      })
      .filter((reading) => fits(reading.cells));
    // 1,200 is one amount rather than two.
    const amounts = readings.filter(
      ({ whole }) => GROUPED.test(whole) && kindOf(whole) === 'number',
    );
    const [best, ...others] = amounts.length > 0 ? amounts : readings;
    if (amounts.length === 0 && fits(cells) && (addsRemark || !best)) return row;
    const isClear =
      best &&
      (amounts.length > 0 || !fits(cells)) &&
      others.every((other) => typedValues(other.cells) === typedValues(best.cells));
    return isClear
      ? { ...row, cells: best.cells, straySeparator: 'joined' }
      : { ...row, straySeparator: 'unclear' };
  };
}
