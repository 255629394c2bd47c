export interface Span {
  start: number;
  end: number;
}

export interface Heading extends Span {
  title: string;
}

/** A span whose chunks need more text to be read alone, such as the header of a table. */
export interface Frame extends Span {
  /** Goes before a chunk that starts inside the span. */
  opening: string;
  /** Goes after a chunk that ends inside it. A table has none. */
  closing: string;
}

/** The structure that the chunker respects. Each list is in document order. */
export interface Outline {
  headings: Heading[];
  /** Spans that should not be split: code blocks and table rows. */
  blocks: Span[];
  frames: Frame[];
}

export const MAX_TITLE_LENGTH = 200;
const MARKED_LINE =
  /^ {0,3}(?:#{1,6}[ \t]|\||:?-+:? *\||=+[ \t]*$|--+[ \t]*$).*|^[ \t]*(?:```|~~~).*/gm;
const DELIMITER_ROW = /^(?=.*\|)(?=.*-)[-|: \t]+$/;
const TABLE_ROW = /\r?\n(?=.*\|).*/y;
const FRONT_MATTER = /^---\r?\n[^]{0,4000}?\n---[ \t]*$/my;
const FENCE = /^(?:`{3,}(?=[^`]*$)|~{3,})/;

export function emptyOutline(): Outline {
  return { headings: [], blocks: [], frames: [] };
}

/** Adds a table whose lines begin at `start`. Its header stays with its first row. */
export function outlineTable(
  outline: Outline,
  start: number,
  header: string[],
  body: string[],
): void {
  const opening = `${header.join('\n')}\n`;
  let end = start + opening.length - 1;
  for (const [index, row] of body.entries()) {
    outline.blocks.push({ start: index === 0 ? start : end + 1, end: (end += row.length + 1) });
  }
  outline.frames.push({ start, end, opening, closing: '' });
}

export function outlineMarkdown(text: string): Outline {
  const outline = emptyOutline();
  const lines = new RegExp(MARKED_LINE);
  lines.lastIndex = new RegExp(FRONT_MATTER).exec(text)?.[0].length ?? 0;
  let fence: { start: number; mark: string; line: string } | undefined;
  for (let match = lines.exec(text); match; match = lines.exec(text)) {
    const line = match[0].trim();
    const start = match.index;
    const end = start + match[0].length;
    const mark = FENCE.exec(line)?.[0];
    if (fence) {
      if (mark !== line || !mark.startsWith(fence.mark)) continue;
      outline.blocks.push({ start: fence.start, end });
      const [opening, closing] = [`${fence.line}\n`, `\n${fence.mark}`];
      outline.frames.push({ start: fence.start, end, opening, closing });
      fence = undefined;
    } else if (mark) {
      fence = { start, mark, line };
    } else if (start > 1 && DELIMITER_ROW.test(line)) {
      lines.lastIndex = addTable(outline, text, { start, end });
    } else if (line.startsWith('|')) {
      outline.blocks.push({ start, end });
    } else if (line.startsWith('#')) {
      const title = line.slice(0, MAX_TITLE_LENGTH).replace(/^#+|\s#+$/g, '');
      if (title.trim()) outline.headings.push({ start, end, title: title.trim().toWellFormed() });
    } else if (/^[=-]/.test(line) && start > (outline.headings.at(-1)?.end ?? -2) + 2) {
      const heading = underlinedHeading(text, { start, end });
      if (heading) outline.headings.push(heading);
    }
  }
  return outline;
}

/** Adds the table around a delimiter row, and returns where it ends. */
function addTable(outline: Outline, text: string, delimiter: Span): number {
  const start = text.lastIndexOf('\n', delimiter.start - 2) + 1;
  const isFree = start >= (outline.frames.at(-1)?.end ?? 0);
  if (!isFree || !text.slice(start, delimiter.start).includes('|')) return delimiter.end;
  if (outline.blocks.at(-1)?.start === start) outline.blocks.pop();
  const rows = new RegExp(TABLE_ROW);
  let end = (rows.lastIndex = delimiter.end);
  while (rows.test(text)) end = rows.lastIndex;
  const [names, dashes, ...body] = text.slice(start, end).split('\n');
  outlineTable(outline, start, [names!, dashes ?? ''], body);
  return end;
}

function underlinedHeading(text: string, underline: Span): Heading | undefined {
  if (text[underline.start - 1] !== '\n') return;
  const start = text.lastIndexOf('\n', underline.start - 2) + 1;
  if (underline.start - start > MAX_TITLE_LENGTH) return;
  const title = text.slice(start, underline.start).trim();
  return /^[^-=|>`~#]/.test(title) ? { start, end: underline.end, title } : undefined;
}
