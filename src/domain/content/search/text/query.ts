import { offloadable } from '../../../../common/offload.js';
import { analyzeQuery, type AnalyzedQuery, type TermWeights } from './analyzer.js';
import { datesInQuery, type Period } from './named-dates.js';
import { asksForEarlierState } from './past-questions.js';

/** A longer query is a pasted text, whose dates and tenses say little about what is wanted. */
const HEAD_CHARACTERS = 1000;

export interface ParsedQuery extends AnalyzedQuery {
  text: string;
  /** The beginning of the text, which is all that is read for dates and tense. */
  head: string;
  /** The time that relative dates count from. */
  now: Date;
  /** The past periods that the query may mean in UTC, likeliest first. */
  periods: Period[];
  /** Whether its wording asks for an earlier state of a fact. */
  isAboutPast: boolean;
}

/**
 * Removes the day and month numbers of named dates from the terms, as they would match any small
 * number in any entry. The same number elsewhere in the query keeps its weight.
 */
function withoutDayNumbers(terms: Map<string, number>, dayNumbers: string[]): Map<string, number> {
  const rest = new Map(terms);
  for (const number of dayNumbers) {
    const weight = (rest.get(number) ?? 0) - 1;
    if (weight > 0) rest.set(number, weight);
    else rest.delete(number);
  }
  return rest;
}

/**
 * Finds the query's terms, language and dates. Relative dates such as "yesterday" count from `now`.
 */
export function parseQuery(text: string, weights: TermWeights, now: Date): ParsedQuery {
  const { terms, language } = analyzeQuery(text, weights);
  const head = text.slice(0, HEAD_CHARACTERS);
  const { periods, dayNumbers } = datesInQuery(head, language.codes, now);
  const isAboutPast = asksForEarlierState(head);
  return {
    text,
    head,
    terms: withoutDayNumbers(terms, dayNumbers),
    language,
    now,
    periods,
    isAboutPast,
  };
}

export const parseQueryInThread = offloadable(import.meta.url, parseQuery);
