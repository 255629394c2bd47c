import type { FileRow, JobRow } from '../../../adapters/database/tables.js';
import type { Limits } from '../../../common/limits.js';
import { toStorableText } from '../../../common/text.js';
import type { Store } from '../../core/containers/store.js';
import { extractFile } from '../extraction/extract-file.js';
import { UnreadableFileError, type ExtractedBatch } from '../extraction/extracted.js';
import type { SourceFile } from '../extraction/extraction.js';
import { updateJob } from '../../core/jobs/job-queue.js';
import { sha256 } from '../../../common/ids.js';
import { changeForJob } from '../../core/jobs/job-runs.js';
import { BadItemError } from '../../../common/errors.js';
import type { ProgressOptions } from '../../core/jobs/work-options.js';
import { removeObsoleteEntries } from './delete-file.js';
import { changeFile, updateFile } from '../files/file-rows.js';
import { createStorageCheck, doesNotFit } from './storage-check.js';
import { createPlacer, storeItems } from './store-items.js';
import { type SourceDependencies, withStoredSource } from './stored-source.js';

export interface IngestDependencies extends SourceDependencies {
  store: Store;
  limits: Limits;
}

async function startOver(store: Store, job: JobRow): Promise<void> {
  const values = { stored_parts: 0, total_parts: null, embedded_parts: 0, warnings: '[]' };
  await changeFile(store, job, (change, file) => updateFile(change, file, values));
  await removeObsoleteEntries(store, job.container_id, [job.file_id!]);
}

/** A half-stored file resumes by position, which holds only if the same readers go on with it. */
function isReadOtherwise(file: FileRow, { readerVersion }: ExtractedBatch): boolean {
  return file.stored_parts > 0 && Boolean(readerVersion) && readerVersion !== file.reader_version;
}

/**
 * The same holds for the earlier chunks that guide the cuts, which change if another version takes
 * over meanwhile. The job's cursor names those that the stored items were cut by.
 */
async function settleCuts(
  store: Store,
  job: JobRow,
  { earlierChunks = [] }: SourceFile,
): Promise<string | null> {
  const cursor = earlierChunks.length > 0 ? sha256(earlierChunks.join('\0')) : null;
  if (cursor === job.cursor) return cursor;
  // In this order: the cursor stops a late attempt, but must not vouch for what that has stored.
  await changeForJob(store, job, (change, current) =>
    updateJob(change, current, { cursor: 'unsettled' }),
  );
  await startOver(store, job);
  await changeForJob(store, job, (change, current) => updateJob(change, current, { cursor }));
  return cursor;
}

async function readAndStore(
  dependencies: IngestDependencies,
  job: JobRow,
  file: FileRow,
  { signal, onProgress }: ProgressOptions,
): Promise<number> {
  const { store, limits } = dependencies;
  return withStoredSource(dependencies, file, signal, async (source) => {
    const cursor = await settleCuts(store, job, source);
    const assertFits = createStorageCheck(limits, doesNotFit);
    let position = 0;
    let total = file.total_parts;
    const place = createPlacer();
    for await (const batch of extractFile(source, signal)) {
      if (isReadOtherwise(file, batch)) await startOver(store, job);
      const placed = place(batch);
      await changeFile(store, job, async (change, latest, current) => {
        if (current.cursor !== cursor) throw new Error('Another attempt has taken over');
        if (latest.error !== null) return;
        const addition = await storeItems(change, current, [{ file: latest, batch: placed }]);
        await assertFits(change, latest, addition);
      });
      position += batch.items.length;
      total = batch.total ?? total;
      onProgress(Math.max(position, file.stored_parts), total);
    }
    return position;
  });
}

/**
 * Turns the job's file into entries, and resolves to their number. If the file cannot be stored, its
 * row is marked with the cause, so that `removeObsoleteEntries` removes the entries it already has.
 */
export async function storeFileEntries(
  dependencies: IngestDependencies,
  job: JobRow,
  options: ProgressOptions,
): Promise<number> {
  const { store } = dependencies;
  const update = (values: Partial<FileRow>): Promise<FileRow> =>
    changeFile(store, job, async (change, file) => {
      await updateFile(change, file, values);
      return file;
    });

  const file = await update({ status: 'processing' });
  options.onProgress(file.stored_parts, file.total_parts);
  if (file.is_extracted) return file.stored_parts;
  // An earlier attempt found this, and its worker died before the workflow learned of it.
  if (file.error !== null) throw new UnreadableFileError(file.error);
  // A retried job may begin before the entries of its earlier run are all removed.
  await removeObsoleteEntries(store, job.container_id, [file.id], { signal: options.signal });
  try {
    const count = await readAndStore(dependencies, job, file, options);
    await update({ is_extracted: 1 });
    return count;
  } catch (error) {
    if (error instanceof BadItemError)
      await update({ error: toStorableText(error.message), stored_parts: 0 });
    throw error;
  }
}
