import type { Queryable } from '../../../../adapters/database/database.js';
import type { ContainerRow } from '../../../../adapters/database/tables.js';
import { distanceKm, type Coordinates } from '../../../../common/geo.js';
import { objectIdsOf } from '../../objects/objects.js';
import type { SqlEngine } from '../../sql/sql-engine.js';
import { resolveMatches, roundScore } from '../matches.js';
import { DEFAULT_WEIGHTS, type RankingWeights } from '../ranking/weights.js';
import { visibilityOf } from '../retrieval/file-versions.js';
import { filterAsOf, type SearchFilter } from '../retrieval/search-filter.js';
import type { Search, SearchRequest } from '../search.js';
import { addLinkedMatches, type LinkedMatch, type Links } from './linked-matches.js';
import { nearestRecords } from './nearest-records.js';

export interface RecordSearchRequest {
  /** Without one, `near` is required. */
  query?: string;
  filter: SearchFilter;
  limit: number;
  explain?: boolean;
  asOf?: number;
  near?: Coordinates & { radiusKm?: number };
  matchLinked?: Links & { objects: string[] };
}

export type RecordMatch = LinkedMatch & { distanceKm?: number };

interface Dependencies {
  db: Queryable;
  search: Search;
  sql: SqlEngine;
}

function withDistances(matches: LinkedMatch[], from: Coordinates): RecordMatch[] {
  return matches.map((match) => {
    const location = match.record?.location;
    if (!location) return match;
    return { ...match, distanceKm: Number(distanceKm(from, location).toFixed(3)) };
  });
}

/**
 * Lowers each score by up to `penalty`, the farther the more. The scale is logarithmic and relative
 * to these matches, so it works for streets and for countries.
 */
function penalizeDistance(matches: RecordMatch[], penalty: number): RecordMatch[] {
  const logDistances = matches.map((match) => Math.log(0.1 + (match.distanceKm ?? NaN)));
  const known = logDistances.filter(Number.isFinite);
  const [nearest, farthest] = [Math.min(...known), Math.max(...known)];
  if (!(farthest > nearest)) return matches;
  return matches
    .map((match, position) => {
      const share =
        match.distanceKm === undefined
          ? 1
          : (logDistances[position]! - nearest) / (farthest - nearest);
      return { ...match, score: roundScore(match.score * (1 - penalty * share)) };
    })
    .toSorted((a, b) => b.score - a.score);
}

async function findByQuery(
  { db, search }: Dependencies,
  container: ContainerRow,
  request: SearchRequest,
  links: RecordSearchRequest['matchLinked'],
  weights: RankingWeights,
): Promise<LinkedMatch[]> {
  const view = { containerId: container.id, scope: request.filter.scope };
  const objectIds = links ? await objectIdsOf(db, view, links.objects) : [];
  if (!links || objectIds.length === 0) return search(container, request, weights);
  const [direct, hits] = await Promise.all([
    search(container, request, weights),
    search(
      container,
      {
        ...request,
        filter: filterAsOf({ ...visibilityOf(request.filter), objectIds }, request.asOf),
        limit: Math.max(weights.linkedHits, request.limit),
      },
      weights,
    ),
  ]);
  return addLinkedMatches(db, container.id, { direct, hits }, { ...request, links });
}

/** Search, with the options that apply to records: distance and linked records. */
export async function searchWithRecords(
  dependencies: Dependencies,
  container: ContainerRow,
  { query, limit, near, matchLinked, ...request }: RecordSearchRequest,
  weights = DEFAULT_WEIGHTS,
): Promise<RecordMatch[]> {
  const { db } = dependencies;
  const filter = { ...request.filter };
  if (filter.objectIds?.length === 0 || filter.revisions?.size === 0) return [];
  if (near?.radiusKm !== undefined) filter.within = { ...near, radiusKm: near.radiusKm };

  if (query === undefined) {
    const nearest = await nearestRecords(dependencies, container.id, {
      from: near!,
      filter,
      limit,
    });
    const matches = await resolveMatches(db, container.id, nearest, filter);
    return withDistances(matches, near!);
  }
  const wanted = {
    ...request,
    query,
    filter,
    limit: near ? limit + weights.nearExtraMatches : limit,
  };
  const matches = await findByQuery(dependencies, container, wanted, matchLinked, weights);
  const ranked = near
    ? penalizeDistance(withDistances(matches, near), weights.distancePenalty)
    : matches;
  return ranked.slice(0, limit);
}
