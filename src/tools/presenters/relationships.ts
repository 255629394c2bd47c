import type { Queryable } from '../../adapters/database/database.js';
import { groupBy } from '../../common/collections.js';
import { parseStoredObject } from '../../common/json/lazy.js';
import type { Relationships } from '../../contract/tools/entries.js';
import type { NavigateResult } from '../../contract/tools/navigate.js';
import { recordDetails } from '../../domain/content/objects/record-details.js';
import { tagsOf } from '../../domain/core/entries/entry-lookup.js';
import type { LinkedPage } from '../../domain/core/entries/linked-entries.js';
import type { Edge, EdgePage } from '../../domain/core/entries/relationships.js';
import { scopeOf, zonedTimeOf } from './entries.js';

function presentEdges(edges: Edge[]): Relationships['from'] {
  return edges.map((edge) => ({
    fromId: edge.from_id,
    toId: edge.to_id,
    type: edge.type,
    properties: parseStoredObject(edge.properties),
  }));
}

export function presentRelationships({ outgoing, incoming, nextOffset }: EdgePage): Relationships {
  const [from, to] = [presentEdges(outgoing), presentEdges(incoming)];
  const fromByType = groupBy(from, (edge) => edge.type);
  const toByType = groupBy(to, (edge) => edge.type);
  const byType = Object.fromEntries(
    [...fromByType.keys(), ...toByType.keys()].map((type) => [
      type,
      { from: fromByType.get(type) ?? [], to: toByType.get(type) ?? [] },
    ]),
  );
  return { from, to, byType, ...(nextOffset !== undefined && { truncated: true, nextOffset }) };
}

export async function presentLinked(
  db: Queryable,
  { neighbours, total, nextCursor }: LinkedPage,
): Promise<Pick<NavigateResult, 'linked' | 'linkedTotal' | 'linkedTruncated' | 'nextCursor'>> {
  const entries = neighbours.map(({ entry }) => entry);
  const records = await recordDetails(db, entries);
  const linked = neighbours.map(({ entry, types, direction }) => {
    const record = records.get(entry.id);
    return {
      id: entry.id,
      types,
      direction,
      content: entry.content,
      ...(record && { object: record.object, fields: record.values }),
      tags: tagsOf(entry),
      createdAt: entry.created_at,
      ...zonedTimeOf(entry),
      source: entry.source,
      ...scopeOf(entry),
    };
  });
  return {
    linked,
    linkedTotal: total,
    linkedTruncated: nextCursor !== undefined,
    ...(nextCursor && { nextCursor }),
  };
}
