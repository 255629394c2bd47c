import type { ByteKey } from '../../adapters/bytes/byte-store.js';
import type { Queryable } from '../../adapters/database/database.js';
import type { EntryRow, FileRow } from '../../adapters/database/tables.js';
import { isoTime } from '../../common/time.js';
import type { ResourceLink } from '../../contract/tools/entries.js';
import type { FileSummary } from '../../contract/tools/files.js';
import {
  citationOf,
  findFile,
  warningsOf,
  type FileState,
} from '../../domain/content/files/file-rows.js';
import { SHARED } from '../../domain/core/containers/scopes.js';
import { presentProgress } from './file-progress.js';

export const FILE_URI_TEMPLATE = 'wire://container/{containerId}/file/{fileId}';

/** A file's path, and where it was fetched from. */
export function originOf({
  path,
  citation,
}: Pick<FileRow, 'path' | 'citation'>): Pick<FileSummary, 'path' | 'url' | 'commit'> {
  return { ...(path && { path }), ...citationOf({ citation }) };
}

export function presentFile(file: FileState, showsCauses = false): FileSummary {
  const progress = presentProgress(file, showsCauses);
  const warnings = warningsOf(file);
  const hasEnded = file.status === 'complete' || file.status === 'skipped';
  return {
    id: file.id,
    name: file.name,
    ...originOf(file),
    ...(file.scope !== SHARED && { scope: file.scope }),
    size: file.size,
    mimeType: file.mime_type,
    uploadedAt: isoTime(file.uploaded_at),
    processingStatus: file.status,
    chunkCount: hasEnded ? file.chunkCount : null,
    entryId: file.entry_id,
    ...(file.replaces_id && { replaces: file.replaces_id }),
    ...(file.job_id && { workflowId: file.job_id }),
    ...(progress && { progress }),
    ...(file.reader_version && { readerVersion: file.reader_version }),
    ...(file.error && { error: file.error }),
    ...(warnings.length > 0 && { warnings }),
  };
}

/** The file as an MCP resource. */
export function presentFileResource(file: FileRow): Omit<ResourceLink, 'type'> {
  const uri = `wire://container/${file.container_id}/file/${file.id}`;
  return { uri, name: file.name, mimeType: file.mime_type, size: file.size };
}

export function parseFileUri(uri: string): ByteKey | undefined {
  const [, containerId, fileId] = /^wire:\/\/container\/(\w+)\/file\/(\w+)$/.exec(uri) ?? [];
  return containerId && fileId ? { containerId, fileId } : undefined;
}

/** For a file's composite, the link to the file. Empty for any other entry. */
export async function resourceLinkOf(
  db: Queryable,
  entry: EntryRow,
): Promise<{ resource_link?: ResourceLink }> {
  const file = entry.file_id && (await findFile(db, entry.container_id, entry.file_id));
  return file ? { resource_link: { type: 'resource_link', ...presentFileResource(file) } } : {};
}
