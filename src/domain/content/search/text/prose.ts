// Finds the sentences in a text. Names, numbers, code and keys say nothing about its language.
import { fold } from './folding.js';
import { isForeign, languageOf, type Language } from './language.js';

const SCANNED_CHARACTERS = 2000;
/** Enough to tell the language. It also keeps one long text from outweighing many notes. */
const KEPT_CHARACTERS = 400;
const MIN_CLAUSE_WORDS = 4;

const QUOTED_CODE = /```[^]*?(```|$)|`[^`\n]*`/g;
const ASCII_RUN = /[!-~]+/g;
/** Marks an address, a path, an identifier or markup. */
const CODE_SIGN = /[_=@\\/<>]|\w[.(]\w/;
const CLAUSE_END = /[\n\t|"[\],;:.!?、。，；：！？،؟।]/;
const WORD = /[\p{L}\p{M}]+/gu;
/** In a script without spaces, this many letters in a row are more than a name. */
const UNSPACED_CLAUSE =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]{7}|\p{sc=Hiragana}{3}/u;

function isClause(text: string): boolean {
  if (UNSPACED_CLAUSE.test(text)) return true;
  const words = text.match(WORD) ?? [];
  const common = words.filter((word) => !/\p{Lu}/u.test(word));
  // The particles of names, such as "de la" and "van der", are short.
  const hasFullWord = common.some((word) => Buffer.byteLength(word) > 3);
  return words.length >= MIN_CLAUSE_WORDS && common.length >= 2 && hasFullWord;
}

/** The first clauses of the text that read as sentences. It is empty if there are none. */
export function proseOf(text: string): string {
  const clauses = text
    .slice(0, SCANNED_CHARACTERS)
    .replace(QUOTED_CODE, '\n')
    .replace(ASCII_RUN, (run) => (CODE_SIGN.test(run) ? ' ' : run))
    .split(CLAUSE_END);
  return clauses.filter(isClause).join('. ').slice(0, KEPT_CHARACTERS);
}

function kindOf(prose: string): Language {
  return languageOf(prose, fold(prose).match(WORD) ?? []);
}

/** A quick test by script and stop words, which now and then takes English for something else. */
export function mayBeForeign(prose: string): boolean {
  return isForeign(kindOf(prose));
}

/** How far another language's score must lead that of English, on a scale from 0 to 1. */
const MIN_LEAD = 0.1;

/** Keeps the texts that are surely not English. The first call loads 30 MB of n-grams. */
export async function confirmForeign(texts: string[]): Promise<string[]> {
  const { eld } = await import('eld/extrasmall');
  return texts.filter((prose) => {
    if (kindOf(prose).kind === 'other-script') return true;
    const scores = eld.detect(prose).getScores();
    return Math.max(0, ...Object.values(scores)) - (scores.en ?? 0) >= MIN_LEAD;
  });
}
