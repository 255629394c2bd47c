import type { Queryable, Database, Transaction } from '../../../adapters/database/database.js';
import { deleteRows } from '../../../adapters/database/delete-rows.js';
import type { ActivityRow } from '../../../adapters/database/team-tables.js';
import { newOrderedId } from '../../../common/ids.js';
import type { JsonObject } from '../../../contract/json.js';
import { DAY } from '../../../common/time.js';
import { digestOfScope } from '../containers/scopes.js';

const RETENTION = 90 * DAY;
const ROWS_PER_DELETION = 2000;

export interface Actor {
  type: ActivityRow['actor_type'];
  id: string | null;
  name: string;
}

/** The actor for background work, and for the operator at the command line. */
export const SYSTEM: Actor = { type: 'system', id: null, name: 'Stowage' };

/** An item of a container's activity feed. It never holds an entry's content, a query or a secret. */
export interface FeedEvent {
  /** A subject and what happened to it, such as `key.revoked`. */
  type: string;
  actor: Actor;
  scope?: string;
  transport?: string;
  tool?: string;
  ok?: boolean;
  credits?: number;
  durationMs?: number;
  resultIds?: string[];
  summary?: string;
  details?: JsonObject;
}

export function activityRow(containerId: string, event: FeedEvent): ActivityRow {
  return {
    container_id: containerId,
    id: newOrderedId('ev'),
    at: Date.now(),
    type: event.type,
    actor_type: event.actor.type,
    actor_id: event.actor.id,
    actor_name: event.actor.name,
    scope_digest: event.scope ? digestOfScope(event.scope) : null,
    transport: event.transport ?? null,
    tool: event.tool ?? null,
    ok: event.ok === false ? 0 : 1,
    credits: event.credits ?? 0,
    duration_ms: event.durationMs ?? null,
    result_ids: JSON.stringify(event.resultIds ?? []),
    summary: event.summary ?? null,
    details: event.details ? JSON.stringify(event.details) : null,
  };
}

/** Adds an event to the feed, in the transaction of the change that it describes. */
export function recordEvent(
  transaction: Transaction,
  containerId: string,
  event: FeedEvent,
): Promise<void> {
  return insertActivity(transaction, [activityRow(containerId, event)]);
}

export function insertActivity(transaction: Transaction, rows: ActivityRow[]): Promise<void> {
  return transaction.insertMany('activity', rows);
}

/** Lists events, newest first. */
export function listEvents(
  db: Queryable,
  containerId: string,
  { scope, cursor, limit }: { scope?: string; cursor?: string; limit: number },
): Promise<ActivityRow[]> {
  return db
    .selectFrom('activity')
    .selectAll()
    .where('container_id', '=', containerId)
    .$if(scope !== undefined, (query) => query.where('scope_digest', '=', digestOfScope(scope!)))
    .$if(cursor !== undefined, (query) => query.where('id', '<', cursor!))
    .orderBy('id', 'desc')
    .limit(limit)
    .execute();
}

/** Deletes some of the scope's events. Resolves to whether there were any. */
export async function deleteSomeEvents(
  { db }: Transaction,
  containerId: string,
  scope: string,
): Promise<boolean> {
  const events = await listEvents(db, containerId, { scope, limit: ROWS_PER_DELETION });
  const ids = events.map(({ id }) => id);
  await db
    .deleteFrom('activity')
    .where('container_id', '=', containerId)
    .where('id', 'in', ids)
    .execute();
  return ids.length > 0;
}

export async function deleteOldEvents(database: Database, containerId: string): Promise<number> {
  for (let count = 0; ;) {
    const oldest = await database.db
      .selectFrom('activity')
      .select(['id', 'at'])
      .where('container_id', '=', containerId)
      .orderBy('id')
      .limit(ROWS_PER_DELETION)
      .execute();
    const last = oldest.findLast(({ at }) => at < Date.now() - RETENTION);
    if (!last) return count;
    count += await database.transaction(({ db }) =>
      deleteRows(
        db
          .deleteFrom('activity')
          .where('container_id', '=', containerId)
          .where('id', '<=', last.id),
      ),
    );
  }
}
