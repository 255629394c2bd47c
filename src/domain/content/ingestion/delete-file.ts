import pLimit from 'p-limit';
import { sql, type SelectQueryBuilder } from 'kysely';
import type { ByteStore } from '../../../adapters/bytes/byte-store.js';
import type { Queryable } from '../../../adapters/database/database.js';
import type { FileRow, JobRow, Tables } from '../../../adapters/database/tables.js';
import { takeWithin, toBatches } from '../../../common/collections.js';
import { StowageError } from '../../../common/errors.js';
import { changeContainer, type Change } from '../../core/containers/change.js';
import { BYTES_PER_COMMIT } from '../../core/containers/change-size.js';
import type { ScopedContainer } from '../../core/containers/scopes.js';
import type { Store } from '../../core/containers/store.js';
import { forgetChunks, REMOVALS_PER_COMMIT, removeEntries } from '../writes/entry-changes.js';
import { entriesOf } from '../../core/entries/entry-lookup.js';
import { entryHeads } from '../../core/entries/entry-rows.js';
import { getJob } from '../../core/jobs/job-lookup.js';
import { addToJob, closeJob } from '../../core/jobs/job-queue.js';
import { changeForJob } from '../../core/jobs/job-runs.js';
import type { ProgressOptions } from '../../core/jobs/work-options.js';
import {
  deleteFileRows,
  filesOf,
  getOwnFile,
  isBeingIngested,
  updateFile,
  updateFiles,
} from '../files/file-rows.js';

const FILES_PER_COMMIT = 100;
const PARALLEL_REMOVALS = 8;

/** The container's files, with those being deleted. */
function allFilesOf(
  db: Queryable,
  containerId: string,
): SelectQueryBuilder<Tables, 'files', object> {
  return db.selectFrom('files').where('files.container_id', '=', containerId);
}

/**
 * Removes one batch of the entries that files must no longer have, and counts them.
 * A file's row decides: a deleted file keeps none, and a failed or restarted one its composite.
 */
async function removeSomeEntries(
  change: Change,
  fileIds: string[],
): Promise<{ removed: number; isLast: boolean }> {
  const files = await allFilesOf(change.db, change.container.id)
    .select(['entry_id', 'deleted_at'])
    .where('id', 'in', fileIds)
    .where(({ eb }) => eb('deleted_at', 'is not', null).or('stored_parts', '=', 0))
    .execute();
  if (files.length === 0) return { removed: 0, isLast: true };
  const compositeIds = (some: typeof files): string[] => some.map((file) => file.entry_id);
  const chunks = await entryHeads(change)
    .where('parent_id', 'in', compositeIds(files))
    .limit(REMOVALS_PER_COMMIT)
    .execute();
  const batch = takeWithin(chunks, BYTES_PER_COMMIT);
  await removeEntries(change, batch);
  const isLast = batch.length === chunks.length && chunks.length < REMOVALS_PER_COMMIT;
  if (isLast) {
    await forgetChunks(change, compositeIds(files.filter((file) => file.deleted_at === null)));
    const deleted = compositeIds(files.filter((file) => file.deleted_at !== null));
    await removeEntries(change, await entryHeads(change).where('id', 'in', deleted).execute());
  }
  return { removed: batch.length, isLast };
}

/** Resolves to how many this call removed. The request and the workflow may both call it at once. */
export async function removeObsoleteEntries(
  store: Store,
  containerId: string,
  fileIds: string[],
  { signal, onProgress }: Partial<ProgressOptions> = {},
): Promise<number> {
  let done = 0;
  for (const some of toBatches(fileIds, FILES_PER_COMMIT)) {
    for (; ; signal?.throwIfAborted()) {
      const { removed, isLast } = await changeContainer(store, containerId, (change) =>
        removeSomeEntries(change, some),
      );
      done += removed;
      if (isLast) break;
      onProgress?.(done, null);
    }
  }
  return done;
}

/**
 * The files of a job. If it names none, a deletion takes all that are deleted, and another job those
 * of the ingestion that it is, or cleans up after.
 */
