import { proxyActivities } from '@temporalio/workflow';
import { activityOptions } from './steps/activity-options.js';
import type { JobInput, SourceActivities } from './steps/activity-types.js';
import { finishJob, runJob, type JobResult } from './steps/run-job.js';
import { runStep } from './steps/run-step.js';

const activities = proxyActivities<SourceActivities>(
  activityOptions("Delete the source's history, and its files unless they stay", '6 hours'),
);

/** Deletes all that is left of a removed source. */
export function removeSource(job: JobInput): Promise<JobResult> {
  return runJob(job, async () => {
    const removedFiles = await runStep(activities.removeSource, job);
    await finishJob(job);
    return { removedFiles };
  });
}
