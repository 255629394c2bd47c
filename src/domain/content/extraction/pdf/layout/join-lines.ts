import type { Inline, Text } from '../../model/document.js';
import type { HyphenTest } from './hyphens.js';
import type { Line } from './lines.js';

const UNSPACED_SCRIPT = /^[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}、。，]{2}$/u;

/** What stands between two lines: a line break, nothing, or not even the hyphen that ends the first. */
function jointOf(
  { text }: Line,
  next: Line,
  keepsHyphen: HyphenTest,
): 'break' | 'none' | 'unhyphenate' {
  if (text.length > 15 && UNSPACED_SCRIPT.test(text.at(-1)! + next.text[0])) return 'none';
  if (!/[\p{L}\p{N}][-–]$/u.test(text.slice(-3)) || !/^[\p{L}\p{N}]/u.test(next.text))
    return 'break';
  // As in "pre- and post-war".
  if (/^(?:and|or|und|oder|bzw\.|en|och|og) /.test(next.text)) return 'break';
  const head = /\p{L}+(?=-$)/u.exec(text.slice(-40))?.[0];
  const tail = /^\p{Ll}+/u.exec(next.text)?.[0];
  const isAddress = /:\/\/|www\.|@/.test(
    /\S*$/.exec(text.slice(-200))![0] + /^\S*/.exec(next.text)![0],
  );
  return head && tail && !isAddress && !keepsHyphen(head, tail) ? 'unhyphenate' : 'none';
}

/** The lines of a paragraph or a cell. A word that goes on in the next line is joined up. */
export function joinLines(lines: Line[], keepsHyphen: HyphenTest): Text {
  const inlines = lines.flatMap((line, at): Inline[] => {
    const own = line.inlines ?? [line.text];
    const next = lines[at + 1];
    const joint = next ? jointOf(line, next, keepsHyphen) : 'none';
    if (joint !== 'unhyphenate') return joint === 'break' ? [...own, '\n'] : own;
    const last = own.at(-1)!;
    const cut =
      typeof last === 'string'
        ? last.slice(0, -1)
        : 'text' in last
          ? { ...last, text: last.text.slice(0, -1) }
          : last;
    return [...own.slice(0, -1), cut];
  });
  return inlines.every((inline) => typeof inline === 'string') ? inlines.join('') : inlines;
}
