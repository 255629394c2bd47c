// The reader's process: reads the files that it is sent, one at a time, and answers in batches.
import { readFile } from 'node:fs/promises';
import { serve } from '../../../../adapters/processes/serve.js';
import { setEarlierChunks } from '../earlier-chunks.js';
import { type ExtractedBatch, toUnreadable } from '../extracted.js';
import { readWholeFile } from '../read-file.js';
import type { SourceFile, StreamedExtraction } from '../extraction.js';
import { engineFor } from '../recognition/engine.js';
import { type Need, Recognition } from '../recognized.js';

// A batch is one commit, which must be short.
const BATCH_ITEMS = 500;
const BATCH_BYTES = 96 * 1024;
const MAX_WARNINGS = 50;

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
      const size = Buffer.byteLength(item.kind === 'row' ? item.json : item.content);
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
async function* read(file: SourceFile): AsyncIterable<ExtractedBatch | { needs: Need[] }> {
  process.title = `stowage reader ${file.path}`;
  // Only its engine opens a picture or a recording, which may not fit in memory.
  const bytes = engineFor(file.mimeType) ? Buffer.alloc(0) : await readFile(file.path);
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

export type ReaderApi = { read: typeof read };

// PDF.js leaves rejected promises for damaged objects. The pages that need them fail on their own.
process.on('unhandledRejection', () => {});
serve({ read });
