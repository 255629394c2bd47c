import { confirmForeign, proseOf } from '../search/text/prose.js';

/** The texts that an English model may read: all but those whose sentences are surely foreign. */
export async function readableInEnglish(texts: string[]): Promise<Set<string>> {
  // Names say nothing of the language, so a text without a sentence is judged by its script.
  const samples = texts.map((text) => proseOf(text) || withoutLatinScript(text));
  const foreign = new Set(await confirmForeign(samples.filter(Boolean)));
  return new Set(texts.filter((_, at) => !foreign.has(samples[at]!)));
}

function withoutLatinScript(text: string): string {
  return /\p{sc=Latin}/u.test(text) ? '' : text;
}
