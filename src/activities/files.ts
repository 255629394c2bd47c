import { removeFileBytes, removeEntriesOfJob } from '../domain/content/ingestion/delete-file.js';
import { storeSmallFiles } from '../domain/content/ingestion/ingest-batch.js';
import type { IngestDependencies } from '../domain/content/ingestion/ingest-file.js';
import { readOrPlanRanges } from '../domain/content/ingestion/read-or-plan.js';
import type { FileActivities } from '../workflows/steps/activity-types.js';
import { withReaderSlot } from './concurrency-limits.js';
import { runStep, toCompletion, type StepClients } from './run-step.js';

export function createFileActivities(clients: StepClients & IngestDependencies): FileActivities {
  const { store } = clients;
  return {
    extractFile: (input) =>
      runStep(
        clients,
        input,
        'chunks',
        withReaderSlot(async (job, options) => {
          if (job.file_id === null) {
            await storeSmallFiles(clients, job, options);
            return { isFinished: true };
          }
          const ranges = await readOrPlanRanges(clients, job, options);
          return ranges ? { isFinished: false, details: { ranges } } : { isFinished: true };
        }),
      ),

    removeFileEntries: (input) =>
      runStep(
        clients,
        input,
        'entries',
        toCompletion((job, options) => removeEntriesOfJob(store, job, options)),
      ),

    removeFileBytes: (input) =>
      runStep(
        clients,
        input,
        'files',
        toCompletion((job, { signal }) => removeFileBytes(clients, job, signal)),
      ),
  };
}
