import { withinCircle } from './within-circle.js';
import { quantize, queryWeights } from '../ranking.js';
import { isInSpans, type RevisionSpan } from '../revision-spans.js';
import type { IndexCandidates, IndexQuery, ScopeFilter } from '../search-index.js';
import { BestHits } from './best-hits.js';
import { hiddenSlots, labelGroups } from './labels.js';
import { MAX_SLOTS, postingRange } from './postings.js';
import { REMOVED, type Segment } from './segment.js';
import { mergeVectors, visitNearest } from './vectors.js';

// Scratch buffers. Searches are synchronous, so they can share them.
const scores = new Float64Array(MAX_SLOTS);
const groupsMet = new Uint32Array(MAX_SLOTS);
const acceptedSlots = new Int32Array(MAX_SLOTS);

/** Counts a segment's documents within the scope: all of them, and those that hold each term. */
export function countDocuments(
  { postings, revisions, live, labels }: Segment,
  termIds: number[],
  among: ScopeFilter,
): { documents: number; frequencies: number[] } {
  const hidden = hiddenSlots(labels, revisions.length, among);
  const counts = (slot: number): boolean => revisions[slot] !== REMOVED && !hidden?.[slot];
  const frequencies = termIds.map((termId) => {
    const [start, end] = postingRange(postings, termId);
    if (!hidden && live === revisions.length) return end - start;
    let count = 0;
    for (let at = start; at < end; at++) if (counts(postings.slots[at]!)) count++;
    return count;
  });
  const documents = hidden?.reduce((count, _, slot) => count + Number(counts(slot)), 0) ?? live;
  return { documents, frequencies };
}

export function searchSegments(segments: Segment[], query: IndexQuery): IndexCandidates {
  const search = new Search(query);
  // Newest first, so that older hits with an equal score are rejected at once.
  for (const segment of segments.toReversed()) search.visit(segment);
  return { keyword: search.byKeyword.best(), vector: search.byVector.best() };
}

class Search {
  readonly byKeyword: BestHits;
  readonly byVector: BestHits;
  private readonly weights: Map<number, number>;
  private readonly vector: Int8Array | undefined;
  private readonly groups: string[][];
  private readonly after: number;
  private readonly before: number;
  private readonly revisions: ReadonlySet<number> | undefined;
  private readonly hiddenSpans: readonly RevisionSpan[] | undefined;
  private readonly isWithin: ReturnType<typeof withinCircle> | undefined;
  private readonly scopes: ScopeFilter;
  /** Of the segment that is being visited. */
  private hidden: Uint8Array | undefined;

  constructor({ terms, vector, filter, limit }: IndexQuery) {
    this.byKeyword = new BestHits(limit);
    this.byVector = new BestHits(limit);
    this.weights = queryWeights(terms);
    this.vector = vector && quantize(vector);
    this.groups = labelGroups(filter);
    this.scopes = filter;
    this.after = filter.after ?? -Infinity;
    this.before = filter.before ?? Infinity;
    this.revisions = filter.revisions;
    this.hiddenSpans = filter.hidden?.length ? filter.hidden : undefined;
    this.isWithin = filter.within && withinCircle(filter.within, filter.within.radiusKm);
  }

  visit(segment: Segment): void {
    if (!this.matchLabels(segment)) return;
    this.hidden = hiddenSlots(segment.labels, segment.revisions.length, this.scopes);
    this.searchKeywords(segment);
    if (this.vector) this.searchVectors(segment, this.vector);
  }

  /** Fills `groupsMet`. False when no document of the segment can pass. */
  private matchLabels({ labels }: Segment): boolean {
    groupsMet.fill(0);
    return this.groups.every((group, met) => {
      let found = false;
      for (const label of group) {
        for (const slot of labels.get(label) ?? []) {
          if (groupsMet[slot] !== met) continue;
          groupsMet[slot] = met + 1;
          found = true;
        }
      }
      return found;
    });
  }

  private accepts(segment: Segment, slot: number): boolean {
    return (
      groupsMet[slot] === this.groups.length &&
      !this.hidden?.[slot] &&
      segment.revisions[slot] !== REMOVED &&
      segment.createdAt[slot]! >= this.after &&
      segment.createdAt[slot]! < this.before &&
      (!this.revisions || this.revisions.has(segment.revisions[slot]!)) &&
      (!this.hiddenSpans || !isInSpans(this.hiddenSpans, segment.revisions[slot]!)) &&
      (!this.isWithin || this.isWithin(segment.latitudes[slot]!, segment.longitudes[slot]!))
    );
  }

  private searchKeywords(segment: Segment): void {
    const { postings, revisions, duplicateKeys } = segment;
    const { slots, weights } = postings;
    scores.fill(0, 0, revisions.length);
    let found = false;
    for (const [termId, weight] of this.weights) {
      const [start, end] = postingRange(postings, termId);
      found ||= end > start;
      for (let at = start; at < end; at++) scores[slots[at]!]! += weight * weights[at]!;
    }
    if (!found) return;
    for (let slot = revisions.length - 1; slot >= 0; slot--) {
      const score = scores[slot]!;
      const revision = revisions[slot]!;
      if (
        score > 0 &&
        this.byKeyword.isCompetitive(score, revision) &&
        this.accepts(segment, slot)
      ) {
        this.byKeyword.add(duplicateKeys[slot]!, { revision, score });
      }
    }
  }

  /** Searches exactly, among all vectors that pass the filter, so filtering costs no recall. */
  private searchVectors(segment: Segment, query: Int8Array): void {
    const { revisions, duplicateKeys } = segment;
    const hits = this.byVector;
    let { vectors } = segment;
    let accepted = 0;
    for (let row = 0; row < vectors.slots.length; row++) {
      const slot = vectors.slots[row]!;
      const passes = this.accepts(segment, slot);
      acceptedSlots[slot] = passes ? slot : -1;
      if (passes) accepted++;
    }
    if (accepted === 0) return;
    // Copying a few rows out is cheaper than ranking all the others.
    if (accepted * 6 < vectors.slots.length) {
      vectors = mergeVectors([{ vectors, newSlots: acceptedSlots }]);
    }
    const rows = vectors.slots.length;
    const visit = (slot: number, score: number): boolean => {
      if (!hits.isCompetitive(score, Infinity)) return false;
      if (acceptedSlots[slot]! >= 0) {
        hits.add(duplicateKeys[slot]!, { revision: revisions[slot]!, score });
      }
      return true;
    };
    // Duplicates and pieces of one document can use up the first results. If so, rank all rows.
    const enough = Math.ceil((2 * hits.limit * rows) / accepted);
    if (enough >= rows || visitNearest(vectors, query, enough, visit)) {
      visitNearest(vectors, query, rows, visit);
    }
  }
}
