// Commits uploads: each is a new file, a new version of one, or what its path has already.
import { isDeepStrictEqual } from 'node:util';
import type { FileRow } from '../../../adapters/database/tables.js';
import { groupBy, toSizedBatches } from '../../../common/collections.js';
import { StowageError } from '../../../common/errors.js';
import { MEGABYTE, type Limits } from '../../../common/limits.js';
import type { FileAttributes } from '../../../contract/tools/upload-options.js';
import type { Change } from '../../core/containers/change.js';
import { assertBacklogBelowLimit } from '../../core/containers/containers.js';
import { SHARED, type Scope } from '../../core/containers/scopes.js';
import { storageExceeded } from '../../core/containers/storage.js';
import { addToJob } from '../../core/jobs/job-queue.js';
import { assertNotBeingErased } from '../../core/jobs/job-scopes.js';
import { engineFor } from '../extraction/recognition/engine.js';
import { attributesOf, compositeOf } from '../files/file-entries.js';
import { cleanFileName } from '../files/file-name.js';
import { versionsAt } from '../files/file-paths.js';
import { getOwnFile, insertFileRows, updateFile, updateFiles } from '../files/file-rows.js';
import { addEntries } from '../writes/entry-changes.js';
import { beginFileDeletion } from './delete-file.js';
import { createStorageCheck } from './storage-check.js';
import { switchVersion } from './switch-version.js';

/** Files up to this size share a job, and that job takes up to so many bytes. */
const SMALL_FILE_BYTES = 256 * 1024;
const JOB_BYTES = 2 * MEGABYTE;

export interface NewFile {
  file: FileRow;
  attributes: FileAttributes;
}

export interface Added {
  result: 'added' | 'changed' | 'unchanged';
  /** The new file or, if unchanged, the one that the path has. */
  file: FileRow;
}

interface Plan extends Added, NewFile {
  /** The failed versions of its path, which it makes obsolete. */
  failed: FileRow[];
}

function isSmall({ size, mime_type: mimeType }: FileRow): boolean {
  return size <= SMALL_FILE_BYTES && engineFor(mimeType) === undefined;
}

/** Inserts files with their composites, and commits the jobs that will ingest them. */
export async function insertFiles(change: Change, added: NewFile[]): Promise<void> {
  await addEntries(
    change,
    added.map(({ file, attributes }) => compositeOf(file, attributes)),
  );
  const files = added.map(({ file }) => file);
  const pending = files.filter(({ status }) => status === 'pending');
  // A job's files have one scope, and no two of them replace the same file.
  const shares = (file: FileRow): boolean =>
    isSmall(file) && (file.path !== null || file.replaces_id === null);
  const sharing = [...groupBy(pending.filter(shares), (file) => file.scope).values()];
  const groups = [
    ...sharing.flatMap((some) => [...toSizedBatches(some, JOB_BYTES, (file) => file.size)]),
    ...pending.filter((file) => !shares(file)).map((file) => [file]),
  ];
  for (const group of groups) {
    const jobId = await addToJob(change, {
      type: 'ingest_file',
      fileId: group.length === 1 ? group[0]!.id : undefined,
      isLong: engineFor(group[0]!.mime_type) !== undefined,
      fileCount: group.length,
      subjects: [{ scope: group[0]!.scope }],
    });
    for (const file of group) file.job_id = jobId;
  }
  await insertFileRows(change, files);
}

/** Sets those of a file's columns of origin that differ. */
export async function updateOrigin(
  change: Change,
  file: FileRow,
  values: Partial<Pick<FileRow, 'stored_by' | 'source_version' | 'citation'>>,
): Promise<void> {
  if (isDeepStrictEqual({ ...file }, { ...file, ...values })) return;
  await updateFile(change, file, values);
}

/** What is stated in a new row, without the columns that it leaves empty. */
function statedOrigin({ stored_by, source_version, citation }: FileRow): Partial<FileRow> {
  return {
    ...(stored_by !== null && { stored_by }),
    ...(source_version !== null && { source_version }),
    ...(citation !== null && { citation }),
  };
}

/** Makes an upload with `replaces` the next version of that file. */
async function asSuccessor(change: Change, scope: Scope, uploaded: FileRow): Promise<FileRow> {
  const replaced = await getOwnFile(change, scope, uploaded.replaces_id!);
  const path = uploaded.path ?? replaced.path;
  if (replaced.path !== null && path !== replaced.path) {
    throw new StowageError('BAD_REQUEST', `replaces: that file has the path ${replaced.path}`);
  }
  return {
    ...uploaded,
    // A new version stays in its scope, also if a call without one uploads it.
    scope: replaced.scope,
    path,
    name: path === null ? uploaded.name : cleanFileName(path),
    ...(uploaded.content_hash === replaced.content_hash && statedOrigin(replaced)),
    ...statedOrigin(uploaded),
  };
}

