// Reads findings back from the graph, so that they can be resolved again without a model.
import { groupBy } from '../../../../common/collections.js';
import { expectRows, type Change } from '../../../core/containers/change.js';
import { findEnds, type End } from '../../../core/entries/edges.js';
import type { EntityFindings } from '../annotator.js';
import type { ContestedName } from './entity-resolver.js';
import { mentionEdges, readMention } from './mention-edges.js';
import { keyOf, mayShareName } from './names.js';

export interface EntryFindings {
  entry: End;
  found: EntityFindings;
}

/** The ids of the entries that use a contested name alone, where it may have the contesting type. */
export async function entriesUsing(change: Change, contested: ContestedName[]): Promise<string[]> {
  const ids = new Set<string>();
  for (const [entityId, contests] of groupBy(contested, (name) => name.entityId)) {
    const edges = mentionEdges(change).where('to_id', '=', entityId);
    await expectRows(change, edges);
    for (const edge of await edges.select(['from_id', 'properties']).execute()) {
      const { names, types } = readMention(edge.properties);
      const isContested = contests.some(
        ({ key, type }) =>
          names.every((name) => keyOf(name) === key) &&
          (types ?? [type]).some((own) => mayShareName(names[0]!, own, type)),
      );
      if (isContested) ids.add(edge.from_id);
    }
  }
  return [...ids];
}

export async function storedFindings(change: Change, entryIds: string[]): Promise<EntryFindings[]> {
  const entries = [...(await findEnds(change, entryIds)).values()];
  const edges = await mentionEdges(change)
    .innerJoin('entities', (join) =>
      join
        .onRef('entities.container_id', '=', 'edges.container_id')
        .onRef('entities.id', '=', 'edges.to_id'),
    )
    .select(['from_id', 'to_id', 'properties', 'entities.type as entityType'])
    .where('from_id', 'in', entryIds)
    .execute();
  const relations = await change.db
    .selectFrom('entity_relations')
    .select(['entry_id', 'from_id', 'relation', 'to_id'])
    .where('container_id', '=', change.container.id)
    .where(
      'entry_revision',
      'in',
      entries.map(({ revision }) => revision),
    )
    .execute();
  const edgesByEntry = groupBy(edges, (edge) => edge.from_id);
  const relationsByEntry = groupBy(relations, (row) => row.entry_id);

  return entries.map((entry) => {
    const own = (edgesByEntry.get(entry.id) ?? []).map((edge) => ({
      ...edge,
      ...readMention(edge.properties),
    }));
    const nameOf = (id: string): string => own.find(({ to_id }) => to_id === id)?.names[0] ?? '';
    const found: EntityFindings = {
      mentions: own.flatMap(({ names, types, entityType }) =>
        names.map((name) => ({ name, types: types ?? [entityType] })),
      ),
      relations: (relationsByEntry.get(entry.id) ?? []).map(({ from_id, relation, to_id }) => ({
        from: nameOf(from_id),
        relation,
        to: nameOf(to_id),
      })),
    };
    return { entry, found };
  });
}
