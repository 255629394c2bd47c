import {
  queryWeights,
  idf,
  termId,
  weightByIdf,
} from '../../../../adapters/search-index/ranking.js';
import type {
  IndexCandidates,
  IndexHit,
  IndexScope,
  SearchIndex,
  TermStatistics,
} from '../../../../adapters/search-index/search-index.js';
import { DAY } from '../../../../common/time.js';
import type { Hits } from '../ranking/signals.js';
import type { RankingWeights } from '../ranking/weights.js';
import type { Period } from '../text/named-dates.js';
import { passesFilter, type SearchFilter } from './search-filter.js';
import type { UnindexedEntry } from './unindexed-entries.js';

export interface IndexQuery {
  terms: Map<string, number>;
  vector: Promise<Float32Array | undefined>;
  filter: SearchFilter;
  /** Also searched by itself, so that hits from other times do not crowd out those from it. */
  period?: Period;
  limits: Pick<RankingWeights, 'hitsPerList' | 'periodHitsPerList'>;
}

function includingUnindexed(
  indexed: TermStatistics | undefined,
  terms: string[],
  unindexed: UnindexedEntry[],
): TermStatistics {
  const frequencies = terms.map((term): [string, number] => {
    const id = termId(term);
    const unindexedFrequency = unindexed.filter((entry) => entry.weights.has(id)).length;
    return [term, (indexed?.frequencies.get(term) ?? 0) + unindexedFrequency];
  });
  const documents = (indexed?.documents ?? 0) + unindexed.length;
  return { documents, frequencies: new Map(frequencies) };
}

function keywordHits(entries: UnindexedEntry[], terms: Map<string, number>): IndexHit[] {
  const weights = [...queryWeights(terms)];
  const hits = entries.map(({ revision, weights: document }) => ({
    revision,
    score: weights.reduce((sum, [id, weight]) => sum + weight * (document.get(id) ?? 0), 0),
  }));
  return hits.filter((hit) => hit.score > 0);
}

/** Keyword hits among entries that await indexing, weighting terms by these entries alone. */
export function unindexedHits(entries: UnindexedEntry[], terms: Map<string, number>): IndexHit[] {
  const statistics = includingUnindexed(undefined, [...terms.keys()], entries);
  return keywordHits(entries, weightByIdf(terms, statistics));
}

/** The period is widened by a day on each side, as its days begin at other times outside UTC. */
function withinPeriod(filter: SearchFilter, period: Period): SearchFilter {
  const { after = -Infinity, before = Infinity } = filter;
  return {
    ...filter,
    after: Math.max(after, period.after - DAY),
    before: Math.min(before, period.before + DAY),
  };
}

/** Keyword and vector hits from the index, plus keyword hits among entries that await indexing. */
export async function queryIndex(
  index: SearchIndex,
  scope: IndexScope | undefined,
  unindexed: UnindexedEntry[],
  { terms, vector, filter, period, limits }: IndexQuery,
): Promise<Hits> {
  const words = [...terms.keys()];
  const indexed = scope && (await index.termStatistics(scope, words, filter));
  const statistics = includingUnindexed(indexed, words, unindexed);
  const matchedTerms = weightByIdf(terms, statistics);
  const query = { terms: matchedTerms, vector: await vector };
  const [anyTime, inPeriod] = await Promise.all([
    scope && index.candidates(scope, { ...query, filter, limit: limits.hitsPerList }),
    scope &&
      period &&
      index.candidates(scope, {
        ...query,
        filter: withinPeriod(filter, period),
        limit: limits.periodHitsPerList,
      }),
  ]);
  const passing = unindexed.filter((entry) => passesFilter(entry, filter));
  const both = (list: keyof IndexCandidates): IndexHit[] => [
    ...(anyTime?.[list] ?? []),
    ...(inPeriod?.[list] ?? []),
  ];
  const maxIdf = idf(1, statistics.documents);
  return {
    keyword: [...keywordHits(passing, matchedTerms), ...both('keyword')],
    vector: both('vector'),
    cutoff: {
      keyword: anyTime?.keyword[limits.hitsPerList - 1]?.score ?? 0,
      // If the list is not full, an entry missing from it has no vector.
      vector: anyTime?.vector.at(-1)?.score ?? 0,
    },
    inPeriod: new Set(
      [...(inPeriod?.keyword ?? []), ...(inPeriod?.vector ?? [])].map((hit) => hit.revision),
    ),
    unindexed: new Set(passing.map((entry) => entry.revision)),
    queryTerms: new Map(
      [...terms].map(([term, weight]) => [term, matchedTerms.get(term) ?? weight * maxIdf]),
    ),
    matchedTerms,
  };
}
