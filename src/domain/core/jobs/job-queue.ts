import type { SelectQueryBuilder } from 'kysely';
import type { JobRow, JobState, Tables } from '../../../adapters/database/tables.js';
import { newOrderedId } from '../../../common/ids.js';
import { changeContainer, type Change } from '../containers/change.js';
import { addToBacklog } from '../containers/updates.js';
import { emitEvent } from '../events/event-log.js';
import { recordEvent, SYSTEM } from '../feed/feed.js';
import type { JobType } from '../../../contract/jobs.js';
import { SECOND } from '../../../common/time.js';
import type { Store } from '../containers/store.js';
import { storeFailure, type Failure } from './failures.js';
import { JOB_TYPES, STARTED_STATES } from './job-types.js';
import { linkScopes, type JobSubject } from './job-scopes.js';

/** A shared job is sealed at this many changes. */
const FULL_JOB_SIZE = 256;
/** An open job waits this long for the one before it, and then runs beside it. */
const MAX_OPEN_TIME = SECOND;

/** How many long jobs of a type run at once in one container, beside its `concurrency` of others. */
const LONG_CONCURRENCY = 5;

/** The jobs that take turns with each other. */
type Queue = Pick<JobRow, 'type' | 'is_long'>;

function concurrencyOf({ type, is_long: isLong }: Queue): number {
  return isLong ? LONG_CONCURRENCY : JOB_TYPES[type].concurrency;
}

function jobsOf(
  change: Change,
  { type, is_long: isLong }: Queue,
): SelectQueryBuilder<Tables, 'jobs', JobRow> {
  return change.db
    .selectFrom('jobs')
    .selectAll()
    .where('container_id', '=', change.container.id)
    .where('type', '=', type)
    .where('is_long', '=', isLong);
}

export async function updateJob(
  change: Pick<Change, 'db'>,
  job: JobRow,
  values: Partial<JobRow>,
): Promise<void> {
  Object.assign(job, values);
  await change.db.updateTable('jobs').set(values).where('id', '=', job.id).execute();
}

function announceRelease(change: Change, job: JobRow): void {
  change.afterCommit((events) => events.emit('jobReleased', job));
}

interface JobRequest {
  type: JobType;
  entryIds?: string[];
  /** The scopes that may follow the job. */
  subjects?: JobSubject[];
  fileId?: string;
  isLong?: boolean;
  /** How many files it works on, if not one. */
  fileCount?: number;
  subjectId?: string;
  dueAt?: number;
  cursor?: string;
  /** The revisions that it covers, if not those of this change. */
  range?: Pick<JobRow, 'first_revision' | 'last_revision'>;
}

function newJob(change: Change, request: JobRequest): JobRow {
  const { type, isLong, fileId, subjectId, dueAt, cursor } = request;
  const { id: containerId, revision } = change.container;
  return {
    id: newOrderedId('wf'),
    container_id: containerId,
    type,
    state: 'open',
    run: 1,
    is_long: isLong ? 1 : 0,
    size: 0,
    file_id: fileId ?? null,
    subject_id: subjectId ?? null,
    due_at: dueAt ?? null,
    cursor: cursor ?? null,
    first_revision: revision,
    last_revision: revision,
    checkpoint: 0,
    error: null,
    created_at: Date.now(),
    started_at: null,
    finished_at: null,
  };
}

/**
 * Adds changes to a job, in the same transaction, and resolves to the job's id. A job is `open` while
 * it accepts more changes, `sealed` while it waits for a free slot, and `released` once its workflow
 * may start. An idle container releases it at once. A busy one keeps it open until the previous job
 * ends or it is full, so batches grow with load.
 */
export async function addToJob(
  change: Change,
  request: JobRequest,
  makeChanges?: (jobId: string) => Promise<void>,
): Promise<string> {
  const { type, entryIds = [], fileCount = 1 } = request;
  const { isShared, isBacklog } = JOB_TYPES[type];
  const queue: Queue = { type, is_long: request.isLong ? 1 : 0 };
  const concurrency = concurrencyOf(queue);
  const current = await jobsOf(change, queue)
    .where('state', 'in', ['open', ...STARTED_STATES])
    .execute();
  const open = current.find((job) => job.state === 'open');
  const started = current.length - (open ? 1 : 0);
  const job = open ?? newJob(change, request);

  await makeChanges?.(job.id);

  const added = isBacklog ? Math.max(entryIds.length, fileCount) : 0;
  const size = job.size + added;
  const staysOpen = isShared && started > 0 && size < FULL_JOB_SIZE;
  const state: JobState = staysOpen ? 'open' : started < concurrency ? 'released' : 'sealed';
  const values = { size, state, last_revision: change.container.revision, ...request.range };
  if (open) await updateJob(change, job, values);
  else await change.insertMany('jobs', [Object.assign(job, values)]);
  if (open) await unlinkEntries(change, job, entryIds);
  await linkEntries(change, job, entryIds);
  await linkScopes(change, job, request.subjects ?? []);
  addToBacklog(change, added);
  if (state === 'released') announceRelease(change, job);
  return job.id;
}

/** An entry may be rewritten, or deleted again, while its job is still open. */
async function unlinkEntries(change: Change, job: JobRow, entryIds: string[]): Promise<void> {
  await change.db
    .deleteFrom('job_entries')
    .where('job_id', '=', job.id)
    .where('entry_id', 'in', entryIds)
    .execute();
}

