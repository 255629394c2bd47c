// Finds an entry's neighbours in the graph. Any number of edges can reach an entry, so incoming
// ones are counted in their index and never all read.
import { sql, type RawBuilder, type SelectQueryBuilder, type SqlBool } from 'kysely';
import type { Queryable } from '../../../adapters/database/database.js';
import type { EntryRow, Tables } from '../../../adapters/database/tables.js';
import { visibleTo, type Scope } from '../containers/scopes.js';
import { edgeTypeIn } from './relationships.js';

/** Types with no more edges than this are read whole, all in one query. */
const MAX_EDGES_READ_WHOLE = 200;

/** An entry's sort key among neighbours, and the cursor for paging through them. */
export type SortKey = Pick<EntryRow, 'revision' | 'created_at'>;

export type Neighbour = SortKey & { type: string };

/** Keeps rows whose columns `${prefix}created_at` and `${prefix}revision` come before the key. */
export function olderThan(key: SortKey | undefined, prefix = ''): RawBuilder<SqlBool> {
  if (!key) return sql`1 = 1`;
  const [time, revision] = [sql.ref(`${prefix}created_at`), sql.ref(`${prefix}revision`)];
  return sql`(${time}, ${revision}) < (${key.created_at}, ${key.revision})`;
}

interface Neighbours {
  outgoing: Neighbour[];
  /** For each type, at least the newest `limit` of those older than `before`. */
  incoming: Neighbour[];
  /** The number of distinct neighbours, including those that were not read. */
  total: number;
}

function edgesAt(
  db: Queryable,
  anchor: EntryRow,
  side: 'edges.from_id' | 'edges.to_id',
): SelectQueryBuilder<Tables, 'edges', object> {
  return db
    .selectFrom('edges')
    .where('edges.container_id', '=', anchor.container_id)
    .where(side, '=', anchor.id);
}

function targetsOf(
  db: Queryable,
  anchor: EntryRow,
  types: string[],
): SelectQueryBuilder<Tables, 'edges' | 'entries', object> {
  return (
    edgesAt(db, anchor, 'edges.from_id')
      // SQLite keeps the order of a cross join; left to itself it may scan the entries.
      .crossJoin('entries')
      .where(edgeTypeIn(types))
      .where('entries.container_id', '=', anchor.container_id)
      .whereRef('entries.id', '=', 'edges.to_id')
  );
}

/** The entries at the other ends of an anchor's stored edges. */
export async function findStoredNeighbours(
  db: Queryable,
  anchor: EntryRow,
  wanted: {
    types: string[];
    incoming: boolean;
    outgoing: boolean;
    limit: number;
    before?: SortKey;
    scope: Scope;
  },
): Promise<Neighbours> {
  const targets = targetsOf(db, anchor, wanted.types);
  const outgoing = wanted.outgoing
    ? await targets.select(['entries.revision', 'entries.created_at', 'edges.type']).execute()
    : [];
  const arriving = edgesAt(db, anchor, 'edges.to_id').where(visibleTo(wanted.scope, 'edges.scope'));
  const counts = arriving
    .select(({ fn }) => ['type', fn.countAll<number>().as('edges')])
    .where(edgeTypeIn(wanted.types))
    .groupBy('type')
    .orderBy('edges', 'desc');
  const groups = wanted.incoming ? await counts.execute() : [];
  const many = groups.filter(({ edges }) => edges > MAX_EDGES_READ_WHOLE);
  const typesFrom = (start: number): string[] => groups.slice(start).map(({ type }) => type);

  const sources = arriving.select([
    'from_revision as revision',
    'from_created_at as created_at',
    'type',
  ]);
  const incoming = await sources.where('type', 'in', typesFrom(many.length)).execute();
  const newest = sources
    .where(olderThan(wanted.before, 'from_'))
    .orderBy('from_created_at', 'desc')
    .orderBy('from_revision', 'desc');
  for (const { type } of many) {
    incoming.push(...(await newest.where('type', '=', type).limit(wanted.limit).execute()));
  }
  const [largest] = many;
  if (!largest) {
    const total = new Set([...outgoing, ...incoming].map((end) => end.revision)).size;
    return { outgoing, incoming, total };
  }

  const others = arriving
    .select(['from_id as id', 'from_created_at as created_at', 'from_revision as revision'])
    .where('type', 'in', typesFrom(1))
    .$if(wanted.outgoing, (query) => query.union(targets.select(['id', 'created_at', 'revision'])));
  // Compares all three columns, so that it is one lookup in whichever index the planner picks.
  const isSame = sql<SqlBool>`from_id = others.id
    and from_created_at = others.created_at and from_revision = others.revision`;
  const inLargest = arriving.select('type').where('type', '=', largest.type).where(isSame);
  const { beyond } = await db
    .selectFrom(others.as('others'))
    .select(({ fn }) => fn.count<number>('id').distinct().as('beyond'))
    // Without statistics, PostgreSQL plans `not exists` as a scan of the largest type for each.
    .where(inLargest, 'is', null)
    .executeTakeFirstOrThrow();
  return { outgoing, incoming, total: largest.edges + beyond };
}
