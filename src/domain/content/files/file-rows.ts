import { sql, type RawBuilder, type SelectQueryBuilder } from 'kysely';
import type { Queryable } from '../../../adapters/database/database.js';
import type {
  ContainerRow,
  FileRow,
  FileStatus,
  JobRow,
  Tables,
} from '../../../adapters/database/tables.js';
import { indexBy } from '../../../common/collections.js';
import { StowageError } from '../../../common/errors.js';
import { AFTER_ALL_PATHS, type Citation } from '../../../contract/tools/paths.js';
import type { Change } from '../../core/containers/change.js';
import { countUpdate } from '../../core/containers/storage.js';
import type { Store } from '../../core/containers/store.js';
import { changeForJob } from '../../core/jobs/job-runs.js';
import { entriesOf } from '../../core/entries/entry-lookup.js';
import { CONTENT_STORED, STARTED_STATES, UNFINISHED_STATES } from '../../core/jobs/job-types.js';
import { findTransferInProgress, type TransferInProgress } from '../../core/jobs/completeness.js';
import { updateFileVisibility } from '../objects/file-objects.js';
import { deleteRanges } from './file-ranges.js';
import {
  isOwnedBy,
  isVisibleTo,
  visibleTo,
  type Scope,
  type ScopedContainer,
} from '../../core/containers/scopes.js';

/** The columns that decide whether SQL sees a file's rows. */
const VISIBILITY = ['is_extracted', 'error', 'deleted_at', 'replaces_id'];

/** The container's files, without those being deleted. */
export function filesOf(
  db: Queryable,
  containerId: string,
): SelectQueryBuilder<Tables, 'files', object> {
  return db
    .selectFrom('files')
    .where('container_id', '=', containerId)
    .where('deleted_at', 'is', null);
}

export function hasPathPrefix(prefix: string): RawBuilder<boolean> {
  return sql`(files.path >= ${prefix} and files.path < ${prefix + AFTER_ALL_PATHS})`;
}

/** The files that an ingestion works on: its own, or the small ones that share it. */
export function filesOfJob(db: Queryable, job: JobRow, among?: string[]): Promise<FileRow[]> {
  const files = filesOf(db, job.container_id)
    .selectAll()
    .$if(among !== undefined, (query) => query.where('id', 'in', among!));
  return job.file_id === null
    ? files.where('job_id', '=', job.id).execute()
    : files.where('id', '=', job.file_id).execute();
}

export function fileNotFound(id: string): StowageError {
  return new StowageError('NOT_FOUND', `File ${id} not found`);
}

export function storageUnavailable(cause: unknown): never {
  throw new StowageError('UNAVAILABLE', 'File storage is unavailable; try again', { cause });
}

export function findFile(
  db: Queryable,
  containerId: string,
  id: string,
): Promise<FileRow | undefined> {
  return filesOf(db, containerId).selectAll().where('id', '=', id).executeTakeFirst();
}

export async function getFile(db: Queryable, containerId: string, id: string): Promise<FileRow> {
  const file = await findFile(db, containerId, id);
  if (!file) throw fileNotFound(id);
  return file;
}

/** To a call with a scope, another scope's file does not seem to exist. */
export async function getVisibleFile(
  db: Queryable,
  { container, scope }: ScopedContainer,
  id: string,
): Promise<FileRow> {
  const file = await getFile(db, container.id, id);
  if (!isVisibleTo(scope, file)) throw fileNotFound(id);
  return file;
}

/** A file that a call with this scope may replace or delete. */
export async function getOwnFile(
  { db, container }: Pick<Change, 'db' | 'container'>,
  scope: Scope,
  id: string,
): Promise<FileRow> {
  const file = await getVisibleFile(db, { container, scope }, id);
  if (isOwnedBy(scope, file)) return file;
  throw new StowageError(
    'FORBIDDEN',
    `File ${id} is shared, so a call with a scope cannot change it`,
  );
}

