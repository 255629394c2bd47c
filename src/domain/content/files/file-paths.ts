// A path names one file in its scope. Its versions form a chain by `replaces_id`: first the one in
// use, then those that are being ingested or have failed.
import type { SelectQueryBuilder } from 'kysely';
import type { Queryable } from '../../../adapters/database/database.js';
import type { FileRow, FileStatus, Tables } from '../../../adapters/database/tables.js';
import { groupBy } from '../../../common/collections.js';
import type { Change } from '../../core/containers/change.js';
import { filesOf, hasPathPrefix } from './file-rows.js';

type Version = Pick<FileRow, 'id' | 'replaces_id'>;

/** The newest version of a path. */
export interface StoredPath {
  path: string;
  fileId: string;
  size: number;
  /** SHA-256, in hex. */
  contentHash: string;
  sourceVersion: string | null;
  storedBy: string | null;
  status: FileStatus;
  error: string | null;
  jobId: string | null;
}

/** Sorts files so that each comes after those that it replaces. */
export function oldestVersionFirst<File extends Version>(files: File[]): File[] {
  const replacedBy = new Map(files.map((file) => [file.id, file.replaces_id]));
  const depthOf = (id: string | null | undefined): number =>
    id ? 1 + depthOf(replacedBy.get(id)) : 0;
  return files.toSorted((a, b) => depthOf(a.id) - depthOf(b.id));
}

/** With a plain condition on the scope, SQLite would read all the scope's files. */
function filesIn(
  db: Queryable,
  containerId: string,
  scope: string,
): SelectQueryBuilder<Tables, 'files', object> {
  return filesOf(db, containerId).where(({ eb }) => eb(eb('scope', '||', ''), '=', scope));
}

/** The versions at each of these paths, oldest first. */
export async function versionsAt(
  { db, container }: Change,
  scope: string,
  paths: string[],
): Promise<Map<string, FileRow[]>> {
  if (paths.length === 0) return new Map();
  const files = await filesIn(db, container.id, scope)
    .selectAll()
    .where('path', 'in', paths)
    .execute();
  return groupBy(oldestVersionFirst(files), (file) => file.path!);
}

/** Lists the paths that start with the prefix, in byte order. */
export async function listPaths(
  db: Queryable,
  containerId: string,
  { scope, prefix }: { scope: string; prefix: string },
): Promise<StoredPath[]> {
  const rows = await filesIn(db, containerId, scope)
    .select(['id', 'replaces_id', 'path', 'size', 'status', 'error', 'job_id'])
    .select(['content_hash', 'source_version', 'stored_by'])
    .where(hasPathPrefix(prefix))
    .orderBy('path')
    .execute();
  const replaced = new Set(rows.map((row) => row.replaces_id));
  return rows
    .filter((row) => !replaced.has(row.id))
    .map((row) => ({
      path: row.path!,
      fileId: row.id,
      size: row.size,
      contentHash: row.content_hash!,
      sourceVersion: row.source_version,
      storedBy: row.stored_by,
      status: row.status,
      error: row.error,
      jobId: row.job_id,
    }));
}

/** Hands what one sync or source has stored under a prefix to another, or with null to nobody. */
export async function reassignFiles(
  { db, container }: Change,
  from: string,
  to: string | null,
  prefix = '',
): Promise<void> {
  await db
    .updateTable('files')
    .set({ stored_by: to })
    .where('container_id', '=', container.id)
    .where(hasPathPrefix(prefix))
    .where('stored_by', '=', from)
    .execute();
}
