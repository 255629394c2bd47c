// The stored ranges of a file that is being recognized. A file has some only while its `progress`
// is set, so no other file costs a query.
import { sql, type SelectQueryBuilder } from 'kysely';
import type { Queryable } from '../../../adapters/database/database.js';
import type { FileRangeRow } from '../../../adapters/database/range-tables.js';
import type { FileRow, Tables } from '../../../adapters/database/tables.js';
import { toBatches } from '../../../common/collections.js';
import { type Change, expectRows } from '../../core/containers/change.js';
import { countUpdate, deleteCounted } from '../../core/containers/storage.js';

type FileKey = Pick<FileRow, 'container_id' | 'id'>;

export type NewRange = Pick<
  FileRangeRow,
  'kind' | 'input' | 'mime_type' | 'starts_at' | 'ends_at'
> &
  Partial<Pick<FileRangeRow, 'version' | 'error'>>;

/** Pages or seconds. */
export interface RangeTotals {
  kind: FileRangeRow['kind'];
  done: number;
  total: number;
}

const ROWS_PER_INSERT = 500;

export function rangesOf(
  db: Queryable,
  file: FileKey,
): SelectQueryBuilder<Tables, 'file_ranges', object> {
  return db
    .selectFrom('file_ranges')
    .where('container_id', '=', file.container_id)
    .where('file_id', '=', file.id);
}

/** The first ranges that have yet to run. */
export async function pendingRangeIds(
  db: Queryable,
  file: FileRow,
  limit: number,
): Promise<number[]> {
  if (file.progress === null) return [];
  const ranges = await rangesOf(db, file)
    .select('id')
    .where('version', 'is', null)
    .orderBy('id')
    .limit(limit)
    .execute();
  return ranges.map((range) => range.id);
}

export function findPendingRange(
  db: Queryable,
  file: FileKey,
  id: number,
): Promise<FileRangeRow | undefined> {
  return rangesOf(db, file)
    .selectAll()
    .where('id', '=', id)
    .where('version', 'is', null)
    .executeTakeFirst();
}

/** Whether the range covers its whole input. */
export async function isOnlyRangeOf(
  db: Queryable,
  file: FileKey,
  { input, id }: FileRangeRow,
): Promise<boolean> {
  const others = rangesOf(db, file).select('id').where('input', '=', input).where('id', '<>', id);
  return (await others.limit(1).executeTakeFirst()) === undefined;
}

/** An input of unknown length counts as one page or second. */
export function totalsOf(db: Queryable, file: FileKey): Promise<RangeTotals[]> {
  const length = sql`coalesce(ends_at - starts_at, 1)`;
  const finished = sql`case when version is null then 0 else ${length} end`;
  return rangesOf(db, file)
    .select([
      'kind',
      sql<number>`cast(sum(${finished}) as bigint)`.as('done'),
      sql<number>`cast(sum(${length}) as bigint)`.as('total'),
    ])
    .groupBy('kind')
    .orderBy('kind')
    .execute();
}

export async function insertRanges(
  change: Change,
  file: FileRow,
  added: NewRange[],
): Promise<void> {
  const { last } = await rangesOf(change.db, file)
    .select(({ fn }) => fn.max<number | null>('id').as('last'))
    .executeTakeFirstOrThrow();
  const rows = added.map((range, at): FileRangeRow => ({
    container_id: file.container_id,
    file_id: file.id,
    id: (last ?? 0) + at + 1,
    failures: 0,
    version: null,
    error: null,
    result: null,
    ...range,
  }));
  for (const batch of toBatches(rows, ROWS_PER_INSERT))
    await change.insertMany('file_ranges', batch);
}

export async function updateRange(
  change: Change,
  range: FileRangeRow,
  values: Partial<FileRangeRow>,
): Promise<void> {
  const { container_id, file_id, id } = range;
  countUpdate(change, 'file_ranges', range, values);
  await change.db
    .updateTable('file_ranges')
    .set(values)
    .where((where) => where.and({ container_id, file_id, id }))
    .execute();
}

export async function deleteRanges(change: Change, file: FileKey): Promise<void> {
  await expectRows(change, rangesOf(change.db, file));
  const ranges = change.db
    .deleteFrom('file_ranges')
    .where('container_id', '=', file.container_id)
    .where('file_id', '=', file.id);
  await deleteCounted(change, 'file_ranges', ranges);
}
