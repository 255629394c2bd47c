// The delivery workflow serves agents' webhooks and containers'. An id tells which it is.
import type { Logger } from 'pino';
import type { Store } from '../domain/core/containers/store.js';
import type { Secrets } from '../domain/core/secrets/secrets.js';
import {
  findWebhook,
  sendWebhook,
  type Callbacks,
} from '../domain/teams/agents/callbacks/webhook-delivery.js';
import { deleteWebhookEvent } from '../domain/teams/agents/installs/webhook-events.js';
import { DELIVERY_PREFIX, scheduleChecks } from '../domain/teams/webhooks/deliveries.js';
import { attemptDelivery, findPendingDelivery } from '../domain/teams/webhooks/send-delivery.js';
import type { WebhookActivities, WebhookOutcome } from '../workflows/steps/activity-types.js';
import { ActivityError } from './failures.js';
import { runActivity } from './run-activity.js';

/**
 * Slow receivers must leave the worker's activity slots to indexing, and to other receivers. An
 * owner is an agent or a container.
 */
const MAX_CONCURRENT = { all: 40, owner: 8, webhook: 4 };
/** By then the workflow that asks for the check has ended. */
const CHECK_DELAY_MS = 2000;

interface Receiver {
  owner: string;
  webhook?: string;
}

type Result = Awaited<ReturnType<typeof sendWebhook | typeof attemptDelivery>>;

export function createWebhookActivities({
  store,
  secrets,
  callbacks,
  log,
}: {
  store: Store;
  secrets: Secrets;
  callbacks: Callbacks;
  log: Logger;
}): WebhookActivities {
  const inFlight = new Set<Receiver>();
  const isDelivery = (id: string): boolean => id.startsWith(DELIVERY_PREFIX);

  async function inSlot(
    receiver: Receiver,
    attempt: () => Promise<Result>,
  ): Promise<WebhookOutcome> {
    const isFull = (kind: keyof Receiver): boolean =>
      receiver[kind] !== undefined &&
      [...inFlight].filter((other) => other[kind] === receiver[kind]).length >=
        MAX_CONCURRENT[kind];
    // Temporal retries the activity, so this costs the event none of its attempts.
    if (inFlight.size >= MAX_CONCURRENT.all || isFull('owner') || isFull('webhook')) {
      throw new ActivityError('BUSY');
    }
    inFlight.add(receiver);
    const result = await attempt().finally(() => inFlight.delete(receiver));
    if (result.outcome === 'unapproved') throw new ActivityError('WEBHOOK_NOT_APPROVED');
    if (result.outcome === 'failed') throw new ActivityError('WEBHOOK_FAILED', `${result.status}`);
    return result.outcome;
  }

  async function sendToAgent(id: string): Promise<WebhookOutcome> {
    const event = await findWebhook(store, id);
    if (!event) return 'withdrawn';
    return inSlot({ owner: event.agent_id }, () => sendWebhook(callbacks, event, log));
  }

  async function sendDelivery(id: string): Promise<WebhookOutcome> {
    const pending = await findPendingDelivery(store.db, id);
    if (!pending) return 'withdrawn';
    const { container_id: owner, id: webhook } = pending.webhook;
    const dependencies = { store, secrets, outbound: callbacks.outbound };
    return inSlot({ owner, webhook }, () => attemptDelivery(dependencies, pending));
  }

  /** A delivery's row stays as its record. If its webhook was enabled just now, it starts again. */
  async function endDelivery(id: string): Promise<void> {
    if (!(await findPendingDelivery(store.db, id))) return;
    await scheduleChecks(store, [id], Date.now() + CHECK_DELAY_MS);
  }

  return {
    sendWebhook: (id) => runActivity(log, () => (isDelivery(id) ? sendDelivery : sendToAgent)(id)),
    deleteWebhookEvent: (id) =>
      runActivity(log, () => (isDelivery(id) ? endDelivery(id) : deleteWebhookEvent(store, id))),
  };
}
