// A run is a job of type `sync_source`, and a row that holds its checkpoint and then its result.
import type { SelectQueryBuilder } from 'kysely';
import type { Queryable } from '../../../adapters/database/database.js';
import type { SourceRow, SourceRunRow } from '../../../adapters/database/source-tables.js';
import type { JobRow, Tables } from '../../../adapters/database/tables.js';
import { StowageError } from '../../../common/errors.js';
import { SOURCE_ACTIONS } from '../../../contract/management/sources.js';
import type { Change } from '../../core/containers/change.js';
import { emitEvent } from '../../core/events/event-log.js';
import { recordEvent, SYSTEM } from '../../core/feed/feed.js';
import { readFailure } from '../../core/jobs/failures.js';
import { deleteJobs, getJob } from '../../core/jobs/job-lookup.js';
import { addToJob, closeJob } from '../../core/jobs/job-queue.js';
import { countChanges, deleteChanges, trimChanges, type Counts } from './source-changes.js';
import { countPaths, filesOfSource, getSource, updateSourceRow } from './source-rows.js';

const RUNS_KEPT = 50;

function runsOf(
  db: Queryable,
  source: SourceRow,
): SelectQueryBuilder<Tables, 'source_runs', SourceRunRow> {
  return db
    .selectFrom('source_runs')
    .selectAll()
    .where((where) => where.and({ container_id: source.container_id, source_id: source.id }));
}

/** Newest first. */
export function listRuns(db: Queryable, source: SourceRow): Promise<SourceRunRow[]> {
  return runsOf(db, source).orderBy('id', 'desc').execute();
}

export function findLastRun(db: Queryable, source: SourceRow): Promise<SourceRunRow | undefined> {
  return runsOf(db, source).orderBy('id', 'desc').limit(1).executeTakeFirst();
}

export function findUnfinishedRun(
  db: Queryable,
  source: SourceRow,
): Promise<SourceRunRow | undefined> {
  return runsOf(db, source).where('status', '=', 'running').executeTakeFirst();
}

export function getRun(db: Queryable, source: SourceRow, id: string): Promise<SourceRunRow> {
  return runsOf(db, source)
    .where('id', '=', id)
    .executeTakeFirstOrThrow(() => new StowageError('NOT_FOUND', `Run ${id} not found`));
}

export async function countsOf(db: Queryable, run: SourceRunRow): Promise<Counts> {
  return run.counts === null ? countChanges(db, run) : (JSON.parse(run.counts) as Counts);
}

export async function updateRun(
  { db }: Change,
  { container_id, source_id, id }: SourceRunRow,
  values: Partial<SourceRunRow>,
): Promise<void> {
  await db
    .updateTable('source_runs')
    .set(values)
    .where((where) => where.and({ container_id, source_id, id }))
    .execute();
}

/** Queues a run, unless one is unfinished. The container's lock makes sure that runs never overlap. */
export async function beginRun(
  change: Change,
  source: SourceRow,
  trigger: SourceRunRow['trigger'],
): Promise<SourceRunRow> {
  const { db } = change;
  const unfinished = await findUnfinishedRun(db, source);
  if (unfinished) return unfinished;
  const held =
    source.held_run_id === null ? undefined : await getRun(db, source, source.held_run_id);
  const approved = trigger === 'approval' ? held : undefined;
  const files = await countPaths(filesOfSource(db, source));
  const run: SourceRunRow = {
    container_id: source.container_id,
    source_id: source.id,
    id: await addToJob(change, {
      type: 'sync_source',
      subjectId: source.id,
      subjects: [{ scope: source.scope }],
    }),
    trigger,
    status: 'running',
    approved_run_id: approved?.id ?? null,
    // Files added since must not make held removals look small enough to need no approval.
    baseline: held && !approved ? Math.min(files, held.baseline) : files,
    cursor: null,
    listing: null,
    is_planned: 0,
    counts: null,
    error_code: null,
    error: null,
    started_at: Date.now(),
    finished_at: null,
  };
  await change.insertMany('source_runs', [run]);
  await updateSourceRow(change, source, { last_run_at: run.started_at });
  return run;
}

