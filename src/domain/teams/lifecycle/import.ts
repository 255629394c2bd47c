import { createWriteStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import type { FileRow, JobRow } from '../../../adapters/database/tables.js';
import { indexBy } from '../../../common/collections.js';
import { BadItemError, StowageError } from '../../../common/errors.js';
import { newOrderedId } from '../../../common/ids.js';
import { MEGABYTE } from '../../../common/limits.js';
import { insertMissingLookups } from '../../content/objects/lookups.js';
import type { Change } from '../../core/containers/change.js';
import { getContainer, newContainerId, type Owner } from '../../core/containers/containers.js';
import { assertWithinStorage } from '../../core/containers/storage.js';
import { assertEdges, rejectPairs } from '../../core/entries/asserted-edges.js';
import { declaredEdgesOf, rejectionsOf } from '../../content/writes/declared-edges.js';
import type { EntryDraft } from '../../content/writes/entry-draft.js';
import { unescapeFileName } from '../../content/files/file-name.js';
import { listFiles } from '../../content/files/file-rows.js';
import { claimPrefix } from '../../content/files/prefix-claims.js';
import { withScratchFile } from '../../content/files/staging.js';
import { describeUpload } from '../../content/ingestion/describe-upload.js';
import type { FileAttributes } from '../../../contract/tools/upload-options.js';
import { addToJob, updateJob } from '../../core/jobs/job-queue.js';
import { changeForJob } from '../../core/jobs/job-runs.js';
import { CONTENT_STORED } from '../../core/jobs/job-types.js';
import { restoreSource } from '../../content/sources/source-transfers.js';
import { declareProfile } from '../../content/writes/declarations.js';
import { recordEvent, type Actor } from '../../core/feed/feed.js';
import type { ProgressOptions } from '../../core/jobs/work-options.js';
import {
  CHUNKS,
  ENTRIES,
  FILE_ATTRIBUTES,
  fileAttributesSchema,
  LOOKUPS,
  lookupSchema,
  PROFILES,
  profileSchema,
  REVIEWS,
  reviewSchema,
  SOURCES,
  sourceSchema,
  type ArchivedFile,
} from './archive/format.js';
import {
  BadArchiveError,
  inThreadIfLong,
  parseChunk,
  parseEntry,
  parserFor,
} from './archive/parse-lines.js';
import { withArchive, type ArchiveReader } from './archive/read-archive.js';
import {
  restoreChunks,
  restoreEdges,
  restoreEntries,
  restoreFile,
  restoreReviews,
  showRestoredFile,
} from './archive/restore-rows.js';
import { deleteAllRows } from './container-tables.js';
import {
  openContainer,
  createPausedContainer,
  type StartedTransfer,
  type TransferDependencies,
} from './target-container.js';
import { SHARED } from '../../core/containers/scopes.js';

const LINES_PER_COMMIT = 200;
const BYTES_PER_COMMIT = MEGABYTE;

/** One commit of an import. An archive always yields the same batches in the same order. */
interface ImportBatch {
  prepare?: () => Promise<void>;
  restore: (change: Change) => Promise<unknown>;
}

async function* inBatches<Line>(
  lines: AsyncIterable<{ line: Line; size: number }>,
): AsyncIterable<Line[]> {
  let [batch, bytes]: [Line[], number] = [[], 0];
  for await (const { line, size } of lines) {
    if (batch.push(line) < LINES_PER_COMMIT && (bytes += size) < BYTES_PER_COMMIT) continue;
    yield batch;
    [batch, bytes] = [[], 0];
  }
  if (batch.length > 0) yield batch;
}

/** Yields each file of the manifest with its source, tags and metadata. */
async function* filesOf(archive: ArchiveReader): AsyncIterable<[ArchivedFile, FileAttributes]> {
  const { files } = archive.manifest;
  if (new Set(files.map(({ id }) => id)).size < files.length)
    throw new BadArchiveError('it lists a file twice');
  const byId = indexBy(files, (file) => file.id);
  for await (const { line } of archive.lines(FILE_ATTRIBUTES, parserFor(fileAttributesSchema))) {
    const file = byId.get(line.id);
    if (byId.delete(line.id)) yield [file!, line];
  }
  // Older archives have no such lines, and their file names still have multipart escapes.
  for (const file of byId.values()) yield [{ ...file, name: unescapeFileName(file.name) }, {}];
}

async function* fileBatches(
  dependencies: TransferDependencies,
  job: JobRow,
  archive: ArchiveReader,
): AsyncIterable<ImportBatch> {
  for await (const [archived, attributes] of filesOf(archive)) {
    let file: FileRow;
    yield {
      prepare: () =>
        withScratchFile(dependencies.scratchFolder, async (path) => {
          await archive.unpack(archived.path, path);
          const { name, mimeType: statedType, filePath, citation } = archived;
          const upload = { localPath: path, name, statedType, path: filePath, citation };
          file = await describeUpload(job.container_id, archived.uploadedBy ?? '', upload);
          Object.assign(file, {
            id: archived.id,
            scope: archived.scope ?? SHARED,
            entry_id: archived.entryId ?? file.entry_id,
            uploaded_at: archived.uploadedAt,
            stored_by: archived.storedBy ?? null,
          });
          await dependencies.bytes.put({ containerId: job.container_id, fileId: file.id }, path);
        }),
      restore: (change) => restoreFile(change, file, archived, attributes),
    };
  }
}

/** Yields the batches of an import. Links come after all entries, so that their targets exist. */
async function* batchesOf(
  dependencies: TransferDependencies,
  job: JobRow,
  archive: ArchiveReader,
): AsyncIterable<ImportBatch> {
  for await (const { line } of archive.lines(PROFILES, parserFor(profileSchema))) {
    const { object, source, scope, ...declaration } = line;
    yield { restore: (change) => declareProfile(change, { object, source, scope }, declaration) };
  }
  const entries = (): AsyncIterable<{ line: EntryDraft; size: number }> =>
    archive.lines(ENTRIES, inThreadIfLong(job.container_id, parseEntry));
  const options = { jobId: job.id, hasChunks: archive.has(CHUNKS) };
  for await (const writes of inBatches(entries())) {
    yield { restore: (change) => restoreEntries(change, writes, options) };
  }
  yield* fileBatches(dependencies, job, archive);
  for await (const chunks of inBatches(
    archive.lines(CHUNKS, inThreadIfLong(job.container_id, parseChunk)),
  )) {
    yield { restore: (change) => restoreChunks(change, chunks, job.id) };
  }
  for await (const writes of inBatches(entries())) {
    const edges = writes.flatMap(({ id, links }) =>
      links.map(({ to, type, properties }) => ({ from_id: id, type, to_id: to, properties })),
    );
    yield {
      async restore(change) {
        await restoreEdges(change, edges);
        await rejectPairs(change, writes.flatMap(rejectionsOf));
        await assertEdges(change, writes.flatMap(declaredEdgesOf));
      },
    };
  }
  for await (const lookups of inBatches(archive.lines(LOOKUPS, parserFor(lookupSchema)))) {
    const rows = lookups.map(({ from, type, to }) => ({ from_id: from, type, to_id: to }));
    yield {
      async restore(change) {
        await insertMissingLookups(change, rows);
        await restoreEdges(
          change,
          rows.map((row) => ({ ...row, properties: '{}' })),
        );
      },
    };
  }
  for await (const reviews of inBatches(archive.lines(REVIEWS, parserFor(reviewSchema)))) {
    yield { restore: (change) => restoreReviews(change, reviews) };
  }
  for (const { scope = SHARED, ...claim } of archive.manifest.claims) {
    yield { restore: (change) => claimPrefix(change, { ...claim, scope }) };
  }
  for await (const { line } of archive.lines(SOURCES, parserFor(sourceSchema))) {
    yield { restore: (change) => restoreSource(change, line) };
  }
}

/** Commits each batch. The job's cursor counts them, so that none is restored twice. */
async function restoreArchive(
  dependencies: TransferDependencies,
  job: JobRow,
  archive: ArchiveReader,
  { signal, onProgress }: ProgressOptions,
): Promise<void> {
  let reached = 0;
  for await (const batch of batchesOf(dependencies, job, archive)) {
    signal.throwIfAborted();
    const position = reached++;
    if (position < Number(job.cursor)) continue;
    await batch.prepare?.();
    const stored = await changeForJob(dependencies.store, job, async (change, current) => {
      if (Number(current.cursor) !== position) throw new Error('Another attempt has taken over');
      await batch.restore(change);
      assertWithinStorage(change.container, dependencies.limits);
      await updateJob(change, current, { cursor: `${reached}` });
      return change.container.entry_count;
    });
    onProgress(stored, null);
  }
  await changeForJob(dependencies.store, job, async (change, current) => {
    for (const file of await listFiles(change.db, job.container_id, {})) {
      if (file.status === 'complete') await showRestoredFile(change, file);
    }
    await deleteAllRows(change.db, 'archives', job.container_id);
    await openContainer(change, current);
  });
}

/** Stores the archive's content and removes the archive. Resolves to the number of entries. */
export async function importArchive(
  dependencies: TransferDependencies,
  job: JobRow,
  options: ProgressOptions,
): Promise<number> {
  const { signal } = options;
  const key = { containerId: job.container_id, fileId: job.subject_id! };
  if (job.cursor !== CONTENT_STORED) {
    await withScratchFile(dependencies.scratchFolder, async (path) => {
      const stored = await dependencies.bytes.read(key);
      if (!stored) throw new BadArchiveError('it is missing from file storage');
      await pipeline(stored, createWriteStream(path), { signal });
      await withArchive(path, dependencies.limits, (archive) =>
        restoreArchive(dependencies, job, archive, options),
      );
    }).catch((error: unknown) => {
      throw error instanceof StowageError && error.status < 500
        ? new BadItemError('ARCHIVE_REFUSED', error.message)
        : error;
    });
  }
  await dependencies.bytes.remove(key);
  return (await getContainer(dependencies.store.db, job.container_id)).entry_count;
}

/** Validates the manifest, stores the archive, and creates the container and the job that fills it. */
export async function beginImport(
  { store, bytes, limits }: Omit<TransferDependencies, 'scratchFolder'>,
  { actor, ...owner }: Owner & { actor: Actor },
  path: string,
): Promise<StartedTransfer> {
  const {
    name,
    description = null,
    language,
  } = await withArchive(path, limits, async ({ manifest }) => manifest.container);
  const [containerId, id] = [newContainerId(), newOrderedId('imp')];
  const { size } = await stat(path);
  await bytes.put({ containerId, fileId: id }, path);
  return createPausedContainer(
    store,
    owner,
    { id: containerId, name, description, language },
    async (change) => {
      const jobId = await addToJob(change, { type: 'import', subjectId: id });
      await change.insertMany('archives', [
        {
          container_id: containerId,
          id,
          purpose: 'import',
          job_id: jobId,
          fingerprint: null,
          size,
          user_id: owner.userId,
          link: null,
          install_id: null,
          created_at: Date.now(),
          snapshot_at: null,
          completed_at: null,
        },
      ]);
      await recordEvent(change, containerId, { type: 'container.imported', actor });
      return jobId;
    },
  );
}
