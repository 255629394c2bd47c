import type { TextModel } from '../inference/text-model.js';

/** Matches a word as BERT's tokenizers do: a run of letters and digits, or one punctuation mark. */
const WORD = /[\p{L}\p{M}\p{N}]+|\S/gu;
const PLAIN_WORD = /(?<=^|\s)\p{Ll}{4,9}(?=[\s.,]|$)/gu;
const SAMPLED_WORDS = 40;
/** Past this many tokens, a window ends at the next sentence boundary. */
const TARGET_WINDOW_TOKENS = 64;
/** A word's first tokens decide its label, so a long word is truncated. */
const MAX_TOKENS_PER_WORD = 8;

export interface Word {
  start: number;
  end: number;
  /** The position of its first token. */
  token: number;
}

export interface WordWindow {
  ids: number[];
  words: Word[];
}

/**
 * Whether the text is in a language that the model knows, judging by how many of its plain words
 * the vocabulary holds whole. An English model takes every German noun for a name.
 */
export function isKnownLanguage(model: TextModel, text: string): boolean {
  const words = [...new Set(text.match(PLAIN_WORD))].slice(0, SAMPLED_WORDS);
  const whole = words.filter((word) => model.encode(word).length === 1).length;
  return words.length < 4 || whole * 3 > words.length;
}

/** Splits a text into model inputs at word boundaries. Each paragraph starts a new one. */
export function wordWindows(model: TextModel, text: string): WordWindow[] {
  const windows: WordWindow[] = [];
  let end = 0;
  for (const { 0: word, index: start } of text.matchAll(WORD)) {
    const pieces = model.encode(word).slice(0, MAX_TOKENS_PER_WORD);
    if (pieces.length === 0) continue;
    const gap = text.slice(end, start);
    const used = windows.at(-1)?.ids.length ?? Infinity;
    const startsSentence =
      gap.includes('\n') || /[\p{Ll}\d\s)]{3}[.!?]\s$/u.test(text.slice(end - 4, start));
    const isFull =
      used + pieces.length >= model.maxTokens || (used > TARGET_WINDOW_TOKENS && startsSentence);
    if (isFull || /\n\s*\n/.test(gap)) windows.push({ ids: [model.startToken], words: [] });
    const { ids, words } = windows.at(-1)!;
    end = start + word.length;
    words.push({ start, end, token: ids.length });
    ids.push(...pieces);
  }
  for (const { ids } of windows) ids.push(model.endToken);
  return windows;
}