/**
 * The files that this one replaces, newest first. If it replaces an upload that never finished, it
 * also replaces that one's predecessor.
 */
export async function earlierVersionsOf(db: Queryable, file: FileRow): Promise<FileRow[]> {
  const earlier = file.replaces_id && (await findFile(db, file.container_id, file.replaces_id));
  return earlier ? [earlier, ...(await earlierVersionsOf(db, earlier))] : [];
}

/** Of a file's earlier versions, the one that searches see in full. */
export function versionInUse(earlierVersions: FileRow[]): FileRow | undefined {
  return earlierVersions.find(({ status }) => status === 'complete');
}

interface FileFilter {
  scope?: Scope;
  name?: string;
  pathPrefix?: string;
  cursor?: string;
  limit?: number;
}

/** Lists files, newest first. The cursor is the id of the last file already seen. */
export function listFiles(
  db: Queryable,
  containerId: string,
  { scope, name, pathPrefix, cursor, limit }: FileFilter,
): Promise<FileRow[]> {
  const files = filesOf(db, containerId);
  let query = files.selectAll().orderBy('id', 'desc');
  // The subquery keeps SQLite from reading the files of other scopes.
  if (scope !== undefined)
    query = query.where('id', 'in', files.select('id').where(visibleTo(scope)));
  if (name !== undefined) query = query.where('name', '=', name);
  if (pathPrefix) query = query.where(hasPathPrefix(pathPrefix));
  if (cursor !== undefined) query = query.where('id', '<', cursor);
  return (limit === undefined ? query : query.limit(limit)).execute();
}

/**
 * Overrides the status of a file that a copy or an import brings: it is complete only when that job
 * is.
 */
function duringTransfer(
  { status, job_id: jobId }: Pick<FileRow, 'status' | 'job_id'>,
  transfer: TransferInProgress | undefined,
): Partial<FileRow> | undefined {
  if (!transfer || status !== 'complete' || (jobId ?? transfer.id) !== transfer.id)
    return undefined;
  if (UNFINISHED_STATES.includes(transfer.state))
    return { status: 'processing', job_id: transfer.id };
  if (transfer.cursor === CONTENT_STORED) return undefined;
  return { status: 'failed', job_id: transfer.id, error: transfer.error };
}

export async function countFiles(
  db: Queryable,
  { container, scope }: ScopedContainer,
): Promise<Record<FileStatus, number>> {
  const transfer = await findTransferInProgress(db, container);
  const rows = await filesOf(db, container.id)
    .select(({ fn }) => ['status', fn.countAll<number>().as('files')])
    // Grouping by scope first makes SQLite take that index.
    .$if(scope !== undefined, (query) => query.where(visibleTo(scope)).groupBy('scope'))
    .groupBy('status')
    .$if(transfer !== undefined, (query) => query.select('job_id').groupBy('job_id'))
    .execute();
  const counts = { pending: 0, processing: 0, complete: 0, skipped: 0, failed: 0 };
  for (const { status, job_id = null, files } of rows) {
    counts[duringTransfer({ status, job_id }, transfer)?.status ?? status] += files;
  }
  return counts;
}

/** Sets the same values on files of one scope. */
export async function updateFiles(
  change: Change,
  files: FileRow[],
  values: Partial<FileRow>,
): Promise<void> {
  if (!files[0]) return;
  for (const file of files) {
    countUpdate(change, 'files', file, values);
    Object.assign(file, values);
  }
  const ids = files.map(({ id }) => id);
  await change.db
    .updateTable('files')
    .set(values)
    .where('container_id', '=', change.container.id)
    .where('id', 'in', ids)
    .execute();
  if (VISIBILITY.some((column) => column in values))
    await updateFileVisibility(change, files[0].scope);
}

export function updateFile(change: Change, file: FileRow, values: Partial<FileRow>): Promise<void> {
  return updateFiles(change, [file], values);
}

