// Turns events into deliveries, a few at a time for each webhook. The rest wait in the event log at
// no cost, so neither a bulk load nor a dead receiver fills Temporal with workflows.
import type { Database, Queryable, Transaction } from '../../../adapters/database/database.js';
import type {
  EventRow,
  WebhookDeliveryRow,
  WebhookRow,
} from '../../../adapters/database/event-tables.js';
import { ignoreNotFound } from '../../../common/errors.js';
import { MINUTE, SECOND } from '../../../common/time.js';
import { eventsOf, findLastEvent } from '../../core/events/event-log.js';
import { deliveriesOf, DELIVERY_PREFIX, newDelivery } from './deliveries.js';
import { filtersOf, lockWebhook, saveWebhook } from './webhook-rows.js';

/** For each webhook: how many deliveries may await their first attempt, and how many any attempt. */
const MAX_UNTRIED = 4;
const MAX_PENDING = 1000;
/** A failing webhook gets one new event at a time, ever further apart. */
const PROBE_DELAY = { min: SECOND, max: 5 * MINUTE, shareOfOutage: 0.25 };
/** Leaves the process that queued a delivery time to start its workflow. */
const FIRST_CHECK_DELAY = 10 * SECOND;

function listWebhooksBehind(db: Queryable): Promise<WebhookRow[]> {
  return db
    .selectFrom('webhooks')
    .selectAll()
    .where('disabled_by', 'is', null)
    .where('probe_at', '<=', Date.now())
    .where(({ exists, selectFrom }) =>
      exists(
        selectFrom('events')
          .select('revision')
          .whereRef('events.container_id', '=', 'webhooks.container_id')
          .whereRef('events.revision', '>', 'webhooks.cursor'),
      ),
    )
    .execute();
}

/** How many more deliveries the webhook may have now. */
async function roomOf(db: Queryable, webhook: WebhookRow): Promise<number> {
  if (webhook.disabled_by !== null || webhook.probe_at > Date.now()) return 0;
  const { pending, untried } = await deliveriesOf(db, webhook)
    .select(({ fn }) => [
      fn.countAll<number>().as('pending'),
      fn.countAll<number>().filterWhere('attempts', '=', 0).as('untried'),
    ])
    .where('check_at', 'is not', null)
    .executeTakeFirstOrThrow();
  const window = webhook.failing_since === null ? MAX_UNTRIED : 1;
  return Math.min(window - untried, MAX_PENDING - pending);
}

function nextProbeAt({ failing_since: since }: WebhookRow): number {
  if (since === null) return 0;
  const { min, max, shareOfOutage } = PROBE_DELAY;
  return Date.now() + Math.min(max, Math.max(min, (Date.now() - since) * shareOfOutage));
}

function deliveryOf(webhook: WebhookRow, event: EventRow): WebhookDeliveryRow {
  // Derived, so that a receiver knows an event that is sent again after a restore.
  const id = [DELIVERY_PREFIX, event.id.split('_')[1], webhook.id.split('_')[1]].join('_');
  if (event.type === 'expired') {
    const error = 'Some events expired before it was their turn';
    return newDelivery(webhook, { id, event_type: 'stream.gap', state: 'failed', error });
  }
  const check_at = Date.now() + FIRST_CHECK_DELAY;
  return newDelivery(webhook, { id, event_id: event.id, event_type: event.type, check_at });
}

async function queueFor(transaction: Transaction, seen: WebhookRow): Promise<WebhookDeliveryRow[]> {
  const { db } = transaction;
  const webhook = await lockWebhook(transaction, seen);
  const room = await roomOf(db, webhook);
  const last = await findLastEvent(db, webhook.container_id);
  if (room <= 0 || !last || last.revision <= webhook.cursor) return [];

  const { events: types, workflowTypes } = filtersOf(webhook);
  const events = await eventsOf(db, webhook.container_id)
    .where('revision', '>', webhook.cursor)
    .where('revision', '<=', last.revision)
    .where('type', 'in', [...types, 'expired'])
    .$if(workflowTypes !== null, (query) =>
      query.where((where) => where('job_type', 'is', null).or('job_type', 'in', workflowTypes!)),
    )
    .orderBy('revision')
    .limit(room)
    .execute();
  const deliveries = events.map((event) => deliveryOf(webhook, event));
  await transaction.insertMany('webhook_deliveries', deliveries);
  await saveWebhook(transaction, webhook, {
    cursor: (events.length === room ? events.at(-1)! : last).revision,
    probe_at: events.length > 0 ? nextProbeAt(webhook) : webhook.probe_at,
  });
  return deliveries.filter(({ state }) => state === 'pending');
}

/** Resolves to the new deliveries, whose workflows are due to start. Any process may run it. */
export async function queueDeliveries(database: Database): Promise<WebhookDeliveryRow[]> {
  const queued = await Promise.all(
    (await listWebhooksBehind(database.db)).map(async (webhook) => {
      if ((await roomOf(database.db, webhook)) <= 0) return [];
      const queueing = database.transaction((transaction) => queueFor(transaction, webhook));
      return (await queueing.catch(ignoreNotFound)) ?? [];
    }),
  );
  return queued.flat();
}
