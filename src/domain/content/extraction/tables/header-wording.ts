// Where no column has numbers or dates, only the wording tells a header from the first record.
import { type Cell, differInDigitsOnly, type Row } from './cells.js';

export const SETTLE_HEADER = 'If that is wrong, upload the file again with headerRow.';

const COMMON_NAME =
  /^(?:[a-z-]+[ _])?(?:name|id|e-?mail|address|phone|url|title|description|text|comment|code|sku|number|amount|value|price|total|count|quantity|score|date|time|city|country|product|item|customer|category|status|type|key|label|notes?|question|answer|role|team|nom|nombre|nome|naam|имя|名前|姓名|名称)$/i;
/** A mail address, a link, a time of day, a percentage, or a code with a long run of digits. */
const NEVER_A_NAME = /^\S+@\S+\.\S+$|^https?:\/\/|^\d\d?:\d\d|^-?[\d.,]+ ?%$|^[\w+ -]*\d{5}|^0\d+$/;
const USUAL_SHARE = 0.8;

export function isCommonName(cell: Cell): boolean {
  return COMMON_NAME.test(String(cell));
}

function letterCase(text: string): string {
  return `${/^\p{Lu}/u.test(text)} ${/\p{Ll}/u.test(text)}`;
}

/** Whether a cell reads as the name of the values below it, or as one of them. */
function roleOf(cell: Cell, below: Cell[]): 'name' | 'value' | 'alike' | undefined {
  const text = String(cell);
  if (text === '' || below.length === 0) return undefined;
  const mostly = (test: (value: string) => boolean): boolean =>
    below.filter((value) => test(String(value))).length >= below.length * USUAL_SHARE;
  if (isCommonName(cell)) return 'name';
  if (NEVER_A_NAME.test(text) && mostly((value) => NEVER_A_NAME.test(value))) return 'value';
  if (below.includes(cell) || mostly((value) => differInDigitsOnly(text, value))) return 'alike';
  const standsOut =
    (!/[\d@]/.test(text) && mostly((value) => /[\d@]/.test(value))) ||
    mostly((value) => letterCase(value) !== letterCase(text)) ||
    mostly((value) => value.length > text.length * 3);
  return standsOut ? 'name' : undefined;
}

export function judgeByWording(top: Row, rows: Row[]): 'header' | 'record' | 'unclear' {
  const others = rows.filter(({ cells }) => cells.some((cell, at) => cell !== top.cells[at]));
  const roles = top.cells.map((cell, column) =>
    roleOf(
      cell,
      others.map(({ cells }) => cells[column] ?? '').filter((value) => value !== ''),
    ),
  );
  const count = (role: string): number => roles.filter((each) => each === role).length;
  if (count('value') > 0 && count('value') >= count('name')) return 'record';
  if (count('name') > count('alike') || others.length === 0) return 'header';
  return count('name') === 0 && count('alike') * 2 >= roles.length ? 'record' : 'unclear';
}
