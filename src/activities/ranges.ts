import type { ByteStore } from '../adapters/bytes/byte-store.js';
import type { Release } from '../common/fair-budget.js';
import type { Limits } from '../common/limits.js';
import type { Recognizers } from '../domain/content/extraction/recognition/engine.js';
import { LocalCopies } from '../domain/content/ingestion/local-copies.js';
import { recognizeRange } from '../domain/content/ingestion/recognize-range.js';
import type { RangeActivities } from '../workflows/steps/activity-types.js';
import { engineSlots } from './concurrency-limits.js';
import { runStep, type StepClients } from './run-step.js';

export function createRangeActivities(
  clients: StepClients & {
    bytes: ByteStore;
    limits: Limits;
    recognizers: Recognizers;
    scratchFolder: string;
  },
): RangeActivities {
  const copies = new LocalCopies(clients.bytes, clients.scratchFolder);
  return {
    recognizeRange: ({ range, ...input }) =>
      runStep(clients, input, 'pages or seconds', async (job, options) => {
        const acquireSlot = (kind: keyof Recognizers): Promise<Release | undefined> =>
          engineSlots[kind](job.container_id, job.id, options.signal);
        const dependencies = { ...clients, copies, acquireSlot };
        const { isFinished, isBusy } = await recognizeRange(dependencies, job, range, options);
        return { isFinished, details: { isBusy } };
      }),
  };
}
