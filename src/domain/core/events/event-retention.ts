import type { Database } from '../../../adapters/database/database.js';
import { deleteRows } from '../../../adapters/database/delete-rows.js';
import { DAY } from '../../../common/time.js';
import type { Change } from '../containers/change.js';
import { digestOfScope } from '../containers/scopes.js';
import { eventsOf } from './event-log.js';

export const EVENT_RETENTION = 7 * DAY;

const ROWS_PER_COMMIT = 1000;
const BLANK = { job_id: null, job_type: null, scope_digest: null, data: '{}' };

/** The last expired event stays as a blank row: a reader that meets it has missed something. */
export async function deleteExpiredEvents(
  database: Database,
  containerId: string,
): Promise<number> {
  const oldest = eventsOf(database.db, containerId).orderBy('revision').limit(ROWS_PER_COMMIT);
  for (let count = 0; ;) {
    const rows = await oldest.execute();
    const last = rows.findLast(({ created_at: at }) => at < Date.now() - EVENT_RETENTION);
    if (!last || last.type === 'expired') return count;
    count += await database.transaction(async ({ db }) => {
      await db
        .updateTable('events')
        .set({ type: 'expired', ...BLANK })
        .where((where) => where.and({ container_id: containerId, revision: last.revision }))
        .execute();
      const earlier = db.deleteFrom('events').where('revision', '<', last.revision);
      return deleteRows(earlier.where('container_id', '=', containerId));
    });
  }
}

/** Blanks some of the scope's own events. Resolves to whether there were any. */
export async function eraseSomeEvents({ db, container }: Change, scope: string): Promise<boolean> {
  const some = eventsOf(db, container.id)
    .clearSelect()
    .select('revision')
    .where('scope_digest', '=', digestOfScope(scope))
    .limit(ROWS_PER_COMMIT);
  const { numUpdatedRows } = await db
    .updateTable('events')
    .set({ type: 'erased', ...BLANK })
    .where('container_id', '=', container.id)
    .where('revision', 'in', some)
    .executeTakeFirstOrThrow();
  return numUpdatedRows > 0;
}
