// Writes Parquet's values as JSON, by the types of the file's schema.
import { isUtf8 } from 'node:buffer';
import type { ParquetParsers, SchemaElement, SchemaTree } from 'hyparquet';

const DIGITS_BY_UNIT = { MILLIS: 3, MICROS: 6, NANOS: 9 };
const MAX_EXACT_DIGITS = 15;
/** Longer binary values, such as pictures, are left out. Shorter ones are ids and hashes. */
const MAX_HEX_BYTES = 64;

/** What one column's values have turned out to need. */
export interface Findings {
  /** A number that JSON would round. All of the column's are then written as text. */
  inexact?: string;
  hasBinary?: boolean;
}

/** Writes a count of seconds that has `digits` decimals as a time without a zone. */
function isoTime(count: bigint, digits: number): string {
  const perSecond = 10n ** BigInt(digits);
  const rest = ((count % perSecond) + perSecond) % perSecond;
  const date = new Date(Number((count - rest) / perSecond) * 1000);
  // Some programs write the largest number to mean "never".
  if (Number.isNaN(date.getTime())) return count < 0n ? '-Infinity' : 'Infinity';
  const fraction = `.${String(rest).padStart(digits, '0')}`.replace(/\.?0*$/, '');
  return date.toISOString().slice(0, -5) + fraction;
}

/** The library's own make `Date`s, which end at milliseconds. */
export const PARSERS: Partial<ParquetParsers> = {
  timestampFromMilliseconds: (count) => isoTime(count, DIGITS_BY_UNIT.MILLIS),
  timestampFromMicroseconds: (count) => isoTime(count, DIGITS_BY_UNIT.MICROS),
  timestampFromNanoseconds: (count) => isoTime(count, DIGITS_BY_UNIT.NANOS),
  dateFromDays: (days) => isoTime(BigInt(days) * 86_400n, 0).replace(/T.*/, ''),
};

/** Makes the library hand over as stored what it would round or refuse. */
export function withRawValues(element: SchemaElement): SchemaElement {
  const { converted_type: type, precision = 0, scale = 0 } = element;
  if (type === 'BSON' || type === 'INTERVAL') return { ...element, converted_type: undefined };
  if (type !== 'DECIMAL') return element;
  return { ...element, converted_type: undefined, logical_type: { type, precision, scale } };
}

/** `stored` is an integer, or its bytes in two's complement. */
function decimalText(stored: number | bigint | Uint8Array, scale: number): string {
  const unscaled =
    stored instanceof Uint8Array
      ? BigInt.asIntN(stored.length * 8, BigInt(`0x0${Buffer.from(stored).toString('hex')}`))
      : BigInt(stored);
  const digits = String(unscaled < 0n ? -unscaled : unscaled).padStart(scale + 1, '0');
  const point = digits.length - scale;
  return `${unscaled < 0n ? '-' : ''}${digits.slice(0, point)}${scale ? '.' : ''}${digits.slice(point)}`;
}

function exactNumber(text: string, findings: Findings): string | number {
  const significant = text.replace(/(\.\d*?)0+$/, '$1').replace(/^[-0.]+|\./g, '');
  const isSafe = /^-?\d+(?:\.0+)?$/.test(text) && Number.isSafeInteger(Number(text));
  if (!isSafe && significant.length > MAX_EXACT_DIGITS) findings.inexact ??= text;
  return findings.inexact ? text : Number(text);
}

/** The shortest decimal that is this 32-bit float: 0.1, not 0.10000000149. */
function shortestFloat(value: number): number {
  for (let digits = 6; digits < 9; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return short;
  }
  return Number(value.toPrecision(9));
}

function textOfBytes(value: Uint8Array, findings: Findings): string | null {
  const bytes = Buffer.from(value.buffer, value.byteOffset, value.length);
  if (isUtf8(bytes) && !/[^\P{Cc}\s]/u.test(bytes.toString())) return bytes.toString();
  if (bytes.length <= MAX_HEX_BYTES) return bytes.toString('hex');
  findings.hasBinary = true;
  return null;
}

function scalarOf(value: unknown, element: SchemaElement | undefined, findings: Findings): unknown {
  const { type, logical_type: logical, converted_type: converted = '' } = element ?? {};
  if (logical?.type === 'DECIMAL') {
    return exactNumber(decimalText(value as bigint, logical.scale), findings);
  }
  if (logical?.type === 'TIME' || converted.startsWith('TIME_')) {
    const unit = logical?.type === 'TIME' ? logical.unit : type === 'INT32' ? 'MILLIS' : 'MICROS';
    return isoTime(BigInt(value as bigint), DIGITS_BY_UNIT[unit]).slice('1970-01-01T'.length);
  }
  if (typeof value === 'string') {
    const isUtc =
      logical?.type === 'TIMESTAMP' ? logical.isAdjustedToUTC : converted.startsWith('TIMESTAMP');
    return isUtc && value.includes('T') ? `${value}Z` : value;
  }
  if (typeof value === 'bigint') return exactNumber(String(value), findings);
  if (value instanceof Uint8Array) return textOfBytes(value, findings);
  if (typeof value !== 'number') return value;
  if (!Number.isFinite(value)) return Number.isNaN(value) ? null : String(value);
  return type === 'FLOAT' ? shortestFloat(value) : value;
}

function isAnnotated({ element }: SchemaTree, type: string): boolean {
  return element.logical_type?.type === type || Boolean(element.converted_type?.startsWith(type));
}

/** The part of the schema that describes an object's member. Lists and maps add levels of their own. */
function memberSchema(node: SchemaTree | undefined, key: string): SchemaTree | undefined {
  if (!node || isAnnotated(node, 'VARIANT')) return undefined;
  if (isAnnotated(node, 'MAP')) return node.children[0]?.children[1];
  const named = node.children.find(({ element }) => element.name === key);
  return named && !isAnnotated(node, 'LIST') ? named : memberSchema(node.children[0], key);
}

function leafOf(node: SchemaTree | undefined): SchemaElement | undefined {
  if (!node || node.children.length > 1) return undefined;
  return node.children[0] ? leafOf(node.children[0]) : node.element;
}

/** A value that `JSON.stringify` writes in full; null for a missing one. */
export function jsonValueOf(
  value: unknown,
  node: SchemaTree | undefined,
  findings: Findings,
): unknown {
  if (value === null || value === undefined) return null;
  if (typeof value !== 'object' || value instanceof Uint8Array) {
    return scalarOf(value, leafOf(node), findings);
  }
  if (Symbol.iterator in value) {
    return Array.from(value as unknown[], (item) => jsonValueOf(item, node, findings));
  }
  // Within an object, one long id does not make text of the other members.
  return Object.fromEntries(
    Object.entries(value).map(([key, member]) => {
      const own: Findings = {};
      const written = jsonValueOf(member, memberSchema(node, key), own);
      findings.hasBinary ||= own.hasBinary;
      return [key, written];
    }),
  );
}
