import type { JobRow } from '../adapters/database/tables.js';
import {
  loadRun,
  type ActiveRun,
  type RunDependencies,
} from '../domain/content/sources/active-run.js';
import {
  awaitSourceFiles,
  removeSourceFiles,
  storeSourceItems,
} from '../domain/content/sources/apply-plan.js';
import { listSource } from '../domain/content/sources/list-source.js';
import { removeSource } from '../domain/content/sources/remove-source.js';
import { countChanges } from '../domain/content/sources/source-changes.js';
import { beginScheduledRun } from '../domain/content/sources/source-schedules.js';
import type { WorkOptions } from '../domain/core/jobs/work-options.js';
import type { SourceActivities } from '../workflows/steps/activity-types.js';
import { withSourceSlot } from './concurrency-limits.js';
import { runActivity } from './run-activity.js';
import { resumable, runStep, type StepClients, type StepWork } from './run-step.js';

export function createSourceActivities(clients: StepClients & RunDependencies): SourceActivities {
  const { store, log } = clients;

  function ofRun(work: (active: ActiveRun, options: WorkOptions) => Promise<boolean>): StepWork {
    return resumable(async (job: JobRow, options) => work(await loadRun(clients, job), options));
  }

  return {
    queueSourceRun: ({ containerId, sourceId }) =>
      runActivity(log, async () => ({
        workflowId: (await beginScheduledRun(store, containerId, sourceId)) ?? null,
      })),

    listSource: (input) => runStep(clients, input, 'items', withSourceSlot(ofRun(listSource))),

    storeSourceItems: (input) =>
      runStep(clients, input, 'items', withSourceSlot(ofRun(storeSourceItems))),

    awaitSourceFiles: (input) => runStep(clients, input, 'files', ofRun(awaitSourceFiles)),

    removeSourceFiles: (input) =>
      runStep(clients, input, 'files', async (job, options) => ({
        ...(await ofRun(removeSourceFiles)(job, options)),
        details: { counts: await countChanges(store.db, job) },
      })),

    removeSource: (input) =>
      runStep(
        clients,
        input,
        'files',
        resumable((job, options) => removeSource(clients, job, options)),
      ),
  };
}
