const ABBREVIATION = /(?:\b(?:\p{L}|Dr|Mr|Mrs|Ms|Prof|St|Mt|No|vs|approx|Inc|Ltd|Co|Corp)\.)$/u;
const SENTENCE_END = /(?<=[.!?]["'”’)]?)\s+|(?<![^\S\n])[^\S\n]*\n\s*/g;

export function wordSet(words: string): ReadonlySet<string> {
  return new Set(words.trim().split(/\s+/));
}

/**
 * Matches any of these phrases, as whole words and in any case. Commas and newlines separate them.
 */
function anyPhrase(phrases: string): RegExp {
  const choices = phrases.trim().split(/\s*[,\n]\s*/);
  return new RegExp(`\\b(?:${choices.join('|')})(?![\\w-])`, 'i');
}

interface Sentence {
  text: string;
  start: number;
}

/** Splits at sentence ends and newlines. Unlike `Intl.Segmenter`, not after "Dr." or an initial. */
export function sentencesOf(text: string): Sentence[] {
  const sentences: Sentence[] = [];
  let start = 0;
  for (const { 0: gap, index } of text.matchAll(SENTENCE_END)) {
    const ending = text.slice(Math.max(start, index - 8), index);
    if (!gap.includes('\n') && ABBREVIATION.test(ending)) continue;
    sentences.push({ text: text.slice(start, index), start });
    start = index + gap.length;
  }
  sentences.push({ text: text.slice(start), start });
  return sentences.filter((sentence) => sentence.text !== '');
}

export const NEGATION = /\b(?:not|no|never|cannot|neither|nor|none)\b|n['’]t\b/i;

/** Whether the sentence is a question, a wish or a guess. "May" with a capital is the month. */
export function isHedged(sentence: string): boolean {
  return /\?|\bmay (?!\d)/.test(sentence) || HEDGE.test(sentence);
}

const HEDGE = anyPhrase(`
  might, maybe, perhaps, possibly, could, would, should, if, whether, unless, hope[sd]?, wish(?:es)?
  consider(?:s|ing)?, propos(?:es|ed|ing), suggest(?:s|ed)?, thinking (?:of|about), rumou?r(?:s|ed)?
`);

export const PREPOSITIONS = wordSet(`
  about across after against around as at before behind between by during for from in inside into
  near of on onto over per since through till to towards under until via with within without
`);

const IRREGULAR_PAST = wordSet(`
  ate became began bought broke brought built came chose cut drove fell flew found gave grew held
  kept led left lent lost made met paid ran rose said sat saw sent sold spent spoke taught told took
  went won wrote
`);

export function isPastVerb(word: string): boolean {
  return /^\p{L}{2,}[^e]ed$/u.test(word) || IRREGULAR_PAST.has(word);
}