/** Deletes a run with its changes. Its job stays. */
export async function deleteRun(change: Change, run: SourceRunRow): Promise<void> {
  const { container_id, source_id, id } = run;
  await deleteChanges(change, run);
  await change.db
    .deleteFrom('source_runs')
    .where((where) => where.and({ container_id, source_id, id }))
    .execute();
}

/** Says which run's removals await approval. Only that run keeps its whole list of them. */
export async function setHeldRun(
  change: Change,
  source: SourceRow,
  id: string | null,
): Promise<void> {
  const { container_id, held_run_id: earlier } = source;
  if (earlier === id) return;
  if (earlier !== null) await trimChanges(change, { container_id, id: earlier }, ['held']);
  await updateSourceRow(change, source, { held_run_id: id });
}

/** Their jobs go too: a failed job is otherwise kept until it is retried, which a run never is. */
async function deleteOldRuns(change: Change, source: SourceRow): Promise<void> {
  for (const run of (await listRuns(change.db, source)).slice(RUNS_KEPT)) {
    if (run.id === source.held_run_id) continue;
    await deleteRun(change, run);
    await deleteJobs(change.db, [run.id]);
  }
}

async function announceRun(change: Change, source: SourceRow, run: SourceRunRow): Promise<void> {
  const { status, id: workflowId, error_code: errorCode } = run;
  if (status === 'running' || status === 'cancelled') return;
  const { added, changed, renamed, removed, failed } = await countsOf(change.db, run);
  const counts = { added, changed, renamed, removed, failed };
  const { id: sourceId, scope } = source;
  const data = { sourceId, workflowId, status, ...counts, errorCode };
  await emitEvent(change, { type: 'source.synced', scope, data });

  const told = Object.entries(counts).filter(([, count]) => count > 0);
  // A run that finds nothing to do would only bury the feed's other events.
  if (status === 'completed' && told.length === 0) return;
  await recordEvent(change, source.container_id, {
    type: 'source.synced',
    actor: SYSTEM,
    scope,
    ok: status !== 'failed',
    durationMs: run.finished_at! - run.started_at,
    resultIds: [workflowId, sourceId],
    summary: [status, ...told.map(([action, count]) => `${count} ${action}`)].join(', '),
  });
}

/** Stores a run's result and announces it, in the commit that has closed its job. */
export async function endRun(change: Change, job: JobRow): Promise<void> {
  const { db } = change;
  const source = await getSource(db, job.container_id, job.subject_id!);
  const run = await getRun(db, source, job.id);
  const counts = await countChanges(db, run);
  const failure = job.error === null ? undefined : readFailure(job.error);
  const isHeld = job.state === 'completed' && counts.held > 0;
  const result: Partial<SourceRunRow> = {
    status: isHeld ? 'held' : (job.state as SourceRunRow['status']),
    counts: JSON.stringify(counts),
    cursor: null,
    finished_at: job.finished_at,
    // The run's own account of a failed listing says more than the job's, which all users see.
    ...(failure &&
      failure.code !== run.error_code && { error_code: failure.code, error: failure.cause }),
  };
  await updateRun(change, run, result);
  if (isHeld) await setHeldRun(change, source, run.id);
  else if (job.state === 'completed' && run.listing !== 'incomplete') {
    await setHeldRun(change, source, null);
  }
  await trimChanges(
    change,
    run,
    SOURCE_ACTIONS.filter((action) => !(isHeld && action === 'held')),
  );
  await deleteOldRuns(change, source);
  await announceRun(change, source, { ...run, ...result });
}

/** What the run has stored stays. */
export async function cancelRun(change: Change, source: SourceRow, cause: string): Promise<void> {
  const run = await findUnfinishedRun(change.db, source);
  if (!run) return;
  const job = await getJob(change.db, source.container_id, run.id);
  await closeJob(change, job, 'cancelled', { code: 'CANCELLED', cause });
  await endRun(change, job);
}
