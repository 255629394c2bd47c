// Reads the turns of a conversation, written as "Name: text".
import { fold } from './folding.js';

const NAME_WORD = String.raw`[\p{L}\p{M}\p{N}.'_-]{1,20}`;
const SPEAKER = new RegExp(String.raw`^(?=\p{L})(${NAME_WORD}(?: ${NAME_WORD})?)(?::\s|：)`, 'u');
const QUESTION = /[^.!?:。！？：\n]{1,200}[?？؟]/g;
/** A word with its possessive ending, if it has one. */
const WORD = /([\p{L}\p{M}\p{N}_]{1,64})(['’]s\b)?/gu;
/** A capitalized word within a sentence. */
const CAPITALIZED = /(?<=\p{Ll} ["“]?)\p{Lu}\p{Ll}+/gu;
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

function isAddress({ input: text, index: start, 0: name }: RegExpExecArray): boolean {
  const end = start + name.length;
  return (
    AFTER_ADDRESS.test(text.slice(end, end + ADDRESS_REACH)) &&
    BEFORE_ADDRESS.test(text.slice(Math.max(0, start - ADDRESS_REACH), start))
  );
}

/** Whether a text has the folded name other than to address its bearer. */
export function speaksOf(text: string, name: string): boolean {
  const folded = fold(text);
  return (
    folded.includes(name) &&
    [...folded.matchAll(WORD)].some((match) => match[1] === name && !isAddress(match))
  );
}

/** About how many names of people, places and things a turn has, besides whom it addresses. */
export function countNames(turn: string): number {
  return [...turn.matchAll(CAPITALIZED)].filter((match) => !isAddress(match)).length;
}
