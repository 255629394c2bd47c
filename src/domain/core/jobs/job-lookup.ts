import type { Queryable, Database } from '../../../adapters/database/database.js';
import type { JobRow, JobState } from '../../../adapters/database/tables.js';
import { StowageError } from '../../../common/errors.js';
import { DAY, sleep } from '../../../common/time.js';
import type { Scope, ScopedContainer } from '../containers/scopes.js';
import type { Store } from '../containers/store.js';
import type { JobType } from '../../../contract/jobs.js';
import { STARTED_STATES, UNFINISHED_STATES } from './job-types.js';
import { jobLinksOf } from './job-scopes.js';

const KEPT_FOR = 90 * DAY;
/** How often to look for a job that another process has ended. */
const POLL_INTERVAL_MS = 100;

export interface JobFilter {
  scope?: Scope;
  states?: JobState[];
  type?: JobType;
  entryId?: string;
  fileId?: string;
  after?: number;
  before?: number;
  /** Only jobs older than this one. */
  cursor?: string;
  limit: number;
}

function jobNotFound(id: string): StowageError {
  return new StowageError('NOT_FOUND', `Workflow ${id} not found`);
}

export function getJob(db: Queryable, containerId: string, id: string): Promise<JobRow> {
  return db
    .selectFrom('jobs')
    .selectAll()
    .where('id', '=', id)
    .where('container_id', '=', containerId)
    .executeTakeFirstOrThrow(() => jobNotFound(id));
}

/** To a call with a scope, a job that did nothing for that scope does not seem to exist. */
export async function assertJobVisible(
  db: Queryable,
  { container, scope }: ScopedContainer,
  id: string,
): Promise<void> {
  if (scope === undefined) return;
  await jobLinksOf(db, container.id, scope)
    .select('job_id')
    .where('job_id', '=', id)
    .limit(1)
    .executeTakeFirstOrThrow(() => jobNotFound(id));
}

/** Newest first. */
export function listJobs(db: Queryable, containerId: string, filter: JobFilter): Promise<JobRow[]> {
  let query = db.selectFrom('jobs').selectAll().where('container_id', '=', containerId);
  if (filter.states?.includes('completed')) query = query.where('state', 'in', filter.states);
  else if (filter.states) {
    // Nearly all jobs are completed, and SQLite would read them all on its way to the others.
    const inState = query.clearSelect().select('id').where('state', 'in', filter.states);
    query = query.where('id', 'in', inState);
  }
  if (filter.type) query = query.where('type', '=', filter.type);
  const { fileId } = filter;
  if (fileId) {
    const sharedJob = db
      .selectFrom('files')
      .select('job_id')
      .where((where) => where.and({ container_id: containerId, id: fileId }));
    query = query.where(({ eb }) =>
      eb('file_id', '=', fileId).or(eb('type', '=', 'ingest_file').and('id', 'in', sharedJob)),
    );
  }
  if (filter.after !== undefined) query = query.where('created_at', '>=', filter.after);
  if (filter.before !== undefined) query = query.where('created_at', '<', filter.before);
  if (filter.cursor) query = query.where('id', '<', filter.cursor);
  if (filter.scope !== undefined) {
    const links = jobLinksOf(db, containerId, filter.scope)
      .select('job_id')
      .$if(Boolean(filter.entryId), (own) =>
        own.where('entry_id', '=', filter.entryId!.toLowerCase()),
      );
    query = query.where('id', 'in', links);
  } else if (filter.entryId) {
    const jobsOfEntry = db
      .selectFrom('job_entries')
      .select('job_id')
      .where('container_id', '=', containerId)
      .where('entry_id', '=', filter.entryId.toLowerCase());
    query = query.where('id', 'in', jobsOfEntry);
  }
  return query.orderBy('id', 'desc').limit(filter.limit).execute();
}

/** The container's unfinished jobs, of these types if any are given. */
export function unfinishedJobs(
  db: Queryable,
  containerId: string,
  types?: JobType[],
): Promise<JobRow[]> {
  return db
    .selectFrom('jobs')
    .selectAll()
    .where('state', 'in', UNFINISHED_STATES)
    .where('container_id', '=', containerId)
    .$if(types !== undefined, (query) => query.where('type', 'in', types!))
    .execute();
}

/** The jobs of all containers that should have a workflow. Those not due are waiting on a timer. */
export function listStartedJobs(db: Queryable, { isDue }: { isDue: boolean }): Promise<JobRow[]> {
  return db
    .selectFrom('jobs')
    .selectAll()
    .where('state', 'in', STARTED_STATES)
    .where(({ fn, lit }) => fn.coalesce('due_at', lit(0)), isDue ? '<=' : '>', Date.now())
    .execute();
}

/** Whether a job of any container may have ranges to run. */
export async function hasStartedLongJobs(db: Queryable): Promise<boolean> {
  const started = db.selectFrom('jobs').select('id').where('state', '=', 'running');
  return (await started.where('is_long', '=', 1).limit(1).executeTakeFirst()) !== undefined;
}

/** The entries of these jobs, by id. With a scope, only those that it wrote or deleted. */
export function listJobEntries(
  db: Queryable,
  { container, scope }: ScopedContainer,
  jobIds: string[],
): Promise<{ job_id: string; entry_id: string }[]> {
  const columns = ['job_id', 'entry_id'] as const;
  if (scope === undefined) {
    const all = db.selectFrom('job_entries').select(columns).where('job_id', 'in', jobIds);
    return all.orderBy('job_id').orderBy('entry_id').execute();
  }
  return jobLinksOf(db, container.id, scope)
    .select(columns)
    .where('job_id', 'in', jobIds)
    .where('entry_id', '<>', '')
    .orderBy('job_id')
    .orderBy('entry_id')
    .execute();
}

/** Waits until the job ends or the deadline passes, and resolves to the job as it then is. */
export async function awaitJob(
  store: Store,
  containerId: string,
  id: string,
  deadline: number,
): Promise<JobRow> {
  const ended = new AbortController();
  const onEnded = (job: JobRow): void => {
    if (job.id === id) ended.abort();
  };
  store.events.on('jobEnded', onEnded);
  try {
    for (;;) {
      const isLastLook = ended.signal.aborted || Date.now() >= deadline;
      const job = await getJob(store.db, containerId, id);
      if (isLastLook || !UNFINISHED_STATES.includes(job.state)) return job;
      await sleep(POLL_INTERVAL_MS, ended.signal);
    }
  } finally {
    store.events.off('jobEnded', onEnded);
  }
}

export async function deleteJobs(db: Queryable, ids: string[]): Promise<void> {
  await db.deleteFrom('job_entries').where('job_id', 'in', ids).execute();
  await db.deleteFrom('job_scopes').where('job_id', 'in', ids).execute();
  await db.deleteFrom('job_steps').where('job_id', 'in', ids).execute();
  await db.deleteFrom('jobs').where('id', 'in', ids).execute();
}

/** Jobs that failed or were cancelled stay until someone retries them. */
export async function deleteOldJobs(database: Database): Promise<number> {
  for (let count = 0; ;) {
    const old = await database.db
      .selectFrom('jobs')
      .select('id')
      .where('state', '=', 'completed')
      .where('finished_at', '<', Date.now() - KEPT_FOR)
      .limit(100)
      .execute();
    if (old.length === 0) return count;
    const ids = old.map((job) => job.id);
    await database.transaction(({ db }) => deleteJobs(db, ids));
    count += ids.length;
  }
}
