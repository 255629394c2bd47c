import { sql, type DeleteQueryBuilder, type DeleteResult, type SqlBool } from 'kysely';
import type { EdgeRow, EntryRow, Tables } from '../../../adapters/database/tables.js';
import { indexBy } from '../../../common/collections.js';
import type { EdgeOrigin } from '../../../contract/tools/entries.js';
import { expectRows, type Change } from '../containers/change.js';
import { deleteCounted, insertMissing } from '../containers/storage.js';
import { entriesOf } from './entry-lookup.js';

export const PROVENANCE_TYPES = [
  'corroborates',
  'elaborates',
  'supersedes',
  'contradicts',
] as const;
const BUILT_IN_TYPES: string[] = [
  ...PROVENANCE_TYPES,
  'part_of',
  'instance_of',
  'mentions',
  'related_via',
];

export const LOOKUP_PREFIX = 'crm_assoc:';

/** Whether Stowage makes edges of this type. Any other type is a caller's link. */
export function isBuiltInEdgeType(type: string): boolean {
  return BUILT_IN_TYPES.includes(type) || type.startsWith(LOOKUP_PREFIX);
}

export const IS_LOOKUP = sql<SqlBool>`substr(edges.type, 1, ${sql.lit(LOOKUP_PREFIX.length)}) = ${LOOKUP_PREFIX}`;

/** The opposite of `isBuiltInEdgeType`, for stored edges. */
export const IS_CALLER_LINK = sql<SqlBool>`(edges.type not in (${sql.join(BUILT_IN_TYPES)})
  and not ${IS_LOOKUP})`;

/** An edge is asserted if its writer declared it, or someone confirmed what analysis inferred. */
export type Assertion = Exclude<EdgeOrigin, 'inferred'>;

/** The whole `properties` of an asserted provenance edge. They are compared as text. */
export const ASSERTED_PROPERTIES: Record<Assertion, string> = {
  declared: '{"confidence":1,"origin":"declared"}',
  confirmed: '{"confidence":1,"origin":"confirmed"}',
};

export const IS_ASSERTED = sql<SqlBool>`(edges.type in (${sql.join(PROVENANCE_TYPES)})
  and edges.properties in (${sql.join(Object.values(ASSERTED_PROPERTIES))}))`;

/** Who made a provenance edge. */
export function originOf({ properties }: Pick<EdgeRow, 'properties'>): EdgeOrigin {
  if (properties === ASSERTED_PROPERTIES.declared) return 'declared';
  return properties === ASSERTED_PROPERTIES.confirmed ? 'confirmed' : 'inferred';
}

export const END_COLUMNS = ['id', 'created_at', 'revision', 'scope'] as const;
export type End = Pick<EntryRow, (typeof END_COLUMNS)[number]>;

/** Looks up entries as the ends of edges, by id. Missing ones are left out. */
export async function findEnds(
  { db, container }: Change,
  ids: string[],
): Promise<Map<string, End>> {
  if (ids.length === 0) return new Map();
  const ends = await entriesOf(db, container.id)
    .select(END_COLUMNS)
    .where('id', 'in', ids)
    .execute();
  return indexBy(ends, (end) => end.id);
}

export function newEdge(
  { container }: Change,
  from: End,
  { type, to_id, properties = '{}' }: { type: string; to_id: string; properties?: string },
): EdgeRow {
  return {
    container_id: container.id,
    from_id: from.id,
    type,
    to_id,
    from_created_at: from.created_at,
    from_revision: from.revision,
    scope: from.scope,
    properties,
  };
}

export function insertEdges(change: Change, edges: EdgeRow[]): Promise<void> {
  return change.insertMany('edges', edges);
}

/** Like `insertEdges`, but skips those that exist. */
export function insertMissingEdges(change: Change, edges: EdgeRow[]): Promise<void> {
  return insertMissing(change, 'edges', edges);
}

function deleting({ db, container }: Change): DeleteQueryBuilder<Tables, 'edges', DeleteResult> {
  return db.deleteFrom('edges').where('container_id', '=', container.id);
}

export async function deleteEdge(
  change: Change,
  { from_id, type, to_id }: Pick<EdgeRow, 'from_id' | 'type' | 'to_id'>,
): Promise<void> {
  await deleteCounted(
    change,
    'edges',
    deleting(change).where(({ and }) => and({ from_id, type, to_id })),
  );
}

/** Deletes the edges of one type that start at these entries, and returns them. */
export function deleteEdgesFrom(
  change: Change,
  entryIds: string[],
  type: string,
): Promise<Pick<EdgeRow, 'to_id' | 'properties'>[]> {
  const edges = deleting(change).where('from_id', 'in', entryIds).where('type', '=', type);
  return deleteCounted(change, 'edges', edges.returning(['to_id', 'properties']));
}

/** Deletes the edges that these records' lookup fields have made. */
export async function deleteLookupEdges(change: Change, entryIds: string[]): Promise<void> {
  await deleteCounted(
    change,
    'edges',
    deleting(change).where('from_id', 'in', entryIds).where(IS_LOOKUP),
  );
}

/**
 * Deletes all edges of these entries, except callers' links and asserted edges to those that are
 * being rewritten.
 */
export async function deleteEdges(
  change: Change,
  entryIds: string[],
  rewrittenIds: string[] = [],
): Promise<void> {
  const stored = change.db.selectFrom('edges').where('container_id', '=', change.container.id);
  // Any number of edges can reach an entry.
  await expectRows(
    change,
    stored.where('to_id', 'in', entryIds).where('to_id', 'not in', rewrittenIds),
  );
  await expectRows(change, stored.where('from_id', 'in', entryIds));
  const edges = deleting(change);
  await deleteCounted(change, 'edges', edges.where('from_id', 'in', entryIds));
  const incoming = edges
    .where('to_id', 'in', entryIds)
    .where(({ and, not, or, eb }) =>
      or([
        eb('to_id', 'not in', rewrittenIds),
        and([eb('type', 'in', BUILT_IN_TYPES), not(IS_ASSERTED)]),
      ]),
    );
  await deleteCounted(change, 'edges', incoming);
}
