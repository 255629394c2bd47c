import type { EntityRelationRow } from '../../../../adapters/database/analysis-tables.js';
import type { EdgeRow, EntryRow } from '../../../../adapters/database/tables.js';
import { groupBy, indexBy } from '../../../../common/collections.js';
import type { Change } from '../../../core/containers/change.js';
import { deleteCounted } from '../../../core/containers/storage.js';
import {
  deleteEdge,
  deleteEdgesFrom,
  findEnds,
  insertEdges,
  newEdge,
  type End,
} from '../../../core/entries/edges.js';
import type { EntityFindings, Mention } from '../annotator.js';
import { deleteEntityRows, EntityResolver } from './entity-resolver.js';
import { keyOf, mayBeShort, PERSON, shortKeysOf } from './names.js';

const MAX_NAMES_PER_ENTRY = 64;

type EntryRef = Pick<EntryRow, 'id' | 'revision'>;
type Ends = Pick<EntityRelationRow, 'from_id' | 'to_id'>;

const pairOf = ({ from_id, to_id }: Ends): string => `${from_id} ${to_id}`;

/** Groups one entry's mentions by the entity that they refer to, with the full name first. */
function groupAliases(all: Mention[]): Mention[][] {
  const named = [...groupBy(all, (mention) => mention.name).values()]
    .map((same) => same.find((mention) => mention.isTypeCertain) ?? same[0]!)
    .filter(({ name }) => keyOf(name) !== '')
    .slice(0, MAX_NAMES_PER_ENTRY);
  const spellings = groupBy(named, ({ name }) => keyOf(name));
  const longerForms = groupBy(
    [...spellings].flatMap(([key, [mention]]) =>
      shortKeysOf(mention!.name, mention!.type).map((short) => ({
        short,
        key,
        type: mention!.type,
      })),
    ),
    ({ short }) => short,
  );
  for (const [key, group] of spellings) {
    const { name, type, isTypeCertain } = group[0]!;
    const [longer, ...others] = longerForms.get(key) ?? [];
    const fits =
      longer && (longer.type === type || !isTypeCertain) && mayBeShort(name, longer.type);
    if (!fits || others.length > 0) continue;
    spellings.get(longer.key)!.push(...group);
    spellings.delete(key);
  }
  return [...spellings.values()];
}

/** The ids of the entities that one entry mentions, with the names it uses for each. */
function resolve(resolver: EntityResolver, mentions: Mention[]): Map<string, string[]> {
  const namesById = new Map<string, string[]>();
  for (const group of groupAliases(mentions)) {
    const { type } = group[0]!;
    // An organization is also looked up by its initials. A person is not: a known "Sam" may be
    // another.
    const lookups = type === PERSON ? group.slice(0, 1) : group;
    const id =
      lookups.map((mention) => resolver.find(mention)).find(Boolean) ?? resolver.create(type);
    namesById.set(id, [...(namesById.get(id) ?? []), ...group.map(({ name }) => name)]);
  }
  for (const [id, names] of namesById) resolver.count(id, names, 1);
  return namesById;
}

/**
 * Deletes these entries' mentions and relations. Returns the pairs of entities that they related.
 */
async function retract(
  change: Change,
  resolver: EntityResolver,
  entries: EntryRef[],
): Promise<Ends[]> {
  const { db, container } = change;
  const mentions = await deleteEdgesFrom(
    change,
    entries.map(({ id }) => id),
    'mentions',
  );
  if (mentions.length === 0) return [];
  await resolver.load(mentions.map((edge) => edge.to_id));
  for (const { to_id, properties } of mentions) {
    resolver.count(to_id, (JSON.parse(properties) as { names: string[] }).names, -1);
  }
  return deleteCounted(
    change,
    'entity_relations',
    db
      .deleteFrom('entity_relations')
      .where('container_id', '=', container.id)
      .where(
        'entry_revision',
        'in',
        entries.map(({ revision }) => revision),
      )
      .returning(['from_id', 'to_id']),
  );
}

/** Rebuilds each pair's `related_via` edge from its newest remaining relation, if there is one. */
async function refreshRelations(change: Change, pairs: Ends[]): Promise<void> {
  const container_id = change.container.id;
  const entities = await findEnds(
    change,
    pairs.map((pair) => pair.from_id),
  );
  const edges: EdgeRow[] = [];
  for (const { from_id, to_id } of indexBy(pairs, pairOf).values()) {
    const ends = { container_id, from_id, to_id };
    await deleteEdge(change, { ...ends, type: 'related_via' });
    const newest = await change.db
      .selectFrom('entity_relations')
      .select(['relation', 'entry_id as entryId'])
      .where(({ and }) => and(ends))
      .orderBy('entry_revision', 'desc')
      .limit(1)
      .executeTakeFirst();
    const from = entities.get(from_id);
    if (!newest || !from) continue;
    const properties = JSON.stringify(newest);
    edges.push(newEdge(change, from, { type: 'related_via', to_id, properties }));
  }
  await insertEdges(change, edges);
}

type Findings = { entry: End; found: EntityFindings }[];

/** Stores what was found in these entries, in place of what was found in them before. */
export async function saveEntities(change: Change, findings: Findings): Promise<void> {
  for (const [scope, ofScope] of groupBy(findings, ({ entry }) => entry.scope)) {
    await saveInScope(change, scope, ofScope);
  }
}

async function saveInScope(change: Change, scope: string, findings: Findings): Promise<void> {
  const container_id = change.container.id;
  const resolver = new EntityResolver(change, scope);
  const retracted = await retract(
    change,
    resolver,
    findings.map(({ entry }) => entry),
  );
  await resolver.loadMatching(findings.flatMap(({ found }) => found.mentions));

  const edges: EdgeRow[] = [];
  const relations: EntityRelationRow[] = [];
  for (const { entry, found } of findings) {
    const idByName = new Map<string, string>();
    for (const [to_id, names] of resolve(resolver, found.mentions)) {
      const properties = JSON.stringify({ names });
      edges.push(newEdge(change, entry, { type: 'mentions', to_id, properties }));
      for (const name of names) idByName.set(name, to_id);
    }
    const stated = found.relations.flatMap(({ from, relation, to }) => {
      const [from_id, to_id] = [idByName.get(from), idByName.get(to)];
      if (!from_id || !to_id || from_id === to_id) return [];
      return {
        container_id,
        from_id,
        to_id,
        relation,
        entry_id: entry.id,
        entry_revision: entry.revision,
      };
    });
    relations.push(...indexBy(stated, pairOf).values());
  }
  await resolver.save();
  await insertEdges(change, edges);
  await change.insertMany('entity_relations', relations);
  await refreshRelations(change, [...retracted, ...relations]);
}

/** Removes the mentions and relations of entries that are about to be deleted. */
export async function retractEntities(change: Change, entries: EntryRef[]): Promise<void> {
  if (entries.length === 0) return;
  const resolver = new EntityResolver(change);
  const retracted = await retract(change, resolver, entries);
  await resolver.save();
  await refreshRelations(change, retracted);
}

/** Deletes these entities' rows and relations. The caller deletes their entries and edges. */
export async function deleteEntities(change: Change, ids: string[]): Promise<void> {
  if (ids.length === 0) return;
  await deleteEntityRows(change, ids);
  for (const end of ['from_id', 'to_id'] as const) {
    await deleteCounted(
      change,
      'entity_relations',
      change.db
        .deleteFrom('entity_relations')
        .where('container_id', '=', change.container.id)
        .where(end, 'in', ids),
    );
  }
}
