// A container's log of events. Emitting one is a single insert, whoever listens: streams and
// webhooks each read on from a position of their own.
import type { SelectQueryBuilder } from 'kysely';
import type { Queryable } from '../../../adapters/database/database.js';
import type { EventRow } from '../../../adapters/database/event-tables.js';
import type { Tables } from '../../../adapters/database/tables.js';
import { newOrderedId } from '../../../common/ids.js';
import { isoTime } from '../../../common/time.js';
import type { ContainerEvent } from '../../../contract/events.js';
import type { Change } from '../containers/change.js';
import { digestOfScope } from '../containers/scopes.js';

type Told<Event> = Event extends ContainerEvent ? Pick<Event, 'type' | 'data'> : never;

/** Adds an event in the commit that it tells of. With a scope, that scope's callers see it too. */
export async function emitEvent(
  change: Change,
  { type, data, scope }: Told<ContainerEvent> & { scope?: string },
): Promise<void> {
  const job = 'workflowType' in data ? data : undefined;
  const row: EventRow = {
    container_id: change.container.id,
    revision: change.nextRevision(),
    id: newOrderedId('evt'),
    type,
    job_id: job?.workflowId ?? null,
    job_type: job?.workflowType ?? null,
    scope_digest: scope ? digestOfScope(scope) : null,
    data: JSON.stringify(data),
    created_at: Date.now(),
  };
  await change.insertMany('events', [row]);
  change.afterCommit((events) => events.emit('eventEmitted', row.container_id));
}

export function eventsOf(
  db: Queryable,
  containerId: string,
): SelectQueryBuilder<Tables, 'events', EventRow> {
  return db.selectFrom('events').selectAll().where('container_id', '=', containerId);
}

export function findEvent(
  db: Queryable,
  containerId: string,
  id: string,
): Promise<EventRow | undefined> {
  return eventsOf(db, containerId).where('id', '=', id).executeTakeFirst();
}

export function findLastEvent(db: Queryable, containerId: string): Promise<EventRow | undefined> {
  return eventsOf(db, containerId).orderBy('revision', 'desc').limit(1).executeTakeFirst();
}

/** The event as webhooks and streams send it. Undefined for a row that only holds a place. */
export function toContainerEvent(row: EventRow): ContainerEvent | undefined {
  const { id, type, container_id: containerId } = row;
  if (type === 'expired' || type === 'erased') return undefined;
  const data: unknown = JSON.parse(row.data);
  return { id, type, timestamp: isoTime(row.created_at), containerId, data } as ContainerEvent;
}
