// Puts a stored file, and what OCR and speech to text have made of it, on disk for its reader.
import { createWriteStream } from 'node:fs';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { ByteStore } from '../../../adapters/bytes/byte-store.js';
import type { Queryable } from '../../../adapters/database/database.js';
import type { FileRow } from '../../../adapters/database/tables.js';
import { BadItemError } from '../../../common/errors.js';
import { tableOptionsOf } from '../../../contract/tools/table-options.js';
import type { FileAttributes } from '../../../contract/tools/upload-options.js';
import type { SourceFile } from '../extraction/extraction.js';
import { enginesOf, type Recognizers } from '../extraction/recognition/engine.js';
import type { FinishedRange } from '../extraction/recognized.js';
import { attributesOf } from '../files/file-entries.js';
import { rangesOf } from '../files/file-ranges.js';
import { withScratchFile } from '../files/staging.js';
import { earlierChunksOf } from './earlier-text.js';

const RANGES_PER_QUERY = 20;

export interface SourceDependencies {
  store: { db: Queryable };
  bytes: ByteStore;
  recognizers: Recognizers;
  scratchFolder: string;
}

export async function openFileBytes(bytes: ByteStore, file: FileRow): Promise<Readable> {
  const stored = await bytes.read({ containerId: file.container_id, fileId: file.id });
  if (!stored) throw new BadItemError('FILE_MISSING', 'Its bytes are missing from file storage');
  return stored;
}

export async function saveFileBytes(
  bytes: ByteStore,
  file: FileRow,
  path: string,
  signal?: AbortSignal,
): Promise<void> {
  await pipeline(await openFileBytes(bytes, file), createWriteStream(path), { signal });
}

/** Yields each `FinishedRange` as a line of JSON, without parsing its result. */
async function* finishedRanges(db: Queryable, file: FileRow): AsyncIterable<string> {
  for (let after = 0; ;) {
    const rows = await rangesOf(db, file)
      .selectAll()
      .where('id', '>', after)
      .where('version', 'is not', null)
      .orderBy('id')
      .limit(RANGES_PER_QUERY)
      .execute();
    if (rows.length === 0) return;
    for (const { input, starts_at: start, ends_at: end, version, error, result } of rows) {
      const range: FinishedRange = {
        input,
        start,
        end,
        version: version!,
        error: error ?? undefined,
      };
      yield `${JSON.stringify(range).slice(0, -1)},"result":${result}}\n`;
    }
    after = rows.at(-1)!.id;
  }
}

/** What a reader needs to know about a file, besides its bytes. */
export async function sourceOf(
  { store: { db }, recognizers }: SourceDependencies,
  file: FileRow,
  attributes: FileAttributes,
): Promise<SourceFile> {
  return {
    name: file.name,
    mimeType: file.mime_type,
    engines: enginesOf(recognizers),
    earlierChunks: await earlierChunksOf(db, file),
    ...tableOptionsOf(attributes),
  };
}

export function withStoredSource<Result>(
  dependencies: SourceDependencies,
  file: FileRow,
  signal: AbortSignal,
  use: (source: SourceFile) => Promise<Result>,
): Promise<Result> {
  const {
    store: { db },
    bytes,
    scratchFolder,
  } = dependencies;
  return withScratchFile(scratchFolder, async (path) => {
    await saveFileBytes(bytes, file, path, signal);
    const source = { path, ...(await sourceOf(dependencies, file, await attributesOf(db, file))) };
    if (file.progress === null) return use(source);
    return withScratchFile(scratchFolder, async (resultsPath) => {
      await pipeline(finishedRanges(db, file), createWriteStream(resultsPath), { signal });
      return use({ ...source, resultsPath });
    });
  });
}
