// Puts a new version of a file in the place of the earlier ones, in one commit.
import { isDeepStrictEqual } from 'node:util';
import type { FileRow } from '../../../adapters/database/tables.js';
import type { Change } from '../../core/containers/change.js';
import { markChunksRelabeled, markFilesSwitched } from '../../core/containers/updates.js';
import { hideChunks, unhideChunks } from '../../core/entries/hidden-entries.js';
import { takeOverChunks } from '../../core/entries/kept-chunks.js';
import { compositesOf } from '../files/file-entries.js';
import { earlierVersionsOf, versionInUse } from '../files/file-rows.js';
import { reindexChunks, reindexEntries } from '../search/indexing/embedding-rows.js';

function metadataOf({ properties }: { properties: string }): unknown {
  return (JSON.parse(properties) as { metadata?: unknown }).metadata;
}

/** Resolves to false, and does nothing, if the version in use has lost a chunk that was kept. */
async function takeOver(change: Change, file: FileRow, inUse?: FileRow): Promise<boolean> {
  const composites = await compositesOf(change.db, inUse ? [file, inUse] : [file]);
  const own = composites.get(file.entry_id)!;
  const moved = await takeOverChunks(change, own, inUse?.entry_id);
  if (!moved?.count) return moved !== undefined;
  const old = composites.get(inUse!.entry_id)!;
  const hasSameLabels =
    own.source === old.source && own.tags === old.tags && file.name === inUse!.name;
  if (hasSameLabels) await reindexEntries(change, moved.withNewContext);
  else await reindexChunks(change, file.entry_id, file.stored_parts);
  if (!hasSameLabels || !isDeepStrictEqual(metadataOf(own), metadataOf(old)))
    markChunksRelabeled(change);
  return true;
}

/**
 * Shows the file to searches in place of its earlier versions, and resolves to those. In the same
 * change the caller deletes them and clears `replaces_id`, which switches SQL. Resolves to
 * undefined, and does nothing, if the file must be read again first.
 */
export async function switchVersion(change: Change, file: FileRow): Promise<FileRow[] | undefined> {
  const earlierVersions = await earlierVersionsOf(change.db, file);
  const inUse = versionInUse(earlierVersions);
  if (!(await takeOver(change, file, inUse))) return undefined;
  await unhideChunks(change, [file.entry_id]);
  for (const earlier of earlierVersions) await hideChunks(change, earlier.entry_id);
  markFilesSwitched(change);
  return earlierVersions;
}
