/** Identifies an embedding model and all else that affects its vectors. Stored in the database. */
export type EmbeddingModelId = string;

/** A trivial input, used to check that a model works. */
export const PROBE_TEXT = 'probe';

/** A query, a passage that answers it, and one that does not. */
export const SAMPLE_SEARCH = {
  query: 'When does the ferry leave the harbour?',
  passages: ['The ferry leaves the harbour at nine.', 'Tomatoes ripen in late summer.'],
};

export interface Passage {
  /** Context such as file name and section, put before every piece of the text. */
  context?: string;
  text: string;
}

export interface BackgroundWork {
  /** Containers take turns at the background workers. */
  containerId: string;
  signal?: AbortSignal;
  /** Set after several failed attempts, when one of the inputs may be what crashes the model. */
  hasKeptFailing?: boolean;
}

/** A span of text that names an entity. */
export interface EntitySpan {
  start: number;
  end: number;
  /** The probability of each of the model's labels, such as `PER`. The rest is that of no name. */
  labels: Record<string, number>;
}

/** The probability of each way in which a later note may bear on an earlier one. */
export type PairScores = Record<
  'supersedes' | 'contradicts' | 'corroborates' | 'elaborates',
  number
>;

export type TextPair = [earlier: string, later: string];

/**
 * Named-entity recognition and the pair model. They load on first use, unload when idle, and
 * yield to searches and indexing.
 */
export interface AnalysisModels {
  /** Whether the entity model is known to read only English, as the default one does. */
  findsOnlyEnglishNames: boolean;
  findEntitySpans(texts: string[], work: BackgroundWork): Promise<EntitySpan[][]>;
  classifyPairs(pairs: TextPair[], work: BackgroundWork): Promise<PairScores[]>;
  close(): Promise<void>;
}

export interface Reranker {
  /** It is known only for the default models. */
  languages: 'english' | 'multilingual' | 'unknown';
  /** Scores how well each passage answers the query, as logits: 0 is a probability of one half. */
  rerank(query: string, passages: string[], containerId?: string): Promise<number[]>;
}

/**
 * The embedder and the reranker. Vectors have unit length, and searches run before background work.
 */
export interface Models {
  /** The configured embedding model. An index made by another one is rebuilt. */
  readonly embeddingModel: EmbeddingModelId;
  /** That model for a multilingual container. It is the same one if the operator named it. */
  readonly multilingualEmbedder: EmbeddingModelId;
  /** Downloads what a multilingual container needs. The models load when they are first used. */
  prepareMultilingual(signal: AbortSignal): Promise<void>;
  /**
   * Resolves the configured model's full id. For an endpoint, that takes a request to learn its
   * dimensions.
   */
  identifyEmbedder(signal?: AbortSignal): Promise<EmbeddingModelId>;
  readonly analysis: AnalysisModels;
  /**
   * Whether this model is available. Local models load on demand; an endpoint must still be
   * configured.
   */
  canEmbed(model: EmbeddingModelId): boolean;
  /** Whether the model is on disk, and the next query has to wait for it to load. */
  isCold(model: EmbeddingModelId): boolean;
  /** The error, if the last vectors that this process got for the model did not fit its index. */
  mismatchOf(model: EmbeddingModelId): Error | undefined;
  /** Whether the model is known to handle only English, as the default one does. */
  embedsOnlyEnglish(model: EmbeddingModelId): boolean;
  /** Whether a search keeps this machine's cores busy, rather than waiting for an endpoint. */
  readonly searchesLocally: boolean;
  /** Embeds a search query. Containers take turns. */
  embedQuery(model: EmbeddingModelId, query: string, containerId?: string): Promise<Float32Array>;
  /** One or more vectors per passage: text past the model's window goes into further pieces. */
  embedPassages(
    model: EmbeddingModelId,
    passages: Passage[],
    work: BackgroundWork,
  ): Promise<Float32Array[][]>;
  /** The operator's reranker, or else the default one for such a container. */
  reranker(isMultilingual: boolean): Reranker;
  close(): Promise<void>;
}
