// A delivery is one event on its way to one webhook. It has a workflow but no job, so its end is no
// event: a webhook cannot set itself off.
import type { SelectQueryBuilder } from 'kysely';
import type { Database, Queryable, Transaction } from '../../../adapters/database/database.js';
import { deleteRows } from '../../../adapters/database/delete-rows.js';
import type { WebhookDeliveryRow } from '../../../adapters/database/event-tables.js';
import type { Tables } from '../../../adapters/database/tables.js';
import { EVENT_RETENTION } from '../../core/events/event-retention.js';
import type { WebhookKey } from './webhook-rows.js';

export const DELIVERY_PREFIX = 'msg';

const CHECKS_PER_PASS = 200;
const ROWS_PER_DELETION = 1000;

export function newDelivery(
  webhook: WebhookKey,
  values: Pick<WebhookDeliveryRow, 'id' | 'event_type'> & Partial<WebhookDeliveryRow>,
): WebhookDeliveryRow {
  return {
    container_id: webhook.container_id,
    webhook_id: webhook.id,
    event_id: null,
    state: 'pending',
    attempts: 0,
    http_status: null,
    error: null,
    duration_ms: null,
    attempted_at: null,
    check_at: null,
    created_at: Date.now(),
    ...values,
  };
}

export function deliveriesOf(
  db: Queryable,
  { container_id, id }: WebhookKey,
): SelectQueryBuilder<Tables, 'webhook_deliveries', object> {
  return db
    .selectFrom('webhook_deliveries')
    .where((where) => where.and({ container_id, webhook_id: id }));
}

/** Newest first. */
export function listDeliveries(
  db: Queryable,
  webhook: WebhookKey,
  filter: { status?: WebhookDeliveryRow['state']; cursor?: string; limit: number },
): Promise<WebhookDeliveryRow[]> {
  return deliveriesOf(db, webhook)
    .selectAll()
    .$if(filter.status !== undefined, (query) => query.where('state', '=', filter.status!))
    .$if(filter.cursor !== undefined, (query) => query.where('id', '<', filter.cursor!))
    .orderBy('id', 'desc')
    .limit(filter.limit)
    .execute();
}

/** The pending deliveries of enabled webhooks whose workflows have not been checked for a while. */
export function listDueDeliveries(db: Queryable): Promise<WebhookDeliveryRow[]> {
  return db
    .selectFrom('webhook_deliveries as d')
    .innerJoin('webhooks as w', (join) =>
      join.onRef('w.container_id', '=', 'd.container_id').onRef('w.id', '=', 'd.webhook_id'),
    )
    .selectAll('d')
    .where('d.check_at', '<=', Date.now())
    .where('w.disabled_by', 'is', null)
    .orderBy('d.check_at')
    .limit(CHECKS_PER_PASS)
    .execute();
}

/** Sets when to make sure that these deliveries have a workflow, if they are still pending. */
export async function scheduleChecks(database: Database, ids: string[], at: number): Promise<void> {
  if (ids.length === 0) return;
  await database.transaction(({ db }) =>
    db
      .updateTable('webhook_deliveries')
      .set({ check_at: at })
      .where('id', 'in', ids)
      .where('state', '=', 'pending')
      .execute(),
  );
}

/** Has the workflows started again that ended while the webhook was disabled. */
export async function resumeDeliveries({ db }: Transaction, webhook: WebhookKey): Promise<void> {
  await db
    .updateTable('webhook_deliveries')
    .set({ check_at: Date.now() })
    .where((where) => where.and({ container_id: webhook.container_id, webhook_id: webhook.id }))
    .where('check_at', 'is not', null)
    .execute();
}

/** A pending one stays, and fails at its next attempt if its event has expired. */
export async function deleteOldDeliveries(
  database: Database,
  containerId: string,
): Promise<number> {
  const old = database.db
    .selectFrom('webhook_deliveries')
    .select('id')
    .where('container_id', '=', containerId)
    .where('state', '<>', 'pending')
    .where('created_at', '<', Date.now() - EVENT_RETENTION)
    .limit(ROWS_PER_DELETION);
  for (let count = 0; ;) {
    const ids = (await old.execute()).map(({ id }) => id);
    if (ids.length === 0) return count;
    count += await database.transaction(({ db }) =>
      deleteRows(db.deleteFrom('webhook_deliveries').where('id', 'in', ids)),
    );
  }
}
