import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import type { FileRow } from '../../../adapters/database/tables.js';
import { StowageError } from '../../../common/errors.js';
import { newEntryId, newOrderedId } from '../../../common/ids.js';
import { MEGABYTE } from '../../../common/limits.js';
import { faultOfPath, type Citation } from '../../../contract/tools/paths.js';
import { SHARED } from '../../core/containers/scopes.js';
import {
  describeUnreadType,
  detectFileType,
  detectTypeOfBytes,
  storedOnly,
} from '../extraction/file-type.js';
import { readerVersionOf } from '../extraction/reader-version.js';
import { MAX_UNPACKED_MEGABYTES } from '../extraction/limits.js';
import { engineFor } from '../extraction/recognition/engine.js';
import { cleanFileName } from '../files/file-name.js';

/** What a sync or a source knows about a version of a file. */
export interface Origin {
  /** Its own name for the version, such as an ETag. */
  sourceVersion?: string;
  citation?: Citation;
}

export interface Upload extends Origin {
  /** A local copy of the bytes. */
  localPath: string;
  /** Not used if there is a `path`. */
  name?: string;
  path?: string;
  statedType?: string;
  replaces?: string;
}

export function checkedPath(given: string): string {
  const path = given.normalize();
  const fault = faultOfPath(path);
  if (fault) throw new StowageError('BAD_REQUEST', `path ${fault}`);
  return path;
}

/** The columns for what the origin states. */
export function originColumns({
  sourceVersion,
  citation,
}: Origin): Partial<Pick<FileRow, 'source_version' | 'citation'>> {
  return {
    ...(sourceVersion !== undefined && { source_version: sourceVersion }),
    ...(citation && { citation: JSON.stringify({ url: citation.url, commit: citation.commit }) }),
  };
}

async function measure(
  chunks: AsyncIterable<Buffer> | Buffer[],
): Promise<{ size: number; hash: string }> {
  const hash = createHash('sha256');
  let size = 0;
  for await (const chunk of chunks) {
    hash.update(chunk);
    size += chunk.length;
  }
  return { size, hash: hash.digest('hex') };
}

/** A reader holds its whole file in memory. The engines for pictures and recordings do not. */
function whyTooLarge(mimeType: string, size: number): string | undefined {
  if (size <= MAX_UNPACKED_MEGABYTES * MEGABYTE || engineFor(mimeType)) return undefined;
  return `A file of over ${MAX_UNPACKED_MEGABYTES} MB is not read. Split it.`;
}

/** Checks an upload, and makes the row of a new file for it. `content` saves reading its bytes again. */
export async function describeUpload(
  containerId: string,
  uploadedBy: string,
  upload: Upload,
  content?: Buffer,
): Promise<FileRow> {
  const { localPath, statedType, replaces } = upload;
  const path = upload.path === undefined ? null : checkedPath(upload.path);
  const name = cleanFileName(path ?? upload.name ?? '');
  const { size, hash } = await measure(content ? [content] : createReadStream(localPath));
  if (size === 0) throw new StowageError('BAD_REQUEST', `${name} is empty`);
  const { mimeType, handling } = await (content
    ? detectTypeOfBytes(content, { name, statedType })
    : detectFileType({ path: localPath, name, statedType }));
  if (handling === 'refuse') {
    throw new StowageError(
      'UNSUPPORTED_FILE_TYPE',
      `${name} is an executable, which is not accepted`,
    );
  }
  const whyUnread =
    handling === 'store' ? describeUnreadType(mimeType) : whyTooLarge(mimeType, size);
  if (whyUnread && replaces) {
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
    path,
    content_hash: hash,
    stored_by: null,
    source_version: null,
    citation: null,
    ...originColumns(upload),
    size,
    mime_type: mimeType,
    status: whyUnread ? 'skipped' : 'pending',
    stored_parts: 0,
    total_parts: null,
    is_extracted: 0,
    embedded_parts: 0,
    warnings: JSON.stringify(whyUnread ? [storedOnly(whyUnread)] : []),
    error: null,
    replaces_id: replaces ?? null,
    job_id: null,
    uploaded_by: uploadedBy,
    uploaded_at: Date.now(),
    deleted_at: null,
    reader_version: handling === 'store' ? readerVersionOf([]) : null,
    progress: null,
    is_reread: 0,
  };
}
