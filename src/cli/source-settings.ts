// Turns the options of `stowage source add` and `update` into a request.
import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { isJsonObject, type JsonObject } from '../contract/json.js';
import type { SourceKind } from '../contract/source-kinds.js';
import type { Connection } from './connection.js';

const SETTINGS = [
  'include',
  'exclude',
  'under',
  'maxPages',
  'requestsPerSecond',
  'branch',
  'folder',
  'region',
  'endpoint',
] as const;
const MINUTES = { m: 1, h: 60, d: 24 * 60 };

export type SettingOptions = Partial<Record<(typeof SETTINGS)[number], unknown>> & {
  every?: string;
  /** False with --no-credentials. */
  credentials?: string | false;
};

/** A relative path means something only on the server's own machine. */
export function serverPath(path: string, { remote }: Connection): string {
  return remote ? path : resolve(path);
}

export function locationSettings(
  kind: SourceKind,
  location: string,
  connection: Connection,
): JsonObject {
  if (kind === 'folder') return { path: serverPath(location, connection) };
  if (kind !== 's3') return { url: location };
  const [bucket, ...folders] = location.replace(/^s3:\/\//, '').split('/');
  return { bucket, prefix: folders.join('/') || undefined };
}

/** The server refuses those that the kind does not have. */
export function givenSettings(options: SettingOptions): JsonObject {
  const given = SETTINGS.filter((name) => options[name] !== undefined);
  return Object.fromEntries(given.map((name) => [name, options[name]]));
}

export function intervalOf({ every }: SettingOptions): number | null | undefined {
  if (every === undefined) return undefined;
  if (every === 'never') return null;
  const [, amount, unit] = /^(\d+)([mhd])$/.exec(every) ?? [];
  if (!unit) throw new Error('--every takes an interval such as 15m, 6h or 1d, or "never"');
  return Number(amount) * MINUTES[unit as keyof typeof MINUTES];
}

export function describeInterval(minutes: number | null): string {
  if (minutes === null) return 'never';
  const [unit, length] = Object.entries(MINUTES).findLast(([, each]) => minutes % each === 0)!;
  return `${minutes / length}${unit}`;
}

/** Never from an argument, which other users of the machine and the shell's history would see. */
export async function credentialsOf({
  credentials: file,
}: SettingOptions): Promise<JsonObject | undefined> {
  if (!file) return undefined;
  const json = await (file === '-' ? text(process.stdin) : readFile(file, 'utf8'));
  try {
    const credentials: unknown = JSON.parse(json);
    if (isJsonObject(credentials)) return credentials;
  } catch {
    // The parser's message would quote them.
  }
  throw new Error('--credentials must hold a JSON object, such as {"token": "…"}');
}
