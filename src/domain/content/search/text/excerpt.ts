import { truncateToBytes } from '../../../../adapters/models/split-text.js';
import { sumBy } from '../../../../common/collections.js';
import { documentTerms } from './analyzer.js';

const SENTENCE_END = /(?<=[.!?]\s|[。！？\n])/;

interface Sentence {
  text: string;
  terms: Map<string, number>;
}

/**
 * Splits into sentences. A longer one than `maxLength` is cut at spaces, or failing that anywhere.
 */
export function sentencesOf(text: string, maxLength: number): Sentence[] {
  const [atSpace, anywhere] = [Math.ceil(maxLength), Math.ceil(maxLength / 3)];
  const fragment = new RegExp(`[^]{1,${atSpace}}(?:\\s|$)|[^]{1,${anywhere}}`, 'gu');
  return text
    .split(SENTENCE_END)
    .filter((sentence) => sentence.trim())
    .flatMap((sentence) => sentence.match(fragment) ?? [])
    .map((sentence) => ({ text: sentence, terms: documentTerms(sentence) }));
}

/**
 * About `size` bytes of the text: its title, and the sentences that contain most of the query. The
 * reranker scores these as well as it does the whole text, in a third of the time.
 */
export function excerptOf(
  text: string,
  queryTerms: ReadonlyMap<string, number>,
  size: number,
): string {
  if (Buffer.byteLength(truncateToBytes(text, size * 2)) <= size) return text;
  const sentences = sentencesOf(text, size);
  const weights = new Map(queryTerms);
  const scoreOf = ({ terms }: Sentence): number =>
    sumBy([...terms.keys()], (term) => weights.get(term) ?? 0);
  const remaining = new Set(sentences);
  let bytes = 0;

  function take(sentence: Sentence): void {
    remaining.delete(sentence);
    bytes += Buffer.byteLength(sentence.text);
    // Halving the terms that are now covered favours sentences with the query's other terms.
    for (const [term, weight] of weights)
      if (sentence.terms.has(term)) weights.set(term, weight / 2);
  }

  const [first] = sentences;
  if (first?.text.endsWith('\n') && first.text.length < size / 2) take(first);
  while (remaining.size > 0 && bytes < size * 0.75) {
    const scored = [...remaining].map((sentence) => ({ sentence, score: scoreOf(sentence) }));
    take(scored.reduce((a, b) => (b.score > a.score ? b : a)).sentence);
  }
  return sentences.flatMap((sentence) => (remaining.has(sentence) ? [] : sentence.text)).join('');
}
