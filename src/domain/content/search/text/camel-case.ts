/** Where a part begins within a name: `retry|Budget`, `HTTP|Retry`, `sha256|Sum`, but not `URL|s`. */
const BOUNDARY = /(?<=[\p{Ll}\d])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}(?!s(?!\p{Ll}))\p{Ll})/u;
/** A quick test for text that may have a boundary. */
const INNER_CAPITAL = /[\p{Ll}\p{Lu}\d]\p{Lu}/u;
const WORD = /[\p{Ll}\p{Lu}\p{M}\d]{1,64}/gu;
/** The parts of a key or of Base64 are shorter than this on average, and mean nothing. */
const MIN_MEAN_LENGTH = 2.5;

/** The parts of each camelCase or PascalCase name in the text, without single letters. */
export function camelCaseParts(text: string): string[][] {
  if (!INNER_CAPITAL.test(text)) return [];
  return (text.match(WORD) ?? []).flatMap((word) => {
    const parts = INNER_CAPITAL.test(word) ? word.split(BOUNDARY) : [];
    const isName = parts.length > 1 && word.length >= MIN_MEAN_LENGTH * parts.length;
    return isName ? [parts.filter((part) => part.length > 1)] : [];
  });
}

/** Whether the parts are those of a name in code, and not of a brand such as YouTube or iPhone. */
export function isCodeName(parts: string[]): boolean {
  return parts.length > 2 || (parts.length === 2 && /^\p{Ll}/u.test(parts[0]!));
}
