// Signals that come from analyzing the candidates' text. The entries can be long, so this runs in
// time slices and not in a stage.
import { splitText } from '../../../../adapters/models/split-text.js';
import { sumBy } from '../../../../common/collections.js';
import type { Preview } from '../../../core/entries/previews.js';
import type { Candidates } from '../ranking/candidate.js';
import type { Hits, QuerySignals } from '../ranking/signals.js';
import type { RankingWeights } from '../ranking/weights.js';
import { documentTerms } from '../text/analyzer.js';
import { analyzeEach, searchableText } from '../text/entry-text.js';
import { excerptOf } from '../text/excerpt.js';

/** The most that the query counts against the reranker's budget, for each passage. */
const MAX_QUERY_BYTES = 600;

/** What the models read of one candidate. */
interface Reading {
  excerpt: string;
  /** What the reranker scores, of which the best counts: the excerpt, or windows of the text. */
  passages: string[];
}

/** The share of the terms' total weight that some of them have. */
function shareOf(some: string[], terms: ReadonlyMap<string, number>): number {
  return (
    sumBy(some, (term) => terms.get(term) ?? 0) / (sumBy([...terms], ([, weight]) => weight) || 1)
  );
}

/** Where a text has too few of the query's terms for them to point to the answer, all of it is read. */
function passagesOf(text: string, excerpt: string, hits: Hits, weights: RankingWeights): string[] {
  if (excerpt === text) return [excerpt];
  const found = [...documentTerms(excerpt).keys()].filter((term) => hits.queryTerms.has(term));
  if (found.length > 1 || shareOf(found, hits.queryTerms) >= weights.minCoverageForExcerpt)
    return [excerpt];
  const longer = excerptOf(text, hits.matchedTerms, weights.fullReadingBytes);
  return [...splitText(longer, weights.windowBytes)];
}

/** What the models read of the best candidates, in order, as far as the reranker's budget goes. */
export async function readCandidates(
  candidates: Candidates,
  { query, hits }: QuerySignals,
  weights: RankingWeights,
): Promise<Reading[]> {
  const { minReranked, maxReranked, rerankBudgetBytes, excerptBytes } = weights;
  const queryBytes = Math.min(Buffer.byteLength(query.text), MAX_QUERY_BYTES);
  const readings: Reading[] = [];
  let bytes = 0;
  for (const { entry, repliesTo } of candidates.slice(0, maxReranked)) {
    const isLeading = readings.length < minReranked;
    if (bytes >= rerankBudgetBytes && !isLeading) break;
    const inContext = (text: string): string => (repliesTo ? `${repliesTo}\n${text}` : text);
    const read = await analyzeEach([entry], () => {
      const text = searchableText(entry);
      const excerpt = excerptOf(text, hits.matchedTerms, excerptBytes);
      const passages = isLeading ? passagesOf(text, excerpt, hits, weights) : [excerpt];
      bytes += queryBytes + Buffer.byteLength(excerpt);
      return { excerpt: inContext(excerpt), passages: passages.map(inContext) };
    });
    readings.push(...read);
  }
  return readings;
}

/** By revision, those of the terms that each entry contains. */
export async function termsIn(entries: Preview[], terms: string[]): Promise<Map<number, string[]>> {
  const found = await analyzeEach(entries, (entry): [number, string[]] => {
    const present = documentTerms(searchableText(entry));
    return [entry.revision, terms.filter((term) => present.has(term))];
  });
  return new Map(found);
}

/** By revision, the share of the terms' total weight that each candidate contains. */
export async function measureCoverage(
  candidates: Candidates,
  terms: ReadonlyMap<string, number>,
): Promise<Map<number, number>> {
  const entries = candidates.map(({ entry }) => entry);
  const found = await termsIn(entries, [...terms.keys()]);
  return new Map([...found].map(([revision, some]) => [revision, shareOf(some, terms)]));
}
