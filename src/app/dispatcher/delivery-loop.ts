import pLimit from 'p-limit';
import type { Logger } from 'pino';
import type { WorkflowEngine } from '../../adapters/temporal/workflow-engine.js';
import { createWakeUp, SECOND, sleep } from '../../common/time.js';
import type { Store } from '../../domain/core/containers/store.js';
import { listDueDeliveries, scheduleChecks } from '../../domain/teams/webhooks/deliveries.js';
import { queueDeliveries } from '../../domain/teams/webhooks/queue-deliveries.js';
import { RECHECK_INTERVAL } from '../../domain/teams/webhooks/retry-schedule.js';
import { reconcileDelivery } from './webhook-workflows.js';

const CONCURRENT_CALLS = 4;
/** How often to look for what other processes have left. */
const POLL_INTERVAL = 2 * SECOND;
/** However many events arrive, passes are this far apart. */
const REST_MS = 150;

/** Starts the deliveries of containers' webhooks, until the signal aborts. */
export async function keepDelivering(
  store: Store,
  engine: WorkflowEngine,
  log: Logger,
  signal: AbortSignal,
): Promise<void> {
  const limit = pLimit(CONCURRENT_CALLS);

  async function pass(): Promise<void> {
    await limit.map(await queueDeliveries(store), (each) =>
      reconcileDelivery(engine, each, undefined),
    );
    const due = await listDueDeliveries(store.db);
    await limit.map(due, async (each) =>
      reconcileDelivery(engine, each, await engine.describe(each.id)),
    );
    await scheduleChecks(
      store,
      due.map(({ id }) => id),
      Date.now() + RECHECK_INTERVAL,
    );
  }

  const { wake, wait } = createWakeUp(signal);
  store.events.on('eventEmitted', wake).on('deliveryAttempted', wake);
  while (!signal.aborted) {
    try {
      await pass();
      await sleep(REST_MS, signal);
      await wait(POLL_INTERVAL);
    } catch (err) {
      if (!signal.aborted) log.warn({ err }, 'Cannot start the deliveries of webhooks yet');
      await sleep(5 * POLL_INTERVAL, signal);
    }
  }
  store.events.off('eventEmitted', wake).off('deliveryAttempted', wake);
}
