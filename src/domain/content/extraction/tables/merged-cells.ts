import type { Range as MergedRange } from '@e965/xlsx';
import { firstFilledColumn, isYear, kindOf, type Row, setCell } from './cells.js';
import type { Header } from './header.js';

/** Repeats a value that is merged down several rows in each, unless it is an amount. */
export function repeatDown(
  rows: Row[],
  merges: MergedRange[],
  onAmount: (row: number, column: number) => void,
): void {
  const indexes = new Map(merges.length > 0 ? rows.map(({ number }, at) => [number - 1, at]) : []);
  for (const { s: start, e: end } of merges) {
    const index = indexes.get(start.r);
    const first = index === undefined ? undefined : rows[index];
    const value = first?.cells[start.c] ?? '';
    if (!first || value === '') continue;
    const own = first.styles?.[start.c];
    const style = end.c > start.c ? { ...own, colSpan: end.c - start.c + 1 } : own;
    setCell(first, start.c, value, style);
    const isKey = Number.isInteger(value) && !own?.unit && start.c === firstFilledColumn(first);
    const isAmount = typeof value === 'number' && !isKey && !(isYear(value) && start.c < 2);
    for (let at = index! + 1; at < rows.length && rows[at]!.number <= end.r + 1; at++) {
      if (!isAmount) setCell(rows[at]!, start.c, value, style);
      else if (at === index! + 1) onAmount(start.r, start.c);
    }
  }
}

/** Returns a function that repeats text which is merged across several named columns in each. */
export function createRepeatAcross({ names }: Header): (row: Row) => Row {
  return (row) => {
    if (!row.styles?.some((style) => style?.colSpan)) return row;
    const cells = [...row.cells];
    // A row's first cell is its label, which is often merged only to give it room.
    for (let column = firstFilledColumn(row) + 1; column < row.cells.length; column++) {
      const end = Math.min(column + (row.styles[column]?.colSpan ?? 1), names.length);
      for (let at = column + 1; at < end; at++) {
        const isOwnColumn = names[at] !== '' && names[at] !== names[column];
        cells[at] = isOwnColumn && kindOf(cells[column]) === 'text' ? cells[column]! : '';
      }
    }
    return { ...row, cells };
  };
}
