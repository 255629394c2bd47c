// The lines of a compact result. Stored text appears only after "> ", or on one line as JSON, so
// nothing that was stored can begin a line, or pass for a fact about an entry.
import { isJsonObject } from '../../../contract/json.js';

/** All that any reader may take for the end of a line. */
// oxlint-disable-next-line no-control-regex
const LINE_BREAK = /\r\n|[\n\v\f\r\x1c-\x1e\x85\u2028\u2029]/g;
const PLAIN_LABEL = /^[\p{L}\p{N}][\p{L}\p{N}_.:/@-]*$/u;

export function quote(text: string): string {
  return `> ${text.replace(LINE_BREAK, '\n> ')}`;
}

/** A value on one line: a plain word as it is, and anything else as JSON. */
export function inline(value: unknown): string {
  if (typeof value === 'string' && PLAIN_LABEL.test(value)) return value;
  return JSON.stringify(value).replace(
    LINE_BREAK,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

function isEmpty(value: unknown): boolean {
  if (Array.isArray(value)) return value.length === 0;
  return isJsonObject(value) ? Object.keys(value).length === 0 : value === undefined;
}

/** `name=value` for each value that is not empty. */
export function facts(values: object): string[] {
  return Object.entries(values).flatMap(([name, value]) =>
    isEmpty(value) ? [] : `${name}=${inline(value)}`,
  );
}

/** The day that an ISO time names, or the day in UTC of epoch milliseconds. */
export function dayOf(time: string | number): string {
  return (typeof time === 'string' ? time : new Date(time).toISOString()).split('T')[0]!;
}
