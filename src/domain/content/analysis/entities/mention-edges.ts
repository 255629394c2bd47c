import type { SelectQueryBuilder } from 'kysely';
import type { Tables } from '../../../../adapters/database/tables.js';
import { groupBy } from '../../../../common/collections.js';
import type { Change } from '../../../core/containers/change.js';
import type { Mention } from '../annotator.js';
import { PERSON } from './names.js';

/** How many of an entity's latest stored mentions have a say in its type. */
const VOTING_MENTIONS = 25;

/** The `properties` of a `mentions` edge. Version 0.2.0 stored no `types`. */
export interface MentionProperties {
  names: string[];
  types?: Mention['types'];
}

export function readMention(properties: string): MentionProperties {
  return JSON.parse(properties) as MentionProperties;
}

export function mentionEdges({
  db,
  container,
}: Change): SelectQueryBuilder<Tables, 'edges', object> {
  return db
    .selectFrom('edges')
    .where('edges.container_id', '=', container.id)
    .where('edges.type', '=', 'mentions');
}

/** The type that a mention votes for. A first name that looked like a place does not undo a person. */
export function typeGiven(types: Mention['types'], entityType: string): string {
  return entityType === PERSON && types.includes(PERSON) ? PERSON : types[0];
}

/** The type that most of an entity's new and latest stored mentions give it. A tie changes nothing. */
export async function prevailingType(
  change: Change,
  { id, type, votes }: { id: string; type: string; votes: string[] },
): Promise<string> {
  if (votes.every((vote) => vote === type)) return type;
  const latest = await mentionEdges(change)
    .select('properties')
    .where('to_id', '=', id)
    .orderBy('from_created_at', 'desc')
    .limit(VOTING_MENTIONS)
    .execute();
  const stored = latest.flatMap(({ properties }) => {
    const { types } = readMention(properties);
    return types ? typeGiven(types, type) : [];
  });
  const tally = groupBy([...votes, ...stored], (vote) => vote);
  const count = (candidate: string): number => tally.get(candidate)?.length ?? 0;
  return [...tally.keys()].reduce((best, next) => (count(next) > count(best) ? next : best), type);
}
