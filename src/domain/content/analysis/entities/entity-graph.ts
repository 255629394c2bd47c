import type { EntityRelationRow } from '../../../../adapters/database/analysis-tables.js';
import type { EdgeRow, EntryRow } from '../../../../adapters/database/tables.js';
import { groupBy, indexBy, toBatches } from '../../../../common/collections.js';
import type { Change } from '../../../core/containers/change.js';
import { deleteCounted } from '../../../core/containers/storage.js';
import {
  deleteEdge,
  deleteEdgesFrom,
  findEnds,
  insertEdges,
  newEdge,
} from '../../../core/entries/edges.js';
import type { Mention } from '../annotator.js';
import { groupAliases } from './aliases.js';
import { deleteEntityRows, EntityResolver, type ContestedName } from './entity-resolver.js';
import { readMention, type MentionProperties } from './mention-edges.js';
import { PERSON } from './names.js';
import { entriesUsing, storedFindings, type EntryFindings } from './stored-findings.js';

/** How many entries have their stored mentions resolved again at once. */
const REVISITED_AT_ONCE = 64;

type EntryRef = Pick<EntryRow, 'id' | 'revision'>;
type Ends = Pick<EntityRelationRow, 'from_id' | 'to_id'>;

const pairOf = ({ from_id, to_id }: Ends): string => `${from_id} ${to_id}`;

/** The entities that one entry mentions, by id, with the names it uses for each. */
function resolve(resolver: EntityResolver, mentions: Mention[]): Map<string, MentionProperties> {
  const byId = new Map<string, Required<MentionProperties>>();
  for (const group of groupAliases(mentions)) {
    const full = group[0]!;
    // An organization is also looked up by its initials. A person is not: a known "Sam" may be
    // another.
    const lookups = full.types[0] === PERSON ? [full] : group;
    const id =
      lookups.map((mention) => resolver.find(mention)).find(Boolean) ?? resolver.create(full);
    const known = byId.get(id);
    const names = [...new Set([...(known?.names ?? []), ...group.map(({ name }) => name)])];
    if (known) resolver.count(id, known.names, -1);
    else resolver.vote(id, full);
    resolver.count(id, names, 1);
    byId.set(id, { names, types: known?.types ?? full.types });
  }
  return byId;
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
    resolver.count(to_id, readMention(properties).names, -1);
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

async function replaceFindings(
  change: Change,
  scope: string,
  findings: EntryFindings[],
): Promise<ContestedName[]> {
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
    const idByName = new Map<string, string | undefined>();
    for (const [to_id, mention] of resolve(resolver, found.mentions)) {
      const properties = JSON.stringify(mention);
      edges.push(newEdge(change, entry, { type: 'mentions', to_id, properties }));
      // A name that the entry uses for two entities relates neither.
      for (const name of mention.names) idByName.set(name, idByName.has(name) ? undefined : to_id);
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
  return resolver.contestedNames();
}

/**
 * Stores what was found in these entries, in place of what was found in them before. Earlier
 * mentions that a new name bears on are resolved again, so the order of entries does not matter.
 */
export async function saveEntities(change: Change, findings: EntryFindings[]): Promise<void> {
  for (const [scope, ofScope] of groupBy(findings, ({ entry }) => entry.scope)) {
    const contested = await replaceFindings(change, scope, ofScope);
    for (const ids of toBatches(await entriesUsing(change, contested), REVISITED_AT_ONCE)) {
      await replaceFindings(change, scope, await storedFindings(change, ids));
    }
  }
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
