import { sql } from 'kysely';
import type { EntryRow } from '../../../adapters/database/tables.js';
import { groupBy, toSizedBatches } from '../../../common/collections.js';
import { MEGABYTE } from '../../../common/limits.js';
import { offloadingOf, type Change } from '../../core/containers/change.js';
import { entriesOf } from '../../core/entries/entry-lookup.js';
import type { EntryHead, NewEntry } from '../../core/entries/entry-rows.js';
import { countRecordsInThread, type StoredRecord } from './field-counts.js';
import { deleteLookupsFrom } from './lookups.js';
import { logObjectChange } from './objects.js';
import { countsOf, findProfile, updateProfile } from './profiles.js';

/** A record's values as JSON. They are in `fields`, unless the content holds exactly those. */
export const RECORD_JSON = sql<string>`coalesce(entries.fields, entries.content)`;

export function recordJsonOf(entry: { fields?: string | null; content: string }): string {
  return entry.fields ?? entry.content;
}

type Placed = StoredRecord & Pick<EntryRow, 'object_id' | 'source' | 'parent_id'>;

async function recount(change: Change, records: Placed[], sign: 1 | -1): Promise<void> {
  for (const [objectId, ofObject] of groupBy(records, (record) => record.object_id!)) {
    const byProfile = groupBy(ofObject, (record) => record.parent_id ?? ` ${record.source}`);
    for (const members of byProfile.values()) {
      const { source, parent_id: compositeId } = members[0]!;
      const key = { object_id: objectId, source, composite_id: compositeId ?? '' };
      const profile = await findProfile(change.db, change.container.id, key);
      if (!profile) throw new Error(`A record of ${objectId} has no profile`);
      const counts = await countRecordsInThread(
        offloadingOf(change),
        countsOf(profile),
        members,
        sign,
      );
      // A file may take over rows from its earlier version, whose revisions are older than its own.
      if (compositeId !== null && sign > 0) for (const field of counts) field.since = 0;
      await updateProfile(change, profile, {
        seen: profile.seen + sign * members.length,
        counts: JSON.stringify(counts),
      });
    }
    await logObjectChange(
      change,
      objectId,
      sign < 0 ? ofObject.map(({ revision }) => revision) : [],
    );
  }
}

/** Adds the records among new entries to their profiles, which must exist. */
export async function profileRecords(change: Change, added: EntryRow[]): Promise<void> {
  const records = added
    .filter((entry) => entry.object_id !== null)
    .map((entry) => {
      const { revision, object_id, source, parent_id } = entry;
      return { revision, object_id, source, parent_id, json: recordJsonOf(entry) };
    });
  await recount(change, records, 1);
}

/** Adds to a new version's profiles the rows that it will take over from the one in use. */
export async function profileKeptRows(change: Change, kept: NewEntry[]): Promise<void> {
  const { revision } = change.container;
  const records = kept.flatMap(({ object_id, source, parent_id = null, content: json }) =>
    object_id ? { revision, object_id, source, parent_id, json } : [],
  );
  await recount(change, records, 1);
}

/**
 * Subtracts the records among these entries from their profiles. Call it while their rows still
 * exist.
 */
export async function unprofileRecords(change: Change, leaving: EntryHead[]): Promise<void> {
  const heads = leaving.filter((entry) => entry.object_id !== null);
  if (heads.length === 0) return;
  for (const some of toSizedBatches(heads, MEGABYTE, (head) => head.size)) {
    const revisions = some.map((head) => head.revision);
    const records = await entriesOf(change.db, change.container.id)
      .select(['revision', 'object_id', 'source', 'parent_id', RECORD_JSON.as('json')])
      .where('revision', 'in', revisions)
      .execute();
    await recount(change, records, -1);
  }
  const writtenIds = heads.filter((head) => head.parent_id === null).map((head) => head.id);
  await deleteLookupsFrom(change, writtenIds);
}
