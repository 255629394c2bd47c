// Chooses, among the entries near a write, those that it is likeliest to outdate.
import type { Preview } from '../../../core/entries/previews.js';
import { overlaps } from './shared-terms.js';

export const SIMILAR = {
  count: 3,
  /** Below this similarity, shared words do not make an entry a candidate. */
  minSimilarity: 0.1,
  /** Added to the similarity of an entry, times the share of its terms that the write repeats. */
  coverage: 0.45,
  /** The same, times the share of the write's terms that the entry has. */
  ownCoverage: 0.3,
  minScore: 0.25,
  minShareOfBest: 0.3,
};

export interface Neighbour {
  entry: Preview;
  /** The cosine, on a scale from that of unrelated texts (0) to 1. */
  similarity: number;
}

/** The id of the note, or of the document that a chunk is from. */
export function wholeIdOf(entry: Preview): string {
  return entry.parent_id ?? entry.id;
}

/** The nearest of each document and duplicate group, except the subject's own. */
function distinct(subject: Preview, neighbours: Neighbour[]): Neighbour[] {
  const seen = new Set([wholeIdOf(subject), subject.duplicate_key]);
  return neighbours
    .toSorted((a, b) => b.similarity - a.similarity || b.entry.revision - a.entry.revision)
    .filter(({ entry }) => {
      if (seen.has(wholeIdOf(entry)) || seen.has(entry.duplicate_key)) return false;
      seen.add(wholeIdOf(entry)).add(entry.duplicate_key);
      return true;
    });
}

export function chooseSimilar(subject: Preview, neighbours: Neighbour[]): Preview[] {
  const candidates = distinct(subject, neighbours);
  const shared = overlaps(
    subject,
    candidates.map(({ entry }) => entry),
  );
  const scored = candidates
    .map(({ entry, similarity }, at) => ({
      entry,
      score:
        similarity +
        SIMILAR.coverage * shared[at]!.ofOther +
        SIMILAR.ownCoverage * shared[at]!.ofSubject,
    }))
    .sort((a, b) => b.score - a.score);
  const minScore = Math.max(SIMILAR.minScore, SIMILAR.minShareOfBest * (scored[0]?.score ?? 0));
  return scored
    .filter(({ score }) => score >= minScore)
    .slice(0, SIMILAR.count)
    .map(({ entry }) => entry);
}
