import { crc32 } from 'node:zlib';
import type { IndexHit, TermStatistics } from './search-index.js';

/** Raise this when the analyzer's terms or their weights change: older indexes are then rebuilt. */
export const TERMS_VERSION = 3;

const BM25_K1 = 1.2;
const BM25_B = 0.75;
// BM25's average document length is fixed, since stored weights cannot follow a changing one.
const AVERAGE_LENGTH = 150;

/** A document's weights are whole multiples of this, from 1 to 255, so that each fits a byte. */
const WEIGHT_STEP = (BM25_K1 + 1) / 255;

/** Hashes a term to 32 bits, the size of an index in a sparse vector. */
export function termId(term: string): number {
  return crc32(term);
}

/** BM25's saturated term frequency by term id, in steps of `WEIGHT_STEP`. */
export function documentWeights(terms: Map<string, number>): Map<number, number> {
  let length = 0;
  for (const count of terms.values()) length += count;
  const damping = BM25_K1 * (1 - BM25_B + (BM25_B * length) / AVERAGE_LENGTH);
  const weights = new Map<number, number>();
  for (const [term, count] of terms) {
    weights.set(termId(term), Math.ceil((255 * count) / (count + damping)));
  }
  return weights;
}

/**
 * A query's weights by term id, scaled so that the dot product with `documentWeights` is the score.
 */
export function queryWeights(terms: Map<string, number>): Map<number, number> {
  const positive = [...terms].filter(([, weight]) => weight > 0);
  return new Map(positive.map(([term, weight]) => [termId(term), weight * WEIGHT_STEP]));
}

/** BM25's IDF. */
export function idf(documentFrequency: number, documents: number): number {
  return Math.log(
    1 + (Math.max(0, documents - documentFrequency) + 0.5) / (documentFrequency + 0.5),
  );
}

/** Multiplies each weight by its term's IDF, and leaves out terms that no document contains. */
export function weightByIdf(
  terms: Map<string, number>,
  { documents, frequencies }: TermStatistics,
): Map<string, number> {
  const weighted = new Map<string, number>();
  for (const [term, weight] of terms) {
    const documentFrequency = frequencies.get(term);
    if (documentFrequency) weighted.set(term, weight * idf(documentFrequency, documents));
  }
  return weighted;
}

/**
 * Quantizes a vector to int8. Cosine similarity ignores length, so each is scaled to the full
 * range.
 */
export function quantize(
  vector: Float32Array,
  into: Int8Array = new Int8Array(vector.length),
): Int8Array {
  let largest = 0;
  for (let i = 0; i < vector.length; i++) largest = Math.max(largest, Math.abs(vector[i]!));
  const scale = 127 / largest;
  for (let i = 0; i < vector.length; i++) into[i] = Math.floor(vector[i]! * scale + 0.5);
  return into;
}

/** Sorts by descending score, and among equal scores the newest first. */
export function byRank(a: IndexHit, b: IndexHit): number {
  return b.score - a.score || b.revision - a.revision;
}
