// Reads the small files that share a job. Whatever is out of the ordinary, a failure included, is
// left to a job of the file's own, so that it holds up no other file and can be retried alone.
import type { FileRow, JobRow } from '../../../adapters/database/tables.js';
import { indexBy, sumBy } from '../../../common/collections.js';
import { outageOf } from '../../../common/errors.js';
import { MEGABYTE } from '../../../common/limits.js';
import { SECOND } from '../../../common/time.js';
import { BYTES_PER_COMMIT } from '../../core/containers/change-size.js';
import type { Change } from '../../core/containers/change.js';
import { isOverStorage } from '../../core/containers/storage.js';
import { changeForJob } from '../../core/jobs/job-runs.js';
import type { ProgressOptions } from '../../core/jobs/work-options.js';
import { extractFile } from '../extraction/extract-file.js';
import type { ExtractedBatch } from '../extraction/extracted.js';
import { filesOfJob, isBeingIngested, updateFiles } from '../files/file-rows.js';
import { removeEntriesOfJob } from './delete-file.js';
import type { IngestDependencies } from './ingest-file.js';
import { moveToOwnJob } from './ingestion-outcomes.js';
import { createPlacer, storeItems } from './store-items.js';
import { withStoredSource } from './stored-source.js';

const MAX_READING_TIME = 30 * SECOND;
const MAX_ITEMS = 1000;
const MAX_TEXT_BYTES = MEGABYTE;
/** With the text of `BYTES_PER_COMMIT`, this keeps a commit short. */
const ITEMS_PER_COMMIT = 250;

/** What a file holds. Without `content`, it needs a job of its own. */
interface Reading {
  fileId: string;
  content?: ExtractedBatch;
}

class ContainerFullError extends Error {}

function sizeOf(content: ExtractedBatch | undefined): number {
  return sumBy(content?.items ?? [], (item) =>
    item.kind === 'row' ? item.json.length : item.content.length,
  );
}

function isUnread(file: FileRow): boolean {
  return isBeingIngested(file) && !file.is_extracted;
}

/** Resolves to all of the file's items, or to undefined if they are too many, or not quick to read. */
async function readSmallFile(
  dependencies: IngestDependencies,
  file: FileRow,
  signal: AbortSignal,
): Promise<ExtractedBatch | undefined> {
  try {
    return await withStoredSource(dependencies, file, signal, async (source) => {
      const whole: ExtractedBatch = { items: [], warnings: [] };
      for await (const { items, warnings, readerVersion } of extractFile(
        source,
        signal,
        MAX_READING_TIME,
      )) {
        whole.readerVersion ??= readerVersion;
        whole.items.push(...items);
        whole.warnings.push(...warnings);
        if (whole.items.length > MAX_ITEMS || sizeOf(whole) > MAX_TEXT_BYTES) return undefined;
      }
      return { ...whole, total: whole.items.length };
    });
  } catch (error) {
    if (signal.aborted || outageOf(error)) throw error;
    return undefined;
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
  for (const [at, file] of files.entries()) {
    const content = await readSmallFile(dependencies, file, signal);
    readings.push({ fileId: file.id, content });
    items += content?.items.length ?? 0;
    bytes += sizeOf(content);
    if (at < files.length - 1 && items < ITEMS_PER_COMMIT && bytes < BYTES_PER_COMMIT) continue;
    await commit(dependencies, job, readings);
    onProgress((stored += items), null);
    [readings, items, bytes] = [[], 0, 0];
  }
  onProgress(stored, stored);
}
