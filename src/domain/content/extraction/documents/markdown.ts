import type { Verbatim } from '../model/document.js';

const INLINE_PICTURE = /data:image\/[\w.+-]{1,30};base64,[\w+/=%]+/g;

/** Markdown as it is written, except for the bytes of pictures, which are counted in `unread`. */
export function markdownBlock(markdown: string, unread: string[]): Verbatim {
  const text = markdown.replace(INLINE_PICTURE, () => {
    unread.push('picture');
    return '';
  });
  return { kind: 'verbatim', text, isMarkdown: true };
}
