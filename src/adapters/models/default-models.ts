import type { EmbeddingModelId, Reranker } from './models.js';

export const ENGLISH_EMBEDDER = 'sentence-transformers/all-MiniLM-L6-v2';
export const ENGLISH_RERANKER = 'cross-encoder/ms-marco-MiniLM-L6-v2';
export const MULTILINGUAL_EMBEDDER = 'ibm-granite/granite-embedding-107m-multilingual';
export const MULTILINGUAL_RERANKER = 'cross-encoder/mmarco-mMiniLMv2-L12-H384-v1';
export const SPEECH_MODEL = 'openai/whisper-base';

const PINNED_COMMITS = new Map([
  [ENGLISH_EMBEDDER, '1110a243fdf4706b3f48f1d95db1a4f5529b4d41'],
  [ENGLISH_RERANKER, '233902d25c440f23af6f7d6e94d2946bac0bee0a'],
  [MULTILINGUAL_EMBEDDER, 'd6cffd338414d6a1c1f5decfad5fec62eebc90d5'],
  [MULTILINGUAL_RERANKER, '1427fd652930e4ba29e8149678df786c240d8825'],
  [SPEECH_MODEL, 'e37978b90ca9030d5170a5c07aadb050351a65bb'],
]);

/** Adds its commit to the name of a default model. */
export function pinned(name: string): string {
  return PINNED_COMMITS.has(name) ? `${name}@${PINNED_COMMITS.get(name)}` : name;
}

export function rerankerLanguages(name: string): Reranker['languages'] {
  if (name.startsWith(ENGLISH_RERANKER)) return 'english';
  return name.startsWith(MULTILINGUAL_RERANKER) ? 'multilingual' : 'unknown';
}

/**
 * The cosine of unrelated texts, where it is known. Thresholds are set for the English embedder, and
 * scaling from this value puts about as many pairs of notes above each with the multilingual one.
 */
export function knownBaseline(id: EmbeddingModelId): number | undefined {
  return id.startsWith(`${MULTILINGUAL_EMBEDDER}@`) ? 0.52 : undefined;
}
