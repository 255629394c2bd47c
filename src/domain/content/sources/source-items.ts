// The last listing of each source.
import type { SelectQueryBuilder } from 'kysely';
import type { Queryable } from '../../../adapters/database/database.js';
import type {
  SourceItemRow,
  SourceRow,
  SourceRunRow,
} from '../../../adapters/database/source-tables.js';
import type { Tables } from '../../../adapters/database/tables.js';
import type { SourceItem } from '../../../adapters/sources/source.js';
import { indexBy, sumBy } from '../../../common/collections.js';
import { expectRows, type Change } from '../../core/containers/change.js';
import { changesOf } from './source-changes.js';

const ITEMS_PER_READ = 2000;

export function itemsOf(
  db: Queryable,
  source: SourceRow,
): SelectQueryBuilder<Tables, 'source_items', object> {
  return db
    .selectFrom('source_items')
    .where('container_id', '=', source.container_id)
    .where('source_id', '=', source.id);
}

export async function loadItems(
  items: SelectQueryBuilder<Tables, 'source_items', object>,
): Promise<SourceItem[]> {
  const loaded: SourceItem[] = [];
  for (;;) {
    const rows = await items
      .select(['path', 'version', 'memo'])
      .where('path', '>', loaded.at(-1)?.path ?? '')
      .orderBy('path')
      .limit(ITEMS_PER_READ)
      .execute();
    loaded.push(...rows.map((row) => ({ ...row, memo: row.memo ?? undefined })));
    if (rows.length < ITEMS_PER_READ) return loaded;
  }
}

export async function saveItems(
  change: Change,
  run: SourceRunRow,
  items: SourceItem[],
): Promise<void> {
  const key = { container_id: run.container_id, source_id: run.source_id, run_id: run.id };
  // PostgreSQL refuses to update one row twice in a statement.
  const rows = [...indexBy(items, ({ path }) => path).values()].map(
    ({ path, version, memo = null }): SourceItemRow => ({ ...key, path, version, memo }),
  );
  if (rows.length === 0) return;
  change.expect({ rows: rows.length, bytes: sumBy(rows, ({ memo }) => memo?.length ?? 0) });
  await change.db
    .insertInto('source_items')
    .values(rows)
    .onConflict((conflict) =>
      conflict.columns(['container_id', 'source_id', 'path']).doUpdateSet(({ ref }) => ({
        version: ref('excluded.version'),
        memo: ref('excluded.memo'),
        run_id: run.id,
      })),
    )
    .execute();
}

/** Deletes the source's items, except any that the given run has listed or failed to examine. */
export async function deleteItems(
  change: Change,
  source: SourceRow,
  exceptOf?: SourceRunRow,
): Promise<void> {
  const { db } = change;
  await expectRows(change, itemsOf(db, source).where('run_id', '<>', exceptOf?.id ?? ''));
  let doomed = db
    .deleteFrom('source_items')
    .where((where) => where.and({ container_id: source.container_id, source_id: source.id }));
  if (exceptOf) {
    const failed = changesOf(db, exceptOf).select('path').where('action', '=', 'failed');
    doomed = doomed.where('run_id', '<>', exceptOf.id).where('path', 'not in', failed);
  }
  await doomed.execute();
}
