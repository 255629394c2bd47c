import type { FileRow, JobRow } from '../../../adapters/database/tables.js';
import type { Limits } from '../../../common/limits.js';
import { toStorableText } from '../../../common/text.js';
import type { Change } from '../../core/containers/change.js';
import type { Store } from '../../core/containers/store.js';
import { addEntries } from '../writes/entry-changes.js';
import { countChunks, type NewEntry } from '../../core/entries/entry-rows.js';
import { extractFile } from '../extraction/extract-file.js';
import {
  UnreadableFileError,
  type ExtractedBatch,
  type ExtractedItem,
} from '../extraction/extracted.js';
import { updateJob } from '../../core/jobs/job-queue.js';
import { changeForJob } from '../../core/jobs/job-runs.js';
import { assignObject, fieldCapWarnings, objectIdsOfFile } from '../objects/file-objects.js';
import { BadItemError } from '../../../common/errors.js';
import type { ProgressOptions } from '../../core/jobs/work-options.js';
import { removeObsoleteEntries } from './delete-file.js';
import { chunkColumns, getComposite, type Composite } from '../files/file-entries.js';
import { earlierVersionsOf, getFile, updateFile, warningsOf } from '../files/file-rows.js';
import { createStorageCheck, doesNotFit, type StorageCheck } from './storage-check.js';
import { type SourceDependencies, withStoredSource } from './stored-source.js';

export interface IngestDependencies extends SourceDependencies {
  store: Store;
  limits: Limits;
}

function entryOf(
  file: FileRow,
  composite: Composite,
  item: ExtractedItem,
  position: number,
  objectIds: Map<string, string>,
): NewEntry {
  const isRow = item.kind === 'row';
  return {
    ...chunkColumns(composite, { ...item, fileName: file.name }),
    content: isRow ? item.json : toStorableText(item.content),
    content_type: isRow ? 'application/json' : item.contentType,
    object_id: isRow ? objectIds.get(item.sheet ?? '') : null,
    position,
    job_id: file.job_id,
  };
}

/** A batch, and where it stands in the file. */
interface PlacedBatch extends ExtractedBatch {
  firstPosition: number;
  /** The position of each table's first row, by sheet. */
  tableStarts: Map<string, number>;
}

/** Stores what of the batch lies past the file's checkpoint, so that no item is stored twice. */
async function storeBatch(
  change: Change,
  job: JobRow,
  { firstPosition, tableStarts, ...batch }: PlacedBatch,
  assertFits: StorageCheck,
): Promise<void> {
  const file = await getFile(change.db, job.container_id, job.file_id!);
  if (file.error !== null) return;
  const composite = await getComposite(change.db, file);
  const warnings = [...warningsOf(file), ...batch.warnings];
  // Only a table's first row claims an object, so that a resumed run cannot split the table.
  for (const [sheet, start] of tableStarts) {
    if (start < file.stored_parts) continue;
    const earlierVersions = await earlierVersionsOf(change.db, file);
    warnings.push(
      ...(await assignObject(change, file, { sheet, source: composite.source }, earlierVersions)),
    );
  }
  const objectIds = await objectIdsOfFile(change, file);
  const entries = batch.items
    .map((item, offset) => entryOf(file, composite, item, firstPosition + offset, objectIds))
    .slice(file.stored_parts - firstPosition);
  const storedItems = file.stored_parts + entries.length;
  const totalItems = batch.total ?? file.total_parts;
  const storedBefore = change.container.stored_bytes;
  await assertFits(change, file, { entries: await addEntries(change, entries), storedBefore });
  await countChunks(change, file.entry_id, entries.length, totalItems ?? storedItems);
  if (storedItems === totalItems) warnings.push(...(await fieldCapWarnings(change, file)));
  await updateFile(change, file, {
    stored_parts: storedItems,
    total_parts: totalItems,
    reader_version: batch.readerVersion ?? file.reader_version,
    warnings: JSON.stringify([...new Set(warnings)]),
  });
  await updateJob(change, job, { last_revision: change.container.revision });
}

/** A half-stored file resumes by position, which holds only if the same readers go on with it. */
async function startOverIfReadOtherwise(
  store: Store,
  job: JobRow,
  file: FileRow,
  { readerVersion }: ExtractedBatch,
): Promise<void> {
  if (file.stored_parts === 0 || !readerVersion || readerVersion === file.reader_version) return;
  const values = { stored_parts: 0, total_parts: null, warnings: '[]' };
  await changeForJob(store, job, (change) => updateFile(change, file, values));
  await removeObsoleteEntries(store, job.container_id, file.id);
}

async function storeItems(
  dependencies: IngestDependencies,
  job: JobRow,
  file: FileRow,
  { signal, onProgress }: ProgressOptions,
): Promise<number> {
  const { store, limits } = dependencies;
  return withStoredSource(dependencies, file, signal, async (source) => {
    const assertFits = createStorageCheck(limits, doesNotFit);
    let position = 0;
    let total = file.total_parts;
    const tableStarts = new Map<string, number>();
    for await (const batch of extractFile(source, signal)) {
      await startOverIfReadOtherwise(store, job, file, batch);
      for (const [offset, item] of batch.items.entries()) {
        if (item.kind !== 'row' || tableStarts.has(item.sheet ?? '')) continue;
        tableStarts.set(item.sheet ?? '', position + offset);
      }
      await changeForJob(store, job, (change, current) =>
        storeBatch(change, current, { ...batch, firstPosition: position, tableStarts }, assertFits),
      );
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
    changeForJob(store, job, async (change) => {
      const file = await getFile(change.db, job.container_id, job.file_id!);
      await updateFile(change, file, values);
      return file;
    });

  const file = await update({ status: 'processing' });
  options.onProgress(file.stored_parts, file.total_parts);
  if (file.is_extracted) return file.stored_parts;
  // An earlier attempt found this, and its worker died before the workflow learned of it.
  if (file.error !== null) throw new UnreadableFileError(file.error);
  // A retried job may begin before the entries of its earlier run are all removed.
  await removeObsoleteEntries(store, job.container_id, file.id, { signal: options.signal });
  try {
    const count = await storeItems(dependencies, job, file, options);
    await update({ is_extracted: 1 });
    return count;
  } catch (error) {
    if (error instanceof BadItemError)
      await update({ error: toStorableText(error.message), stored_parts: 0 });
    throw error;
  }
}
