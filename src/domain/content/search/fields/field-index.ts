import type { Queryable } from '../../../../adapters/database/database.js';
import type { ContainerRow } from '../../../../adapters/database/tables.js';
import { sumBy, toBatches } from '../../../../common/collections.js';
import { inTimeSlices, timeSlice } from '../../../../common/event-loop.js';
import type { FieldFilter } from '../../../../contract/tools/field-filters.js';
import {
  ENTRY_TAGS,
  entriesOf,
  INDEXED_KINDS,
  SEARCHABLE_KINDS,
} from '../../../core/entries/entry-lookup.js';
import type { Filterable } from '../retrieval/search-filter.js';
import { createColumnCache } from './column-cache.js';
import { sortKeyOf, testOf, type FieldValue, type SortKey } from './comparisons.js';
import { HEAD_COLUMNS, readFieldValues } from './field-values.js';

/** Longer values are not cached, but read again for each filter. */
const MAX_CACHED_LENGTH = 500;
const LONG_VALUES_PER_READ = 100;
const ROW_BYTES = 120;
const SLICING = { budget: 10_000, sizeOf: () => 1 };

interface FieldRow {
  revision: number;
  /** Absent if they are too long. */
  values?: FieldValue[];
}

/** Answers questions about the fields of all entries of a container. */
export interface FieldIndex {
  /** The revisions of the notes, chunks and parts that pass every filter. */
  passing(
    container: ContainerRow,
    filters: FieldFilter[],
    among?: Set<number>,
  ): Promise<Set<number>>;
  /** By revision, for the entries that have the field. */
  sortKeys(container: ContainerRow, field: string): Promise<Map<number, SortKey>>;
  /** Every note and chunk, with what the other filters of a search read. */
  entries(container: ContainerRow): Promise<Filterable[]>;
}

function lengthOf(values: FieldValue[] = []): number {
  return sumBy(values.flat(), (value) => 8 + (typeof value === 'string' ? value.length : 0));
}

export function createFieldIndex(db: Queryable): FieldIndex {
  const fieldColumn = createColumnCache<FieldRow>(db, (row) => ROW_BYTES + lengthOf(row.values));
  const entryColumn = createColumnCache<Filterable>(
    db,
    ({ scope, source, tags }) => 2 * ROW_BYTES + scope.length + source.length + tags.length,
  );

  /** Calls `visit` for each entry that has the field, unless `among` lacks it. */
  async function scan(
    container: ContainerRow,
    field: string,
    visit: (revision: number, values: FieldValue[]) => void,
    among?: Set<number>,
  ): Promise<void> {
    const rows = await fieldColumn(container, field, async (page) => {
      const heads = await page.select(HEAD_COLUMNS).where('kind', 'in', INDEXED_KINDS).execute();
      return [...(await readFieldValues(db, container.id, heads, field))]
        .filter(([, values]) => values.length > 0)
        .map(([revision, values]) =>
          lengthOf(values) > MAX_CACHED_LENGTH ? { revision } : { revision, values },
        );
    });
    const long = await inTimeSlices(container.id, rows, SLICING, (some) => {
      const unread: number[] = [];
      for (const { revision, values } of some) {
        if (among && !among.has(revision)) continue;
        if (values) visit(revision, values);
        else unread.push(revision);
      }
      return unread;
    });
    for (const revisions of toBatches(long, LONG_VALUES_PER_READ)) {
      const heads = await timeSlice(container.id, () =>
        entriesOf(db, container.id)
          .select(HEAD_COLUMNS)
          .where('revision', 'in', revisions)
          .execute(),
      );
      const read = await readFieldValues(db, container.id, heads, field);
      for (const [revision, values] of read) visit(revision, values);
    }
  }

  return {
    async passing(container, filters, among) {
      let passed = among;
      for (const filter of filters) {
        const [test, next] = [testOf(filter), new Set<number>()];
        const visit = (revision: number, values: FieldValue[]): void => {
          if (test(values)) next.add(revision);
        };
        await scan(container, filter.field, visit, passed);
        passed = next;
        if (passed.size === 0) break;
      }
      return passed ?? new Set();
    },

    async sortKeys(container, field) {
      const keys = new Map<number, SortKey>();
      await scan(container, field, (revision, values) => {
        const [first] = values.flat();
        if (first === undefined) return;
        const isText = typeof first === 'string';
        keys.set(revision, sortKeyOf(isText ? first.slice(0, MAX_CACHED_LENGTH) : first));
      });
      return keys;
    },

    entries: (container) =>
      entryColumn(container, '', (page) =>
        page
          .select(['revision', 'scope', 'source', ENTRY_TAGS.as('tags'), 'created_at', 'object_id'])
          .where('kind', 'in', SEARCHABLE_KINDS)
          .execute(),
      ),
  };
}
