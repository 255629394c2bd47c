import { expireContainer } from '../domain/teams/lifecycle/deadlines.js';
import { eraseScope } from '../domain/teams/lifecycle/erase-scope.js';
import { purgeContainer, type PurgeDependencies } from '../domain/teams/lifecycle/purge.js';
import { SECOND, sleep } from '../common/time.js';
import type { DeletionActivities } from '../workflows/steps/activity-types.js';
import { resumable, runStep, type StepClients } from './run-step.js';

const EARLY_TIMER_WAIT = 5 * SECOND;

export function createDeletionActivities(
  clients: StepClients & PurgeDependencies,
): DeletionActivities {
  return {
    eraseScope: (input) =>
      runStep(
        clients,
        input,
        'entries',
        resumable((job, options) => eraseScope(clients, job, options)),
      ),

    expireContainer: (input) =>
      runStep(clients, input, 'containers', async (job, { signal, onProgress }) => {
        const outcome = await expireContainer(clients.store, job);
        onProgress(outcome === 'expired' ? 1 : 0, 1);
        // Temporal's clock is ahead of this machine's.
        if (outcome === 'early') await sleep(EARLY_TIMER_WAIT, signal);
        return { isFinished: outcome !== 'early' };
      }),

    purgeContainer: (input) =>
      runStep(
        clients,
        input,
        'tables',
        resumable((job, options) => purgeContainer(clients, job, options)),
      ),
  };
}
