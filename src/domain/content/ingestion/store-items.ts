// Turns what a reader yields into entries.
import type { FileRow, JobRow } from '../../../adapters/database/tables.js';
import { toStorableText } from '../../../common/text.js';
import type { Change } from '../../core/containers/change.js';
import { countChunks, type NewEntry } from '../../core/entries/entry-rows.js';
import { hideRevisions } from '../../core/entries/hidden-entries.js';
import { keepChunks } from '../../core/entries/kept-chunks.js';
import { updateJob } from '../../core/jobs/job-queue.js';
import type { ExtractedBatch, ExtractedItem } from '../extraction/extracted.js';
import { chunkColumns, compositesOf, type Composite } from '../files/file-entries.js';
import { earlierVersionsOf, versionInUse, updateFile, warningsOf } from '../files/file-rows.js';
import { assignObject, fieldCapWarnings, objectIdsOfFile } from '../objects/file-objects.js';
import { profileKeptRows } from '../objects/record-changes.js';
import { addEntries } from '../writes/entry-changes.js';
import type { Addition } from './storage-check.js';

/** A batch, and where it stands in the file. */
export interface PlacedBatch extends ExtractedBatch {
  firstPosition: number;
  /** The position of each table's first row, by sheet. */
  tableStarts: Map<string, number>;
}

export interface FileBatch {
  file: FileRow;
  batch: PlacedBatch;
}

/** What a batch adds to its file. */
interface Prepared extends FileBatch {
  added: NewEntry[];
  /** Those that the version in use has. */
  kept: NewEntry[];
  warnings: string[];
}

/** Places the batches of one file, which must be passed in order. */
export function createPlacer(): (batch: ExtractedBatch) => PlacedBatch {
  let position = 0;
  const tableStarts = new Map<string, number>();
  return (batch) => {
    const firstPosition = position;
    for (const item of batch.items) {
      if (item.kind === 'row' && !tableStarts.has(item.sheet ?? ''))
        tableStarts.set(item.sheet ?? '', position);
      position++;
    }
    return { ...batch, firstPosition, tableStarts };
  };
}

function entryOf(
  file: FileRow,
  composite: Composite,
  item: ExtractedItem,
  position: number,
  objectIds: Map<string, string> | undefined,
): NewEntry {
  const isRow = item.kind === 'row';
  return {
    ...chunkColumns(composite, { ...item, fileName: file.name }),
    content: isRow ? item.json : toStorableText(item.content),
    content_type: isRow ? 'application/json' : item.contentType,
    object_id: isRow ? objectIds?.get(item.sheet ?? '') : null,
    position,
    job_id: file.job_id,
  };
}

async function prepare(
  change: Change,
  { file, batch }: FileBatch,
  composite: Composite,
): Promise<Prepared> {
  const { items, firstPosition, tableStarts } = batch;
  const warnings = [...warningsOf(file), ...batch.warnings];
  const earlierVersions = await earlierVersionsOf(change.db, file);
  // Only a table's first row claims an object, so that a resumed run cannot split the table.
  for (const [sheet, start] of tableStarts) {
    if (start < file.stored_parts) continue;
    warnings.push(
      ...(await assignObject(change, file, { sheet, source: composite.source }, earlierVersions)),
    );
  }
  const objectIds = tableStarts.size > 0 ? await objectIdsOfFile(change, file) : undefined;
  const entries = items
    .map((item, offset) => entryOf(file, composite, item, firstPosition + offset, objectIds))
    .slice(file.stored_parts - firstPosition);
  const inUse = versionInUse(earlierVersions);
  const kept = inUse ? await keepChunks(change, inUse.entry_id, entries) : new Set<NewEntry>();
  const added = entries.filter((entry) => !kept.has(entry));
  return { file, batch, added, kept: [...kept], warnings };
}

async function advance(
  change: Change,
  { file, batch, added, kept, warnings }: Prepared,
): Promise<void> {
  const storedItems = file.stored_parts + added.length + kept.length;
  const totalItems = batch.total ?? file.total_parts;
  await profileKeptRows(change, kept);
  await countChunks(change, file.entry_id, added.length, totalItems ?? storedItems);
  if (storedItems === totalItems && batch.tableStarts.size > 0)
    warnings.push(...(await fieldCapWarnings(change, file)));
  await updateFile(change, file, {
    stored_parts: storedItems,
    total_parts: totalItems,
    reader_version: batch.readerVersion ?? file.reader_version,
    embedded_parts: file.embedded_parts + kept.length,
    warnings: JSON.stringify([...new Set(warnings)]),
  });
}

/**
 * Stores what of each batch lies past its file's checkpoint, so that no item is stored twice. The
 * entries of a file that replaces another stay hidden until `switchVersion`.
 */
export async function storeItems(
  change: Change,
  job: JobRow,
  batches: FileBatch[],
): Promise<Addition> {
  const composites = await compositesOf(
    change.db,
    batches.map(({ file }) => file),
  );
  const prepared: Prepared[] = [];
  for (const each of batches)
    prepared.push(await prepare(change, each, composites.get(each.file.entry_id)!));
  const storedBefore = change.container.stored_bytes;
  const entries = await addEntries(
    change,
    prepared.flatMap(({ added }) => added),
  );
  let next = 0;
  for (const each of prepared) {
    const revisions = entries.slice(next, (next += each.added.length)).map((row) => row.revision);
    if (each.file.replaces_id !== null) await hideRevisions(change, each.file.entry_id, revisions);
    await advance(change, each);
  }
  await updateJob(change, job, { last_revision: change.container.revision });
  return { entries, storedBefore, keepsChunks: prepared.some(({ kept }) => kept.length > 0) };
}
