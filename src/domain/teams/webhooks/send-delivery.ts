// One attempt at a delivery, and what its result means for the webhook.
import type { Queryable, Transaction } from '../../../adapters/database/database.js';
import type { WebhookDeliveryRow, WebhookRow } from '../../../adapters/database/event-tables.js';
import { post, type OutboundResult } from '../../../adapters/outbound/post.js';
import { ignoreNotFound } from '../../../common/errors.js';
import { newOrderedId } from '../../../common/ids.js';
import { HOUR, isoTime, SECOND } from '../../../common/time.js';
import { findEvent, toContainerEvent } from '../../core/events/event-log.js';
import { recordEvent, SYSTEM } from '../../core/feed/feed.js';
import { DELIVERY_PREFIX, newDelivery } from './deliveries.js';
import type { WebhookDependencies } from './manage-webhooks.js';
import { GONE, WEBHOOK_RETRY_DELAYS, WEBHOOK_TIMEOUT } from './retry-schedule.js';
import { getWebhook, lockWebhook, saveWebhook } from './webhook-rows.js';
import { readWebhookSecrets, signatureHeaders } from './webhook-secrets.js';

const MAX_ATTEMPTS = WEBHOOK_RETRY_DELAYS.length + 1;
/** Just under the time that all attempts at one delivery take. */
const DISABLED_AFTER = 23 * HOUR;

/** It succeeded if there is no `error`. */
type Attempt = Pick<WebhookDeliveryRow, 'http_status' | 'error' | 'duration_ms' | 'attempted_at'>;

export interface PendingDelivery {
  delivery: WebhookDeliveryRow;
  webhook: WebhookRow;
}

/** Names no address, and quotes nothing that the receiver sent. */
function errorOf(result: OutboundResult): string | null {
  switch (result.outcome) {
    case 'answered':
      if (result.status < 300) return null;
      return `The receiver answered ${result.status}${result.status < 400 ? '; redirects are not followed' : ''}`;
    case 'blocked':
      return `The address policy refused it: ${result.reason}`;
    case 'timeout':
      return `The receiver did not answer within ${WEBHOOK_TIMEOUT / SECOND} s`;
    case 'failed': {
      const { code } = (result.cause ?? {}) as NodeJS.ErrnoException;
      return `The receiver cannot be reached${code ? ` (${code})` : ''}`;
    }
  }
}

function unsent(error: string): Attempt {
  return { http_status: null, error, duration_ms: null, attempted_at: Date.now() };
}

async function send(
  { store, secrets, outbound }: WebhookDependencies,
  webhook: WebhookRow,
  id: string,
  event: object,
): Promise<Attempt> {
  const { url, secret, previous } = await readWebhookSecrets(secrets, store.db, webhook);
  if (!url || !secret) {
    const remedy = url ? 'rotate its secret' : 'set its URL again, and rotate its secret';
    return unsent(`The webhook's secrets were lost with the installation's key: ${remedy}`);
  }
  const body = Buffer.from(JSON.stringify(event));
  const headers = {
    'User-Agent': 'Stowage-Webhooks/1',
    ...signatureHeaders({ secret, previous }, id, body),
  };
  const startedAt = Date.now();
  const request = { url, headers, body, timeoutMs: WEBHOOK_TIMEOUT, maxResponseBytes: 0 };
  const result = await post(outbound, request);
  return {
    http_status: result.outcome === 'answered' ? result.status : null,
    error: errorOf(result),
    duration_ms: Date.now() - startedAt,
    attempted_at: startedAt,
  };
}

/** Undefined once it has ended, and while its webhook is disabled. */
export async function findPendingDelivery(
  db: Queryable,
  id: string,
): Promise<PendingDelivery | undefined> {
  const delivery = await db
    .selectFrom('webhook_deliveries')
    .selectAll()
    .where((where) => where.and({ id, state: 'pending' }))
    .executeTakeFirst();
  if (!delivery) return undefined;
  const key = { container_id: delivery.container_id, id: delivery.webhook_id };
  const webhook = await getWebhook(db, key).catch(ignoreNotFound);
  return webhook?.disabled_by === null ? { delivery, webhook } : undefined;
}

