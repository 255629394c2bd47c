// A container's `stored_bytes` is the sum of its rows' sizes. `change.insertMany` adds to it by
// itself; every other statement that adds, removes or resizes counted rows goes through here.
import type { DeleteQueryBuilder, SelectQueryBuilder } from 'kysely';
import {
  rowSize,
  sizeOfRow,
  sumOfSizes,
  type CountedTable,
} from '../../../adapters/database/row-sizes.js';
import type { ContainerRow, Tables } from '../../../adapters/database/tables.js';
import { sumBy } from '../../../common/collections.js';
import { StowageError } from '../../../common/errors.js';
import { describeSize, type Limits } from '../../../common/limits.js';
import type { Change } from './change.js';
import { lockedRow } from './locked-row.js';

type Sized = { row_size: number };

/** Runs a delete and subtracts its rows from `stored_bytes`. Resolves to what the query returns. */
export async function deleteCounted<Table extends CountedTable, Row>(
  change: Change,
  table: Table,
  query: DeleteQueryBuilder<Tables, Table, Row>,
): Promise<Row[]> {
  const rows = (await query.returning(rowSize(table).as('row_size')).execute()) as (Row & Sized)[];
  lockedRow(change).stored_bytes -= sumBy(rows, (row) => row.row_size);
  return rows;
}

/** Inserts and counts the rows that do not exist yet. */
export async function insertMissing<Table extends 'edges' | 'lookups'>(
  change: Change,
  table: Table,
  rows: Tables[Table][],
): Promise<void> {
  if (rows.length === 0) return;
  const insert = change.db.insertInto<'edges' | 'lookups'>(table);
  const added = await insert
    .values(rows)
    .onConflict((conflict) => conflict.doNothing())
    .returning(rowSize(table).as('row_size'))
    .execute();
  lockedRow(change).stored_bytes += sumBy(added, (row) => row.row_size);
}

/** Adjusts `stored_bytes` for an update that sets a row's columns to these values. */
export function countUpdate<Table extends CountedTable>(
  change: Change,
  table: Table,
  row: Tables[Table],
  values: Partial<Tables[Table]>,
): void {
  lockedRow(change).stored_bytes += sizeOfRow(table, { ...row, ...values }) - sizeOfRow(table, row);
}

/** Runs an update of these entries, and adjusts `stored_bytes` by how much they grew. */
export async function countResized(
  change: Change,
  entries: SelectQueryBuilder<Tables, 'entries', object>,
  update: () => Promise<unknown>,
): Promise<void> {
  const total = entries.select(sumOfSizes('entries').as('size'));
  const before = await total.executeTakeFirstOrThrow();
  await update();
  lockedRow(change).stored_bytes += (await total.executeTakeFirstOrThrow()).size - before.size;
}

export function isOverStorage(container: ContainerRow, limits: Limits): boolean {
  return container.stored_bytes > limits.containerStorage;
}

export function storageExceeded(limits: Limits): StowageError {
  const message =
    `A container holds at most ${describeSize(limits.containerStorage)}, counting its entries ` +
    'and indexes as well as its files; delete something first';
  return new StowageError('PAYLOAD_TOO_LARGE', message);
}

/** Refuses a change that has left the container over its limit, and larger than it was `before`. */
export function assertWithinStorage(container: ContainerRow, limits: Limits, before = 0): void {
  if (isOverStorage(container, limits) && container.stored_bytes > before) {
    throw storageExceeded(limits);
  }
}
