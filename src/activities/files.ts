import { removeFileBytes, removeObsoleteEntries } from '../domain/content/ingestion/delete-file.js';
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
          const ranges = await readOrPlanRanges(clients, job, options);
          return ranges ? { isFinished: false, details: { ranges } } : { isFinished: true };
        }),
      ),

    removeFileEntries: (input) =>
      runStep(
        clients,
        input,
        'entries',
        toCompletion((job, options) =>
          removeObsoleteEntries(store, job.container_id, job.file_id!, options),
        ),
      ),

    removeFileBytes: (input) =>
      runStep(
        clients,
        input,
        'files',
        toCompletion((job) => removeFileBytes(clients, job).then(() => 1)),
      ),
  };
}
