import { proxyActivities } from '@temporalio/workflow';
import { activityOptions } from './steps/activity-options.js';
import type { QueuedRun, SourceActivities, SourceInput } from './steps/activity-types.js';
import { asWorkflowFailure, isStepFailure } from './steps/failures.js';

const { queueSourceRun } = proxyActivities<SourceActivities>(
  activityOptions('Queue a run, unless one is unfinished', '10 minutes'),
);

/** What a source's Schedule starts. The run itself is a job, and so outlives Temporal's database. */
export async function startSourceRun(source: SourceInput): Promise<QueuedRun> {
  try {
    return await queueSourceRun(source);
  } catch (error) {
    throw isStepFailure(error) ? asWorkflowFailure(error) : error;
  }
}
