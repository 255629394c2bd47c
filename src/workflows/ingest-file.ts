import { proxyActivities } from '@temporalio/workflow';
import { activityOptions } from './steps/activity-options.js';
import type { FileActivities, JobInput } from './steps/activity-types.js';
import { failedWith } from './steps/failures.js';
import { recognizeRanges } from './steps/recognize-ranges.js';
import { finishJob, runJob, type JobResult } from './steps/run-job.js';
import { advanceStep, runStep } from './steps/run-step.js';
import { embedAndIndex, removeFileEntries, updateIndex } from './steps/shared-steps.js';

const { extractFile } = proxyActivities<FileActivities>(
  activityOptions('Read the file and store its chunks', '6 hours'),
);

/** A scan or a recording is read twice: to find its ranges, and again with their results. */
async function readFile(job: JobInput): Promise<number> {
  for (;;) {
    const { isFinished, done, ranges } = await advanceStep(extractFile, job);
    if (isFinished) return done;
    if (ranges) await recognizeRanges(job, ranges);
  }
}

/** Turns an uploaded file into searchable entries. */
export function ingestFile(job: JobInput): Promise<JobResult> {
  return runJob(job, async () => {
    let chunks: number;
    try {
      chunks = await readFile(job);
    } catch (error) {
      if (failedWith(error, 'FILE_UNREADABLE', 'FILE_MISSING', 'CONTAINER_FULL')) {
        // Remove the chunks that were stored before the failure.
        await runStep(removeFileEntries, job);
        await runStep(updateIndex, job);
      }
      throw error;
    }
    const embedded = await embedAndIndex(job);
    await finishJob(job);
    return { chunks, embedded };
  });
}
