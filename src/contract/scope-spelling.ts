// Finds a scope that was sent where nothing reads it. Ignored, it would let the call see every scope.

const WORD = 'scope';
const LONGEST_NAME = 64;
/** One letter added, changed, dropped, or swapped with the next. */
const TYPOS = WORD.split('').flatMap((letter, at) => {
  const [before, after] = [WORD.slice(0, at), WORD.slice(at + 1)];
  const swapped = before + after.slice(0, 1) + letter + after.slice(1);
  return [
    `${before}.?${after}`,
    `${before}${letter}.${after}`,
    `${before}.${letter}${after}`,
    swapped,
  ];
});
const NEAR = new RegExp(`^(?:x?(?:stowage)?${WORD}s?(?:ids?|names?|key)?|${TYPOS.join('|')})$`);
const OTHER_WORDS = new Set(['cope', 'scape', 'scone', 'score', 'slope', 'stope']);
const JSON_KEY = /"([^"\\]{4,64})"\s*:/g;

/** Whether the name is `scope` or nearly so, or has such a part, as `options[scope]` does. */
export function resemblesScope(name: string): boolean {
  if (name.length > LONGEST_NAME) return false;
  return name.split(/[.[\]]/).some((part) => {
    const letters = part.toLowerCase().replace(/[\s_$:-]/g, '');
    return NEAR.test(letters) && !OTHER_WORDS.has(letters);
  });
}

/** The first key in the text, at any depth, that resembles `scope`, if the text is JSON. */
export function scopeKeyIn(text: string): string | undefined {
  if (!/^\s*[[{]/.test(text)) return undefined;
  for (const [, key] of text.matchAll(JSON_KEY)) if (resemblesScope(key!)) return key;
  return undefined;
}

export function describeStrayScope(place: string): string {
  return `${place} is not known here. To give a scope, send "scope" as an argument of its own, or ?scope= in the URL`;
}
