// Reads the turns of a conversation, written as "Name: text".
import { fold } from './folding.js';

const NAME_WORD = String.raw`[\p{L}\p{M}\p{N}.'_-]{1,20}`;
const SPEAKER = new RegExp(String.raw`^(?=\p{L})(${NAME_WORD}(?: ${NAME_WORD})?)(?::\s|：)`, 'u');
const QUESTION = /[^.!?:。！？：\n]{1,200}[?？؟]/g;
/** A word with its possessive ending, if it has one. */
const WORD = /([\p{L}\p{M}\p{N}_]{1,64})(['’]s\b)?/gu;
/** What surrounds the name of someone who is spoken to: "Thanks Ada!", "See you, Ada." */
const BEFORE_ADDRESS = /(?:^|[,.!?;:–—-])\s*(?:\p{L}+\s+)?$/u;
const AFTER_ADDRESS = /^\s*(?:[,.!?;:–—-]|$)/;
/** In characters: how far around a name that is looked for. */
const ADDRESS_REACH = 24;

export function speakerOf(turn: string): string | undefined {
  return SPEAKER.exec(turn)?.[1];
}

/** The last two questions that the turn asks. */
export function questionsIn(turn: string): string | undefined {
  return /[?？؟]/.test(turn) ? turn.match(QUESTION)?.slice(-2).join('').trim() : undefined;
}

export function endsWithQuestion(turn: string): boolean {
  return /[?？؟]$/.test(turn.trimEnd());
}

/** The folded words of a text, without possessive endings. */
export function wordsOf(text: string): string[] {
  return [...fold(text).matchAll(WORD)].map(([, word]) => word!);
}

/** The text without these folded words. */
export function withoutWords(text: string, words: string[]): string {
  const rest = text.replace(WORD, (whole, word: string) =>
    words.includes(fold(word)) ? '' : whole,
  );
  return rest.replace(/ {2,}/g, ' ').trim();
}

/** Whether a text has the folded name other than to address its bearer. */
export function speaksOf(text: string, name: string): boolean {
  const folded = fold(text);
  const isAddress = (start: number, end: number): boolean =>
    AFTER_ADDRESS.test(folded.slice(end, end + ADDRESS_REACH)) &&
    BEFORE_ADDRESS.test(folded.slice(Math.max(0, start - ADDRESS_REACH), start));
  return (
    folded.includes(name) &&
    [...folded.matchAll(WORD)].some(
      ({ 0: whole, 1: word, index }) => word === name && !isAddress(index, index + whole.length),
    )
  );
}
