import type { EntryRow } from '../../../adapters/database/tables.js';

type TimeKey = Pick<EntryRow, 'created_at' | 'revision'>;

/** Orders entries from the earliest to the latest. */
export function byTime(a: TimeKey, b: TimeKey): number {
  return a.created_at - b.created_at || a.revision - b.revision;
}