/** Gives each of two files the other's id. What was to replace the first still does. */
export async function exchangeIds(change: Change, first: FileRow, second: FileRow): Promise<void> {
  const files = change.db.updateTable('files').where('container_id', '=', change.container.id);
  const parked = `${first.id} `;
  const moves = [
    [first.id, parked],
    [second.id, first.id],
    [parked, second.id],
  ] as const;
  for (const [from, id] of moves) await files.set({ id }).where('id', '=', from).execute();
  await files.set({ replaces_id: second.id }).where('replaces_id', '=', first.id).execute();
  [first.id, second.id] = [second.id, first.id];
}

/** Changes the job's file, if this run of the job is still current. */
export function changeFile<Result>(
  store: Store,
  job: JobRow,
  work: (change: Change, file: FileRow, current: JobRow) => Promise<Result>,
): Promise<Result> {
  return changeForJob(store, job, async (change, current) =>
    work(change, await getFile(change.db, job.container_id, job.file_id!), current),
  );
}

export function isBeingIngested(file: Pick<FileRow, 'status'>): boolean {
  return file.status === 'pending' || file.status === 'processing';
}

export function warningsOf(file: FileRow): string[] {
  return JSON.parse(file.warnings) as string[];
}

export function citationOf({ citation }: Pick<FileRow, 'citation'>): Citation | undefined {
  return citation === null ? undefined : (JSON.parse(citation) as Citation);
}

/** `delay` is the stored failure that is holding up its job. */
export type FileState = FileRow & { chunkCount: number; delay?: string | null };

async function delaysOf(db: Queryable, containerId: string): Promise<Map<unknown, string | null>> {
  const delayed = await db
    .selectFrom('jobs')
    .select(['id', 'error'])
    .where('state', 'in', STARTED_STATES)
    .where('container_id', '=', containerId)
    .where('error', 'is not', null)
    .execute();
  return new Map(delayed.map(({ id, error }) => [id, error]));
}

/** Adds each file's chunk count, what delays it, and the status of the copy or import that is bringing it. */
export async function fileStatesOf(
  db: Queryable,
  container: ContainerRow,
  stored: FileRow[],
): Promise<FileState[]> {
  const transfer = await findTransferInProgress(db, container);
  const files = stored.map((file) => ({ ...file, ...duringTransfer(file, transfer) }));
  const compositeIds = files.map((file) => file.entry_id);
  const rows = await entriesOf(db, container.id)
    .select(['id', 'chunk_count'])
    .where('id', 'in', compositeIds)
    .execute();
  const composites = indexBy(rows, (row) => row.id);
  const delays = files.some(isBeingIngested) ? await delaysOf(db, container.id) : undefined;
  return files.map((file) => ({
    ...file,
    delay: delays?.get(file.job_id),
    chunkCount: composites.get(file.entry_id)?.chunk_count ?? 0,
  }));
}

export async function countEmbeddedParts(
  change: Change,
  fileId: string,
  added: number,
): Promise<void> {
  const file = await findFile(change.db, change.container.id, fileId);
  if (!file) return;
  const embedded = Math.min(file.embedded_parts + added, file.stored_parts);
  await updateFile(change, file, { embedded_parts: embedded });
}

/** Attributes all the container's files to this user. */
export async function transferFiles({ db, container }: Change, userId: string): Promise<void> {
  await db
    .updateTable('files')
    .set({ uploaded_by: userId })
    .where('container_id', '=', container.id)
    .execute();
}

export function insertFileRows(change: Change, files: FileRow[]): Promise<void> {
  return change.insertMany('files', files);
}

export async function deleteFileRows(change: Change, ids: string[]): Promise<void> {
  const { db, container } = change;
  for (const id of ids) await deleteRanges(change, { container_id: container.id, id });
  await db
    .deleteFrom('files')
    .where('container_id', '=', container.id)
    .where('id', 'in', ids)
    .execute();
}
