import type { Logger } from 'pino';
import type { SigningKey } from '../../access/signing-keys.js';
import type { WebhookEventRow } from '../../../../adapters/database/agent-tables.js';
import type { Queryable, Database } from '../../../../adapters/database/database.js';
import { isoTime } from '../../../../common/time.js';
import { describeInstalls, type InstallState } from '../installs/installs.js';
import { post, type Outbound } from '../../../../adapters/outbound/post.js';
import { presentInstall } from '../installs/present-install.js';
import { GONE, WEBHOOK_TIMEOUT } from '../../webhooks/retry-schedule.js';
import { signCallback } from './callback-tokens.js';
import { subscriptionOf } from '../installs/webhook-events.js';
import {
  covers,
  type Subscription,
  type WebhookType,
} from '../../../../contract/agents/webhooks.js';

const STARTS_PER_SWEEP = 200;

/** What a worker needs to call an agent's server. */
export interface Callbacks {
  outbound: Outbound;
  callbackKey: SigningKey;
  signingSecret: string;
  publicUrl(): string;
}

type PendingWebhook = WebhookEventRow & Subscription & { isApproved: boolean };

/** Every event that is not yet delivered. Its row stays until its workflow has ended. */
export function listWebhookEvents(db: Queryable): Promise<WebhookEventRow[]> {
  return db.selectFrom('webhook_events').selectAll().execute();
}

/** The next events that are new, or whose workflows have not been checked for a while. */
export function listDueWebhookEvents(db: Queryable): Promise<WebhookEventRow[]> {
  return db
    .selectFrom('webhook_events')
    .selectAll()
    .where('check_at', '<=', Date.now())
    .orderBy('check_at')
    .limit(STARTS_PER_SWEEP)
    .execute();
}

export function containerIdOf(event: WebhookEventRow): string {
  return (JSON.parse(event.install) as InstallState).containerId;
}

/** Whether the install had approved this host and event when it was queued, or has since. */
async function isApproved(db: Queryable, event: WebhookEventRow, url: string): Promise<boolean> {
  const { installId, approvedWebhook } = JSON.parse(event.install) as InstallState;
  const wanted = { host: new URL(url).host, events: [event.type as WebhookType] };
  if (approvedWebhook === undefined || covers(approvedWebhook, wanted)) return true;
  const [install] = await describeInstalls(db, { id: installId });
  return covers(install?.approvedWebhook ?? null, wanted);
}

/** Finds an event, with the agent's current URL. Undefined once it is delivered or unsubscribed. */
export async function findWebhook(
  { db }: Database,
  id: string,
): Promise<PendingWebhook | undefined> {
  const event = await db
    .selectFrom('webhook_events as e')
    .innerJoin('agents as a', 'a.id', 'e.agent_id')
    .selectAll('e')
    .select('a.webhooks')
    .where('e.id', '=', id)
    .executeTakeFirst();
  const subscription = event && subscriptionOf(event);
  const isWanted = subscription?.events.some((type) => type === event!.type);
  if (!event || !subscription || !isWanted) return undefined;
  return { ...event, ...subscription, isApproved: await isApproved(db, event, subscription.url) };
}

/** `status` is the receiver's HTTP status, or a word for why there was none. */
type SendResult =
  | { outcome: 'delivered' | 'declined' | 'unapproved' }
  | { outcome: 'failed'; status: number | string };

/** Makes one attempt. A receiver declines an event for good by answering 410. */
export async function sendWebhook(
  callbacks: Callbacks,
  { id, type, url, agent_id: agentId, ...event }: PendingWebhook,
  log: Logger,
): Promise<SendResult> {
  const line = { workflowId: id, agentId, type, host: new URL(url).host };
  if (!event.isApproved) {
    log.warn(line, "A webhook waits for the approval of the container's admin");
    return { outcome: 'unapproved' };
  }
  const install = presentInstall(JSON.parse(event.install) as InstallState, {
    publicUrl: callbacks.publicUrl(),
    signingSecret: callbacks.signingSecret,
  });
  const createdAt = isoTime(event.created_at);
  const body = Buffer.from(JSON.stringify({ id, type, createdAt, install }));
  const token = await signCallback(callbacks.callbackKey, {
    kind: 'webhook',
    audience: agentId,
    url,
    body,
    claims: { wire_event: id },
  });
  const headers = {
    Authorization: `Bearer ${token}`,
    'User-Agent': 'Wire-Webhooks/1',
    'X-Wire-Event-Id': id,
    'X-Wire-Event-Type': type,
  };
  const request = { url, headers, body, timeoutMs: WEBHOOK_TIMEOUT, maxResponseBytes: 0 };
  const result = await post(callbacks.outbound, request);

  const status = result.outcome === 'answered' ? result.status : result.outcome;
  const isTaken = Number(status) < 300;
  log[isTaken ? 'info' : 'warn']({ ...line, status }, 'A webhook was sent');
  if (isTaken) return { outcome: 'delivered' };
  return status === GONE ? { outcome: 'declined' } : { outcome: 'failed', status };
}