function filesConcerned(
  db: Queryable,
  job: JobRow,
): SelectQueryBuilder<Tables, 'files', { id: string }> {
  const files = allFilesOf(db, job.container_id).select('files.id');
  if (job.file_id !== null) return files.where('files.id', '=', job.file_id);
  if (job.type === 'delete_file') return files.where('deleted_at', 'is not', null);
  return files.where('files.job_id', '=', job.subject_id ?? job.id);
}

export async function removeEntriesOfJob(
  store: Store,
  job: JobRow,
  options?: Partial<ProgressOptions>,
): Promise<number> {
  const ids = (await filesConcerned(store.db, job).execute()).map(({ id }) => id);
  return removeObsoleteEntries(store, job.container_id, ids, options);
}

/** A version that was to replace one of these now replaces the one before it. */
async function closeGaps(change: Change, deleted: FileRow[]): Promise<void> {
  const before = new Map(
    deleted.flatMap(({ id, replaces_id: earlierId }) => (earlierId ? [[id, earlierId]] : [])),
  );
  if (before.size === 0) return;
  const successors = await filesOf(change.db, change.container.id)
    .selectAll()
    .where('replaces_id', 'in', [...before.keys()])
    .execute();
  for (const successor of successors) {
    let earlierId = successor.replaces_id!;
    while (before.has(earlierId)) earlierId = before.get(earlierId)!;
    await updateFile(change, successor, { replaces_id: earlierId });
  }
}

/** A job of several files goes on without this one. */
async function cancelOwnJob(change: Change, file: FileRow): Promise<void> {
  const job = await getJob(change.db, change.container.id, file.job_id!);
  if (job.file_id !== file.id || job.finished_at !== null) return;
  const cause = 'The file was replaced or deleted before its ingestion finished';
  await closeJob(change, job, 'cancelled', { code: 'CANCELLED', cause });
}

/** A file that is being read again must not come back when that ends. */
function rereadsOf({ db, container }: Change, files: FileRow[]): Promise<FileRow[]> {
  const ids = files.map(({ id }) => id);
  return filesOf(db, container.id)
    .selectAll()
    .where('replaces_id', 'in', ids)
    .where('is_reread', '=', 1)
    .where('id', 'not in', ids)
    .execute();
}

/** Hides files of one scope, and commits the job that finishes their removal. */
export async function beginFileDeletion(change: Change, named: FileRow[]): Promise<string> {
  const files = [...named, ...(await rereadsOf(change, named))];
  await updateFiles(change, files, { deleted_at: Date.now() });
  await closeGaps(change, files);
  for (const file of files.filter(isBeingIngested)) await cancelOwnJob(change, file);
  return addToJob(change, {
    type: 'delete_file',
    fileId: files.length === 1 ? files[0]!.id : undefined,
    fileCount: files.length,
    subjects: [{ scope: files[0]!.scope }],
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
    const workflowId = await beginFileDeletion(change, [file]);
    return { entriesDeleted: composite.chunk_count!, workflowId };
  });
  await removeObsoleteEntries(store, containerId, [fileId]);
  return deletion;
}

/** The last step of a deletion: the bytes, then the rows that name them. Resolves to their number. */
export async function removeFileBytes(
  { store, bytes }: { store: Store; bytes: ByteStore },
  job: JobRow,
  signal: AbortSignal,
): Promise<number> {
  const containerId = job.container_id;
  // A file that was deleted after the step before still has entries, and another job.
  const composite = entriesOf(store.db, containerId).select('entries.id');
  const emptied = await filesConcerned(store.db, job)
    .where(({ not, exists }) =>
      not(exists(composite.where('entries.id', '=', sql.ref<string>('files.entry_id')))),
    )
    .execute();
  const limit = pLimit(PARALLEL_REMOVALS);
  for (const files of toBatches(emptied, FILES_PER_COMMIT)) {
    signal.throwIfAborted();
    const ids = files.map(({ id }) => id);
    await limit.map(ids, (fileId) => bytes.remove({ containerId, fileId }));
    await changeForJob(store, job, (change) => deleteFileRows(change, ids));
  }
  return emptied.length;
}
