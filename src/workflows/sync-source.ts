import { proxyActivities, sleep } from '@temporalio/workflow';
import { activityOptions } from './steps/activity-options.js';
import type { JobInput, SourceActivities, StepActivity } from './steps/activity-types.js';
import { finishJob, runJob, type JobResult } from './steps/run-job.js';
import { advanceStep, runStep } from './steps/run-step.js';

const FIRST_WAIT_MS = 250;
const LONGEST_WAIT_MS = 15_000;

const activities = (summary: string): SourceActivities =>
  proxyActivities<SourceActivities>(activityOptions(summary, '6 hours'));

const { listSource } = activities('List the source, and plan the changes');
const { storeSourceItems } = activities('Read and store new and changed items');
const { awaitSourceFiles } = activities('Wait until the files are searchable');
const { removeSourceFiles } = activities('Remove the files that have left the source');

/** Runs a step that depends on other jobs, and waits ever longer while it makes no progress. */
async function runWithBackoff(activity: StepActivity, job: JobInput): Promise<void> {
  for (let [reached, wait] = [0, FIRST_WAIT_MS]; ;) {
    const { isFinished, done } = await advanceStep(activity, job);
    if (isFinished) return;
    if (done === reached) await sleep(wait, { summary: 'Wait for other jobs' });
    wait = done === reached ? Math.min(2 * wait, LONGEST_WAIT_MS) : FIRST_WAIT_MS;
    reached = done;
  }
}

/** One run of a source: makes the files under its prefix equal to what it lists. */
export function syncSource(job: JobInput): Promise<JobResult> {
  return runJob(job, async () => {
    const listed = await runStep(listSource, job);
    await runWithBackoff(storeSourceItems, job);
    await runWithBackoff(awaitSourceFiles, job);
    for (;;) {
      const { isFinished, counts } = await advanceStep(removeSourceFiles, job);
      if (!isFinished) continue;
      await finishJob(job);
      return { listed, ...counts };
    }
  });
}
