import type { Queryable, Transaction } from '../../../adapters/database/database.js';
import type { WebhookRow } from '../../../adapters/database/event-tables.js';
import { StowageError } from '../../../common/errors.js';
import type { EventType } from '../../../contract/events.js';
import type { JobType } from '../../../contract/jobs.js';

export type WebhookKey = Pick<WebhookRow, 'container_id' | 'id'>;

function webhookNotFound({ id }: WebhookKey): StowageError {
  return new StowageError('NOT_FOUND', `Webhook ${id} not found`);
}

export function listWebhooks(db: Queryable, containerId: string): Promise<WebhookRow[]> {
  return db
    .selectFrom('webhooks')
    .selectAll()
    .where('container_id', '=', containerId)
    .orderBy('created_at')
    .execute();
}

export function getWebhook(db: Queryable, key: WebhookKey): Promise<WebhookRow> {
  return db
    .selectFrom('webhooks')
    .selectAll()
    .where((where) => where.and({ container_id: key.container_id, id: key.id }))
    .executeTakeFirstOrThrow(() => webhookNotFound(key));
}

/** Also locks the row. Deliveries change under that lock, and never wait for the container's. */
export function saveWebhook(
  { db }: Transaction,
  key: WebhookKey,
  values: Partial<WebhookRow>,
): Promise<WebhookRow> {
  return db
    .updateTable('webhooks')
    .set(values)
    .where((where) => where.and({ container_id: key.container_id, id: key.id }))
    .returningAll()
    .executeTakeFirstOrThrow(() => webhookNotFound(key));
}

export function lockWebhook(transaction: Transaction, key: WebhookKey): Promise<WebhookRow> {
  return saveWebhook(transaction, key, { id: key.id });
}

export function filtersOf(webhook: WebhookRow): {
  events: EventType[];
  workflowTypes: JobType[] | null;
} {
  return {
    events: JSON.parse(webhook.event_types) as EventType[],
    workflowTypes: JSON.parse(webhook.job_types ?? 'null') as JobType[] | null,
  };
}
