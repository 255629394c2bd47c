import { proxyActivities } from '@temporalio/workflow';
import { activityOptions } from './steps/activity-options.js';
import type { DeletionActivities, JobInput } from './steps/activity-types.js';
import { finishJob, runJob, type JobResult } from './steps/run-job.js';
import { runStep } from './steps/run-step.js';
import { updateIndex } from './steps/shared-steps.js';

const activities = proxyActivities<DeletionActivities>(
  activityOptions("Delete the scope's entries, files and events", '6 hours'),
);

/** Deletes all that belongs to one scope. Only the job's row says which. */
export function eraseScope(job: JobInput): Promise<JobResult> {
  return runJob(job, async () => {
    const removedEntries = await runStep(activities.eraseScope, job);
    await runStep(updateIndex, job);
    await finishJob(job);
    return { removedEntries };
  });
}
