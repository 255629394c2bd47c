import type { EntryRow } from '../../../adapters/database/tables.js';
import { isoTime, MINUTE } from '../../../common/time.js';

export type Timed = Pick<EntryRow, 'created_at' | 'utc_offset'>;

/** What the writer's clock showed, as if that were UTC. */
export function localTimeOf({ created_at, utc_offset }: Timed): number {
  return created_at + utc_offset * MINUTE;
}

/** The entry's time in ISO 8601, with the offset that it was written with. */
export function occurredAtOf(entry: Timed): string {
  const { utc_offset: offset } = entry;
  if (offset === 0) return isoTime(entry.created_at);
  const hoursAndMinutes = isoTime(Math.abs(offset) * MINUTE).slice(11, 16);
  return isoTime(localTimeOf(entry)).replace('Z', (offset < 0 ? '-' : '+') + hoursAndMinutes);
}
