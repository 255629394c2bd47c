// Housekeeping. Each activity is safe to repeat, and resolves to how many things it dealt with.
import type { Logger } from 'pino';
import type { ByteStore } from '../adapters/bytes/byte-store.js';
import type { Models } from '../adapters/models/models.js';
import type { SearchIndex } from '../adapters/search-index/search-index.js';
import { ignoreNotFound, outageOf } from '../common/errors.js';
import { DAY } from '../common/time.js';
import { reindexOutdatedContainers } from '../domain/content/search/indexing/model-change.js';
import { deleteOrphanedDocuments } from '../domain/content/search/indexing/orphaned-documents.js';
import { getSearchState } from '../domain/content/search/indexing/search-state.js';
import { listContainers } from '../domain/core/containers/containers.js';
import { deleteExpiredIdempotencyKeys } from '../domain/core/containers/idempotency.js';
import type { Store } from '../domain/core/containers/store.js';
import { deleteExpiredEvents } from '../domain/core/events/event-retention.js';
import { deleteOldEvents } from '../domain/core/feed/feed.js';
import { deleteOldJobs } from '../domain/core/jobs/job-lookup.js';
import { deleteUnusedAgentCredentials } from '../domain/teams/agents/registry/cleanup.js';
import { deleteExpiredCredentials } from '../domain/teams/credentials/expiry.js';
import { deleteExpiredArchives } from '../domain/teams/lifecycle/archives.js';
import { retryUnstoppableJobs } from '../domain/teams/lifecycle/job-control.js';
import { deleteOrphanedBytes } from '../domain/teams/lifecycle/orphaned-bytes.js';
import { expireCredits } from '../domain/teams/organizations/credits.js';
import { deleteOldDeliveries } from '../domain/teams/webhooks/deliveries.js';
import type { ChoreActivities, ChoreResult } from '../workflows/steps/activity-types.js';
import { runActivity, type Attempt } from './run-activity.js';

interface ChoreDependencies {
  store: Store;
  index: SearchIndex;
  bytes: ByteStore;
  models: Pick<Models, 'embeddingModel' | 'multilingualEmbedder'>;
  log: Logger;
}

export function createChoreActivities(dependencies: ChoreDependencies): ChoreActivities {
  const { store, index, bytes, models, log } = dependencies;

  async function chore(work: (attempt: Attempt) => Promise<number>): Promise<ChoreResult> {
    return { count: await runActivity(log, work) };
  }

  /** Unless it meets an outage, a container that fails is reported after the others have been done. */
  function forEachContainer(work: (containerId: string) => Promise<number>): Promise<ChoreResult> {
    return chore(async ({ signal, reportProgress }) => {
      const containers = await listContainers(store.db);
      const errors: unknown[] = [];
      let count = 0;
      for (const [position, { id }] of containers.entries()) {
        signal.throwIfAborted();
        try {
          count += (await work(id).catch(ignoreNotFound)) ?? 0;
        } catch (err) {
          if (outageOf(err)) throw err;
          log.warn({ err, containerId: id }, 'A chore failed for one container');
          errors.push(err);
        }
        const done = position + 1 - errors.length;
        reportProgress({ done, total: containers.length, unit: 'containers' });
      }
      if (errors.length > 0) throw errors[0];
      return count;
    });
  }

  return {
    retryFailedWrites: () => chore(() => retryUnstoppableJobs(store)),
    startDueReindexes: () => chore(() => reindexOutdatedContainers(store, models)),
    expireCredits: () => chore(() => expireCredits(store)),
    deleteExpiredCredentials: () => chore(() => deleteExpiredCredentials(store)),
    deleteUnusedAgentCredentials: () => chore(() => deleteUnusedAgentCredentials(store)),
    deleteExpiredIdempotencyKeys: () => chore(() => deleteExpiredIdempotencyKeys(store)),
    deleteExpiredExports: () =>
      chore(async () => {
        const deleted = await deleteExpiredArchives(store, bytes);
        for (const key of deleted) log.info(key, 'Removed an expired export');
        return deleted.length;
      }),
    deleteOldJobs: () => chore(() => deleteOldJobs(store)),
    deleteOldEvents: () =>
      forEachContainer(
        async (id) =>
          (await deleteOldEvents(store, id)) +
          (await deleteExpiredEvents(store, id)) +
          (await deleteOldDeliveries(store, id)),
      ),
    deleteOrphanedBytes: () =>
      chore(async ({ signal }) => {
        const count = await deleteOrphanedBytes({ store, bytes, log }, signal);
        await bytes.removeUnfinished?.(Date.now() - DAY);
        return count;
      }),
    deleteOrphanedDocuments: () =>
      forEachContainer(async (id) =>
        deleteOrphanedDocuments(store.db, index, await getSearchState(store.db, id)),
      ),
  };
}
