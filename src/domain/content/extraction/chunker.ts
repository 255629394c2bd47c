import { getEarlierChunks, type EarlierChunks } from './earlier-chunks.js';
import {
  emptyOutline,
  type Frame,
  type Heading,
  type Outline,
  outlineMarkdown,
  type Span,
} from './markdown-outline.js';

export interface Chunk {
  content: string;
  sectionHeader?: string;
}

const MIN_LENGTH = 200;
const TARGET_LENGTH = 1200;
/**
 * A remainder up to this long is not split: it is closer to the target than its halves would be.
 */
const UNSPLIT_LENGTH = 1600;
export const MAX_CHUNK_LENGTH = 2000;
const MAX_OPENING_LENGTH = 1200;
const MAX_INDENTATION = 80;
const MAX_CLOSING_LENGTH = 12;

/** Where to cut, best first. A newline before a lower-case letter is only a line wrap. */
const BOUNDARIES = [
  /\n[ \t\r]*\n/g,
  /[\n\r](?![\n\p{Ll}])/gu,
  /[.!?…؟।]["'”’)\]]?\s(?!\p{Ll})|[。！？][」』”）]?/gu,
  /[.!?]\s|\n/g,
  /[^\S\u00a0\u202f]|[，、；]/g,
];

/** After one of these a chunk may end, if only for want of a better place. */
const SEPARATOR = /[\s。！？」』”），、；]/;
const WORD_START = new RegExp(`(?<=${SEPARATOR.source})\\S`, 'g');

const MARKDOWN_PATTERNS = [
  /^ {0,3}#{1,6}[ \t]+\S/m,
  /^ {0,3}(?:```|~~~)/m,
  /^ {0,3}\|? ?:?-{3,200}:? ?\|/m,
  /^ {0,3}(?:[-*+]|\d{1,3}\.) \S.*\r?\n {0,8}(?:[-*+]|\d{1,3}\.) \S/m,
  /\S\r?\n={3,}\r?$/m,
  /\]\((?:https?:\/\/|[./#])[^\s()]{0,500}\)/,
  /(?:^|\s)\*\*[^\s*][^*\n]{0,200}\*\*/,
];

let graphemes: Intl.Segmenter | undefined;

export function looksLikeMarkdown(text: string): boolean {
  return MARKDOWN_PATTERNS.some((pattern) => pattern.test(text));
}

/** Splits a text into trimmed substrings, in order, that together hold all of it. */
export function chunkText(text: string, options: { markdown: boolean }): Chunk[] {
  const outline = options.markdown ? outlineMarkdown(text) : emptyOutline();
  return chunkOutlined(text, { ...outline, frames: [] }).map(({ span: _, ...chunk }) => chunk);
}

/** The same, except that a chunk which starts or ends inside a frame repeats the frame's text. */
export function chunkOutlined(
  text: string,
  outline: Outline,
  { keepsIndentation = false } = {},
): (Chunk & { span: Span })[] {
  const { headings } = outline;
  const blocks = outline.blocks.filter((block) => block.end - block.start <= MAX_CHUNK_LENGTH);
  const frames = outline.frames.filter(
    ({ opening, closing }) =>
      opening.length <= MAX_OPENING_LENGTH && closing.length <= MAX_CLOSING_LENGTH,
  );
  const closingAt = (end: number): string => spanAround(frames, end)?.closing ?? '';
  const openingFor = (start: number): string =>
    openingAt(text, start, frames, blocks) + (keepsIndentation ? indentationAt(text, start) : '');
  const earlier = getEarlierChunks();
  const layout = { text, blocks, openingFor, closingAt };

  function cutAfter(start: number, reserved: number): number {
    const same = earlier && findEarlierChunk(earlier, layout, start);
    if (same) {
      earlier.markFound(same.position);
      return same.end;
    }
    const end = (earlier && nextEarlierChunk(earlier, layout, start)) ?? text.length;
    const cut = findCut(text, { start, end }, { headings, blocks }, reserved);
    if (!closingAt(cut - 1)) return cut;
    return findCut(text, { start, end }, { headings, blocks }, reserved + MAX_CLOSING_LENGTH);
  }

  const spans: (Span & { opening: string })[] = [];
  for (let start = skipSpace(text, 0); start < text.length;) {
    const opening = openingFor(start);
    const cut = cutAfter(start, opening.length);
    const end = start + text.slice(start, cut).trimEnd().length;
    const last = spans.at(-1);
    const isSmall = last && Math.min(end - start, last.end - last.start) < MIN_LENGTH;
    const joinedLength = isSmall && last.opening.length + end - last.start + closingAt(end).length;
    if (joinedLength && joinedLength <= MAX_CHUNK_LENGTH) last.end = end;
    else spans.push({ start, end, opening });
    start = skipSpace(text, cut);
  }
  return spans.map(({ opening, ...span }) => {
    const content = opening + text.slice(span.start, span.end) + closingAt(span.end);
    const sectionHeader = mainHeading(headings, span)?.title || undefined;
    return sectionHeader === undefined ? { content, span } : { content, sectionHeader, span };
  });
}

/** A text, and what its chunks repeat at their ends. */
interface Layout {
  text: string;
  blocks: Span[];
  openingFor: (start: number) => string;
  closingAt: (end: number) => string;
}

/** The earlier chunk that a cut at `start` gives again, and where it ends. */
function findEarlierChunk(
  earlier: EarlierChunks,
  layout: Layout,
  start: number,
): { position: number; end: number } | undefined {
  const { text, openingFor, closingAt } = layout;
  const opening = openingFor(start);
  const upcoming = opening + text.slice(start, start + MAX_CHUNK_LENGTH);
  for (const { position, content } of earlier.candidatesFor(upcoming)) {
    if (content.length > MAX_CHUNK_LENGTH) continue;
    if (!upcoming.startsWith(content.slice(0, -MAX_CLOSING_LENGTH))) continue;
    const longest = start + content.length - opening.length;
    for (let end = longest; end > start && end >= longest - MAX_CLOSING_LENGTH; end--) {
      const isSame = content === opening + text.slice(start, end) + closingAt(end);
      const mayCut = end >= text.length || SEPARATOR.test(text.slice(end - 1, end + 1));
      if (isSame && mayCut && !isInsideBlock(layout, end)) return { position, end };
    }
  }
  return undefined;
}

/** Where the next earlier chunk starts, if that is near enough to bear on the cut. */
function nextEarlierChunk(
  earlier: EarlierChunks,
  layout: Layout,
  start: number,
): number | undefined {
  const window = layout.text.slice(start, start + MAX_CHUNK_LENGTH + MIN_LENGTH);
  for (const { index } of window.matchAll(WORD_START)) {
    const next = start + index;
    const found = findEarlierChunk(earlier, layout, next);
    if (found && found.end - next >= MIN_LENGTH && !isInsideBlock(layout, next)) return next;
  }
  return undefined;
}

/** Whether a cut here would part the text of a code block or a row. */
function isInsideBlock({ text, blocks }: Layout, cut: number): boolean {
  const block = spanAround(blocks, cut);
  if (!block) return false;
  return [text.slice(block.start, cut), text.slice(cut, block.end)].every((side) => side.trim());
}

/** The white space before the first word of a line. In code and lists, it has a meaning. */
function indentationAt(text: string, start: number): string {
  const before = text.slice(Math.max(0, start - MAX_INDENTATION), start);
  return /\n([ \t]+)$/.exec(before)?.[1] ?? '';
}

/** What a chunk that starts here repeats. A header goes only above a whole row that fits below it. */
function openingAt(text: string, start: number, frames: Frame[], blocks: Span[]): string {
  const frame = spanAround(frames, start);
  if (!frame || frame.closing) return frame?.opening ?? '';
  const lineStart = text.slice(Math.max(0, start - 4), start).search(/\n *$/);
  if (lineStart < 0 || start < frame.start + frame.opening.length) return '';
  const row = spanAround(blocks, start + 1);
  return row && frame.opening.length + row.end - start > MAX_CHUNK_LENGTH ? '' : frame.opening;
}

function skipSpace(text: string, from: number): number {
  const visible = /\S/g;
  visible.lastIndex = from;
  return visible.exec(text)?.index ?? text.length;
}

/** The index of the first span that starts at or after the position. */
export function firstFrom(spans: Span[], position: number): number {
  let low = 0;
  for (let high = spans.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (spans[middle]!.start < position) low = middle + 1;
    else high = middle;
  }
  return low;
}

function spanAround<T extends Span>(spans: T[], position: number): T | undefined {
  const span = spans[firstFrom(spans, position) - 1];
  return span && position < span.end ? span : undefined;
}

/**
 * Where the chunk from `start` ends, at `end` or before. `reserved` of its characters are taken by
 * repeated text.
 */
function findCut(
  text: string,
  { start, end }: Span,
  { headings, blocks }: Omit<Outline, 'frames'>,
  reserved: number,
): number {
  const limit = start + MAX_CHUNK_LENGTH - reserved;
  const next = firstFrom(headings, start + MIN_LENGTH);
  const sectionEnd = Math.min(headings[next]?.start ?? end, end);
  if (sectionEnd - start + reserved <= UNSPLIT_LENGTH) return sectionEnd;

  // A heading stays with the start of its text, and no tiny chunk is left at the section's end.
  const headingEnd = Math.min(headings[next - 1]?.end ?? 0, start + MIN_LENGTH * 2);
  const from = Math.max(start + MIN_LENGTH, headingEnd + 5);
  const window = text.slice(from, Math.min(limit, sectionEnd - MIN_LENGTH));
  const target = start + TARGET_LENGTH - Math.floor(reserved / 2);
  for (const boundary of BOUNDARIES) {
    let best: number | undefined;
    for (const match of window.matchAll(boundary)) {
      const cut = from + match.index + match[0].length;
      if (spanAround(blocks, cut)) continue;
      if (best === undefined || Math.abs(cut - target) < Math.abs(best - target)) best = cut;
      if (cut >= target) break;
    }
    if (best !== undefined) return best;
    if (sectionEnd <= limit) return sectionEnd;
  }
  const block = spanAround(blocks, target);
  if (block && block.end <= limit) return block.end;
  if (block && block.start > start) return block.start;
  return characterStart(text, start, target);
}

function characterStart(text: string, start: number, position: number): number {
  graphemes ??= new Intl.Segmenter('en', { granularity: 'grapheme' });
  const { index } = graphemes
    .segment(text.slice(start, position + 2))
    .containing(position - start)!;
  if (index >= MIN_LENGTH) return start + index;
  // A grapheme with a thousand combining marks has to be cut, but never inside a code point.
  return text.codePointAt(position - 1)! > 0xffff ? position - 1 : position;
}

/** The heading that covers most of the span, which may include several short sections. */
function mainHeading(headings: Heading[], span: Span): Heading | undefined {
  let main: Heading | undefined;
  let mainLength = 0;
  let index = Math.max(0, firstFrom(headings, span.start + 1) - 1);
  for (let heading = headings[index]; heading && heading.start < span.end;) {
    const next = headings[++index];
    const length = Math.min(next?.start ?? span.end, span.end) - Math.max(heading.end, span.start);
    if (!main || length > mainLength) [main, mainLength] = [heading, length];
    heading = next;
  }
  return main;
}