async function saveDelivery(
  { db }: Transaction,
  id: string,
  values: Partial<WebhookDeliveryRow>,
): Promise<void> {
  await db
    .updateTable('webhook_deliveries')
    .set(values.state ? { ...values, check_at: null } : values)
    .where((where) => where.and({ id, state: 'pending' }))
    .execute();
}

function markHealthy(transaction: Transaction, webhook: WebhookRow): Promise<WebhookRow> {
  return saveWebhook(transaction, webhook, { failing_since: null, probe_at: 0 });
}

/** A delivery that disables its webhook stays pending, and is sent if an admin enables that again. */
async function recordAttempt(
  transaction: Transaction,
  { delivery, webhook: seen }: PendingDelivery,
  attempt: Attempt,
): Promise<void> {
  const values = { ...attempt, attempts: delivery.attempts + 1 };
  if (attempt.error === null) {
    await markHealthy(transaction, seen);
    return saveDelivery(transaction, delivery.id, { ...values, state: 'delivered' });
  }
  const webhook = await lockWebhook(transaction, seen);
  const failingSince = webhook.failing_since ?? Date.now();
  const isLast = values.attempts >= MAX_ATTEMPTS;
  const isDead = isLast && Date.now() - failingSince > DISABLED_AFTER;
  const cause = attempt.http_status === GONE ? 'gone' : isDead ? 'failures' : null;
  await saveWebhook(transaction, webhook, {
    failing_since: failingSince,
    disabled_by: webhook.disabled_by ?? cause,
  });
  await saveDelivery(transaction, delivery.id, {
    ...values,
    ...(isLast && !cause && { state: 'failed' }),
  });
  if (!cause || webhook.disabled_by !== null) return;
  await recordEvent(transaction, webhook.container_id, {
    type: 'webhook.disabled',
    actor: SYSTEM,
    ok: false,
    resultIds: [webhook.id],
    summary: webhook.host,
  });
}

/** `status` is the receiver's HTTP status, or a word for why there was none. */
type SendResult =
  | { outcome: 'delivered' | 'declined' | 'withdrawn' }
  | { outcome: 'failed'; status: number | string };

/** Makes one attempt and records it. */
export async function attemptDelivery(
  dependencies: WebhookDependencies,
  pending: PendingDelivery,
): Promise<SendResult> {
  const { store } = dependencies;
  const { delivery, webhook } = pending;
  const row = await findEvent(store.db, delivery.container_id, delivery.event_id!);
  const event = row && toContainerEvent(row);
  if (!event) {
    const error = 'The event expired, or was erased with its scope';
    await store.transaction((each) => saveDelivery(each, delivery.id, { state: 'failed', error }));
    return { outcome: 'withdrawn' };
  }
  const attempt = await send(dependencies, webhook, delivery.id, event);
  await store.transaction((each) => recordAttempt(each, pending, attempt)).catch(ignoreNotFound);
  store.events.emit('deliveryAttempted');
  if (attempt.error === null) return { outcome: 'delivered' };
  if (attempt.http_status === GONE) return { outcome: 'declined' };
  return { outcome: 'failed', status: attempt.http_status ?? 'no answer' };
}

/** Sends a test event once. A success ends the webhook's back-off; a failure changes nothing. */
export async function testWebhook(
  dependencies: WebhookDependencies,
  webhook: WebhookRow,
): Promise<WebhookDeliveryRow> {
  const [id, type] = [newOrderedId(DELIVERY_PREFIX), 'webhook.test'];
  const attempt = await send(dependencies, webhook, id, {
    id: newOrderedId('evt'),
    type,
    timestamp: isoTime(Date.now()),
    containerId: webhook.container_id,
    data: { webhookId: webhook.id },
  });
  const state = attempt.error === null ? 'delivered' : 'failed';
  const delivery = newDelivery(webhook, { id, event_type: type, state, attempts: 1, ...attempt });
  await dependencies.store.transaction(async (transaction) => {
    await (state === 'delivered' ? markHealthy : lockWebhook)(transaction, webhook);
    await transaction.insertMany('webhook_deliveries', [delivery]);
  });
  return delivery;
}
