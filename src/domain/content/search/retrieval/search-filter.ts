import type { Queryable } from '../../../../adapters/database/database.js';
import type { EntryRow } from '../../../../adapters/database/tables.js';
import { isInSpans } from '../../../../adapters/search-index/revision-spans.js';
import type { IndexFilter, ScopeFilter } from '../../../../adapters/search-index/search-index.js';
import { distanceKm, type Coordinates } from '../../../../common/geo.js';
import { isOwnedBy, isVisibleTo } from '../../../core/containers/scopes.js';
import { entriesOf, ENTRY_TAGS, tagsOf } from '../../../core/entries/entry-lookup.js';
import { loadPreviews, type Preview } from '../../../core/entries/previews.js';

export interface SearchFilter extends IndexFilter {
  /** The container's `switched_revision` when the filter was made. It holds until the next one. */
  switchedRevision?: number;
}

export type Filterable = Pick<
  EntryRow,
  'revision' | 'scope' | 'source' | 'tags' | 'created_at' | 'object_id'
> & {
  location?: Coordinates;
};

const MEMBERS_PER_PAGE = 200;

export function passesScope(entry: Pick<EntryRow, 'scope'>, filter: ScopeFilter): boolean {
  return (filter.withoutShared ? isOwnedBy : isVisibleTo)(filter.scope, entry);
}

/** Applies the filter to an entry from the database. The index applies the same one to its hits. */
export function passesFilter(entry: Filterable, filter: SearchFilter): boolean {
  const { tags = [], source, after = -Infinity, before = Infinity, objectIds, within } = filter;
  if (!passesScope(entry, filter)) return false;
  if (filter.revisions && !filter.revisions.has(entry.revision)) return false;
  if (isInSpans(filter.hidden, entry.revision)) return false;
  if (source !== undefined && entry.source !== source) return false;
  if (entry.created_at < after || entry.created_at >= before) return false;
  if (objectIds && !objectIds.includes(entry.object_id ?? '')) return false;
  if (within && !(entry.location && distanceKm(within, entry.location) <= within.radiusKm))
    return false;
  return tags.every((tag) => tagsOf(entry).includes(tag));
}

/** Narrows the filter to the entries up to a time, that moment included. */
export function filterAsOf(filter: SearchFilter, asOf: number | undefined): SearchFilter {
  if (asOf === undefined) return filter;
  return { ...filter, before: Math.min(filter.before ?? Infinity, asOf + 1) };
}

/** For a large entry, loads the member's part at the position that matched in its duplicate. */
async function withSamePart(db: Queryable, member: Preview, hit: Preview): Promise<Preview> {
  if (member.id === hit.id) return hit;
  const same = await entriesOf(db, member.container_id)
    .select('revision')
    .where('parent_id', '=', member.id)
    .where('position', '=', hit.part!.index)
    .executeTakeFirst();
  return (same && (await loadPreviews(db, member.container_id, [same.revision]))[0]) ?? hit;
}

/** The most recent member of the entry's duplicate group that passes the filter. */
export async function latestPassing(
  db: Queryable,
  entry: Preview,
  filter: SearchFilter,
): Promise<Preview | undefined> {
  const members = entriesOf(db, entry.container_id)
    .select(['revision', 'scope', 'source', ENTRY_TAGS.as('tags'), 'created_at', 'object_id'])
    .where('duplicate_key', '=', entry.duplicate_key)
    .where('created_at', '>=', entry.created_at)
    .$if(filter.before !== undefined, (query) => query.where('created_at', '<', filter.before!))
    .$if(filter.source !== undefined, (query) => query.where('source', '=', filter.source!))
    .orderBy('created_at', 'desc')
    .orderBy('revision', 'desc');
  // The newest member nearly always passes, so pages start small.
  for (let [offset, size] = [0, 1]; ; offset += size, size = Math.max(MEMBERS_PER_PAGE, offset)) {
    const page = await members.limit(size).offset(offset).execute();
    // Duplicates have the same coordinates, so the distance need not be checked again.
    const latest = page.find((member) => passesFilter(member, { ...filter, within: undefined }));
    if (latest) {
      const [member] = await loadPreviews(db, entry.container_id, [latest.revision]);
      return member && entry.part ? withSamePart(db, member, entry) : member;
    }
    if (page.length < size) return undefined;
  }
}
