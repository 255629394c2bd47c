import { continueAsNew, proxyActivities, workflowInfo } from '@temporalio/workflow';
import { activityOptions } from './activity-options.js';
import { type JobInput, type RangeActivities, rangeQueueOf } from './activity-types.js';
import { unlessSuperseded } from './run-step.js';

const FIRST_WINDOW = 2;
const MAX_WINDOW = 16;

/**
 * Runs ranges of a file side by side. One more may run after each that found a free process, and
 * half as many after one that did not. So a file spreads over idle workers, and queues few ranges
 * in front of other files.
 */
export async function recognizeRanges(job: JobInput, ranges: number[]): Promise<void> {
  const { recognizeRange } = proxyActivities<RangeActivities>({
    // The first range may have to download a model.
    ...activityOptions('Run OCR or speech to text on a range', '6 hours'),
    taskQueue: rangeQueueOf(workflowInfo().taskQueue),
  });
  const waiting = [...ranges];
  const running = new Map<number, Promise<{ range: number; isBusy?: boolean }>>();
  const mayStart = (): boolean => waiting.length > 0 && !workflowInfo().continueAsNewSuggested;

  for (let window = FIRST_WINDOW; mayStart() || running.size > 0;) {
    while (mayStart() && running.size < window) {
      const range = waiting.shift()!;
      const outcome = recognizeRange({ ...job, range }).then(unlessSuperseded);
      running.set(
        range,
        outcome.then(({ isBusy }) => ({ range, isBusy })),
      );
    }
    const { range, isBusy } = await Promise.race(running.values());
    running.delete(range);
    if (isBusy) waiting.unshift(range);
    window = isBusy ? Math.ceil(window / 2) : Math.min(window + 1, MAX_WINDOW);
  }
  // Results are in the database, so the new run goes on with the ranges that are left.
  if (workflowInfo().continueAsNewSuggested) await continueAsNew(job);
}
