// The matches of a search that has no query, and so no ranking.
import type { Queryable } from '../../../../adapters/database/database.js';
import type { ContainerRow } from '../../../../adapters/database/tables.js';
import { inTimeSlices } from '../../../../common/event-loop.js';
import type { FieldOrder } from '../../../../contract/tools/field-filters.js';
import { visibleTo, type Scope } from '../../../core/containers/scopes.js';
import { entriesOf } from '../../../core/entries/entry-lookup.js';
import { byTime } from '../../../core/entries/time-order.js';
import { recordDetails } from '../../objects/record-details.js';
import { compareKeys, type SortKey } from '../fields/comparisons.js';
import type { FieldIndex } from '../fields/field-index.js';
import type { Match } from '../matches.js';
import { loadInOrder } from '../retrieval/hit-entries.js';
import { passesFilter, type SearchFilter } from '../retrieval/search-filter.js';

interface ListRequest {
  filter: SearchFilter;
  /** Default: newest first. */
  orderBy?: FieldOrder;
  offset: number;
  limit: number;
}

/** Unlike ranked hits, these stand for themselves and not for their duplicate groups. */
async function loadMatches(
  db: Queryable,
  containerId: string,
  revisions: number[],
): Promise<Match[]> {
  const entries = await loadInOrder(db, containerId, revisions);
  const records = await recordDetails(db, entries);
  return entries.map((entry) => ({ entry, score: 1, record: records.get(entry.id) }));
}

/** Entries without the field come last. Those, and ties, are ordered by time. */
export async function listEntries(
  { db, fields }: { db: Queryable; fields: FieldIndex },
  container: ContainerRow,
  { filter, orderBy, offset, limit }: ListRequest,
): Promise<{ matches: Match[]; hasMore: boolean }> {
  const slicing = { budget: 10_000, sizeOf: () => 1 };
  const passing = await inTimeSlices(
    container.id,
    await fields.entries(container),
    slicing,
    (some) => some.filter((entry) => passesFilter(entry, filter)),
  );
  const keys = orderBy
    ? await fields.sortKeys(container, orderBy.field)
    : new Map<number, SortKey>();
  const sign = orderBy?.direction === 'asc' ? 1 : -1;
  const sorted = passing
    .map((entry) => ({ entry, key: keys.get(entry.revision) }))
    .toSorted(
      (a, b) =>
        (a.key && b.key ? sign * compareKeys(a.key, b.key) : Number(!a.key) - Number(!b.key)) ||
        sign * byTime(a.entry, b.entry),
    );
  const revisions = sorted.slice(offset, offset + limit).map(({ entry }) => entry.revision);
  return {
    matches: await loadMatches(db, container.id, revisions),
    hasMore: sorted.length > offset + limit,
  };
}

/** The entry with this id as a match, or none. */
export async function matchById(
  db: Queryable,
  containerId: string,
  id: string,
  scope: Scope,
): Promise<Match[]> {
  const rows = await entriesOf(db, containerId)
    .select('revision')
    .where('id', '=', id.toLowerCase())
    .where(visibleTo(scope))
    .execute();
  const revisions = rows.map((row) => row.revision);
  return loadMatches(db, containerId, revisions);
}
