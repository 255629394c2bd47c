// Stores the status of each step of a job. The job's workflow decides their order.
import type { Queryable } from '../../../adapters/database/database.js';
import type { JobRow, JobStepRow } from '../../../adapters/database/tables.js';
import type { JobType } from '../../../contract/jobs.js';
import type { Change } from '../containers/change.js';
import type { Store } from '../containers/store.js';
import { storeFailure, type Failure } from './failures.js';
import { updateJob } from './job-queue.js';
import { changeForJob } from './job-runs.js';

interface StepRule {
  /** Jobs of these types cannot complete without the step. */
  requiredBy: JobType[];
  /** Jobs of these types may take it if they need to, as after a failure. No other job may take it at all. */
  optionalFor?: JobType[];
}

const EMBEDDING_JOBS: JobType[] = ['write', 'ingest_file', 'copy', 'import'];

/** What each step is allowed to work on, whatever a client of Temporal asks for. */
const STEP_RULES: Record<string, StepRule> = {
  extractFile: { requiredBy: ['ingest_file'] },
  recognizeRange: { requiredBy: [], optionalFor: ['ingest_file'] },
  removeFileEntries: { requiredBy: ['delete_file', 'clear_file'], optionalFor: ['ingest_file'] },
  removeFileBytes: { requiredBy: ['delete_file'] },
  eraseScope: { requiredBy: ['erase_scope'] },
  copyContent: { requiredBy: ['copy'] },
  importArchive: { requiredBy: ['import'] },
  buildArchive: { requiredBy: ['export'] },
  announceArchive: { requiredBy: ['export'] },
  dropIndex: { requiredBy: ['rebuild_index'] },
  embedEntries: { requiredBy: EMBEDDING_JOBS },
  updateIndex: {
    requiredBy: [
      ...EMBEDDING_JOBS,
      'delete',
      'delete_file',
      'clear_file',
      'erase_scope',
      'rebuild_index',
    ],
  },
  buildNextIndex: { requiredBy: ['reindex'] },
  dropRetiredIndexes: { requiredBy: ['reindex'] },
  analyzeEntries: { requiredBy: ['analyze'] },
  summarizeChunks: { requiredBy: ['summarize'] },
  listSource: { requiredBy: ['sync_source'] },
  storeSourceItems: { requiredBy: ['sync_source'] },
  awaitSourceFiles: { requiredBy: ['sync_source'] },
  removeSourceFiles: { requiredBy: ['sync_source'] },
  removeSource: { requiredBy: ['remove_source'] },
  expireContainer: { requiredBy: ['expire'] },
  purgeContainer: { requiredBy: ['purge'] },
  applyAgentUpdate: { requiredBy: ['update_agent'] },
  announceExpiry: { requiredBy: ['announce_expiry'] },
};

export function mayRunStep(type: JobType, name: string): boolean {
  const { requiredBy = [], optionalFor = [] } = STEP_RULES[name] ?? {};
  return requiredBy.includes(type) || optionalFor.includes(type);
}

/** The steps that a job still needs besides these. */
export function missingSteps(type: JobType, steps: JobStepRow[]): string[] {
  return Object.keys(STEP_RULES).filter(
    (name) =>
      STEP_RULES[name]!.requiredBy.includes(type) && !steps.some((step) => step.name === name),
  );
}

/** In the order in which they started. */
export async function listSteps(db: Queryable, jobIds: string[]): Promise<JobStepRow[]> {
  const steps = await db
    .selectFrom('job_steps')
    .selectAll()
    .where('job_id', 'in', jobIds)
    .execute();
  // Quick steps can start within the same millisecond.
  const names = Object.keys(STEP_RULES);
  return steps.sort(
    (a, b) => a.started_at - b.started_at || names.indexOf(a.name) - names.indexOf(b.name),
  );
}

async function updateStep(
  { db }: Change,
  job: JobRow,
  name: string,
  values: Partial<JobStepRow>,
): Promise<void> {
  await db
    .updateTable('job_steps')
    .set(values)
    .where('job_id', '=', job.id)
    .where('name', '=', name)
    .execute();
}

/**
 * `isRetry` tells another attempt from the continuation of a long step. A completed step stays so,
 * because an attempt that was frozen may start after the one that replaced it has ended.
 */
export function recordStepStart(
  store: Store,
  job: JobRow,
  name: string,
  { isRetry }: { isRetry: boolean },
): Promise<void> {
  return changeForJob(store, job, async (change, current) => {
    const now = Date.now();
    if (current.state === 'released') {
      const startedAt = current.started_at ?? now;
      await updateJob(change, current, { state: 'running', started_at: startedAt, error: null });
    }
    await change.db
      .insertInto('job_steps')
      .values({
        container_id: job.container_id,
        job_id: job.id,
        name,
        status: 'running',
        attempts: 1,
        error: null,
        started_at: now,
        finished_at: null,
      })
      .onConflict((conflict) =>
        conflict.columns(['job_id', 'name']).doUpdateSet((column) => ({
          attempts: column('job_steps.attempts', '+', isRetry ? 1 : 0),
        })),
      )
      .execute();
  });
}

/** Clears the job's error. The step keeps its own, to show what it overcame. */
export function recordStepSuccess(
  store: Store,
  job: JobRow,
  name: string,
  { isFinished }: { isFinished: boolean },
): Promise<void> {
  return changeForJob(store, job, async (change, current) => {
    if (isFinished) {
      await updateStep(change, job, name, { status: 'completed', finished_at: Date.now() });
    }
    if (current.error !== null) await updateJob(change, current, { error: null });
  });
}

/** Stores why an attempt failed, on the step and on the job. */
export function recordStepFailure(
  store: Store,
  job: JobRow,
  name: string,
  failure: Failure,
): Promise<void> {
  const error = storeFailure(failure);
  return changeForJob(store, job, async (change, current) => {
    await updateStep(change, job, name, { error });
    await updateJob(change, current, { error });
  });
}

export function markStepFailed(change: Change, job: JobRow, name: string): Promise<void> {
  return updateStep(change, job, name, { status: 'failed', finished_at: Date.now() });
}
