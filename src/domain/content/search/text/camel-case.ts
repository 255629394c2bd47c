/** Where a part begins within a name: `retry|Budget`, `HTTP|Retry`, `sha256|Sum`, but not `URL|s`. */
const BOUNDARY = /(?<=[\p{Ll}\d])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}(?!s(?!\p{Ll}))\p{Ll})/u;
/** A quick test for text that may have a boundary. */
const INNER_CAPITAL = /[\p{Ll}\p{Lu}\d]\p{Lu}/u;
const WORD = /[\p{Ll}\p{Lu}\p{M}\d]{1,64}/gu;
/** A word with this many parts that are this short on average is a key or Base64, and no name. */
const KEY = { minParts: 4, maxMeanLength: 3 };

/** The parts of a camelCase or PascalCase name, without single letters. None for another word. */
function partsOf(word: string): string[] {
  const parts = INNER_CAPITAL.test(word) ? word.split(BOUNDARY) : [];
  const isKey = parts.length >= KEY.minParts && word.length < KEY.maxMeanLength * parts.length;
  return parts.length < 2 || isKey ? [] : parts.filter((part) => part.length > 1);
}

/** The parts of each name in the text. */
export function camelCaseParts(text: string): string[][] {
  if (!INNER_CAPITAL.test(text)) return [];
  return (text.match(WORD) ?? []).map(partsOf).filter((parts) => parts.length > 0);
}

/** Whether the parts are those of a name in code, and not of a brand such as YouTube or iPhone. */
export function isCodeName(parts: string[]): boolean {
  return parts.length > 2 || (parts.length === 2 && /^\p{Ll}/u.test(parts[0]!));
}

/** Puts spaces into names from code. A model that ignores case cannot tell their parts otherwise. */
export function withSpacedNames(text: string): string {
  if (!INNER_CAPITAL.test(text)) return text;
  return text.replace(WORD, (word) =>
    isCodeName(partsOf(word)) ? word.split(BOUNDARY).join(' ') : word,
  );
}
