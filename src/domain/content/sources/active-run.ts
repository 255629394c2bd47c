// What every step of a run starts from.
import type { ByteStore } from '../../../adapters/bytes/byte-store.js';
import type { Queryable } from '../../../adapters/database/database.js';
import type { SourceRow, SourceRunRow } from '../../../adapters/database/source-tables.js';
import type { JobRow } from '../../../adapters/database/tables.js';
import type { Outbound } from '../../../adapters/outbound/post.js';
import { openSource } from '../../../adapters/sources/open-source.js';
import { SourceError, type Source } from '../../../adapters/sources/source.js';
import { BadItemError } from '../../../common/errors.js';
import type { Limits } from '../../../common/limits.js';
import { SOURCE_FAILURES } from '../../../contract/jobs.js';
import { SOURCE_NEEDS } from '../../../contract/management/sources.js';
import type { SourceDefinition } from '../../../contract/source-kinds.js';
import type { Change } from '../../core/containers/change.js';
import { getContainer } from '../../core/containers/containers.js';
import type { Store } from '../../core/containers/store.js';
import { changeForJob, getStartedJob } from '../../core/jobs/job-runs.js';
import type { Secrets } from '../../core/secrets/secrets.js';
import { listPaths, type StoredPath } from '../files/file-paths.js';
import { storeFiles, type FileOperation, type FileOutcome } from '../ingestion/store-files.js';
import { listGrantedFolders } from './folder-grants.js';
import { credentialsRefOf, getSource, needsOf } from './source-rows.js';
import { getRun } from './source-runs.js';
import { targetOf } from './source-settings.js';

export interface RunDependencies {
  store: Store;
  bytes: ByteStore;
  secrets: Secrets;
  outbound: Outbound;
  limits: Limits;
  scratchFolder: string;
}

export interface ActiveRun extends RunDependencies {
  source: SourceRow;
  run: SourceRunRow;
  /** Commits only while the job is current and the source may still run. */
  commit<Result>(work: (change: Change) => Promise<Result>): Promise<Result>;
  /** Changes the source's files, under the same condition. */
  apply(operations: FileOperation[]): Promise<FileOutcome[]>;
}

async function assertMayRun(db: Queryable, source: SourceRow): Promise<void> {
  const [need] = await needsOf(db, source);
  if (need) throw new BadItemError('SOURCE_BLOCKED', SOURCE_NEEDS[need]);
}

/** Changes files as the source's own, which limits deletions and renames to those that it stored. */
export async function applyAsSource(
  dependencies: Pick<RunDependencies, 'store' | 'bytes' | 'limits'>,
  source: SourceRow,
  operations: FileOperation[],
  guard: (change: Change) => Promise<void>,
): Promise<FileOutcome[]> {
  if (operations.length === 0) return [];
  const container = await getContainer(dependencies.store.db, source.container_id);
  const uploader = { container, scope: source.scope || undefined, userId: source.created_by };
  return storeFiles(dependencies, uploader, operations, { storedBy: source.id, guard });
}

export async function loadRun(dependencies: RunDependencies, job: JobRow): Promise<ActiveRun> {
  const { store } = dependencies;
  const source = await getSource(store.db, job.container_id, job.subject_id!);
  await assertMayRun(store.db, source);
  return {
    ...dependencies,
    source,
    run: await getRun(store.db, source, job.id),
    commit: (work) =>
      changeForJob(store, job, async (change) => {
        await assertMayRun(change.db, source);
        return work(change);
      }),
    apply: (operations) =>
      applyAsSource(dependencies, source, operations, async ({ db }) => {
        await getStartedJob(db, job.id, job.run);
        await assertMayRun(db, source);
      }),
  };
}

/** Opens the source with its credentials for the length of the work. */
export async function withSource<Result>(
  { store, secrets, outbound, limits, source, commit }: ActiveRun,
  signal: AbortSignal,
  work: (opened: Source) => Promise<Result>,
): Promise<Result> {
  const { container_id: containerId } = source;
  // A change of the settings cancels the run. So, read in a commit of the run, these credentials
  // cannot be ones that were given for another address.
  const stored = source.uses_credentials
    ? await commit(({ db }) => secrets.get(db, credentialsRefOf(source)))
    : undefined;
  const definition = { ...targetOf(source), credentials: stored && (JSON.parse(stored) as object) };
  const opened = await openSource(definition as SourceDefinition, {
    outbound,
    roots: await listGrantedFolders(store.db, containerId),
    maxItemBytes: limits.restFile,
    containerId,
    signal,
  }).catch((error: unknown) => {
    if (!(error instanceof SourceError)) throw error;
    throw new BadItemError(error.code, SOURCE_FAILURES[error.code], { cause: error });
  });
  return work(opened).finally(() => opened.close());
}

/** The newest file at each path under the source's prefix, with paths relative to that. */
export async function listStoredPaths({ store, source }: ActiveRun): Promise<StoredPath[]> {
  const { container_id: containerId, scope, prefix } = source;
  const stored = await listPaths(store.db, containerId, { scope, prefix });
  return stored.map((file) => ({ ...file, path: file.path.slice(prefix.length) }));
}

/** How many more files a source may queue now. Half of the backlog is left to other writers. */
export async function roomInBacklog({ store, limits, source }: ActiveRun): Promise<number> {
  const { backlog } = await getContainer(store.db, source.container_id);
  return Math.max(0, Math.ceil(limits.backlog / 2) - backlog);
}
