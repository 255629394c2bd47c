import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import type { ByteStore } from '../../../adapters/bytes/byte-store.js';
import type { FileRow } from '../../../adapters/database/tables.js';
import { StowageError } from '../../../common/errors.js';
import { newEntryId, newOrderedId } from '../../../common/ids.js';
import type { Limits } from '../../../common/limits.js';
import { isoTime } from '../../../common/time.js';
import { changeContainer, type Change } from '../../core/containers/change.js';
import { assertBacklogBelowLimit } from '../../core/containers/containers.js';
import { performOnce } from '../../core/containers/idempotency.js';
import { storageExceeded } from '../../core/containers/storage.js';
import type { Store } from '../../core/containers/store.js';
import { addEntries } from '../writes/entry-changes.js';
import { describeUnreadType, detectFileType, storedOnly } from '../extraction/file-type.js';
import { engineFor } from '../extraction/recognition/engine.js';
import { addToJob } from '../../core/jobs/job-queue.js';
import type { UploadReceipt } from '../../../contract/tools/files.js';
import { attributesOf, compositeOf } from '../files/file-entries.js';
import { cleanFileName } from '../files/file-name.js';
import { getOwnFile, insertFileRow, storageUnavailable } from '../files/file-rows.js';
import { createStorageCheck } from './storage-check.js';
import type { FileAttributes, UploadOptions } from '../../../contract/tools/upload-options.js';
import { SHARED, type Scope, type ScopedContainer } from '../../core/containers/scopes.js';
import { assertNotBeingErased } from '../../core/jobs/job-scopes.js';

export interface StagedFile {
  /** A local copy of the bytes. */
  path: string;
  name: string;
  statedType?: string;
}

type Upload = StagedFile & UploadOptions;

async function hashUpload({
  path,
  name,
  replaces,
  statedType: _,
  scope: __,
  ...options
}: Upload): Promise<string> {
  const hash = createHash('sha256').update(
    JSON.stringify([name, replaces, ...Object.entries(options)]),
  );
  for await (const chunk of createReadStream(path)) hash.update(chunk as Buffer);
  return hash.digest('base64url');
}

export async function describeUpload(
  containerId: string,
  uploadedBy: string,
  upload: Upload,
): Promise<FileRow> {
  const name = cleanFileName(upload.name);
  const { size } = await stat(upload.path);
  if (size === 0) throw new StowageError('BAD_REQUEST', `${name} is empty`);
  const { mimeType, handling } = await detectFileType({ ...upload, name });
  if (handling === 'refuse') {
    throw new StowageError(
      'UNSUPPORTED_FILE_TYPE',
      `${name} is an executable, which is not accepted`,
    );
  }
  if (handling === 'store' && upload.replaces) {
    throw new StowageError(
      'BAD_REQUEST',
      `replaces: ${name} is download-only; delete the old file instead`,
    );
  }
  return {
    id: newOrderedId('file'),
    container_id: containerId,
    scope: SHARED,
    entry_id: newEntryId(),
    name,
    size,
    mime_type: mimeType,
    status: handling === 'store' ? 'skipped' : 'pending',
    stored_parts: 0,
    total_parts: null,
    is_extracted: 0,
    embedded_parts: 0,
    warnings: JSON.stringify(
      handling === 'store' ? [storedOnly(describeUnreadType(mimeType))] : [],
    ),
    error: null,
    replaces_id: upload.replaces ?? null,
    job_id: null,
    uploaded_by: uploadedBy,
    uploaded_at: Date.now(),
    deleted_at: null,
    reader_version: null,
    progress: null,
  };
}

/** Inserts a file with its composite. Resolves to the job that will ingest it, if it needs one. */
export async function insertFile(
  change: Change,
  file: FileRow,
  attributes: FileAttributes,
): Promise<string | undefined> {
  await addEntries(change, [compositeOf(file, attributes)]);
  const isPending = file.status === 'pending';
  const jobId = isPending
    ? await addToJob(change, {
        type: 'ingest_file',
        fileId: file.id,
        isLong: engineFor(file.mime_type) !== undefined,
        subjects: [{ scope: file.scope }],
      })
    : undefined;
  await insertFileRow(change, { ...file, job_id: jobId ?? null });
  return jobId;
}

async function recordFile(
  change: Change,
  uploaded: FileRow,
  { scope, ...given }: FileAttributes & { scope: Scope },
  limits: Limits,
): Promise<UploadReceipt> {
  const { id, name, size, replaces_id: replacedId } = uploaded;
  assertBacklogBelowLimit(change.container, limits);
  const replaced = replacedId === null ? undefined : await getOwnFile(change, scope, replacedId);
  // A new version stays in its scope, also if a call without one uploads it.
  const file = { ...uploaded, scope: replaced?.scope ?? scope ?? SHARED };
  await assertNotBeingErased(change, [file.scope]);
  const inherited = replaced ? await attributesOf(change.db, replaced) : {};
  const workflowId = await insertFile(change, file, { ...inherited, ...given });
  await createStorageCheck(limits, storageExceeded)(change, file);
  const processingStatus = workflowId ? 'pending' : 'skipped';
  return { id, name, size, uploadedAt: isoTime(file.uploaded_at), processingStatus, workflowId };
}

/**
 * Stores the bytes, then the row. A crash in between leaves only bytes, which garbage collection
 * removes.
 */
export async function uploadFile(
  { store, bytes, limits }: { store: Store; bytes: ByteStore; limits: Limits },
  uploader: ScopedContainer & { userId: string },
  upload: Upload,
  idempotencyKey?: string,
): Promise<UploadReceipt> {
  const containerId = uploader.container.id;
  const file = await describeUpload(containerId, uploader.userId, upload);
  const idempotency = idempotencyKey
    ? { key: idempotencyKey, requestHash: await hashUpload(upload) }
    : undefined;
  const key = { containerId, fileId: file.id };
  await bytes.put(key, upload.path).catch(storageUnavailable);
  try {
    const [receipt] = await changeContainer(store, containerId, (change) =>
      performOnce(change, [{ idempotency }], async () => [
        await recordFile(change, file, { ...upload, scope: uploader.scope }, limits),
      ]),
    );
    if (receipt!.id !== file.id) await bytes.remove(key);
    return receipt!;
  } catch (error) {
    // After any other error the commit may have happened, so the bytes must stay.
    if (error instanceof StowageError) await bytes.remove(key);
    throw error;
  }
}
