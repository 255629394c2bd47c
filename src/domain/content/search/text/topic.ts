import { analyzeQuery, type TermWeights } from './analyzer.js';
import type { ParsedQuery } from './query.js';
import { withoutWords, wordsOf } from './turns.js';

/** What a query asks about the people whom it names. */
interface Topic {
  /** The query without their names. */
  text: string;
  /** The query's terms, with less weight on their names. */
  terms: Map<string, number>;
}

/** Undefined if the query has no names, or nothing else. */
export function topicOf(
  query: ParsedQuery,
  names: readonly string[],
  weights: TermWeights & { speakerNameWeight: number },
): Topic | undefined {
  const ofNames = new Set(names.flatMap((name) => [...analyzeQuery(name, weights).terms.keys()]));
  const terms = [...query.terms];
  if (ofNames.size === 0 || terms.every(([term]) => ofNames.has(term))) return undefined;
  return {
    text: withoutWords(query.head, names.flatMap(wordsOf)),
    terms: new Map(
      terms.map(([term, weight]) => [
        term,
        weight * (ofNames.has(term) ? weights.speakerNameWeight : 1),
      ]),
    ),
  };
}
