import type { Queryable } from '../../../adapters/database/database.js';
import type { EntryRow } from '../../../adapters/database/tables.js';
import { findGroups, type DuplicateGroup } from '../../core/entries/duplicate-groups.js';
import { entriesOf } from '../../core/entries/entry-lookup.js';
import type { Preview } from '../../core/entries/previews.js';
import { recordDetails, type RecordDetails } from '../objects/record-details.js';
import type { Explanation } from './ranking/candidate.js';
import { latestPassing, type SearchFilter } from './retrieval/search-filter.js';

const MAX_VERSIONS = 5;

export interface Scored {
  entry: Preview;
  score: number;
  /** The id of the entry that directly supersedes it. */
  supersededBy?: string;
  /** The last version in its chain that passes the search's filter. */
  current?: Preview;
  explanation?: Explanation;
}

export interface GroupHistory extends DuplicateGroup {
  firstSeenAt: number;
  /** The latest members, newest first. Never empty. */
  newest: Pick<EntryRow, 'source' | 'created_at'>[];
}

export interface Match extends Scored {
  group?: GroupHistory;
  record?: RecordDetails;
  /** Later entries that may be on its subject, its likeliest update first. */
  later?: Preview[];
  /** Its chain, from the first version to the last. */
  history?: Preview[];
}

/** Scores are compared as callers see them, so that equal ones count as ties. */
export function roundScore(score: number): number {
  return Number(score.toFixed(4));
}

async function historyOf(db: Queryable, group: DuplicateGroup): Promise<GroupHistory | undefined> {
  const members = entriesOf(db, group.container_id)
    .select(['source', 'created_at'])
    .where('duplicate_key', '=', group.duplicate_key);
  const [[first], newest] = await Promise.all([
    members.orderBy('created_at').limit(1).execute(),
    members.orderBy('created_at', 'desc').orderBy('revision', 'desc').limit(MAX_VERSIONS).execute(),
  ]);
  if (!first || !newest[0]) return undefined;
  return { ...group, firstSeenAt: first.created_at, newest };
}

/** Replaces each hit by the latest member of its duplicate group, and loads its record. */
export async function resolveMatches(
  db: Queryable,
  containerId: string,
  hits: Scored[],
  filter: SearchFilter,
): Promise<Match[]> {
  const keys = hits.map((hit) => hit.entry.duplicate_key!);
  const groups = await findGroups(db, containerId, keys);
  const matches = await Promise.all(
    hits.map(async (hit): Promise<Match> => {
      const group = groups.get(hit.entry.duplicate_key!);
      if (!group) return hit;
      const latest = await latestPassing(db, hit.entry, filter);
      return { ...hit, entry: latest ?? hit.entry, group: await historyOf(db, group) };
    }),
  );
  const entries = matches.map(({ entry }) => entry);
  const records = await recordDetails(db, entries);
  return matches.map((match) => ({
    ...match,
    score: roundScore(match.score),
    record: records.get(match.entry.id),
  }));
}
