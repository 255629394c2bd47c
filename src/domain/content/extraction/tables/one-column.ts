// In one column, a title is as wide as the header, so only the wording can tell them apart.
import { filledCells, isTyped, kindOf, type Row } from './cells.js';
import { isCommonName, SETTLE_HEADER } from './header-wording.js';

const MAX_TITLE_ROWS = 4;

interface SingleColumnHeader {
  index: number;
  warning?: string;
}

const textOf = (row: Row): string => String(filledCells(row)[0]);
const isCommonHeader = (row: Row): boolean => isCommonName(textOf(row));
const isValue = (row: Row): boolean => isTyped(kindOf(textOf(row))) || /[\d@]/.test(textOf(row));

/** Whether the row could be a column's name, and differs from the rows below it. */
function looksLikeHeader(row: Row, below: Row[]): boolean {
  const isName = /^\p{L}\S*(?: \S+){0,3}$/u.test(textOf(row)) && kindOf(textOf(row)) === 'text';
  if (!isName || !below[0]) return false;
  if (isCommonHeader(row)) return !below.some(isCommonHeader);
  if (row.followsGap && !below[0].followsGap) return true;
  const values = below.filter((each) => isValue(each) || kindOf(textOf(each)) === 'empty');
  return !isValue(row) && isValue(below[0]) && values.length >= below.length * 0.9;
}

/** `first` is the row that would be the header of a wider table. */
export function findSingleColumnHeader(rows: Row[], first: number): SingleColumnHeader {
  const top = rows[first]!;
  const index = rows.findLastIndex(
    (row, at) =>
      at > first && at <= first + MAX_TITLE_ROWS && looksLikeHeader(row, rows.slice(at + 1)),
  );
  const lower = rows[index];
  const mayBeTitle = /\s/.test(textOf(top)) && !isCommonHeader(top);
  if (lower && (mayBeTitle || isCommonHeader(lower))) {
    const warning = `Row ${lower.number} was taken as the header, and what is above it as a title, which is kept as text. ${SETTLE_HEADER}`;
    return { index, warning };
  }
  const isPlainName = isCommonHeader(top) || /^\p{Ll}\S*$/u.test(textOf(top));
  const next = rows[first + 1];
  const isSure = !lower && (isPlainName || first > 0 || !next || isValue(next));
  return { index: first, warning: isSure ? undefined : titleWarning(top) };
}

export function titleWarning({ number }: Row): string {
  return `Row ${number} was taken as the header. If it is a title or a record, upload the file again with headerRow (0 for no header).`;
}
