import { sumBy } from '../../../common/collections.js';
import { continuesFrom } from '../position.js';
import { termId } from '../ranking.js';
import type {
  IndexCandidates,
  IndexChanges,
  IndexQuery,
  ScopeFilter,
  TermStatistics,
} from '../search-index.js';
import { MAX_SLOTS } from './postings.js';
import { countDocuments, searchSegments } from './segment-search.js';
import {
  buildSegment,
  mergeSegments,
  REMOVED,
  removeFromSegment,
  type Segment,
  segmentBytes,
} from './segment.js';
import { dimensionsOf } from './vectors.js';

// A merge runs on the event loop, and this keeps it to milliseconds.
const MAX_MERGED_BYTES = 6_000_000;
const MIN_LIVE_FRACTION = 0.75;

export interface PartitionState {
  position: number;
  segments: Segment[];
}

/** The documents of one scope, in memory. Each batch adds a segment; small neighbours merge. */
export class Partition {
  position: number;
  /** Counts changes, as an estimate of the work of replaying them. */
  changes = 0;
  /** Counts removals. Starts above 0 if the snapshot still holds removed documents. */
  removals: number;
  private segments: Segment[];

  constructor({ position, segments }: PartitionState = { position: 0, segments: [] }) {
    this.position = position;
    this.segments = segments;
    this.removals = this.segmentsWithRemoved().length;
  }

  get documents(): number {
    return this.sum(({ live }) => live);
  }

  get bytes(): number {
    return this.sum(segmentBytes);
  }

  apply(changes: IndexChanges): void {
    if (!continuesFrom(this.position, changes)) return;
    const added = [...new Map(changes.added.map((each) => [each.revision, each])).values()];
    this.checkDimensions(added.flatMap(({ vectors }) => vectors));
    for (const { revision } of added) this.markRemoved(revision);
    for (let start = 0; start < added.length; start += MAX_SLOTS) {
      this.segments.push(buildSegment(added.slice(start, start + MAX_SLOTS)));
    }
    this.remove(changes.removed);
    this.changes += added.length;
    this.position = changes.through;
  }

  remove(revisions: number[]): void {
    for (const revision of revisions) this.markRemoved(revision);
    this.changes += revisions.length + 1;
    this.removals += revisions.length;
    this.mergeAsNeeded();
  }

  /** The segments that still hold the labels, terms and vectors of removed documents. */
  segmentsWithRemoved(): Segment[] {
    return this.segments.filter(({ live, revisions }) => live < revisions.length);
  }

  /** Rewrites a segment without its removed documents, unless a merge has already done so. */
  compact(segment: Segment): void {
    this.segments = this.segments.map((each) => (each === segment ? mergeSegments(each) : each));
    this.changes += 1;
  }

  termStatistics(terms: string[], among: ScopeFilter): TermStatistics {
    const ids = terms.map(termId);
    const counts = this.segments.map((segment) => countDocuments(segment, ids, among));
    const frequencyAt = (at: number): number => sumBy(counts, (each) => each.frequencies[at]!);
    return {
      documents: sumBy(counts, (each) => each.documents),
      frequencies: new Map(terms.map((term, at) => [term, frequencyAt(at)])),
    };
  }

  candidates(query: IndexQuery): IndexCandidates {
    if (query.vector) this.checkDimensions([query.vector]);
    return searchSegments(this.segments, query);
  }

  *revisionPages(): Iterable<number[]> {
    for (const { revisions } of this.state().segments) {
      yield Array.from(revisions).filter((revision) => revision !== REMOVED);
    }
  }

  /** Returns a cheap copy that later changes do not affect. */
  state(): PartitionState {
    const segments = this.segments.map((each) => ({ ...each, revisions: each.revisions.slice() }));
    return { position: this.position, segments };
  }

  private markRemoved(revision: number): void {
    for (const segment of this.segments) removeFromSegment(segment, revision);
  }

  private mergeAsNeeded(): void {
    const merged: Segment[] = [];
    for (let segment of this.segments) {
      if (segment.live === 0) continue;
      if (segment.live < segment.revisions.length * MIN_LIVE_FRACTION) {
        segment = mergeSegments(segment);
      }
      while (merged.length > 0 && shouldMerge(merged.at(-1)!, segment)) {
        segment = mergeSegments(merged.pop()!, segment);
      }
      merged.push(segment);
    }
    this.segments = merged;
  }

  private checkDimensions(vectors: Float32Array[]): void {
    const stored = this.segments.map((segment) => dimensionsOf(segment.vectors)).find(Boolean);
    const expected = stored ?? vectors[0]?.length;
    const wrongSize = vectors.find(({ length }) => length !== expected);
    if (wrongSize)
      throw new Error(`A vector has ${wrongSize.length} dimensions instead of ${expected}`);
  }

  private sum(value: (segment: Segment) => number): number {
    return this.segments.reduce((total, segment) => total + value(segment), 0);
  }
}

/** Only segments of similar size merge, so a document is copied a logarithmic number of times. */
function shouldMerge(older: Segment, newer: Segment): boolean {
  return (
    older.live < newer.live * 2 &&
    older.live + newer.live <= MAX_SLOTS &&
    segmentBytes(older) + segmentBytes(newer) <= MAX_MERGED_BYTES
  );
}
