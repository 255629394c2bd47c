import type { Subscription, WebhookType } from '../../../../contract/agents/webhooks.js';
import type { AgentRow, WebhookEventRow } from '../../../../adapters/database/agent-tables.js';
import type { Database, Transaction } from '../../../../adapters/database/database.js';
import { newOrderedId } from '../../../../common/ids.js';
import { RECHECK_INTERVAL } from '../../webhooks/retry-schedule.js';
import type { InstallState } from './installs.js';

export function subscriptionOf({ webhooks }: Pick<AgentRow, 'webhooks'>): Subscription | null {
  return webhooks === null ? null : (JSON.parse(webhooks) as Subscription);
}

/**
 * Queues one event for each install whose agent subscribes to the type, in the caller's
 * transaction.
 */
export async function enqueueWebhooks(
  transaction: Transaction,
  type: WebhookType,
  installs: InstallState[],
): Promise<void> {
  const agents = await transaction.db
    .selectFrom('agents')
    .select(['id', 'webhooks'])
    .where('id', 'in', [...new Set(installs.map(({ agentId }) => agentId))])
    .execute();
  const listeners = agents.filter((agent) => subscriptionOf(agent)?.events.includes(type));
  await transaction.insertMany(
    'webhook_events',
    installs
      .filter(({ agentId }) => listeners.some(({ id }) => id === agentId))
      .map((install) => ({
        id: newOrderedId('evt'),
        agent_id: install.agentId,
        type,
        install: JSON.stringify(install),
        check_at: Date.now(),
        created_at: Date.now(),
      })),
  );
}

export async function deleteQueuedWebhooks({ db }: Transaction, agentId: string): Promise<void> {
  await db.deleteFrom('webhook_events').where('agent_id', '=', agentId).execute();
}

export async function postponeWebhookChecks(
  database: Database,
  events: WebhookEventRow[],
): Promise<void> {
  if (events.length === 0) return;
  const ids = events.map(({ id }) => id);
  await database.transaction(({ db }) =>
    db
      .updateTable('webhook_events')
      .set({ check_at: Date.now() + RECHECK_INTERVAL })
      .where('id', 'in', ids)
      .execute(),
  );
}

export async function deleteWebhookEvent(database: Database, id: string): Promise<void> {
  await database.transaction(({ db }) =>
    db.deleteFrom('webhook_events').where('id', '=', id).execute(),
  );
}