function hasSameAttributes(file: FileRow, a: FileAttributes, b: FileAttributes): boolean {
  const stored = (attributes: FileAttributes): unknown => {
    const { source, tags, properties } = compositeOf(file, attributes);
    return [source, tags, { metadata: {}, ...(JSON.parse(properties!) as object) }];
  };
  return isDeepStrictEqual(stored(a), stored(b));
}

/** Decides what an upload is, given the versions that its path has. It changes nothing. */
async function plan(
  change: Change,
  { file, attributes: given }: NewFile,
  versions: FileRow[],
): Promise<Plan> {
  const namedId = file.replaces_id;
  const failed = versions.filter(({ status }) => status === 'failed');
  const latest = versions.findLast(({ status }) => status !== 'failed');
  const isNamedHere = versions.some(({ id }) => id === namedId);
  if (namedId !== null && latest && latest.id !== namedId) {
    const isAfterLatest = versions.findIndex(({ id }) => id === namedId) > versions.indexOf(latest);
    if (!isAfterLatest)
      throw new StowageError('CONFLICT', `replaces: ${file.path} is now ${latest.id}`);
  }
  const named = namedId && !isNamedHere ? await getOwnFile(change, undefined, namedId) : undefined;
  const donor = named ?? versions.at(-1);
  const attributes = { ...(donor && (await attributesOf(change.db, donor))), ...given };
  if (namedId === null && latest?.content_hash === file.content_hash) {
    // What came with a failed version does not count against the one in use.
    const stored = await attributesOf(change.db, latest);
    if (hasSameAttributes(latest, stored, { ...stored, ...given }))
      return { result: 'unchanged', file: latest, attributes, failed };
  }
  // A failed version may be all that links the path to a file that has none.
  const earlierId = (named ?? latest)?.id ?? versions[0]?.replaces_id ?? null;
  const result = donor ? 'changed' : 'added';
  return { result, file: { ...file, replaces_id: earlierId }, attributes, failed };
}

/**
 * Commits uploads whose bytes are stored. No two may have the same path. If one is refused, it
 * throws. `scope` is the uploader's.
 */
export async function addVersions(
  change: Change,
  scope: Scope,
  uploads: NewFile[],
  limits: Limits,
): Promise<Added[]> {
  const placed: NewFile[] = [];
  for (const { file, attributes } of uploads) {
    const own = { ...file, scope: scope ?? SHARED };
    placed.push({
      file: file.replaces_id ? await asSuccessor(change, scope, own) : own,
      attributes,
    });
  }
  const plans = new Map<NewFile, Plan>();
  const byScope = groupBy(placed, ({ file }) => file.scope);
  await assertNotBeingErased(change, [...byScope.keys()]);
  for (const [fileScope, some] of byScope) {
    const paths = some.flatMap(({ file }) => file.path ?? []);
    if (new Set(paths).size < paths.length)
      throw new StowageError('CONFLICT', 'Two uploads have the same path');
    const versions = await versionsAt(change, fileScope, paths);
    for (const upload of some)
      plans.set(upload, await plan(change, upload, versions.get(upload.file.path!) ?? []));
    const failed = some.flatMap((upload) => plans.get(upload)!.failed);
    if (failed.length > 0) await beginFileDeletion(change, failed);
  }

  const added: Plan[] = [];
  for (const [upload, planned] of plans) {
    if (planned.result !== 'unchanged') added.push(planned);
    else await updateOrigin(change, planned.file, statedOrigin(upload.file));
  }
  if (added.length > 0) assertBacklogBelowLimit(change.container, limits);
  await insertFiles(change, added);
  for (const { file } of added) await createStorageCheck(limits, storageExceeded)(change, file);
  await switchDownloads(
    change,
    added.map(({ file }) => file),
  );
  return placed.map((upload) => {
    const { result, file } = plans.get(upload)!;
    return { result, file };
  });
}

/** A version that is only stored for download has nothing to wait for. */
async function switchDownloads(change: Change, files: FileRow[]): Promise<void> {
  const ready = files.filter((file) => file.status === 'skipped' && file.replaces_id !== null);
  const replaced: FileRow[] = [];
  for (const file of ready) replaced.push(...(await switchVersion(change, file))!);
  await updateFiles(change, ready, { replaces_id: null });
  if (replaced.length > 0) await beginFileDeletion(change, replaced);
}
