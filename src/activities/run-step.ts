// Runs the activities of jobs. The job's row decides what they may do, so that being able to reach
// Temporal gives no power over the data.
import type { Logger } from 'pino';
import type { JobRow } from '../adapters/database/tables.js';
import { BadItemError } from '../common/errors.js';
import { SECOND } from '../common/time.js';
import type { Store } from '../domain/core/containers/store.js';
import { failureOf } from '../domain/core/jobs/failures.js';
import { getStartedJob, StaleRunError } from '../domain/core/jobs/job-runs.js';
import {
  mayRunStep,
  recordStepFailure,
  recordStepStart,
  recordStepSuccess,
} from '../domain/core/jobs/job-steps.js';
import type { WorkOptions } from '../domain/core/jobs/work-options.js';
import type {
  JobInput,
  Progress,
  StepResult,
  Superseded,
} from '../workflows/steps/activity-types.js';
import { ActivityError } from './failures.js';
import { runActivity, type Attempt } from './run-activity.js';

/** How long a step that can resume works before it returns to its workflow. */
const TIME_BUDGET = { local: SECOND, regular: 10 * SECOND };
/** By this attempt a step has been failing for some seconds. */
const PERSISTENT_FAILURE_ATTEMPT = 6;

export interface StepClients {
  store: Store;
  log: Logger;
}

/** What a step's work resolves to. */
interface StepOutcome<Details = object> {
  isFinished: boolean;
  /** Entries that the model refused. The step still counts as completed on the job. */
  refused?: number;
  /** Added to the activity's result, so only ids, counts and codes. */
  details?: Details;
}

/** Must be safe to run twice, also at the same time. */
export type StepWork<Details = object> = (
  job: JobRow,
  options: WorkOptions,
) => Promise<StepOutcome<Details>>;

/** Runs an activity while its run of the job is current, and stores its failure on the job. */
export function runForJob<Result>(
  { store, log }: StepClients,
  { jobId, run }: JobInput,
  work: (job: JobRow, attempt: Attempt) => Promise<Result>,
): Promise<Result | Superseded> {
  async function runAttempt(attempt: Attempt): Promise<Result> {
    const job = await getStartedJob(store.db, jobId, run);
    try {
      return await work(job, attempt);
    } catch (error) {
      const isStored = !(error instanceof ActivityError || error instanceof RefusedEntriesError);
      if (isStored && !attempt.signal.aborted) {
        await recordStepFailure(store, job, attempt.info.activityType, failureOf(error));
      }
      throw error;
    }
  }
  return runActivity<Result | Superseded>(log, (attempt) =>
    runAttempt(attempt).catch((error: unknown) => {
      if (error instanceof StaleRunError) return { status: 'superseded' };
      throw error;
    }),
  );
}

/** Fails the step in history only: the database keeps each refusal with its entry. */
class RefusedEntriesError extends BadItemError {
  constructor(count: number) {
    super('MODEL_REFUSED', `The model refused ${count} of the job's entries`);
  }
}

/** Runs the step that the current activity is named after. `unit` is what its progress counts. */
export function runStep<Details = object>(
  clients: StepClients,
  input: JobInput,
  unit: string,
  work: StepWork<Details>,
): Promise<StepResult<Partial<Details>>> {
  const { store } = clients;
  return runForJob(clients, input, async (job, { info, signal, reportProgress }) => {
    const step = info.activityType;
    if (!mayRunStep(job.type, step)) throw new ActivityError('NOT_ALLOWED');
    const deadline = Date.now() + TIME_BUDGET[info.isLocal ? 'local' : 'regular'];
    let progress: Progress = { done: 0, total: null, unit };

    await recordStepStart(store, job, step, { isRetry: info.attempt > 1 || job.error !== null });
    const { isFinished, refused, details } = await work(job, {
      signal,
      hasTime: () => !signal.aborted && Date.now() < deadline,
      hasKeptFailing: info.attempt >= PERSISTENT_FAILURE_ATTEMPT,
      onProgress: (done, total) => reportProgress((progress = { done, total, unit })),
    });
    await recordStepSuccess(store, job, step, { isFinished }).catch((error: unknown) => {
      // Some steps end their own job. Otherwise the next activity finds that the run is stale.
      if (!(isFinished && error instanceof StaleRunError)) throw error;
    });
    if (refused) throw new RefusedEntriesError(refused);
    return {
      status: isFinished ? 'finished' : 'unfinished',
      ...progress,
      ...(details as Partial<Details>),
    } as const;
  });
}

/** For work that stops when its time is up, and resolves to whether it has finished. */
export function resumable(work: (job: JobRow, options: WorkOptions) => Promise<boolean>): StepWork {
  return async (job, options) => ({ isFinished: await work(job, options) });
}

/** For work that always runs to its end, and resolves to its count. */
export function toCompletion(
  work: (job: JobRow, options: WorkOptions) => Promise<number>,
): StepWork {
  return async (job, options) => {
    const count = await work(job, options);
    options.onProgress(count, count);
    return { isFinished: true };
  };
}
