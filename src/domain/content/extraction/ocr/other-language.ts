import { eld } from 'eld/extrasmall';

/** The detector is unsure of less, and takes lists and tables for anything. */
const MIN_PROSE_WORDS = 15;
const MIN_LEAD = 0.1;

/** The name of the text's language, if it is surely none of these, whose codes are Tesseract's. */
export function otherLanguageOf(text: string, languages: string[]): string | undefined {
  const words = text.match(/(?<!\S)\p{Ll}{2,}(?!\S)/gu) ?? [];
  if (words.length < MIN_PROSE_WORDS) return undefined;
  const result = eld.detect(words.join(' '));
  const scores = result.getScores();
  const known = languages.map((code) => scores[new Intl.Locale(code.slice(0, 3)).language] ?? 0);
  if (!result.isReliable() || scores[result.language]! - Math.max(...known) < MIN_LEAD) {
    return undefined;
  }
  return new Intl.DisplayNames('en', { type: 'language' }).of(result.language);
}
