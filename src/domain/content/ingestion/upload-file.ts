import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import type { ByteStore } from '../../../adapters/bytes/byte-store.js';
import type { FileRow } from '../../../adapters/database/tables.js';
import { StowageError } from '../../../common/errors.js';
import type { Limits } from '../../../common/limits.js';
import { isoTime } from '../../../common/time.js';
import type { UploadReceipt } from '../../../contract/tools/files.js';
import type { UploadOptions } from '../../../contract/tools/upload-options.js';
import { type Change, changeContainer } from '../../core/containers/change.js';
import { performOnce } from '../../core/containers/idempotency.js';
import type { ScopedContainer } from '../../core/containers/scopes.js';
import type { Store } from '../../core/containers/store.js';
import { storageUnavailable } from '../files/file-rows.js';
import { addVersions, type Added } from './add-versions.js';
import { describeUpload, type Origin } from './describe-upload.js';

export interface StagedFile {
  /** A local copy of the bytes. */
  localPath: string;
  name: string;
  statedType?: string;
}

export interface UploadDependencies {
  store: Store;
  bytes: ByteStore;
  limits: Limits;
}

export type Uploader = ScopedContainer & { userId: string };

type Upload = StagedFile & UploadOptions & Origin;

async function hashUpload({
  localPath,
  name,
  replaces,
  statedType: _,
  scope: __,
  ...options
}: Upload): Promise<string> {
  const hash = createHash('sha256').update(
    JSON.stringify([name, replaces, ...Object.entries(options)]),
  );
  // A request that names a URL is the same whatever that URL has served.
  if (options.citation) return hash.digest('base64url');
  for await (const chunk of createReadStream(localPath)) hash.update(chunk as Buffer);
  return hash.digest('base64url');
}

function receiptOf({ result, file }: Added): UploadReceipt {
  return {
    id: file.id,
    name: file.name,
    ...(file.path !== null && { path: file.path }),
    size: file.size,
    uploadedAt: isoTime(file.uploaded_at),
    processingStatus: file.status,
    ...(result === 'unchanged' && { unchanged: true }),
    workflowId: file.job_id ?? undefined,
  };
}

/**
 * Stores a file's bytes, then runs the change that adds its row. A crash in between leaves only
 * bytes, which garbage collection removes.
 */
export async function commitWithBytes<Result>(
  { store, bytes }: UploadDependencies,
  file: FileRow,
  localPath: string,
  work: (change: Change) => Promise<Result>,
): Promise<Result> {
  const key = { containerId: file.container_id, fileId: file.id };
  await bytes.put(key, localPath).catch(storageUnavailable);
  try {
    return await changeContainer(store, file.container_id, work);
  } catch (error) {
    // After any other error the commit may have happened, so the bytes must stay.
    if (error instanceof StowageError) await bytes.remove(key);
    throw error;
  }
}

export async function uploadFile(
  dependencies: UploadDependencies,
  { container: { id: containerId }, scope, userId }: Uploader,
  upload: Upload,
  idempotencyKey?: string,
): Promise<UploadReceipt> {
  const file = await describeUpload(containerId, userId, upload);
  const idempotency = idempotencyKey
    ? { key: idempotencyKey, requestHash: await hashUpload(upload) }
    : undefined;
  const { bytes, limits } = dependencies;
  const [receipt] = await commitWithBytes(dependencies, file, upload.localPath, (change) =>
    performOnce(change, [{ idempotency }], async () =>
      (await addVersions(change, scope, [{ file, attributes: upload }], limits)).map(receiptOf),
    ),
  );
  if (receipt!.id !== file.id) await bytes.remove({ containerId, fileId: file.id });
  return receipt!;
}
