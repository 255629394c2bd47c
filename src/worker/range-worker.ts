// The worker of the task queue for OCR and speech. It exists only while some file needs it.
import { Worker, type WorkerOptions } from '@temporalio/worker';
import { createRangeActivities } from '../activities/ranges.js';
import type { Dependencies } from '../app/dependencies/dependencies.js';
import { MINUTE, SECOND, sleep } from '../common/time.js';
import { hasStartedLongJobs } from '../domain/core/jobs/job-lookup.js';
import { rangeQueueOf } from '../workflows/steps/activity-types.js';

const IDLE_TIME = MINUTE;
const CHECK_INTERVAL = 5 * SECOND;

/** Returns at once if no file needs the worker. Otherwise runs it until none has for a while. */
export async function runRangeWorker(
  dependencies: Dependencies,
  options: WorkerOptions,
  signal: AbortSignal,
): Promise<void> {
  const { store, log, bytes, limits, recognizers, scratchFolder } = dependencies;
  if (!(await hasStartedLongJobs(store.db))) return;
  const worker = await Worker.create({
    ...options,
    taskQueue: rangeQueueOf(options.taskQueue),
    activities: createRangeActivities({ store, log, bytes, limits, recognizers, scratchFolder }),
  });
  async function untilIdle(): Promise<void> {
    for (let neededAt = Date.now(); !signal.aborted && Date.now() - neededAt < IDLE_TIME;) {
      await sleep(CHECK_INTERVAL, signal);
      if (signal.aborted || (await hasStartedLongJobs(store.db).catch(() => true)))
        neededAt = Date.now();
    }
  }
  await worker.runUntil(untilIdle, { promiseCompletionTimeout: 0 });
}
