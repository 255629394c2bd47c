// Combines keyword and vector scores: each is scaled by its list's best, and the two are averaged.
import { byRank } from '../../../../../adapters/search-index/ranking.js';
import type { IndexHit } from '../../../../../adapters/search-index/search-index.js';
import { sumBy } from '../../../../../common/collections.js';
import type { Preview } from '../../../../core/entries/previews.js';
import { mayBeForeign, proseOf } from '../../text/prose.js';
import type { Candidates, Explanation } from '../candidate.js';
import type { Hits, QuerySignals, Signals } from '../signals.js';
import type { RankingWeights } from '../weights.js';

/** A code, version, address or long number, which has no paraphrase for vectors to find. */
const IDENTIFIER = /\d\D|\D\d|\d{5}|[_@.]/;

/** Enough of an entry to tell its language. */
const LANGUAGE_SAMPLE_LENGTH = 300;

const queryWeightOf = ({ queryTerms }: Hits): number =>
  sumBy([...queryTerms.values()], (weight) => weight);

/** From 0 to 1, how much of the query is a lookup of a single word or of identifiers. */
function literalness({ queryTerms, matchedTerms }: Hits): number {
  if (queryTerms.size === 1) return 1;
  const identifiers = [...matchedTerms].filter(([term]) => IDENTIFIER.test(term));
  const weightOf = (terms: [string, number][]): number => sumBy(terms, ([, weight]) => weight);
  return identifiers.length === 0 ? 0 : weightOf(identifiers) / weightOf([...queryTerms]);
}

/**
 * Scales a list's scores so that `zero` is 0 and the best is 1, unless it is below `minBest`. A
 * missing entry scores `cutoff`.
 */
function normalize(
  hits: readonly IndexHit[],
  cutoff: number,
  zero: number,
  minBest = zero,
): (revision: number) => number {
  const scores = new Map(hits.map(({ revision, score }) => [revision, score]));
  const range = Math.max(minBest, ...scores.values()) - zero;
  return (revision) =>
    range > 0 ? Math.max(0, (scores.get(revision) ?? cutoff) - zero) / range : 0;
}

interface Fusion {
  scoresOf(revision: number): Explanation;
  /** The fused score of an entry that is in neither list. */
  floor: number;
}

export function createFusion(
  { hits, baselineCosine, embedderKnowsLanguage }: QuerySignals,
  { keywordShare, literalKeywordShare, fullKeywordMatch }: RankingWeights,
): Fusion {
  const literal = embedderKnowsLanguage ? literalness(hits) : 1;
  const share = keywordShare + (literalKeywordShare - keywordShare) * literal;
  const fullMatch = embedderKnowsLanguage ? fullKeywordMatch * queryWeightOf(hits) : 0;
  const keywordScore = normalize(hits.keyword, hits.cutoff.keyword, 0, fullMatch);
  const vectorScore = normalize(hits.vector, hits.cutoff.vector, baselineCosine);
  const embedded = new Set(hits.vector.map((hit) => hit.revision));

  function scoresOf(revision: number): Explanation {
    const keywords = keywordScore(revision);
    // Until a new entry has a vector, its keyword score stands in for its vector score.
    const awaitsVector = hits.unindexed.has(revision) && !embedded.has(revision);
    const vectors = Math.max(vectorScore(revision), awaitsVector ? keywords : 0);
    return { keywords, vectors, components: { fused: share * keywords + (1 - share) * vectors } };
  }

  return { scoresOf, floor: scoresOf(-1).components.fused };
}

/** The revisions of all hits by fused score, best first. Of equals, the newest comes first. */
export function fusedOrder(signals: QuerySignals, weights: RankingWeights): number[] {
  const { scoresOf } = createFusion(signals, weights);
  const { keyword, vector } = signals.hits;
  return [...new Set([...keyword, ...vector].map((hit) => hit.revision))]
    .map((revision) => ({ revision, score: scoresOf(revision).components.fused }))
    .sort(byRank)
    .map((hit) => hit.revision);
}

/**
 * An English embedder places foreign text at random, at times as near to an English query as the
 * answer is. Such an entry keeps its score as far as it has the query's words.
 */
function trustIn(
  { content, revision }: Preview,
  { hits, embedsOnlyEnglish, embedderKnowsLanguage }: Signals,
  { unreadEntryPenalty }: RankingWeights,
): number {
  if (!embedsOnlyEnglish || !embedderKnowsLanguage) return 1;
  if (!mayBeForeign(proseOf(content.slice(0, LANGUAGE_SAMPLE_LENGTH)))) return 1;
  const matched = hits.keyword.find((hit) => hit.revision === revision)?.score ?? 0;
  return 1 - unreadEntryPenalty * Math.max(0, 1 - matched / (queryWeightOf(hits) || 1));
}

/** Adds the loaded entries as candidates, each with its fused score. */
export function fuseScores(
  candidates: Candidates,
  signals: Signals,
  weights: RankingWeights,
): Candidates {
  const { scoresOf } = createFusion(signals, weights);
  return [
    ...candidates,
    ...signals.entries.map((entry) => {
      const { components, ...shares } = scoresOf(entry.revision);
      const fused = components.fused * trustIn(entry, signals, weights);
      return { entry, ...shares, components: { fused } };
    }),
  ];
}
