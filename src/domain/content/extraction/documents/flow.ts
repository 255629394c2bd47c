// Helpers for readers that meet text and blocks in one stream.
import { type Block, type Inline, paragraph, type Text } from '../model/document.js';
import { render } from '../model/render.js';
import { formatNumber } from './numbering.js';

/** What a paragraph is, apart from its text. */
export interface ParagraphRole {
  headingLevel?: number;
  item?: { depth: number; marker?: string };
  isCode?: boolean;
  isQuoted?: boolean;
}

export function inlinesOf(text: Text): Inline[] {
  return typeof text === 'string' ? [text] : text;
}

export function hasContent(text: Text): boolean {
  return inlinesOf(text).some((inline) =>
    typeof inline === 'string' ? inline.trim() : !('text' in inline) || inline.text.trim(),
  );
}

/** Adds a paragraph to the blocks as what it is. Lines of code join the code above them. */
export function addParagraph(blocks: Block[], text: Inline[], role: ParagraphRole = {}): void {
  const { headingLevel: level, item, isCode, isQuoted } = role;
  const last = blocks.at(-1);
  if (isCode && last?.kind === 'code' && Array.isArray(last.code)) {
    for (const inline of ['\n', ...text]) last.code.push(inline);
  } else if (!hasContent(text) && !item?.marker) return;
  else if (isCode) blocks.push({ kind: 'code', code: text });
  else if (level)
    blocks.push({ kind: 'heading', level, text: [`${item?.marker ?? ''} `, ...text] });
  else if (item) blocks.push({ kind: 'item', ...item, text });
  else blocks.push({ kind: 'paragraph', text, isQuoted });
}

/** What the name of a word processor's paragraph style says. */
export function roleOfStyle(name: string): ParagraphRole {
  const level = /^title$/i.test(name) ? 1 : Number(/^heading ?([1-9])$/i.exec(name)?.[1]);
  if (level) return { headingLevel: level };
  return /^(?:source ?code|code(?: block)?)$|preformatted/i.test(name) ? { isCode: true } : {};
}

/** The blocks with a label before their first words. */
export function labelled(label: string | undefined, blocks: Block[]): Block[] {
  const [first, ...rest] = blocks;
  if (!first || !label) return blocks;
  if (first.kind !== 'paragraph') return [paragraph(label), ...blocks];
  return [paragraph([`${label} `, ...inlinesOf(first.text)]), ...rest];
}

/** What a picture's author wrote about it, unless that is only the name of its file. */
export function describePicture(description = ''): Block[] {
  return /^\s*$|\.\w{3,4}$/.test(description) ? [] : [paragraph(`Picture: ${description}`)];
}

/** Text that follows the body, so that it does not cut a sentence in two. */
export class Asides {
  private readonly counts = { footnote: 0, endnote: 0, comment: 0 };
  private readonly notes: Block[] = [];
  private readonly margins = new Map<string, Block>();

  /** Adds a note, and returns the mark that stands for it in the text. */
  addNote(kind: 'footnote' | 'endnote' | 'comment', blocks: Block[], ownMark?: string): string {
    const format = kind === 'endnote' ? 'lowerRoman' : 'decimal';
    const number = ownMark || formatNumber(++this.counts[kind], format);
    const mark = kind === 'comment' ? `[comment ${number}]` : `[${number}]`;
    for (const block of labelled(mark, blocks)) this.notes.push(block);
    return mark;
  }

  /** Adds a page's header or footer, without page numbers and what another one has said. */
  addMargin(blocks: Block[]): void {
    for (const block of blocks) {
      const { text } = render([block]);
      if (!/^\W*\d{0,3}\W*$/.test(text) || /\p{L}/u.test(text)) this.margins.set(text, block);
    }
  }

  get blocks(): Block[] {
    return [...this.notes, ...this.margins.values()];
  }
}
