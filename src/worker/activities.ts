import { createAgentActivities } from '../activities/agents.js';
import { createAnalysisActivities } from '../activities/analysis.js';
import { createChoreActivities } from '../activities/chores.js';
import { createDeletionActivities } from '../activities/deletion.js';
import { createFileActivities } from '../activities/files.js';
import { createIndexActivities } from '../activities/indexing.js';
import { createJobActivities } from '../activities/jobs.js';
import { createSourceActivities } from '../activities/sources.js';
import { createTransferActivities } from '../activities/transfers.js';
import { createWebhookActivities } from '../activities/webhooks.js';
import type { Dependencies } from '../app/dependencies/dependencies.js';

/** Every activity, each area with the clients that it uses. */
export function createActivities(dependencies: Dependencies): object {
  const { store, log, bytes, index, catchUp, models, languageModel, mailer } = dependencies;
  const { callbacks, creditFloor, limits, recognizers, scratchFolder, derivedFolder } =
    dependencies;
  return {
    ...createJobActivities({ store, log, languageModel }),
    ...createFileActivities({ store, log, bytes, limits, recognizers, scratchFolder }),
    ...createIndexActivities({ store, log, models, index, catchUp }),
    ...createAnalysisActivities({
      store,
      log,
      models,
      languageModel,
      index,
      catchUp,
      creditFloor,
      limits,
    }),
    ...createTransferActivities({ store, log, bytes, mailer, limits, scratchFolder }),
    ...createSourceActivities({
      store,
      log,
      bytes,
      limits,
      scratchFolder,
      secrets: dependencies.secrets,
      outbound: callbacks.outbound,
    }),
    ...createDeletionActivities({ store, log, index, bytes, derivedFolder }),
    ...createChoreActivities({ store, log, index, bytes, models }),
    ...createAgentActivities({ store, log }),
    ...createWebhookActivities({ store, log, callbacks, secrets: dependencies.secrets }),
  };
}
