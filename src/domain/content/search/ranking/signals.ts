// Everything that the stages know, as plain data. `retrieval` loads it from the index, the database
// and the models. It is keyed by entry and not by rank, so it can be ranked again with other
// weights.
import type { IndexHit } from '../../../../adapters/search-index/search-index.js';
import type { Preview } from '../../../core/entries/previews.js';
import type { ParsedQuery } from '../text/query.js';

/** What the index returned for the query. */
export interface Hits {
  readonly keyword: readonly IndexHit[];
  readonly vector: readonly IndexHit[];
  /** For each list, the highest score that an entry missing from it can have. */
  readonly cutoff: { readonly keyword: number; readonly vector: number };
  /** Revisions that await indexing, and may have no vector yet. */
  readonly unindexed: ReadonlySet<number>;
  /** Revisions found by the extra search within the query's period. */
  readonly inPeriod: ReadonlySet<number>;
  /** Every term of the query, weighted by IDF. One that no entry contains counts as very rare. */
  readonly queryTerms: ReadonlyMap<string, number>;
  /** Those of `queryTerms` that some entry contains. */
  readonly matchedTerms: ReadonlyMap<string, number>;
}

/** What is known before the first stage. */
export interface QuerySignals {
  readonly query: ParsedQuery;
  readonly hits: Hits;
  /** The speakers whom the query names. If there are any, `hits` are mostly for the rest of it. */
  readonly speakers: readonly string[];
  /** The cosine that the embedder gives unrelated texts. */
  readonly baselineCosine: number;
  readonly embedderKnowsLanguage: boolean;
  readonly embedsOnlyEnglish: boolean;
  readonly rerankerKnowsLanguage: boolean;
}

/** The revisions of the notes around one note, among those with its source. */
type Neighbours = Readonly<Record<'previous' | 'next' | 'secondNext', number | null>>;

/** What is loaded between stages, for the candidates as they then stand. Maps are by revision. */
export interface LoadedSignals {
  /** The entries of the best hits. */
  readonly entries: readonly Preview[];
  readonly conversation: {
    readonly neighbours: ReadonlyMap<number, Neighbours>;
    /** The neighbours that pass the search's filter and were not candidates already. */
    readonly entries: readonly Preview[];
    /** The query's terms that the best turns and their neighbours contain. */
    readonly terms: ReadonlyMap<number, readonly string[]>;
    /** The candidates and neighbours that are among the first two turns of a session. */
    readonly openings: ReadonlySet<number>;
  };
  /** The models' scores for the best candidates. A model that is absent or failed has none. */
  readonly modelScores: {
    readonly logits: ReadonlyMap<number, number>;
    /** From 0 to 1. */
    readonly grades: ReadonlyMap<number, number>;
  };
  /** The IDF-weighted share of the query's terms that each of the best candidates contains. */
  readonly coverage: ReadonlyMap<number, number>;
  /** For a question about the past: earlier versions of the best candidates, within the filter. */
  readonly predecessors: readonly Preview[];
  /** One link for each superseded candidate. A link follows those that lead to it. */
  readonly successors: readonly {
    readonly supersededId: string;
    /** What directly supersedes it, whether or not that passes the filter. */
    readonly successorId: string;
    /** The next version that is a candidate, or else the last one that passes the filter. */
    readonly next?: Preview;
  }[];
  /** For a question about the past: how similar the next few candidates are to the best one. */
  readonly similarityToBest: ReadonlyMap<number, number>;
}

export type Signals = QuerySignals & LoadedSignals;

export const NOTHING_LOADED: LoadedSignals = {
  entries: [],
  conversation: { neighbours: new Map(), entries: [], terms: new Map(), openings: new Set() },
  modelScores: { logits: new Map(), grades: new Map() },
  coverage: new Map(),
  predecessors: [],
  successors: [],
  similarityToBest: new Map(),
};
