import { sql, type RawBuilder, type SqlBool } from 'kysely';
import { indexBy, sumBy, takeWithin } from '../../../../common/collections.js';
import { MAX_LIST_BYTES } from '../../../../common/limits.js';
import type { EdgeOrigin } from '../../../../contract/tools/entries.js';
import { visibleTo } from '../../../core/containers/scopes.js';
import { ASSERTED_PROPERTIES, IS_ASSERTED, originOf } from '../../../core/entries/edges.js';
import {
  ENTRY_SIZE,
  entriesOf,
  loadFullEntries,
  type Loader,
} from '../../../core/entries/entry-lookup.js';
import type { EntryRow } from '../../../../adapters/database/tables.js';

/** Must match the condition of the partial index edges_in_conflict, or SQLite would not use it. */
const IS_CONFLICT = sql<SqlBool>`type in ('contradicts', 'supersedes')`;

function hasOrigin(origin: EdgeOrigin): RawBuilder<SqlBool> {
  return origin === 'inferred'
    ? sql`not ${IS_ASSERTED}`
    : sql`properties = ${ASSERTED_PROPERTIES[origin]}`;
}

export interface Conflict {
  id: string;
  type: string;
  origin: EdgeOrigin;
  later: EntryRow;
  earlier: EntryRow;
}

/** By the later entry's id, descending: newest first, unless writers choose their own ids. */
export async function listConflicts(
  loader: Loader,
  containerId: string,
  { cursor, limit, origin }: { cursor?: string; limit: number; origin?: EdgeOrigin },
): Promise<{ conflicts: Conflict[]; nextCursor: string | null }> {
  const { db } = loader;
  const [fromId, type = '', toId = ''] = cursor?.split(':') ?? [];
  const edges = await db
    .selectFrom('edges')
    .select(['from_id', 'type', 'to_id', 'properties'])
    .where('container_id', '=', containerId)
    .where(IS_CONFLICT)
    .where(visibleTo(loader.scope))
    .$if(origin !== undefined, (query) => query.where(hasOrigin(origin!)))
    .$if(fromId !== undefined, (query) =>
      query.where(sql<SqlBool>`(from_id, type, to_id) < (${fromId}, ${type}, ${toId})`),
    )
    .orderBy('from_id', 'desc')
    .orderBy('type', 'desc')
    .orderBy('to_id', 'desc')
    .limit(limit + 1)
    .execute();
  const sizes = await entriesOf(db, containerId)
    .select(['id', 'revision', ENTRY_SIZE.as('size')])
    .where(
      'id',
      'in',
      edges.flatMap((edge) => [edge.from_id, edge.to_id]),
    )
    .execute();
  const sized = indexBy(sizes, ({ id }) => id);
  const pairs = edges.slice(0, limit).map((edge) => {
    const ends = [edge.from_id, edge.to_id].flatMap((id) => sized.get(id) ?? []);
    const id = [edge.from_id, edge.type, edge.to_id].join(':');
    return { ...edge, id, ends, size: sumBy(ends, ({ size }) => size) };
  });
  const page = takeWithin(pairs, MAX_LIST_BYTES);
  const rows = await loadFullEntries(loader, containerId, [
    ...new Set(page.flatMap(({ ends }) => ends)),
  ]);
  const entries = indexBy(rows, (entry) => entry.id);
  const conflicts = page.flatMap(({ id, type, from_id, to_id, properties }) => {
    const [later, earlier] = [entries.get(from_id), entries.get(to_id)];
    return later && earlier ? { id, type, origin: originOf({ properties }), later, earlier } : [];
  });
  return { conflicts, nextCursor: page.length < edges.length ? page.at(-1)!.id : null };
}
