// Reads the small files that share a job. Whatever is out of the ordinary, a failure included, is
// left to a job of the file's own, so that it holds up no other file and can be retried alone.
import { addAbortSignal } from 'node:stream';
import pLimit from 'p-limit';
import type { FileRow, JobRow } from '../../../adapters/database/tables.js';
import { indexBy, sumBy } from '../../../common/collections.js';
import { outageOf } from '../../../common/errors.js';
import { SECOND } from '../../../common/time.js';
import { BYTES_PER_COMMIT } from '../../core/containers/change-size.js';
import type { Change } from '../../core/containers/change.js';
import { isOverStorage } from '../../core/containers/storage.js';
import { changeForJob } from '../../core/jobs/job-runs.js';
import type { ProgressOptions } from '../../core/jobs/work-options.js';
import { type ExtractedBatch, sizeOfItem } from '../extraction/extracted.js';
import { runReaderOnBytes } from '../extraction/process/run-reader.js';
import { attributesIn, compositesOf } from '../files/file-entries.js';
import { filesOfJob, isBeingIngested, updateFiles } from '../files/file-rows.js';
import { removeEntriesOfJob } from './delete-file.js';
import type { IngestDependencies } from './ingest-file.js';
import { moveToOwnJob } from './ingestion-outcomes.js';
import { createPlacer, storeItems } from './store-items.js';
import { openFileBytes, sourceOf } from './stored-source.js';

const MAX_READING_TIME = 30 * SECOND;
const PARALLEL_FETCHES = 8;
/** With the text of `BYTES_PER_COMMIT`, this keeps a commit short. */
const ITEMS_PER_COMMIT = 250;

/** What a file holds. Without `content`, it needs a job of its own. */
interface Reading {
  fileId: string;
  content?: ExtractedBatch;
}

class ContainerFullError extends Error {}

function isUnread(file: FileRow): boolean {
  return isBeingIngested(file) && !file.is_extracted;
}

/** Reads the files in order. Their bytes are fetched first, as a job has only a few megabytes. */
async function* readSmallFiles(
  dependencies: IngestDependencies,
  files: FileRow[],
  signal: AbortSignal,
): AsyncIterable<Reading> {
  function leaveToOwnJob(error: unknown): undefined {
    if (signal.aborted || outageOf(error)) throw error;
    return undefined;
  }
  async function fetchBytes(file: FileRow): Promise<Buffer> {
    signal.throwIfAborted();
    const stored = await openFileBytes(dependencies.bytes, file);
    // A signal of its own, as Node warns of a leak when one has more than ten listeners.
    addAbortSignal(AbortSignal.any([signal]), stored);
    return Buffer.concat((await stored.toArray()) as Buffer[]);
  }
  const limit = pLimit(PARALLEL_FETCHES);
  const fetched = await limit
    .map(files, (file) => fetchBytes(file).catch(leaveToOwnJob))
    .finally(() => limit.clearQueue());
  const composites = await compositesOf(dependencies.store.db, files);
  for (const [at, file] of files.entries()) {
    const [bytes, composite] = [fetched[at], composites.get(file.entry_id)];
    let content: ExtractedBatch | undefined;
    if (bytes && composite) {
      const source = await sourceOf(dependencies, file, attributesIn(composite, file));
      const options = { signal, timeoutMs: MAX_READING_TIME };
      content = await runReaderOnBytes(source, bytes, options).catch(leaveToOwnJob);
    }
    yield { fileId: file.id, content };
  }
}

async function storeReadings(change: Change, job: JobRow, readings: Reading[]): Promise<void> {
  const ids = readings.map(({ fileId }) => fileId);
  const unread = (await filesOfJob(change.db, job, ids)).filter(isUnread);
  const byId = indexBy(unread, ({ id }) => id);
  const batches = [];
  for (const { fileId, content } of readings) {
    const file = byId.get(fileId);
    if (file && content) batches.push({ file, batch: createPlacer()(content) });
    else if (file) await moveToOwnJob(change, job, file);
  }
  await storeItems(change, job, batches);
  const files = batches.map(({ file }) => file);
  await updateFiles(change, files, { status: 'processing', is_extracted: 1 });
}

async function commit(
  { store, limits }: IngestDependencies,
  job: JobRow,
  readings: Reading[],
): Promise<void> {
  try {
    await changeForJob(store, job, async (change, current) => {
      await storeReadings(change, current, readings);
      if (isOverStorage(change.container, limits)) throw new ContainerFullError();
    });
  } catch (error) {
    if (!(error instanceof ContainerFullError)) throw error;
    const unread = readings.map(({ fileId }) => ({ fileId }));
    await changeForJob(store, job, (change, current) => storeReadings(change, current, unread));
  }
}

/** Turns the job's files into entries. Each is stored in one commit. */
export async function storeSmallFiles(
  dependencies: IngestDependencies,
  job: JobRow,
  { signal, onProgress }: ProgressOptions,
): Promise<void> {
  const { store } = dependencies;
  // A retried job may begin before the entries of its earlier run are all removed.
  if (job.run > 1) await removeEntriesOfJob(store, job, { signal });
  const all = await filesOfJob(store.db, job);
  const files = all.filter(isUnread);
  let stored = sumBy(all, (file) => file.stored_parts);
  let readings: Reading[] = [];
  let [items, bytes] = [0, 0];
  for await (const reading of readSmallFiles(dependencies, files, signal)) {
    readings.push(reading);
    items += reading.content?.items.length ?? 0;
    bytes += sumBy(reading.content?.items ?? [], sizeOfItem);
    const isLast = reading.fileId === files.at(-1)!.id;
    if (!isLast && items < ITEMS_PER_COMMIT && bytes < BYTES_PER_COMMIT) continue;
    await commit(dependencies, job, readings);
    onProgress((stored += items), null);
    [readings, items, bytes] = [[], 0, 0];
  }
  onProgress(stored, stored);
}
