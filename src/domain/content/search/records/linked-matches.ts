import type { Queryable } from '../../../../adapters/database/database.js';
import { groupBy } from '../../../../common/collections.js';
import { visibleTo, type Scope } from '../../../core/containers/scopes.js';
import { IS_CALLER_LINK } from '../../../core/entries/edges.js';
import { entriesOf, SEARCHABLE_KINDS } from '../../../core/entries/entry-lookup.js';
import type { Direction } from '../../../../contract/tools/entries.js';
import { edgeTypeIn } from '../../../core/entries/relationships.js';
import { resolveMatches, type Match } from '../matches.js';
import type { SearchFilter } from '../retrieval/search-filter.js';
import { firstPassing } from './first-passing.js';

const MAX_VIA = 5;
/** For each hit and direction. */
const MAX_LINKS = 1000;

export interface Links {
  types?: string[];
  /** `incoming`: the hit points at the result. */
  direction?: Direction;
}

/** A hit that passed its score along an edge. */
export interface Via {
  /** The member of the hit's duplicate group that has the edge. */
  id: string;
  type: string;
  hit: Match;
}

export type LinkedMatch = Match & { matchedVia?: Via[] };

interface Reached {
  revision: number;
  duplicateKey: string | null;
  via: Via;
}

/** The entries linked to any member of the hit's duplicate group, as members' links may differ. */
async function reachedFrom(
  db: Queryable,
  containerId: string,
  hit: Match,
  { types, direction = 'incoming' }: Links,
  scope: Scope,
): Promise<Reached[]> {
  const key = entriesOf(db, containerId).select('duplicate_key').where('id', '=', hit.entry.id);
  const copies = entriesOf(db, containerId)
    .select('id')
    .where('duplicate_key', '=', key)
    .orderBy('created_at', 'desc')
    .limit(MAX_LINKS);
  const directions = [
    ...(direction === 'outgoing' ? [] : [['edges.from_id', 'edges.to_id'] as const]),
    ...(direction === 'incoming' ? [] : [['edges.to_id', 'edges.from_id'] as const]),
  ];
  const reached: Reached[] = [];
  for (const [near, far] of directions) {
    const rows = await db
      .selectFrom('edges')
      // SQLite keeps the order of a cross join; left to itself it may scan the entries.
      .crossJoin('entries')
      .select([`${near} as id`, 'edges.type', 'entries.revision', 'entries.duplicate_key'])
      .where('edges.container_id', '=', containerId)
      .where(near, 'in', copies)
      .where(types ? edgeTypeIn(types) : IS_CALLER_LINK)
      .where('entries.container_id', '=', containerId)
      .whereRef('entries.id', '=', far)
      .where('entries.kind', 'in', SEARCHABLE_KINDS)
      .where(visibleTo(scope, 'entries.scope'))
      .limit(MAX_LINKS)
      .execute();
    for (const { id, type, revision, duplicate_key: duplicateKey } of rows) {
      reached.push({ revision, duplicateKey, via: { id, type, hit } });
    }
  }
  return reached;
}

/**
 * Each hit, best first, passes its score to the entries that it is linked with. Those that pass
 * the filter join the direct matches.
 */
export async function addLinkedMatches(
  db: Queryable,
  containerId: string,
  { direct, hits }: { direct: Match[]; hits: Match[] },
  { links, filter, limit }: { links: Links; filter: SearchFilter; limit: number },
): Promise<LinkedMatch[]> {
  const reached: Reached[] = [];
  for (const hit of hits)
    reached.push(...(await reachedFrom(db, containerId, hit, links, filter.scope)));
  const byGroup = groupBy(reached, (each) => each.duplicateKey);
  const revisions = [...new Set(reached.map((each) => each.revision))];
  const passing = await firstPassing(db, containerId, [revisions], filter, limit);
  const scored = passing.map(({ entry }) => ({ entry, score: 0 }));
  const matches = new Map(
    [...(await resolveMatches(db, containerId, scored, filter)), ...direct].map((match) => [
      match.entry.id,
      match,
    ]),
  );
  const keys = await entriesOf(db, containerId)
    .select(['id', 'duplicate_key'])
    .where('id', 'in', [...matches.keys()])
    .execute();
  return keys
    .map(({ id, duplicate_key: key }): LinkedMatch => {
      const match = matches.get(id)!;
      const via = byGroup.get(key)?.map((each) => each.via);
      if (!via) return match;
      const distinct = [...groupBy(via, (each) => each.id).values()].map(([first]) => first!);
      const score = Math.max(match.score, via[0]!.hit.score);
      return { ...match, score, matchedVia: distinct.slice(0, MAX_VIA) };
    })
    .toSorted((a, b) => b.score - a.score);
}
