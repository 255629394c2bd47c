import { sql } from 'kysely';
import type { Queryable } from '../../../../adapters/database/database.js';
import { visibleTo, type Scope } from '../../../core/containers/scopes.js';

export interface EntityHead {
  id: string;
  scope: string;
  name: string;
  type: string;
  mentions: number;
}

/** Most mentioned first. */
export function listEntities(
  db: Queryable,
  containerId: string,
  { scope, limit, offset }: { scope: Scope; limit: number; offset: number },
): Promise<EntityHead[]> {
  return db
    .selectFrom('entities')
    .select(['id', 'scope', 'name', 'type', 'mentions'])
    .where('container_id', '=', containerId)
    .where(visibleTo(scope))
    .orderBy('mentions', 'desc')
    .orderBy('id', 'desc')
    .limit(limit)
    .offset(offset)
    .execute();
}

/** The entity types, sorted. This is a loose index scan; `distinct` would read every entity. */
export async function listEntityTypes(
  db: Queryable,
  containerId: string,
  scope?: Scope,
): Promise<string[]> {
  const visible = sql`entities where container_id = ${containerId} and ${visibleTo(scope)}`;
  const { rows } = await sql<{ type: string }>`
    with recursive types(type) as (
      select min(type) from ${visible}
      union all
      select (select min(type) from ${visible} and type > types.type)
      from types where types.type is not null
    )
    select type from types where type is not null order by type`.execute(db);
  return rows.map((row) => row.type);
}
