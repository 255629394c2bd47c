// A run's changes are its plan, its checkpoint and its history. Each is stored before it is made
// and marked afterwards, so the counts are right wherever a run is killed.
import type { SelectQueryBuilder } from 'kysely';
import type { Queryable } from '../../../adapters/database/database.js';
import type { SourceChangeRow, SourceRunRow } from '../../../adapters/database/source-tables.js';
import type { Tables } from '../../../adapters/database/tables.js';
import { groupBy, indexBy } from '../../../common/collections.js';
import { toStorableText } from '../../../common/text.js';
import { CHANGES_KEPT_PER_ACTION, SOURCE_ACTIONS } from '../../../contract/management/sources.js';
import { expectRows, type Change } from '../../core/containers/change.js';

export const ROWS_PER_COMMIT = 500;
const LONGEST_DETAIL = 1000;

export type Action = SourceChangeRow['action'];
export type Counts = Record<Action, number>;
type RunKey = Pick<SourceRunRow, 'container_id' | 'id'>;

export interface PathChange {
  path: string;
  action: Action;
  contentHash?: string;
  detail?: string;
}

/** How a planned change ended. Without an action, it turned out that nothing had changed. */
export type Settlement = Pick<PathChange, 'path' | 'detail'> & { action?: Action };

export function changesOf(
  db: Queryable,
  run: RunKey,
): SelectQueryBuilder<Tables, 'source_changes', object> {
  return db
    .selectFrom('source_changes')
    .where('container_id', '=', run.container_id)
    .where('run_id', '=', run.id);
}

function storableDetail(detail: string | undefined): string | null {
  return detail === undefined ? null : toStorableText(detail.slice(0, LONGEST_DETAIL));
}

/**
 * Adds at most `ROWS_PER_COMMIT` changes. The first for a path counts, unless that only skipped it:
 * a file that has become a link or empty must still be removed.
 */
export async function addChanges(change: Change, run: RunKey, added: PathChange[]): Promise<void> {
  if (added.length === 0) return;
  const firsts = indexBy(added.toReversed(), ({ path }) => path).values();
  const rows = [...firsts].map(({ path, action, contentHash = null, detail }): SourceChangeRow => ({
    container_id: run.container_id,
    run_id: run.id,
    path,
    action,
    is_done: action === 'failed' || action === 'skipped' ? 1 : 0,
    content_hash: contentHash,
    detail: storableDetail(detail),
  }));
  await change.db
    .insertInto('source_changes')
    .values(rows)
    .onConflict((conflict) =>
      conflict
        .columns(['container_id', 'run_id', 'path'])
        .doUpdateSet(({ ref }) => ({
          action: ref('excluded.action'),
          is_done: ref('excluded.is_done'),
          content_hash: ref('excluded.content_hash'),
          detail: ref('excluded.detail'),
        }))
        .where('source_changes.action', '=', 'skipped'),
    )
    .execute();
}

/** The next changes with this action that are still to be made. */
export function pendingChanges(
  db: Queryable,
  run: RunKey,
  action: Action,
): SelectQueryBuilder<Tables, 'source_changes', SourceChangeRow> {
  return changesOf(db, run)
    .selectAll()
    .where((where) => where.and({ is_done: 0, action }))
    .orderBy('path');
}

export async function settleChanges(
  { db }: Change,
  run: RunKey,
  settlements: Settlement[],
): Promise<void> {
  const key = { container_id: run.container_id, run_id: run.id };
  for (const alike of groupBy(settlements, (each) => `${each.action} ${each.detail}`).values()) {
    const { action, detail } = alike[0]!;
    const paths = alike.map(({ path }) => path);
    if (action === undefined) {
      await db
        .deleteFrom('source_changes')
        .where((where) => where.and(key))
        .where('path', 'in', paths)
        .execute();
    } else {
      await db
        .updateTable('source_changes')
        .set({ action, is_done: 1, detail: storableDetail(detail) })
        .where((where) => where.and(key))
        .where('path', 'in', paths)
        .execute();
    }
  }
}

/** Settles all the pending changes that were planned with one action. */
export async function settleRemaining(
  change: Change,
  run: RunKey,
  planned: Action,
  { action, detail }: Pick<PathChange, 'action' | 'detail'>,
): Promise<void> {
  const which = {
    container_id: run.container_id,
    run_id: run.id,
    is_done: 0,
    action: planned,
  } as const;
  await expectRows(change, changesOf(change.db, run));
  await change.db
    .updateTable('source_changes')
    .set({ action, is_done: 1, detail: storableDetail(detail) })
    .where((where) => where.and(which))
    .execute();
}

/** Counts the changes that have been made or, with `isDone` false, those still to be made. */
export async function countChanges(db: Queryable, run: RunKey, isDone = true): Promise<Counts> {
  const rows = await changesOf(db, run)
    .select(({ fn }) => ['action', fn.countAll<number>().as('count')])
    .where('is_done', '=', isDone ? 1 : 0)
    .groupBy('action')
    .execute();
  const counts = Object.fromEntries(SOURCE_ACTIONS.map((action) => [action, 0])) as Counts;
  for (const { action, count } of rows) counts[action] = count;
  return counts;
}

function firstChanges(
  db: Queryable,
  run: RunKey,
  action: Action,
): SelectQueryBuilder<Tables, 'source_changes', object> {
  return changesOf(db, run)
    .where((where) => where.and({ is_done: 1, action }))
    .orderBy('path')
    .limit(CHANGES_KEPT_PER_ACTION);
}

export async function listChanges(db: Queryable, run: RunKey): Promise<SourceChangeRow[]> {
  const lists = SOURCE_ACTIONS.map((action) => firstChanges(db, run, action).selectAll().execute());
  return (await Promise.all(lists)).flat();
}

/** Of these actions, deletes all but the changes that are shown. */
export async function trimChanges(change: Change, run: RunKey, actions: Action[]): Promise<void> {
  const { db } = change;
  await expectRows(change, changesOf(db, run));
  for (const action of actions) {
    await db
      .deleteFrom('source_changes')
      .where((where) => where.and({ container_id: run.container_id, run_id: run.id, action }))
      .where('path', 'not in', firstChanges(db, run, action).select('path'))
      .execute();
  }
}

export async function deleteChanges(change: Change, run: RunKey): Promise<void> {
  await expectRows(change, changesOf(change.db, run));
  await change.db
    .deleteFrom('source_changes')
    .where((where) => where.and({ container_id: run.container_id, run_id: run.id }))
    .execute();
}
