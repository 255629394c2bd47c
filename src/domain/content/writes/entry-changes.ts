import type { EntryRow } from '../../../adapters/database/tables.js';
import { deleteAnalysis } from '../analysis/delete-analysis.js';
import { sumBy } from '../../../common/collections.js';
import type { Change } from '../../core/containers/change.js';
import { eraseCauses } from '../../core/jobs/erase-causes.js';
import { emptyFileProfiles } from '../objects/file-objects.js';
import { deleteEmptyProfiles } from '../objects/profiles.js';
import { unprofileRecords, profileRecords } from '../objects/record-changes.js';
import { deleteEmbeddings } from '../search/indexing/embedding-rows.js';
import { deleteRejections } from '../../core/entries/asserted-edges.js';
import { joinGroups, leaveGroups } from '../../core/entries/duplicate-groups.js';
import { deleteEdges } from '../../core/entries/edges.js';
import { unhideChunks } from '../../core/entries/hidden-entries.js';
import { deleteKeptChunks } from '../../core/entries/kept-chunks.js';
import { INDEXED_KINDS } from '../../core/entries/entry-lookup.js';
import {
  deleteRows,
  entryHeads,
  insertRows,
  type EntryHead,
  type NewEntry,
} from '../../core/entries/entry-rows.js';

/** Small enough that other requests can run between two commits. */
export const REMOVALS_PER_COMMIT = 500;

/**
 * Inserts entries, and updates their duplicate groups and field profiles. All notes and chunks are
 * added here.
 */
export async function addEntries(change: Change, entries: NewEntry[]): Promise<EntryRow[]> {
  const rows = await insertRows(change, entries);
  await joinGroups(change, rows);
  await profileRecords(change, rows);
  return rows;
}

/** Deletes what is noted about the chunks of files that have none left. */
export async function forgetChunks(change: Change, compositeIds: string[]): Promise<void> {
  if (compositeIds.length === 0) return;
  await unhideChunks(change, compositeIds);
  await deleteKeptChunks(change, compositeIds);
  if (await emptyFileProfiles(change, compositeIds)) await deleteEmptyProfiles(change);
}

/**
 * Deletes entries with their chunks and parts, and everything derived from them. All notes and
 * chunks are deleted here. Returns the number of chunks that went with their composites.
 * `rewrittenIds` are about to be stored again, so what callers have said about them stays.
 */
export async function removeEntries(
  change: Change,
  named: EntryHead[],
  { rewrittenIds }: { rewrittenIds?: string[] } = {},
): Promise<number> {
  if (named.length === 0) return 0;
  const namedIds = named.map((entry) => entry.id);
  const compositeIds = named.filter((entry) => entry.kind === 'composite').map(({ id }) => id);
  const ofComposites = entryHeads(change)
    .where('parent_id', 'in', compositeIds)
    .where('id', 'not in', namedIds);
  const chunks = compositeIds.length > 0 ? await ofComposites.execute() : [];
  const wholeIds = [...named, ...chunks].map((entry) => entry.id);
  const parts = await entryHeads(change)
    .where('parent_id', 'in', wholeIds)
    .where('kind', '=', 'part')
    .execute();
  const entries = [...named, ...chunks, ...parts];
  change.expect({ rows: entries.length, bytes: sumBy(entries, (entry) => entry.size) });

  await eraseCauses(change, named);
  await unprofileRecords(change, entries);
  await deleteRows(change, entries);
  await deleteAnalysis(change, entries);
  const ids = entries.map((entry) => entry.id);
  await deleteEdges(change, ids, rewrittenIds);
  const returning = new Set(rewrittenIds);
  await deleteRejections(
    change,
    ids.filter((id) => !returning.has(id)),
  );
  await leaveGroups(change, entries);
  await forgetChunks(
    change,
    named.filter((entry) => entry.file_id !== null).map(({ id }) => id),
  );
  // A rewritten record may return to its profile, so its writer drops those that stay empty.
  if (!rewrittenIds) await deleteEmptyProfiles(change);

  const revisions = entries
    .filter((entry) => INDEXED_KINDS.includes(entry.kind))
    .map((entry) => entry.revision);
  await deleteEmbeddings(change, revisions);
  await change.insertMany(
    'tombstones',
    revisions.map((entryRevision) => ({
      container_id: change.container.id,
      revision: change.nextRevision(),
      entry_revision: entryRevision,
    })),
  );
  change.afterCommit((events) => events.emit('contentDeleted', change.container.id));
  return chunks.length;
}