async function linkEntries(change: Change, job: JobRow, entryIds: string[]): Promise<void> {
  await change.insertMany(
    'job_entries',
    [...new Set(entryIds)].map((id) => ({
      container_id: job.container_id,
      job_id: job.id,
      entry_id: id,
    })),
  );
}

/** Releases waiting jobs of one queue, oldest first, while fewer than its concurrency run. */
export async function releaseWaitingJobs(change: Change, queue: Queue): Promise<void> {
  const concurrency = concurrencyOf(queue);
  const jobs = jobsOf(change, queue);
  let free = concurrency - (await jobs.where('state', 'in', STARTED_STATES).execute()).length;
  for (const state of ['sealed', 'open'] as const) {
    if (free <= 0) return;
    // With `in` and an order, SQLite would read every job that the container ever had.
    for (const job of await jobs.where('state', '=', state).orderBy('id').limit(free).execute()) {
      await updateJob(change, job, { state: 'released' });
      announceRelease(change, job);
      free -= 1;
    }
  }
}

/**
 * Moves a started job to the queue of long jobs, and gives its place to the next. If that queue is
 * full, its workflow ends, and a new run starts when its turn comes.
 */
export async function markJobAsLong(change: Change, job: JobRow): Promise<void> {
  if (job.is_long) return;
  const { type, run } = job;
  const started = await jobsOf(change, { type, is_long: 1 })
    .where('state', 'in', STARTED_STATES)
    .execute();
  const mustWait = started.length >= LONG_CONCURRENCY;
  await updateJob(change, job, { is_long: 1, ...(mustWait && { state: 'sealed', run: run + 1 }) });
  await releaseWaitingJobs(change, { type, is_long: 0 });
}

/** Releases the jobs of all containers that have been open for too long. */
export async function releaseOverdueJobs(store: Store): Promise<void> {
  const overdue = await store.db
    .selectFrom('jobs')
    .select(['container_id', 'type', 'is_long'])
    .where('state', '=', 'open')
    .where('created_at', '<', Date.now() - MAX_OPEN_TIME)
    .execute();
  for (const { container_id: containerId, ...queue } of overdue) {
    await changeContainer(store, containerId, (change) => releaseWaitingJobs(change, queue));
  }
}

async function scopeOfFile({ db }: Change, job: JobRow): Promise<string | undefined> {
  const file = await db
    .selectFrom('files')
    .select('scope')
    .where('container_id', '=', job.container_id)
    .where(job.file_id === null ? 'job_id' : 'id', '=', job.file_id ?? job.id)
    .limit(1)
    .executeTakeFirst();
  return file?.scope;
}

async function fileIdsOf({ db }: Change, job: JobRow): Promise<string[]> {
  if (job.file_id !== null) return [job.file_id];
  if (job.type !== 'ingest_file') return [];
  const files = await db
    .selectFrom('files')
    .select('id')
    .where((where) => where.and({ container_id: job.container_id, job_id: job.id }))
    .execute();
  return files.map(({ id }) => id);
}

/** A job that failed without a cause of its own has entries that the model refused. */
async function emitEnd(
  change: Change,
  job: JobRow,
  status: 'completed' | 'failed' | 'cancelled',
  failure: Failure | null,
): Promise<void> {
  const isCompleted = status === 'completed';
  return emitEvent(change, {
    type: isCompleted ? 'workflow.completed' : 'workflow.failed',
    data: {
      workflowId: job.id,
      workflowType: job.type,
      fileIds: await fileIdsOf(change, job),
      status,
      errorCode: isCompleted ? null : (failure?.code ?? 'MODEL_REFUSED'),
    },
  });
}

export async function closeJob(
  change: Change,
  job: JobRow,
  state: 'completed' | 'failed' | 'cancelled',
  failure: Failure | null,
): Promise<void> {
  const now = Date.now();
  const error = failure && storeFailure(failure);
  await updateJob(change, job, { state, error, finished_at: now });
  if (state !== 'completed') {
    await change.db
      .updateTable('job_steps')
      .set({ status: 'failed', error, finished_at: now })
      .where('job_id', '=', job.id)
      .where('status', '=', 'running')
      .execute();
  }
  const { event: type } = JOB_TYPES[job.type];
  if (type) {
    await recordEvent(change, job.container_id, {
      type,
      actor: SYSTEM,
      scope: await scopeOfFile(change, job),
      ok: state === 'completed',
      durationMs: now - (job.started_at ?? now),
      resultIds: job.file_id === null ? [job.id] : [job.id, job.file_id],
      summary: state,
    });
  }
  // A timer that is cleared before it is due has done nothing to tell of.
  if ((job.due_at ?? 0) <= now) await emitEnd(change, job, state, failure);
  addToBacklog(change, -job.size);
  change.afterCommit((events) => events.emit('jobEnded', job));
  await releaseWaitingJobs(change, job);
}

/** Queues an ended job again, as a new run. */
export async function reopenJob(change: Change, job: JobRow): Promise<void> {
  await updateJob(change, job, {
    state: 'sealed',
    run: job.run + 1,
    checkpoint: 0,
    error: null,
    finished_at: null,
  });
  await change.db.deleteFrom('job_steps').where('job_id', '=', job.id).execute();
  addToBacklog(change, job.size);
  await releaseWaitingJobs(change, job);
}
