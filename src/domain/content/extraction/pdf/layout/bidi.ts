// A PDF holds text as it is shown, from left to right. This gives back the order of reading.
import type { Run } from '../../model/document.js';
import { RIGHT_TO_LEFT } from '../drawing/fonts.js';

const LETTER = String.raw`[^\P{L}\u0590-\u08ff]`;
const NUMBER = String.raw`[$€£#]?\p{Nd}+(?:[.,:/\u066b\u066c-]\p{Nd}+)*%?`;
/** Left-to-right text within right-to-left text: words with what lies between them, or a number. */
const LEFT_TO_RIGHT_SPAN = new RegExp(
  String.raw`\p{Nd}*${LETTER}(?:[^\u0590-\u08ff]*(?:${LETTER}|(?<=${LETTER}[-\d]*)\d))?|${NUMBER}`,
  'gu',
);
const RIGHT_TO_LEFT_SPAN = /[\u0590-\u08ff](?:[^\p{L}]*[\u0590-\u08ff])*/gu;
const BRACKETS = '()[]{}';

export function isRightToLeft(text: string): boolean {
  if (!RIGHT_TO_LEFT.test(text)) return false;
  const letters = text.match(/\p{L}/gu) ?? [];
  return letters.filter((letter) => RIGHT_TO_LEFT.test(letter)).length > letters.length * 0.4;
}

const textOf = (characters: Run[]): string => characters.map(({ text }) => text).join('');

/** Reverses right-to-left text, but for the numbers and foreign words in it. */
function reverse(shown: Run[]): Run[] {
  const characters = [...shown];
  const isForeign = new Set<Run>();
  for (const { index, 0: span } of textOf(shown).matchAll(LEFT_TO_RIGHT_SPAN)) {
    shown.slice(index, index + span.length).forEach((character, at) => {
      characters[index + span.length - 1 - at] = character;
      isForeign.add(character);
    });
  }
  characters.reverse();
  // Some programs name a mirrored bracket by its shape, and others by its meaning.
  const text = textOf(characters);
  const count = (pattern: RegExp): number => text.match(pattern)?.length ?? 0;
  if (
    count(/(?<!\S)[)\]}]\S|\S[([{](?![^\s.,،])/g) <= count(/(?<!\S)[([{]\S|\S[)\]}](?![^\s.,،])/g)
  ) {
    return characters;
  }
  return characters.map((character) => {
    const at = isForeign.has(character) ? -1 : BRACKETS.indexOf(character.text);
    return at < 0 ? character : { ...character, text: BRACKETS[at ^ 1]! };
  });
}

export function inLogicalOrder(runs: Run[]): Run[] {
  const text = textOf(runs);
  if (!RIGHT_TO_LEFT.test(text)) return runs;
  const characters = runs.flatMap((run) =>
    run.text.split('').map((unit) => ({ ...run, text: unit })),
  );
  const spans = isRightToLeft(text) ? /^.+$/gs : RIGHT_TO_LEFT_SPAN;
  for (const { index, 0: span } of text.matchAll(spans)) {
    reverse(characters.slice(index, index + span.length)).forEach((character, at) => {
      characters[index + at] = character;
    });
  }
  // The halves of a surrogate pair were reversed with the rest.
  for (const { index } of textOf(characters).matchAll(
    /(?<![\ud800-\udbff])[\udc00-\udfff][\ud800-\udbff]/g,
  )) {
    characters.splice(index, 2, characters[index + 1]!, characters[index]!);
  }
  return characters;
}
