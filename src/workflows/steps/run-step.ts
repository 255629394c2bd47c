import { continueAsNew, isCancellation, workflowInfo } from '@temporalio/workflow';
import type { JobInput, StepActivity, Superseded } from './activity-types.js';

/** Ends a workflow whose job no longer belongs to it. `runJob` catches it. */
export class SupersededError extends Error {}

type Activity<Result> = (job: JobInput) => Promise<Result>;

/** Tries a small job's activity locally. After a failure, all its activities are regular ones. */
export function localFirst<Result>(
  local: Activity<Result>,
  regular: Activity<Result>,
): Activity<Result> {
  return async (job) => {
    if (job.isSmall) {
      try {
        return await local(job);
      } catch (error) {
        if (isCancellation(error)) throw error;
        job.isSmall = false;
      }
    }
    return regular(job);
  };
}

export function unlessSuperseded<Result extends { status: string }>(
  result: Result | Superseded,
): Result {
  if (result.status === 'superseded') throw new SupersededError();
  return result as Result;
}

/** Calls a step's activity once. */
export async function advanceStep<Details>(
  activity: StepActivity<Details>,
  job: JobInput,
): Promise<{ isFinished: boolean; done: number } & Details> {
  const result = unlessSuperseded(await activity(job));
  if (result.status === 'unfinished') {
    job.isSmall = false;
    // Checkpoints are in the database, so the new run passes quickly over what is done.
    if (workflowInfo().continueAsNewSuggested) await continueAsNew(job);
  }
  return { ...result, isFinished: result.status === 'finished' };
}

/** Calls a step's activity until the step is finished. Resolves to its count. */
export async function runStep(activity: StepActivity, job: JobInput): Promise<number> {
  for (;;) {
    const { isFinished, done } = await advanceStep(activity, job);
    if (isFinished) return done;
  }
}
