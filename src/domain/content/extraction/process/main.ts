// The reader's process: reads the files that it is sent, one at a time, and answers in batches.
import { readFile } from 'node:fs/promises';
import { serve } from '../../../../adapters/processes/serve.js';
import { sumBy } from '../../../../common/collections.js';
import { MEGABYTE } from '../../../../common/limits.js';
import { setEarlierChunks } from '../earlier-chunks.js';
import { type ExtractedBatch, sizeOfItem, toUnreadable } from '../extracted.js';
import { readWholeFile } from '../read-file.js';
import type { SourceFile, StreamedExtraction } from '../extraction.js';
import { engineFor } from '../recognition/engine.js';
import { type Need, Recognition } from '../recognized.js';

// A batch is one commit, which must be short.
const BATCH_ITEMS = 500;
const BATCH_BYTES = 96 * 1024;
const MAX_WARNINGS = 50;
const SMALL_FILE_ITEMS = 1000;
const SMALL_FILE_TEXT = MEGABYTE;

async function* batchesOf(
  { pages, total, warnings }: StreamedExtraction,
  readerVersion: string,
): AsyncIterable<ExtractedBatch> {
  const shown = warnings.slice(0, MAX_WARNINGS);
  if (warnings.length > shown.length)
    shown.push(`${warnings.length - shown.length} more warnings.`);
  let batch: ExtractedBatch = { items: [], warnings: shown, total, readerVersion };
  let bytes = 0;
  for await (const items of pages) {
    for (const item of items) {
      const size = sizeOfItem(item);
      if (batch.items.length === BATCH_ITEMS || (bytes > 0 && bytes + size > BATCH_BYTES)) {
        yield batch;
        batch = { items: [], warnings: [], total };
        bytes = 0;
      }
      batch.items.push(item);
      bytes += size;
    }
  }
  yield batch;
}

/** Yields the file's batches, or else once what it needs recognized. */
async function* read(
  file: SourceFile,
  sent?: Buffer,
): AsyncIterable<ExtractedBatch | { needs: Need[] }> {
  process.title = `stowage reader ${file.path ?? ''}`;
  // Only its engine opens a picture or a recording, which may not fit in memory.
  const bytes = sent ?? (engineFor(file.mimeType) ? Buffer.alloc(0) : await readFile(file.path!));
  setEarlierChunks(file.earlierChunks);
  const recognition = new Recognition(file);
  const extraction = await readWholeFile(bytes, file, recognition);
  const { needs, readerVersion } = recognition;
  if (needs.length > 0) return yield { needs };
  try {
    yield* batchesOf(extraction, readerVersion);
  } catch (error) {
    throw toUnreadable(error);
  }
}

/** All of a file's items in one answer. Undefined if they are too many, or it needs recognition. */
async function readSmall({
  file,
  bytes,
}: {
  file: SourceFile;
  bytes: Uint8Array;
}): Promise<ExtractedBatch | undefined> {
  let whole: ExtractedBatch | undefined;
  let size = 0;
  // A copy, because the bytes that arrive are a view of the whole message.
  for await (const batch of read(file, Buffer.from(new Uint8Array(bytes).buffer))) {
    if ('needs' in batch) return undefined;
    size += sumBy(batch.items, sizeOfItem);
    if (whole) whole.items.push(...batch.items);
    else whole = batch;
    if (whole.items.length > SMALL_FILE_ITEMS || size > SMALL_FILE_TEXT) return undefined;
  }
  return whole && { ...whole, total: whole.items.length };
}

const api = { read: (file: SourceFile) => read(file), readSmall };

export type ReaderApi = typeof api;

// PDF.js leaves rejected promises for damaged objects. The pages that need them fail on their own.
process.on('unhandledRejection', () => {});
serve(api);
