import { getSearchState, type SearchState } from '../../content/search/indexing/search-state.js';
import { deleteContainerRow } from '../../core/containers/containers.js';
import { setExpiresAt, updateListing } from '../../core/containers/updates.js';
import { deleteAnonymousOwner } from '../membership/delete-organization.js';
import type { JobRow } from '../../../adapters/database/tables.js';
import { deleteContainerInstalls } from '../agents/installs/container-events.js';
import { StowageError } from '../../../common/errors.js';
import type { Change } from '../../core/containers/change.js';
import { deleteJobs, listJobs, unfinishedJobs } from '../../core/jobs/job-lookup.js';
import { addToJob, updateJob } from '../../core/jobs/job-queue.js';
import { changeForJob } from '../../core/jobs/job-runs.js';
import { CONTENT_STORED, UNFINISHED_STATES } from '../../core/jobs/job-types.js';
import { dropDerivedDatabases } from '../../content/sql/derived-files.js';
import type { ByteStore } from '../../../adapters/bytes/byte-store.js';
import type { SearchIndex } from '../../../adapters/search-index/search-index.js';
import type { Store } from '../../core/containers/store.js';
import type { WorkOptions } from '../../core/jobs/work-options.js';
import { addUsage } from '../usage/daily-usage.js';
import { CONTAINER_TABLES, deleteAllRows, deleteSomeRows } from './container-tables.js';

/** Steps are found through their jobs, and the purge's own job stays to the end. */
const TABLES = CONTAINER_TABLES.filter((name) => name !== 'jobs' && name !== 'job_steps');
const JOBS_PER_DELETION = 200;

/** Hides the container from every caller, cancels its other jobs, and queues the job that deletes it. */
export async function beginPurge(change: Change): Promise<string> {
  const { container } = change;
  const jobs = await unfinishedJobs(change.db, container.id);
  const begun = jobs.find((job) => job.type === 'purge');
  if (begun) return begun.id;
  await deleteContainerInstalls(change);
  setExpiresAt(change, 0);
  updateListing(change, { is_listed: 0 });
  for (const job of jobs) {
    await updateJob(change, job, { state: 'cancelled', finished_at: Date.now() });
    change.afterCommit((events) => events.emit('jobEnded', job));
  }
  return addToJob(change, { type: 'purge' });
}

/** Begins a purge, unless the container is being copied: its owner would be left with neither. */
export async function requestPurge(change: Change): Promise<string> {
  const copies = await change.db
    .selectFrom('jobs')
    .select('cursor')
    .where('state', 'in', UNFINISHED_STATES)
    .where((where) => where.and({ type: 'copy', subject_id: change.container.id }))
    .execute();
  if (copies.every(({ cursor }) => cursor === CONTENT_STORED)) return beginPurge(change);
  throw new StowageError(
    'CONFLICT',
    'The container is being copied; delete it once the copy is whole',
  );
}

/** Moves the container's usage into its organization's totals, without the container's id. */
async function mergeUsage(change: Change): Promise<void> {
  const rows = await change.db
    .selectFrom('daily_usage')
    .selectAll()
    .where('container_id', '=', change.container.id)
    .execute();
  for (const row of rows) await addUsage(change, { ...row, container_id: '' });
}

/** Deletes as many other jobs as fit one commit. Resolves to whether any may be left. */
async function deleteOtherJobs({ db, container }: Change, purge: JobRow): Promise<boolean> {
  const jobs = await listJobs(db, container.id, { limit: JOBS_PER_DELETION });
  await deleteJobs(
    db,
    jobs.map(({ id }) => id).filter((id) => id !== purge.id),
  );
  return jobs.length === JOBS_PER_DELETION;
}

export interface PurgeDependencies {
  store: Store;
  index: SearchIndex;
  bytes: ByteStore;
  /** Where this machine keeps the databases that answer SQL. */
  derivedFolder: string;
}

async function dropOutsideData(
  { index, bytes, derivedFolder }: PurgeDependencies,
  { containerId, serving, next, retiredModels }: SearchState,
): Promise<void> {
  for (const model of [serving?.model, next?.model, ...retiredModels]) {
    if (model !== undefined) await index.drop({ containerId, model });
  }
  await bytes.removeAll(containerId);
  await dropDerivedDatabases(derivedFolder, containerId);
}

/**
 * Deletes the container's rows, so that nothing can be derived from them again, and then its indexes
 * and files. Its own row and this job go last, so that a new run knows what is left to do.
 */
export async function purgeContainer(
  dependencies: PurgeDependencies,
  job: JobRow,
  { hasTime, onProgress }: WorkOptions,
): Promise<boolean> {
  const { store } = dependencies;
  const containerId = job.container_id;
  // Usage is merged before it is deleted, and the search state names the indexes to drop.
  const first = TABLES.filter((name) => name !== 'daily_usage' && name !== 'search_states');
  for (const [done, table] of first.entries()) {
    onProgress(done, CONTAINER_TABLES.length);
    const deleteSome = (change: Change): Promise<boolean> =>
      deleteSomeRows(change, store.kind, table);
    while (await changeForJob(store, job, deleteSome)) if (!hasTime()) return false;
  }
  while (await changeForJob(store, job, deleteOtherJobs)) if (!hasTime()) return false;
  await dropOutsideData(dependencies, await getSearchState(store.db, containerId));
  await changeForJob(store, job, async (change) => {
    await mergeUsage(change);
    for (const table of TABLES) await deleteAllRows(change.db, table, containerId);
    while (await deleteOtherJobs(change, job));
    await deleteJobs(change.db, [job.id]);
    await deleteContainerRow(change);
    await deleteAnonymousOwner(change, change.container);
    change.afterCommit((events) => events.emit('contentDeleted', containerId));
  });
  onProgress(CONTAINER_TABLES.length, CONTAINER_TABLES.length);
  return true;
}
