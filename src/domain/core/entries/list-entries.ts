import { sql, type RawBuilder } from 'kysely';
import type { Queryable } from '../../../adapters/database/database.js';
import type { ContainerRow, EntryRow } from '../../../adapters/database/tables.js';
import { visibleTo, type Scope } from '../containers/scopes.js';
import {
  entriesOf,
  entriesThatFit,
  FILE_NAME,
  SEARCHABLE_KINDS,
  type EntryList,
  type Loader,
} from './entry-lookup.js';

export type CompositeHead = Pick<
  EntryRow,
  'id' | 'file_id' | 'chunk_count' | 'scope' | 'source'
> & {
  fileName: string | null;
  path: string | null;
};

/** Lists the notes that people and agents wrote, newest first. */
export async function listNotes(
  loader: Loader,
  containerId: string,
  page: { tag?: string; limit: number; offset: number },
): Promise<EntryList> {
  const { db, scope } = loader;
  const visibleScope = entriesOf(db, containerId)
    .select('scope')
    .where('revision', '=', sql.ref<number>('entry_tags.revision'))
    .where(visibleTo(scope));
  // Paging over an index alone keeps a deep offset cheap.
  const listed = (
    page.tag === undefined
      ? entriesOf(db, containerId)
          .where('kind', '=', 'note')
          .where('parent_id', 'is', null)
          .where(visibleTo(scope))
      : db
          .selectFrom('entry_tags')
          .where('container_id', '=', containerId)
          .where('tag', '=', page.tag)
          .$if(scope !== undefined, (query) => query.where(visibleScope, 'is not', null))
  ) as ReturnType<typeof entriesOf>;
  const rows = await listed
    .select('revision')
    .orderBy('created_at', 'desc')
    .orderBy('revision', 'desc')
    .limit(page.limit)
    .offset(page.offset)
    .execute();
  const revisions = rows.map((row) => row.revision);
  return entriesThatFit(loader, containerId, revisions);
}

type EntryCounts = Pick<ContainerRow, 'entry_count' | 'eligible_count' | 'composite_count'>;

/** The container's counters, less the entries of other scopes. One statement reads both. */
export async function visibleCounts(
  db: Queryable,
  container: ContainerRow,
  scope: Scope,
): Promise<EntryCounts> {
  if (scope === undefined) return container;
  const hidden = entriesOf(db, container.id)
    .select(({ fn }) => [
      fn.countAll<number>().filterWhere('kind', '<>', 'part').as('entries'),
      fn.countAll<number>().filterWhere('kind', 'in', SEARCHABLE_KINDS).as('eligible'),
      fn.countAll<number>().filterWhere('kind', '=', 'composite').as('composites'),
    ])
    .where(sql<boolean>`scope > '' and scope <> '' and scope <> ${scope}`);
  return db
    .selectFrom(['containers', hidden.as('hidden')])
    .select([
      sql<number>`entry_count - hidden.entries`.as('entry_count'),
      sql<number>`eligible_count - hidden.eligible`.as('eligible_count'),
      sql<number>`composite_count - hidden.composites`.as('composite_count'),
    ])
    .where('id', '=', container.id)
    .executeTakeFirstOrThrow();
}

/** Looks for the tag among the items of the JSON array, in a way that both databases share. */
function hasTag(tag: string): RawBuilder<boolean> {
  const items = sql`(',' || substr(tags, 2, length(tags) - 2) || ',')`;
  return sql<boolean>`replace(${items}, ${`,${JSON.stringify(tag)},`}, '') <> ${items}`;
}

const FILE_PATH = sql<string | null>`(select path from files
  where files.container_id = entries.container_id and files.id = entries.file_id)`;

/** Lists files and chunked writes, newest first. */
export function listComposites(
  db: Queryable,
  containerId: string,
  { scope, tag, limit, offset }: { scope: Scope; tag?: string; limit: number; offset: number },
): Promise<CompositeHead[]> {
  return entriesOf(db, containerId)
    .select(['id', 'file_id', 'chunk_count', 'scope', 'source', FILE_NAME.as('fileName')])
    .select(FILE_PATH.as('path'))
    .where('kind', '=', 'composite')
    .where('parent_id', 'is', null)
    .where(visibleTo(scope))
    .$if(tag !== undefined, (query) => query.where(hasTag(tag!)))
    .orderBy('created_at', 'desc')
    .orderBy('revision', 'desc')
    .limit(limit)
    .offset(offset)
    .execute();
}

/**
 * Lists up to `range` chunks on each side of the anchor, in document order. If the result is too
 * large, the farthest are dropped first.
 */
export async function listSiblings(
  loader: Loader,
  anchor: EntryRow,
  range: number,
): Promise<EntryList> {
  const chunks = entriesOf(loader.db, anchor.container_id)
    .select(['revision', 'position'])
    .where('parent_id', '=', anchor.parent_id ?? anchor.id);
  const at = anchor.position;
  const sides =
    at === null
      ? [chunks.orderBy('position').limit(2 * range)]
      : [
          chunks.where('position', '<', at).orderBy('position', 'desc').limit(range),
          chunks.where('position', '>', at).orderBy('position').limit(range),
        ];
  const distanceOf = ({ position }: Pick<EntryRow, 'position'>): number =>
    Math.abs(position! - (at ?? 0));
  const nearestFirst = (await Promise.all(sides.map((side) => side.execute())))
    .flat()
    .toSorted((a, b) => distanceOf(a) - distanceOf(b))
    .map((chunk) => chunk.revision);
  const { entries, isTruncated } = await entriesThatFit(loader, anchor.container_id, nearestFirst);
  return { entries: entries.toSorted((a, b) => a.position! - b.position!), isTruncated };
}
