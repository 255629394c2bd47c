import { randomUUID } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import type { Queryable } from '../../../adapters/database/database.js';
import type { ContainerRow, FileRow, JobRow } from '../../../adapters/database/tables.js';
import { BadItemError } from '../../../common/errors.js';
import type { Limits } from '../../../common/limits.js';
import { getAnalysisState, saveAnalysisState } from '../../content/analysis/analysis-state.js';
import { copySearchState, getSearchState } from '../../content/search/indexing/search-state.js';
import { allSourcesOf } from '../../content/sources/source-rows.js';
import { copySources } from '../../content/sources/source-transfers.js';
import type { Change } from '../../core/containers/change.js';
import { getContainer, hasExpired, type Owner } from '../../core/containers/containers.js';
import { isOverStorage, storageExceeded } from '../../core/containers/storage.js';
import type { Store } from '../../core/containers/store.js';
import { engineFor } from '../../content/extraction/recognition/engine.js';
import { isBeingIngested, updateFile } from '../../content/files/file-rows.js';
import { withScratchFile } from '../../content/files/staging.js';
import { copyContainerState, setCounters } from '../../core/containers/updates.js';
import { addToJob, updateJob } from '../../core/jobs/job-queue.js';
import { changeForJob } from '../../core/jobs/job-runs.js';
import { CONTENT_STORED } from '../../core/jobs/job-types.js';
import { recordEvent, type Actor } from '../../core/feed/feed.js';
import { findManager, setManager } from '../agents/installs/container-managers.js';
import type { OnProgress, ProgressOptions } from '../../core/jobs/work-options.js';
import {
  CONTENT_TABLES,
  contentPages,
  deleteSomeRows,
  insertCopiedRows,
} from './container-tables.js';
import {
  openContainer,
  createPausedContainer,
  type StartedTransfer,
  type TransferDependencies,
} from './target-container.js';
import { readSnapshotFile } from './snapshot-bytes.js';
import { assertComplete } from '../../core/jobs/completeness.js';

const MAX_NAME_LENGTH = 100;

type Commit = <Result>(work: (change: Change, job: JobRow) => Promise<Result>) => Promise<Result>;

export function beginCopy(
  store: Store,
  original: ContainerRow,
  { name, actor, ...owner }: Owner & { name?: string; actor: Actor },
): Promise<StartedTransfer> {
  const copyName = name ?? `${original.name} (copy)`.slice(-MAX_NAME_LENGTH).toWellFormed();
  const details = { name: copyName, description: original.description };
  return createPausedContainer(store, owner, details, async (change) => {
    await assertComplete(change.db, original);
    const event = {
      type: 'container.copied',
      actor,
      summary: `${original.id} to ${change.container.id}`,
    };
    for (const { id } of [original, change.container]) await recordEvent(change, id, event);
    return addToJob(change, { type: 'copy', subjectId: original.id });
  });
}

interface CopiedRows {
  original: ContainerRow;
  files: FileRow[];
  /** Gives the copy the settings and counters that describe those rows. */
  copyState: (change: Change) => Promise<void>;
}

async function copyRows(
  snapshot: Queryable,
  job: JobRow,
  commit: Commit,
  limits: Limits,
  onProgress: OnProgress,
): Promise<CopiedRows> {
  const original = await snapshot
    .selectFrom('containers')
    .selectAll()
    .where('id', '=', job.subject_id)
    .executeTakeFirst();
  if (!original || hasExpired(original))
    throw new BadItemError('ORIGINAL_DELETED', 'The original has been deleted');
  if (isOverStorage(original, limits))
    throw new BadItemError('CONTAINER_FULL', storageExceeded(limits).message);

  const search = await getSearchState(snapshot, original.id);
  const analysis = await getAnalysisState(snapshot, original.id);
  const manager = await findManager(snapshot, original);
  const sources = await allSourcesOf(snapshot, original.id).execute();
  const files: FileRow[] = [];
  const total = original.entry_count;
  let done = 0;
  for (const table of CONTENT_TABLES) {
    for await (const page of contentPages(snapshot, table, original.id)) {
      const rows = page
        .filter((row) => !('generation' in row) || row.generation === search.serving?.generation)
        // The original's jobs are not copied, so this job indexes whatever they had not yet.
        .map((row) => ({
          ...row,
          container_id: job.container_id,
          ...('job_id' in row && row.job_id !== null && { job_id: job.id }),
        }));
      if (table === 'files') files.push(...(rows as FileRow[]));
      await commit((change) => insertCopiedRows(change, table, rows));
      if (table === 'entries') onProgress(Math.min((done += rows.length), total), total);
    }
  }
  const copyState = async (change: Change): Promise<void> => {
    copyContainerState(change, original);
    await copySearchState(change, search);
    await saveAnalysisState(change, analysis);
    await copySources(change, sources);
    await setManager(change, manager && { ...manager, previousManifestHash: null });
  };
  return { original, files, copyState };
}

async function copyBytes(
  dependencies: TransferDependencies,
  originalId: string,
  file: FileRow,
): Promise<void> {
  const { bytes, scratchFolder } = dependencies;
  const stored = await readSnapshotFile(dependencies, { containerId: originalId, fileId: file.id });
  await withScratchFile(scratchFolder, async (path) => {
    await pipeline(stored, createWriteStream(path));
    await bytes.put({ containerId: file.container_id, fileId: file.id }, path);
  });
}

/** Queues a job for a file that the snapshot caught while it was being ingested or deleted. */
async function resumeFile(change: Change, file: FileRow): Promise<void> {
  const about = { fileId: file.id, subjects: [{ scope: file.scope }] };
  if (file.deleted_at !== null) await addToJob(change, { type: 'delete_file', ...about });
  else if (file.status === 'failed') await addToJob(change, { type: 'clear_file', ...about });
  else if (isBeingIngested(file)) {
    await updateFile(change, file, {
      job_id: await addToJob(change, {
        type: 'ingest_file',
        isLong: engineFor(file.mime_type) !== undefined,
        ...about,
      }),
    });
  }
}

/**
 * Copies one snapshot of the original, and resolves to the number of entries. A snapshot ends with
 * its process, so another attempt starts from the beginning.
 */
export async function copyContent(
  dependencies: TransferDependencies,
  job: JobRow,
  { signal, onProgress }: ProgressOptions,
): Promise<number> {
  const { store, limits } = dependencies;
  const attempt = randomUUID();
  const isNeeded = await changeForJob(store, job, async (change, current) => {
    if (current.cursor !== CONTENT_STORED) await updateJob(change, current, { cursor: attempt });
    return current.cursor !== CONTENT_STORED;
  });
  if (!isNeeded) return (await getContainer(store.db, job.container_id)).entry_count;
  const commit: Commit = (work) =>
    changeForJob(store, job, (change, current) => {
      signal.throwIfAborted();
      if (current.cursor !== attempt) throw new Error('Another attempt has taken over');
      return work(change, current);
    });

  for (const table of CONTENT_TABLES) {
    while (await commit((change) => deleteSomeRows(change, store.kind, table)));
  }
  await commit(async (change) => setCounters(change, { stored_bytes: 0 }));
  const { original, files, copyState } = await store.snapshot((db) =>
    copyRows(db, job, commit, limits, onProgress),
  );
  for (const file of files.filter(({ deleted_at }) => deleted_at === null)) {
    signal.throwIfAborted();
    await copyBytes(dependencies, original.id, file);
  }
  await commit(async (change, current) => {
    await copyState(change);
    await openContainer(change, current);
    for (const file of files) await resumeFile(change, file);
  });
  return original.entry_count;
}
