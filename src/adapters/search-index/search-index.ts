import type { Coordinates } from '../../common/geo.js';
import type { RevisionSpan } from './revision-spans.js';

/** Selects the part of the index for one container and model. Every call needs one. */
export interface IndexScope {
  containerId: string;
  /** The embedding model. Vectors of two models never mix. */
  model: string;
}

export interface IndexDocument {
  /** The entry's revision, which names one version of one entry within its container. */
  revision: number;
  /** How often each term occurs. */
  terms: Map<string, number>;
  /** One unit vector for each piece of the text. Empty if only keywords can find the document. */
  vectors: Float32Array[];
  /** Documents with the same content share this key. */
  duplicateKey: string;
  /** The entry's scope. Empty or absent if it is shared. */
  scope?: string;
  source: string;
  tags: string[];
  createdAt: number;
  objectId?: string;
  location?: Coordinates;
}

/** The changes between the container's revisions `(after, through]`. Safe to apply twice. */
export interface IndexChanges {
  after: number;
  through: number;
  /** A document that is already there is replaced. */
  added: IndexDocument[];
  /** Revisions of documents that are gone. */
  removed: number[];
}

export interface ScopeFilter {
  /** Is in this scope, or shared. The empty string leaves only the shared ones. */
  scope?: string;
  /** Beside a scope that is not empty: leaves the shared ones out. */
  withoutShared?: boolean;
}

export interface IndexFilter extends ScopeFilter {
  /** Has all of these. */
  tags?: string[];
  source?: string;
  /** `createdAt` lies in `[after, before)`. */
  after?: number;
  before?: number;
  /** Belongs to one of these. */
  objectIds?: string[];
  within?: Coordinates & { radiusKm: number };
  /** Is one of these. */
  revisions?: ReadonlySet<number>;
  /** Is in none of these, which ascend. */
  hidden?: readonly RevisionSpan[];
}

export interface IndexQuery {
  /** Weight by term. A document scores the sum of weight × its saturated term frequency. */
  terms: Map<string, number>;
  vector?: Float32Array;
  filter: IndexFilter;
  limit: number;
}

export interface IndexHit {
  revision: number;
  score: number;
}

/** Best first, and at most one hit per `duplicateKey` in each list. */
export interface IndexCandidates {
  keyword: IndexHit[];
  /** Scored by the cosine of the document's best piece. */
  vector: IndexHit[];
}

export interface TermStatistics {
  documents: number;
  /** The number of documents that hold each term. */
  frequencies: Map<string, number>;
}

/**
 * An index derived from the database. It tracks the revision that it has reached, and callers
 * replay changes from there.
 */
export interface SearchIndex {
  /** The revision that the index has reached: 0 if the scope is new or its data was lost. */
  position(scope: IndexScope): Promise<number>;
  /**
   * Applies the changes, which searches see once this resolves. It ignores changes that do not
   * continue from the position (see `continuesFrom`), so an index that was lost is rebuilt from the
   * start.
   */
  apply(scope: IndexScope, changes: IndexChanges): Promise<void>;
  /** Counts only the documents that pass `among`, so that no score tells of another scope. */
  termStatistics(scope: IndexScope, terms: string[], among?: ScopeFilter): Promise<TermStatistics>;
  candidates(scope: IndexScope, query: IndexQuery): Promise<IndexCandidates>;
  /** Lists every document's revision, in pages, for comparison with the database. */
  revisions(scope: IndexScope): AsyncIterable<number[]>;
  /** Removes documents and leaves the position alone. */
  remove(scope: IndexScope, revisions: number[]): Promise<void>;
  drop(scope: IndexScope): Promise<void>;
  /** Erases removed documents from the disk. Absent where a server does that by itself. */
  erase?(scope: IndexScope): Promise<void>;
  /** Rejects when the index cannot be reached. */
  check(): Promise<void>;
  close(): Promise<void>;
}
