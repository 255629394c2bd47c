import type { Preview } from '../../../core/entries/previews.js';

/** How much of an entry a stage reads. */
export const MAX_SCANNED_CHARACTERS = 2000;

/** What each stage added to a candidate's score. Candidates are ordered by the sum. */
export type ScoreComponents = {
  readonly fused: number;
  readonly neighbours?: number;
  readonly speaker?: number;
  readonly answer?: number;
  readonly date?: number;
  readonly reranker?: number;
  readonly languageModel?: number;
  readonly superseding?: number;
  readonly past?: number;
};

/** Why an entry ranks where it does. */
export interface Explanation {
  /** The keyword score, as a share of the best hit's. */
  readonly keywords: number;
  /** The vector score, as a share of the best hit's. */
  readonly vectors: number;
  readonly components: ScoreComponents;
}

export interface Candidate extends Explanation {
  readonly entry: Readonly<Preview>;
  /** The previous turn, or of a note only its questions, which the reranker reads with this one. */
  readonly repliesTo?: string;
  /** From 0 to 1, how surely it answers the query. Only the best few candidates have it. */
  readonly confidence?: number;
  /** The id of the entry that directly supersedes it. */
  readonly supersededBy?: string;
  /** The last version in its chain that passes the search's filter. */
  readonly current?: Preview;
}

export type Candidates = readonly Candidate[];

/** A candidate for an entry that the query did not match. */
export function unmatched(entry: Preview): Candidate {
  return { entry, keywords: 0, vectors: 0, components: { fused: 0 } };
}

export function totalScore({ components }: Explanation): number {
  return Object.values(components).reduce((sum, value) => sum + value, 0);
}

export function withComponent(
  candidate: Candidate,
  name: keyof ScoreComponents,
  value: number,
): Candidate {
  return { ...candidate, components: { ...candidate.components, [name]: value } };
}

/** Sorts best first and keeps the best of each duplicate group. Ties keep their order. */
export function sortAndDeduplicate(candidates: Candidates): Candidates {
  const sorted = candidates
    .map((candidate) => ({ candidate, total: totalScore(candidate) }))
    .sort((a, b) => b.total - a.total);
  const distinct = new Map<string | null, Candidate>();
  for (const { candidate } of sorted) {
    const key = candidate.entry.duplicate_key;
    if (!distinct.has(key)) distinct.set(key, candidate);
  }
  return [...distinct.values()];
}
