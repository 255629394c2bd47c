import { stem } from 'porter2';
import { camelCaseParts, isCodeName } from './camel-case.js';
import { fold } from './folding.js';
import { isForeign, isForeignStopWord, languageOf, type Language } from './language.js';
import { STOP_WORDS } from './stop-words.js';

// Korean has spaces, but attaches particles to its words.
const UNSPACED_SCRIPTS = ['Han', 'Hira', 'Kana', 'Hang', 'Thai', 'Lao', 'Khmer', 'Myanmar', 'Tibt']
  .map((script) => `\\p{sc=${script}}`)
  .join('');
const UNSPACED = `[[${UNSPACED_SCRIPTS}ー]&&[\\p{L}\\p{M}\\p{N}]]`;
const LETTER = `[[\\p{L}\\p{M}\\p{N}]--${UNSPACED}]`;
const JOINER = '[\\-_.@+]';
// Repetition is bounded, so that no input can overflow the matcher's stack.
const WORD = `${LETTER}{1,64}`;
const TOKEN = new RegExp(
  `(${WORD})((?:${JOINER}{1,2}${WORD}){1,16}|(?:\\+\\+|#)(?!${LETTER}))?` +
    `(?:'(?:s|t|d|m|ll|re|ve)(?!${LETTER}))?` +
    `|(${UNSPACED}{1,4096})|\\p{Extended_Pictographic}`,
  'gv',
);
const SUBWORD = new RegExp(WORD, 'gv');
const CHARACTER = /\P{M}\p{M}*/gu;
const ACRONYM = /\b[A-Z]{2,5}\b/g;
const PREFIXES = /^(\p{L}[\p{L}\p{M}]{3})([\p{L}\p{M}]{2})?/u;

const MAX_QUERY_TERMS = 256;

const MAX_CACHED_STEMS = 50_000;
// V8 may store a longer word as a slice of its text, which the cache would then keep in memory.
const MAX_CACHED_LENGTH = 12;
const stems = new Map<string, string>();

/** The weights of three kinds of query term, against 1 for any other. */
export interface TermWeights {
  prefixWeight: number;
  foreignStopWordWeight: number;
  namePartWeight: number;
}

export interface AnalyzedQuery {
  /** The weight of each term. */
  terms: Map<string, number>;
  language: Language;
}

/** How often each term occurs in the text. */
export function documentTerms(text: string): Map<string, number> {
  const counts = new Map<string, number>();
  const words: string[] = [];
  forEachTerm(text, (term, word) => {
    add(counts, term);
    words.push(word);
  });
  for (const part of camelCaseParts(text).flat()) add(counts, cachedStem(fold(part)));
  if (languageOf(text, words).kind === 'english') return counts;
  for (const word of words) for (const prefix of prefixesOf(word)) add(counts, prefix);
  return counts;
}

/** The query's terms and language. There is no query syntax, and English stop words are dropped. */
export function analyzeQuery(text: string, weights: TermWeights): AnalyzedQuery {
  const tokens: { term: string; word: string }[] = [];
  forEachTerm(text, (term, word) => tokens.push({ term, word }));
  const language = languageOf(
    text,
    tokens.map(({ word }) => word),
  );
  // "IT" and "WHO" are not stop words, unless the whole query is in capitals.
  const acronyms = new Set(/[a-z]/.test(text) ? text.match(ACRONYM)?.map(fold) : []);
  const contentTokens = tokens.filter(({ word }) => !STOP_WORDS.has(word) || acronyms.has(word));

  const terms = new Map<string, number>();
  for (const { term, word } of contentTokens.length > 0 ? contentTokens : tokens) {
    if (terms.size >= MAX_QUERY_TERMS) break;
    if (isForeignStopWord(word, language)) {
      add(terms, term, weights.foreignStopWordWeight);
      continue;
    }
    add(terms, term);
    if (!isForeign(language)) continue;
    for (const prefix of prefixesOf(word)) add(terms, prefix, weights.prefixWeight);
  }
  for (const part of camelCaseParts(text).filter(isCodeName).flat().map(fold)) {
    if (terms.size >= MAX_QUERY_TERMS) break;
    if (!STOP_WORDS.has(part)) add(terms, cachedStem(part), weights.namePartWeight);
  }
  return { terms, language };
}

/** The first four and six letters stand in for a stem in languages that have no stemmer here. */
function prefixesOf(word: string): string[] {
  const [six, four] = PREFIXES.exec(word) ?? [];
  if (!six) return [];
  return six === four ? [`${four}*`] : [`${four}*`, `${six}*`];
}

function add(weights: Map<string, number>, term: string, weight = 1): void {
  weights.set(term, (weights.get(term) ?? 0) + weight);
}

function forEachTerm(text: string, visit: (term: string, word: string) => void): void {
  const folded = fold(text);
  TOKEN.lastIndex = 0;
  for (let match = TOKEN.exec(folded); match; match = TOKEN.exec(folded)) {
    const [token, word, rest, unspaced] = match;
    if (unspaced) {
      for (const gram of unigramsAndBigrams(unspaced)) visit(gram, gram);
    } else if (!word) {
      visit(token, token);
    } else {
      visit(cachedStem(word), word);
      if (!rest) continue;
      // An identifier is indexed whole and by its subwords.
      visit(word + rest, token);
      for (const subword of rest.match(SUBWORD) ?? []) visit(cachedStem(subword), subword);
    }
  }
}

/** Character n-grams need no dictionary, and split a word the same way in any context. */
function unigramsAndBigrams(run: string): string[] {
  const characters: string[] = run.match(CHARACTER) ?? [];
  return characters.concat(characters.slice(1).map((second, at) => characters[at] + second));
}

function cachedStem(word: string): string {
  if (word.length > MAX_CACHED_LENGTH) return stem(word);
  let result = stems.get(word);
  if (result === undefined) {
    if (stems.size >= MAX_CACHED_STEMS) stems.clear();
    stems.set(word, (result = stem(word)));
  }
  return result;
}
