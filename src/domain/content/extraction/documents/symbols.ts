import { codePoint } from 'dingbat-to-unicode';

const SYMBOL_FONT = /^(?:symbol|webdings|wingdings(?: [23])?)$/i;

export function isSymbolFont(font = ''): boolean {
  return SYMBOL_FONT.test(font);
}

/** What a symbol font shows for some text. In Symbol, "5 mg" with its "m" is 5 μg. */
export function symbolText(text: string, font = ''): string {
  if (!isSymbolFont(font)) return text;
  return text.replace(
    /[!-\xff\uf020-\uf0ff]/g,
    (character) => codePoint(font, character.charCodeAt(0) & 0xff)?.string ?? character,
  );
}

/** A bullet that is a box, ticked or not. Any other bullet says nothing. */
export function boxOfBullet(bullet: string): string | undefined {
  if (/^[☑☒🗹🗷]$/u.test(bullet)) return '- [x]';
  return bullet === '☐' ? '- [ ]' : undefined;
}
