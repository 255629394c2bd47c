// Keeps one value for each of a container's entries in memory, so that only the first filter on a
// field reads the whole container. A revision names one version of an entry, so a column catches up
// by reading the later revisions. It starts over only when a file's chunks have been relabeled.
import { LRUCache } from 'lru-cache';
import type { Queryable } from '../../../../adapters/database/database.js';
import type { ContainerRow } from '../../../../adapters/database/tables.js';
import { sumBy } from '../../../../common/collections.js';
import { yieldAfter } from '../../../../common/event-loop.js';
import { FairBudget } from '../../../../common/fair-budget.js';
import { MEGABYTE } from '../../../../common/limits.js';
import { HOUR } from '../../../../common/time.js';
import { entriesOf } from '../../../core/entries/entry-lookup.js';

const MAX_CACHED_BYTES = 64 * MEGABYTE;
/** Reading this many entries holds the event loop for a few milliseconds. */
const PAGE_SIZE = 1000;

/** A query for the next entries, in order of revision. */
type Page = ReturnType<typeof entriesOf>;

interface Column<Row> {
  rows: Row[];
  /** The container's revision that the rows reflect. */
  through: number;
  bytes: number;
}

/** Resolves to a column's rows, in order of revision. `read` gives the rows of a page. */
export type ColumnCache<Row> = (
  container: ContainerRow,
  name: string,
  read: (page: Page) => Promise<Row[]>,
) => Promise<Row[]>;

async function* pagesOf(db: Queryable, container: ContainerRow, from: number): AsyncIterable<Page> {
  for (let after = from; after < container.revision;) {
    const startedAt = performance.now();
    const later = entriesOf(db, container.id).where('revision', '>', after).orderBy('revision');
    const last = await later.select('revision').limit(1).offset(PAGE_SIZE).executeTakeFirst();
    after = Math.min(last?.revision ?? Infinity, container.revision);
    yield later.where('revision', '<=', after);
    if (last) await yieldAfter(container.id, performance.now() - startedAt);
  }
}

export function createColumnCache<Row extends { revision: number }>(
  db: Queryable,
  sizeOf: (row: Row) => number,
): ColumnCache<Row> {
  const columns = new LRUCache<string, Column<Row>>({
    maxSize: MAX_CACHED_BYTES,
    sizeCalculation: ({ bytes }) => bytes + 2000,
    ttl: HOUR,
    ttlAutopurge: true,
    updateAgeOnGet: true,
  });
  const updates = new FairBudget(Infinity, 1);

  async function withoutDeleted(containerId: string, column: Column<Row>): Promise<Column<Row>> {
    if (column.rows.length === 0) return column;
    const tombstones = await db
      .selectFrom('tombstones')
      .select('entry_revision')
      .where('container_id', '=', containerId)
      .where('revision', '>', column.through)
      .execute();
    if (tombstones.length === 0) return column;
    const deleted = new Set(tombstones.map((tombstone) => tombstone.entry_revision));
    const rows = column.rows.filter(({ revision }) => !deleted.has(revision));
    return { ...column, rows, bytes: sumBy(rows, sizeOf) };
  }

  return (container, name, read) => {
    const key = `${container.id} ${name}`;
    return updates.run(key, async () => {
      const stored = columns.get(key);
      const isValid = stored && stored.through >= container.relabeled_revision;
      const cached = isValid ? stored : { rows: [], through: 0, bytes: 0 };
      if (cached.through >= container.revision) return cached.rows;
      const kept = await withoutDeleted(container.id, cached);
      const added: Row[] = [];
      for await (const page of pagesOf(db, container, kept.through))
        added.push(...(await read(page)));
      const rows = added.length === 0 ? kept.rows : kept.rows.concat(added);
      // A copy is paused while it is filled, and gets its rows out of the order of their revisions.
      if (container.paused_at === null) {
        const bytes = kept.bytes + sumBy(added, sizeOf);
        columns.set(key, { rows, bytes, through: container.revision });
      }
      return rows;
    });
  };
}
