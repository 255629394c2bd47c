import { sql, type Expression, type SqlBool } from 'kysely';
import type { Queryable } from '../../../adapters/database/database.js';
import type { EdgeRow, EntryRow } from '../../../adapters/database/tables.js';
import { sumBy, takeWithin } from '../../../common/collections.js';
import { MAX_LIST_BYTES } from '../../../common/limits.js';
import { visibleTo, type Scope } from '../containers/scopes.js';
import { entriesOf, type Loader } from './entry-lookup.js';

const MAX_EDGES = 1000;

export type Edge = Pick<EdgeRow, 'from_id' | 'to_id' | 'type' | 'properties'>;

export interface EdgePage {
  outgoing: Edge[];
  incoming: Edge[];
  /** Where the next page starts, if there is one. */
  nextOffset?: number;
}

/** Terms match exactly, except that one ending in `:` is a prefix. No terms match everything. */
export function matchesType(terms: string[], type: string): boolean {
  if (terms.length === 0) return true;
  return terms.some((term) => (term.endsWith(':') ? type.startsWith(term) : type === term));
}

/** `matchesType` for stored edges. */
export function edgeTypeIn(terms: string[]): Expression<SqlBool> {
  if (terms.length === 0) return sql`1 = 1`;
  const tests = terms.map((term) =>
    term.endsWith(':')
      ? sql`substr(edges.type, 1, ${sql.lit(term.length)}) = ${term}`
      : sql`edges.type = ${term}`,
  );
  return sql`(${sql.join(tests, sql` or `)})`;
}

function partOf(chunkId: string, compositeId: string): Edge {
  return { from_id: chunkId, to_id: compositeId, type: 'part_of', properties: '{}' };
}

/** One side's edges from `offset` on, as many as a result takes. `part_of` edges come first. */
async function edgesAt(
  { db, reserve, scope }: Loader,
  anchor: EntryRow,
  side: 'from_id' | 'to_id',
  { types, offset }: { types: string[]; offset: number },
): Promise<{ edges: Edge[]; isTruncated: boolean }> {
  const wanted = MAX_EDGES + 1;
  let partOfEdges: Edge[] = [];
  let partOfCount = 0;
  if (matchesType(types, 'part_of')) {
    if (side === 'from_id' && anchor.parent_id) {
      partOfCount = 1;
      partOfEdges = [partOf(anchor.id, anchor.parent_id)].slice(offset);
    } else if (side === 'to_id' && anchor.chunk_count) {
      partOfCount = anchor.chunk_count;
      const chunks = await entriesOf(db, anchor.container_id)
        .select('id')
        .where('parent_id', '=', anchor.id)
        .orderBy('position')
        .limit(wanted)
        .offset(offset)
        .execute();
      partOfEdges = chunks.map((chunk) => partOf(chunk.id, anchor.id));
    }
  }
  const stored = db
    .selectFrom('edges')
    .where('container_id', '=', anchor.container_id)
    .where(side, '=', anchor.id)
    .where(edgeTypeIn(types))
    .where(visibleTo(scope))
    .orderBy('type')
    .$call((query) =>
      side === 'from_id'
        ? query.orderBy('to_id')
        : query.orderBy('from_created_at').orderBy('from_revision'),
    )
    .offset(Math.max(0, offset - partOfCount));
  const sizes = await stored
    .select(sql<number>`octet_length(properties)`.as('size'))
    .limit(wanted - partOfEdges.length)
    .execute();
  const fitting = takeWithin(sizes, MAX_LIST_BYTES);
  await reserve(sumBy(fitting, ({ size }) => size));
  const rows = fitting.length > 0 ? await stored.selectAll().limit(fitting.length).execute() : [];
  const edges = [...partOfEdges, ...rows];
  return {
    edges: edges.slice(0, MAX_EDGES),
    isTruncated: edges.length > MAX_EDGES || fitting.length < sizes.length,
  };
}

/** One page of the edges that start or end at the entry. */
export async function listEdges(
  loader: Loader,
  anchor: EntryRow,
  page: { types: string[]; offset: number } = { types: [], offset: 0 },
): Promise<EdgePage> {
  const [outgoing, incoming] = await Promise.all([
    edgesAt(loader, anchor, 'from_id', page),
    edgesAt(loader, anchor, 'to_id', page),
  ]);
  // One offset serves both sides, so both end where the first is cut.
  const cuts = [outgoing, incoming]
    .filter(({ isTruncated }) => isTruncated)
    .map(({ edges }) => edges.length);
  const end = Math.min(MAX_EDGES, ...cuts);
  return {
    outgoing: outgoing.edges.slice(0, end),
    incoming: incoming.edges.slice(0, end),
    nextOffset: cuts.length > 0 ? page.offset + end : undefined,
  };
}

/** How many edges of each type touch each of these notes or chunks, in either direction. */
export async function countEdges(
  db: Queryable,
  containerId: string,
  entries: EntryRow[],
  scope: Scope,
): Promise<Map<string, Map<string, number>>> {
  const counts = new Map(
    entries.map((entry) => [entry.id, new Map(entry.parent_id ? [['part_of', 1]] : [])]),
  );
  for (const side of ['from_id', 'to_id'] as const) {
    const rows = await db
      .selectFrom('edges')
      .select(({ fn, ref }) => [ref(side).as('id'), 'type', fn.countAll<number>().as('edges')])
      .where('container_id', '=', containerId)
      .where(side, 'in', [...counts.keys()])
      .where(visibleTo(scope))
      .groupBy([side, 'type'])
      .execute();
    for (const { id, type, edges } of rows) {
      const byType = counts.get(id)!;
      byType.set(type, (byType.get(type) ?? 0) + edges);
    }
  }
  return counts;
}
