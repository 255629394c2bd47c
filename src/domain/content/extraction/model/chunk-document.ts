import type { Locator } from '../../../../contract/tools/locator.js';
import { chunkOutlined, firstFrom } from '../chunker.js';
import type { TextChunk } from '../extracted.js';
import { type Extraction, extractionOf } from '../extraction.js';
import { MAX_TITLE_LENGTH, type Span } from '../markdown-outline.js';
import type { Document } from './document.js';
import { render, type Rendered } from './render.js';

/** Finds the lines or the seconds of spans, which must be asked for in order. */
function createLocator({ text, anchors }: Rendered): (span: Span) => Locator {
  let counted = { anchor: -1, position: 0, line: 0 };
  const lineAt = (anchor: number, position: number): number => {
    const { start, startLine } = anchors[anchor]!;
    if (counted.anchor !== anchor) counted = { anchor, position: start, line: startLine! };
    for (; counted.position < position; counted.position++) {
      if (text[counted.position] === '\n') counted.line++;
    }
    return counted.line;
  };
  return ({ start, end }) => {
    const first = Math.max(0, firstFrom(anchors, start + 1) - 1);
    const last = firstFrom(anchors, end) - 1;
    const [from, to] = [anchors[first], anchors[last]];
    if (from?.seconds && to?.seconds) {
      return { startSeconds: from.seconds[0], endSeconds: to.seconds[1] };
    }
    if (!from?.startLine || !to?.startLine) return {};
    return { startLine: lineAt(first, start), endLine: lineAt(last, end) };
  };
}

/** "Not read: 2 pictures, 1 chart.", or nothing. */
function describeUnread(nouns: string[]): string[] {
  const counts = new Map<string, number>();
  for (const noun of nouns) counts.set(noun, (counts.get(noun) ?? 0) + 1);
  const listed = [...counts].map(([noun, count]) => `${count} ${noun}${count === 1 ? '' : 's'}`);
  return listed.length === 0 ? [] : [`Not read: ${listed.join(', ')}.`];
}

/** Renders and chunks a document, and words its warnings. */
export function chunkDocument(document: Document): Extraction {
  const { sections, unread = [], warnings = [], isPlainText } = document;
  const contentType = isPlainText ? 'text/plain' : 'text/markdown';
  const omissions = { hiddenPassages: 0 };
  let carried: string | undefined;
  const items = sections.flatMap(({ blocks, locator, title }) => {
    const rendered = render(blocks, omissions);
    const { headings } = rendered.outline;
    if (carried !== undefined) headings.unshift({ start: 0, end: 0, title: carried });
    carried = title === undefined ? headings.at(-1)?.title : undefined;
    const locate = createLocator(rendered);
    return chunkOutlined(rendered.text, rendered.outline, { keepsIndentation: true }).map(
      ({ span, ...chunk }): TextChunk => ({
        kind: 'text',
        contentType,
        ...chunk,
        ...(title && { sectionHeader: title.slice(0, MAX_TITLE_LENGTH).toWellFormed() }),
        ...locator,
        ...locate(span),
      }),
    );
  });
  const hidden = Array.from({ length: omissions.hiddenPassages }, () => 'hidden passage');
  return extractionOf(items, [...describeUnread([...unread, ...hidden]), ...warnings]);
}
