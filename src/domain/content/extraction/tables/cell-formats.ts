// A workbook keeps part of what a cell says in its format: a date, a currency, leading zeros.
import { SSF } from '@e965/xlsx';
import type { Cell, CellStyle } from './cells.js';

const SECONDS_PER_DAY = 86_400;
/**
 * `[$€-407]`, `"USD"`, `\k` or a bare sign. `[$-409]` names only a locale, `[Red]` a colour, and
 * `_$` only pads.
 */
const LITERAL = /\[\$([^\]-]*)[^\]]*\]|"([^"]*)"|\\(.)|[_*].|\[[^\]]*\]|(\p{Sc})/gu;
/** Postal codes, phone numbers and the like. */
const DIGIT_MASK = /^(?:00+|(?=.*0\\?[-) ].*0)[0()\\ -]+)$/;

export interface NumberFormat {
  read(value: number): Cell;
  style?: CellStyle;
}

export function withoutMidnight(iso: string): string {
  return iso.replace('T00:00:00', '');
}

function dateOf(serial: number, format: string, date1904: boolean): Cell {
  const rounded = Math.round(serial * SECONDS_PER_DAY) / SECONDS_PER_DAY;
  const codes = format.replace(/"[^"]*"|\[(?![hms]+\])[^\]]*\]/gi, '');
  const isTime = /[hs]/i.test(codes) && !/[dy]/i.test(codes) && (serial < 1 || codes.includes('['));
  if (isTime) return String(SSF.format('[hh]:mm:ss', rounded));
  const written: string = SSF.format('yyyy-mm-dd"T"hh:mm:ss', rounded, { date1904 });
  return written ? withoutMidnight(written) : serial;
}

/** The currency or words that the format adds to a number. */
function unitOf(section: string): string | undefined {
  const literals = [...section.matchAll(LITERAL)].map((match) => match.slice(1).join(''));
  const unit = literals
    .join('')
    .replace(/[()+-]/g, '')
    .replace(/\s+/g, ' ')
    .trim();
  return /[\p{L}\p{Sc}]/u.test(unit) ? unit : undefined;
}

export function parseNumberFormat(format: string, date1904: boolean): NumberFormat {
  if (SSF.is_date(format)) {
    return { read: (value) => (value >= 0 ? dateOf(value, format, date1904) : value) };
  }
  if (DIGIT_MASK.test(format)) {
    const isCode = (value: number): boolean => value >= 0 && Number.isInteger(value);
    return { read: (value) => (isCode(value) ? String(SSF.format(format, value)) : value) };
  }
  const [positive = '', negative] = format.split(';');
  const decimals = /^0\.(0{1,20})$/.exec(format)?.[1]!.length;
  // In `0" CR";0" DR"` the words only spell out the sign. In `0,"K"` the number is not in them.
  const unit = unitOf(positive);
  const isScaled = /[0#],(?![0#])/.test(positive);
  const spellsSign = negative !== undefined && /[0#]/.test(negative) && unitOf(negative) !== unit;
  const sign = /\p{Sc}/u.exec(unit ?? '')?.[0];
  const kept = isScaled || spellsSign ? sign : unit;
  return { read: (value) => value, style: kept || decimals ? { unit: kept, decimals } : undefined };
}
