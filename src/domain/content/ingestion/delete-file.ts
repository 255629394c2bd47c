import type { ByteStore } from '../../../adapters/bytes/byte-store.js';
import type { Queryable } from '../../../adapters/database/database.js';
import type { FileRow, JobRow } from '../../../adapters/database/tables.js';
import { takeWithin } from '../../../common/collections.js';
import { StowageError } from '../../../common/errors.js';
import { changeContainer, type Change } from '../../core/containers/change.js';
import { BYTES_PER_COMMIT } from '../../core/containers/change-size.js';
import type { ScopedContainer } from '../../core/containers/scopes.js';
import type { Store } from '../../core/containers/store.js';
import { REMOVALS_PER_COMMIT, removeEntries } from '../writes/entry-changes.js';
import { entriesOf } from '../../core/entries/entry-lookup.js';
import { entryHeads } from '../../core/entries/entry-rows.js';
import { addToJob } from '../../core/jobs/job-queue.js';
import { changeForJob } from '../../core/jobs/job-runs.js';
import type { ProgressOptions } from '../../core/jobs/work-options.js';
import { deleteFileRow, getOwnFile, isBeingIngested, updateFile } from '../files/file-rows.js';

function findAnyFile(db: Queryable, containerId: string, id: string): Promise<FileRow | undefined> {
  return db
    .selectFrom('files')
    .selectAll()
    .where('container_id', '=', containerId)
    .where('id', '=', id)
    .executeTakeFirst();
}

/**
 * Removes one batch of the entries that a file must no longer have, and counts them.
 * The file's row decides: a deleted file keeps none, and a failed or restarted one its composite.
 */
async function removeSomeEntries(
  change: Change,
  fileId: string,
): Promise<{ removed: number; isLast: boolean }> {
  const file = await findAnyFile(change.db, change.container.id, fileId);
  if (!file || (file.deleted_at === null && file.stored_parts > 0))
    return { removed: 0, isLast: true };
  const chunks = await entryHeads(change)
    .where('parent_id', '=', file.entry_id)
    .limit(REMOVALS_PER_COMMIT)
    .execute();
  const batch = takeWithin(chunks, BYTES_PER_COMMIT);
  await removeEntries(change, batch);
  const isLast = batch.length === chunks.length && chunks.length < REMOVALS_PER_COMMIT;
  if (isLast && file.deleted_at !== null) {
    await removeEntries(change, await entryHeads(change).where('id', '=', file.entry_id).execute());
  }
  return { removed: batch.length, isLast };
}

/** Resolves to how many this call removed. The request and the workflow may both call it at once. */
export async function removeObsoleteEntries(
  store: Store,
  containerId: string,
  fileId: string,
  { signal, onProgress }: Partial<ProgressOptions> = {},
): Promise<number> {
  for (let done = 0; ; signal?.throwIfAborted()) {
    const { removed, isLast } = await changeContainer(store, containerId, (change) =>
      removeSomeEntries(change, fileId),
    );
    done += removed;
    if (isLast) return done;
    onProgress?.(done, null);
  }
}

/** Hides the file and commits the job that finishes its removal. */
export async function beginFileDeletion(change: Change, file: FileRow): Promise<string> {
  await updateFile(change, file, { deleted_at: Date.now() });
  return addToJob(change, {
    type: 'delete_file',
    fileId: file.id,
    subjects: [{ scope: file.scope }],
  });
}

export async function deleteFile(
  store: Store,
  { container: { id: containerId }, scope }: ScopedContainer,
  fileId: string,
): Promise<{ entriesDeleted: number; workflowId: string }> {
  const deletion = await changeContainer(store, containerId, async (change) => {
    const file = await getOwnFile(change, scope, fileId);
    if (isBeingIngested(file)) {
      const message = `${file.name} is still being processed; wait, or cancel workflow ${file.job_id}`;
      throw new StowageError('CONFLICT', message);
    }
    const composite = await entriesOf(change.db, containerId)
      .select('chunk_count')
      .where('id', '=', file.entry_id)
      .executeTakeFirstOrThrow();
    const workflowId = await beginFileDeletion(change, file);
    return { entriesDeleted: composite.chunk_count!, workflowId };
  });
  await removeObsoleteEntries(store, containerId, fileId);
  return deletion;
}

/** The last step of a deletion: the bytes, then the row that names them. */
export async function removeFileBytes(
  { store, bytes }: { store: Store; bytes: ByteStore },
  job: JobRow,
): Promise<void> {
  const key = { containerId: job.container_id, fileId: job.file_id! };
  await bytes.remove(key);
  await changeForJob(store, job, (change) => deleteFileRow(change, key.fileId));
}
