/**
 * A number, parsed both with a decimal point and with a decimal comma. NaN for a mark that is
 * invalid.
 */
export interface ParsedNumber {
  point: number;
  comma: number;
  currency?: string;
  hasPlus?: boolean;
}

const CURRENCY = String.raw`[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|CHF|JPY|CNY|CAD|AUD|INR|SEK|NOK|DKK|PLN|CZK|HUF|RON|NZD|SGD|HKD|ZAR|BRL|MXN|KRW|kr\.?|zł|Kč|円|元`;
const FORMATTED_NUMBER = new RegExp(
  String.raw`^([-+(]?)(?:(?<=[-+]) (?=.*[.,\p{Sc}]))?(?:(${CURRENCY}) *([-+(]?))?([\d.,](?:[\d.,'’ ]*\d)?)([eE][-+]\d+|e\d+|(?<=[.,]\d+)E\d+)?([-+)]?)(?: ?(${CURRENCY}))?(\)?)$`,
  'u',
);
const SMALL_INTEGER = /^-?(?:0|[1-9]\d{0,14})$/;
const SHORT_DECIMAL = /^-?(?:0|[1-9]\d{0,14})\.(?:\d\d?|\d{4,20})$/;
// The second kind of grouping is India's: 12,34,567.
const WITH_POINT =
  /^(?:0|[1-9]\d*|[1-9]\d{0,2}([,'’ ])\d{3}(?:\1\d{3})*|[1-9]\d?(?:,\d\d)+,\d{3})?(?:\.\d+)?$/;
const WITH_COMMA = /^(?:0|[1-9]\d*|[1-9]\d{0,2}([.'’ ])\d{3}(?:\1\d{3})*)(?:,\d+)?$/;
/** Three small letters in a row, or a hyphen between digits. Most text and dates end here. */
const PLAINLY_NO_NUMBER = /[a-z]{3}|\d-\d/;
const SIGNS = ['', '+', '-', '()'];
const MAX_LENGTH = 48;

/** Undefined for text, and for digits that a number would change: 007, +4930123456, past 2^53. */
export function parseNumber(text: string): ParsedNumber | undefined {
  if (SMALL_INTEGER.test(text)) return { point: Number(text), comma: Number(text) };
  if (SHORT_DECIMAL.test(text)) return { point: Number(text), comma: NaN };
  if (text.length > MAX_LENGTH || !/[\d０-９]/.test(text) || /^\+[\d ]{8,}$/.test(text)) return;
  if (PLAINLY_NO_NUMBER.test(text)) return;
  const match = FORMATTED_NUMBER.exec(toAscii(text));
  if (!match) return;
  const [, open, before, inner = '', digits = '', exponent = '', close, after, last] = match;
  const sign = `${open}${inner}${close}${last}`;
  // 65+ is a range. Only an amount such as 65.00+ has its sign behind it.
  if (!SIGNS.includes(sign) || (close === '+' && !/[.,]\d\d$/.test(digits))) return;
  const value = (plain: string): number => {
    const size = Number(plain + exponent);
    if (size > (exponent ? Number.MAX_VALUE : Number.MAX_SAFE_INTEGER)) return NaN;
    return sign === '-' || sign === '()' ? -size : size;
  };
  const point = WITH_POINT.test(digits) ? value(digits.replace(/[^\d.]/g, '')) : NaN;
  const comma = WITH_COMMA.test(digits)
    ? value(digits.replace(/[^\d,]/g, '').replace(',', '.'))
    : NaN;
  if (Number.isNaN(point) && Number.isNaN(comma)) return;
  return { point, comma, currency: before ?? after, hasPlus: sign === '+' };
}

export function isCurrency(text: string): boolean {
  return parseNumber(`1 ${text}`)?.currency !== undefined;
}

function toAscii(text: string): string {
  return text
    .replace(/[！-～]/g, (wide) => wide.normalize('NFKC'))
    .replace(/[−–]/g, '-')
    .replace(/\s/g, ' ');
}
