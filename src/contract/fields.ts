import { z } from 'zod';
import { isJsonObject, type JsonObject } from './json.js';

/** PostgreSQL stores no NUL, and neither database a lone surrogate. */
export const storableText = z
  .string()
  .refine((text) => !text.includes('\0'), 'must not contain a NUL character')
  .refine((text) => text.isWellFormed(), 'must be valid Unicode, but has a lone surrogate');

const LONGEST_LABEL = 500;

/** Composed (NFC), so that an accent compares equal however the sender's system spells it. */
export const composedText = storableText.normalize();

/** An id, a name, a source or a tag: short enough for a database index. */
export const label = composedText.max(LONGEST_LABEL);

/** A label that must match a key in the caller's own data, and so stays as it was sent. */
export const exactLabel = storableText.max(LONGEST_LABEL);

export const uuid = z
  .string()
  .regex(/^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$/, 'must be a UUID');

/** Passed on untouched, so that a key such as `__proto__` survives. */
export const jsonObject: z.ZodType<JsonObject, JsonObject> = z
  .custom<JsonObject>(isJsonObject, 'must be an object')
  .meta({ type: 'object' });

const ISO_TIME =
  /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:?\d\d)?)?$/i;

/** `time` is in epoch milliseconds, and `utcOffset` in minutes. */
function parseZonedTime(text: string): { time: number; utcOffset: number } | undefined {
  const [, date = '', clock = '00:00', zone = 'Z'] = ISO_TIME.exec(text.trim()) ?? [];
  const time = Date.parse(`${date}T${clock}${zone.toUpperCase()}`);
  if (!z.regexes.date.test(date) || Number.isNaN(time)) return undefined;
  return { time, utcOffset: (Date.parse(`${date}T${clock}Z`) - time) / 60_000 };
}

/** Epoch milliseconds. A date alone is midnight, and a time without a zone is UTC. */
export function parseIsoTime(text: string): number | undefined {
  return parseZonedTime(text)?.time;
}

/** A time that keeps its offset from UTC. */
export const zonedTimestamp = z.string().transform((text, context) => {
  const moment = parseZonedTime(text);
  if (moment !== undefined) return moment;
  const message = 'must be an ISO 8601 date or time, such as 2026-10-03T09:15:00Z';
  context.addIssue({ code: 'custom', message, input: text });
  return z.NEVER;
});

export const isoTimestamp = zonedTimestamp.transform(({ time }) => time);

/** The size in UTF-8. */
export function byteLength(text: string): number {
  return new TextEncoder().encode(text).length;
}

export function clamp(value: number, least: number, most: number): number {
  return Math.min(most, Math.max(least, Math.floor(value)));
}

/** Out of range is clamped, never refused. */
export function clamped(
  fallback: number,
  least: number,
  most: number,
  meaning: string,
): z.ZodPipe<z.ZodOptional<z.ZodNumber>, z.ZodTransform<number, number | undefined>> {
  return z
    .number()
    .optional()
    .describe(`${meaning}. Default ${fallback}, from ${least} to ${most}.`)
    .transform((value) => clamp(value ?? fallback, least, most));
}

export const offset = z
  .number()
  .optional()
  .describe('How many to skip.')
  .transform((value) => clamp(value ?? 0, 0, Number.MAX_SAFE_INTEGER));
