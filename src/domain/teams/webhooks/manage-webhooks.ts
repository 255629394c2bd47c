// What admins do with a container's webhooks.
import type { Transaction } from '../../../adapters/database/database.js';
import type { WebhookRow } from '../../../adapters/database/event-tables.js';
import { urlProblem } from '../../../adapters/outbound/address-policy.js';
import type { Outbound } from '../../../adapters/outbound/post.js';
import { StowageError } from '../../../common/errors.js';
import { newShortId } from '../../../common/ids.js';
import { HOUR } from '../../../common/time.js';
import { EVENT_TYPES } from '../../../contract/events.js';
import type { NewWebhook, WebhookUpdate } from '../../../contract/management/webhooks.js';
import { changeContainer, type Change } from '../../core/containers/change.js';
import type { Store } from '../../core/containers/store.js';
import { recordEvent, type Actor } from '../../core/feed/feed.js';
import type { Secrets } from '../../core/secrets/secrets.js';
import { resumeDeliveries } from './deliveries.js';
import { listWebhooks, lockWebhook, saveWebhook, type WebhookKey } from './webhook-rows.js';
import {
  deleteWebhookSecrets,
  newWebhookSecret,
  readWebhookSecrets,
  saveWebhookSecrets,
} from './webhook-secrets.js';

const MAX_WEBHOOKS = 10;

export interface WebhookDependencies {
  store: Store;
  secrets: Secrets;
  outbound: Outbound;
}

type WithSecret = { webhook: WebhookRow; secret: string };

function checkedHost({ policy }: Outbound, url: string): string {
  const problem = urlProblem(url, policy);
  if (problem) throw new StowageError('BAD_REQUEST', `url ${problem}`);
  return new URL(url).host;
}

function columnsOf({ description, events, workflowTypes }: WebhookUpdate): Partial<WebhookRow> {
  const toJson = (list: string[]): string => JSON.stringify([...new Set(list)]);
  return {
    ...(description !== undefined && { description }),
    ...(events && { event_types: toJson(events) }),
    ...(workflowTypes !== undefined && { job_types: workflowTypes && toJson(workflowTypes) }),
  };
}

function record(change: Change, type: string, webhook: WebhookRow, actor: Actor): Promise<void> {
  const event = { type, actor, resultIds: [webhook.id], summary: webhook.host };
  return recordEvent(change, webhook.container_id, event);
}

export function createWebhook(
  { store, secrets, outbound }: WebhookDependencies,
  containerId: string,
  request: NewWebhook,
  actor: Actor,
): Promise<WithSecret> {
  const host = checkedHost(outbound, request.url);
  return changeContainer(store, containerId, async (change) => {
    // Anyone can get such a container, and could have the server call any address through it.
    if (change.container.expires_at !== null) {
      throw new StowageError('FORBIDDEN', 'An ephemeral container has no webhooks; claim it first');
    }
    if ((await listWebhooks(change.db, containerId)).length >= MAX_WEBHOOKS) {
      const message = `A container has at most ${MAX_WEBHOOKS} webhooks; delete one first`;
      throw new StowageError('CONFLICT', message);
    }
    const webhook: WebhookRow = {
      container_id: containerId,
      id: newShortId('wh'),
      host,
      description: null,
      event_types: JSON.stringify(EVENT_TYPES),
      job_types: null,
      disabled_by: null,
      cursor: change.container.revision,
      failing_since: null,
      probe_at: 0,
      created_at: Date.now(),
      ...columnsOf(request),
    };
    const secret = newWebhookSecret();
    await change.insertMany('webhooks', [webhook]);
    await saveWebhookSecrets(secrets, change, webhook, { url: request.url, secret });
    await record(change, 'webhook.created', webhook, actor);
    return { webhook, secret };
  });
}

export function updateWebhook(
  { store, secrets, outbound }: WebhookDependencies,
  key: WebhookKey,
  { url, enabled, ...update }: WebhookUpdate,
  actor: Actor,
): Promise<WebhookRow> {
  return changeContainer(store, key.container_id, async (change) => {
    const before = await lockWebhook(change, key);
    const values = columnsOf(update);
    let startsAfresh = enabled === true && before.disabled_by !== null;
    if (url !== undefined) {
      values.host = checkedHost(outbound, url);
      const stored = await readWebhookSecrets(secrets, change.db, before);
      await saveWebhookSecrets(secrets, change, before, { ...stored, url });
      startsAfresh ||= url !== stored.url;
    }
    if (enabled !== undefined)
      values.disabled_by = enabled ? null : (before.disabled_by ?? 'admin');
    if (startsAfresh) {
      Object.assign(values, { failing_since: null, probe_at: 0 });
      await resumeDeliveries(change, before);
    }
    const webhook = await saveWebhook(change, key, { id: key.id, ...values });
    await record(change, 'webhook.changed', webhook, actor);
    return webhook;
  });
}

export function rotateWebhookSecret(
  { store, secrets }: WebhookDependencies,
  key: WebhookKey,
  overlapHours: number,
  actor: Actor,
): Promise<WithSecret> {
  return changeContainer(store, key.container_id, async (change) => {
    const webhook = await lockWebhook(change, key);
    const { url, secret: old } = await readWebhookSecrets(secrets, change.db, webhook);
    const until = Date.now() + overlapHours * HOUR;
    const previous = old && overlapHours > 0 ? { secret: old, until } : undefined;
    const secret = newWebhookSecret();
    await saveWebhookSecrets(secrets, change, webhook, { url, secret, previous });
    await record(change, 'webhook.secret_rotated', webhook, actor);
    return { webhook, secret };
  });
}

/** The workflows of its deliveries end when they next wake. */
async function remove(transaction: Transaction, webhook: WebhookRow): Promise<void> {
  const { container_id, id } = webhook;
  await transaction.db
    .deleteFrom('webhooks')
    .where((where) => where.and({ container_id, id }))
    .execute();
  await transaction.db
    .deleteFrom('webhook_deliveries')
    .where((where) => where.and({ container_id, webhook_id: id }))
    .execute();
  await deleteWebhookSecrets(transaction, webhook);
}

export function deleteWebhook(store: Store, key: WebhookKey, actor: Actor): Promise<void> {
  return changeContainer(store, key.container_id, async (change) => {
    const webhook = await lockWebhook(change, key);
    await remove(change, webhook);
    await record(change, 'webhook.deleted', webhook, actor);
  });
}

export async function deleteAllWebhooks(change: Change): Promise<void> {
  for (const webhook of await listWebhooks(change.db, change.container.id)) {
    await remove(change, webhook);
  }
}
