// Writes blocks as Markdown, and notes where the structure is for the chunker.
import {
  emptyOutline,
  MAX_TITLE_LENGTH,
  type Outline,
  outlineMarkdown,
  outlineTable,
  type Span,
} from '../markdown-outline.js';
import { type Block, type Cell, paragraph, type Table, type Verbatim } from './document.js';
import { cellsOf, gridOf, isBulky, isLayout, renderTable } from './render-table.js';
import { type Omissions, renderExactly, renderText } from './render-text.js';

/** A span of the text whose place in the file is known. */
interface Anchor extends Span {
  startLine?: number;
  seconds?: [number, number];
}

export interface Rendered {
  text: string;
  outline: Outline;
  anchors: Anchor[];
}

const MAX_LIST_DEPTH = 12;

/** Text that only looks like a heading or a fence must not act as one. */
function escapeLines(text: string): string {
  return text.replace(/^(?=#{1,6} |```|~~~)/gm, '\\');
}

function oneLine(text: string): string {
  return text.replace(/\n+/g, ' ');
}

class Renderer implements Rendered {
  text = '';
  readonly outline = emptyOutline();
  readonly anchors: Anchor[] = [];
  /** The width of the latest marker at each depth of the list that is being written. */
  private markerWidths: number[] = [];

  /** Bulky cells follow their table, each under a numbered mark. */
  private movedCells = 0;

  constructor(private readonly omissions: Omissions) {}

  add(block: Block): void {
    if (block.kind === 'table') return this.addTable(block);
    if (block.kind === 'verbatim') return this.addVerbatim(block);
    if (block.kind === 'code')
      return this.addCode(renderExactly(block.code, this.omissions), block.language);
    const text = renderText(block.text, this.omissions);
    if (!text) return;
    if (block.kind === 'heading') return this.addHeading(block.level, oneLine(text));
    if (block.kind === 'item') return this.addItem(escapeLines(text), block.depth, block.marker);
    const escaped = escapeLines(text);
    const span = this.writeProse(block.isQuoted ? escaped.replace(/^/gm, '> ') : escaped);
    if (block.seconds) this.anchors.push({ ...span, seconds: block.seconds });
  }

  private write(text: string, continuesList = false): Span {
    if (this.text) this.text += continuesList ? '\n' : '\n\n';
    if (!continuesList) this.markerWidths = [];
    const start = this.text.length;
    this.text += text;
    return { start, end: this.text.length };
  }

  /** Struck text that is cut in two must be marked in both chunks. */
  private writeProse(text: string, continuesList?: boolean): Span {
    const span = this.write(text, continuesList);
    for (const { index, 0: struck } of text.matchAll(/~~[^~\n]+~~/g)) {
      const start = span.start + index;
      this.outline.frames.push({ start, end: start + struck.length, opening: '~~', closing: '~~' });
    }
    return span;
  }

  private addHeading(level: number, title: string): void {
    const span = this.write(`${'#'.repeat(Math.min(Math.max(level, 1), 6))} ${title}`);
    this.outline.headings.push({ ...span, title: title.slice(0, MAX_TITLE_LENGTH).toWellFormed() });
  }

  private addItem(text: string, depth: number, marker = '-'): void {
    const widths = this.markerWidths.slice(0, Math.min(depth, MAX_LIST_DEPTH) + (marker ? 0 : 1));
    const indent = ' '.repeat(widths.reduce((sum, width) => sum + width, 0));
    const lead = marker ? `${indent}${marker} ` : indent;
    const lines = text.replace(/\n+/g, `\n${' '.repeat(lead.length)}`);
    this.writeProse(lead + lines, this.markerWidths.length > 0);
    if (marker) widths[Math.min(depth, MAX_LIST_DEPTH)] = marker.length + 1;
    this.markerWidths = widths;
  }

  private addCode(code: string, language = ''): void {
    const lines = code.replace(/^\n+/, '').trimEnd();
    if (!lines) return;
    const fence = lines.includes('```') ? '~~~~' : '```';
    const [opening, closing] = [`${fence}${language}\n`, `\n${fence}`];
    const span = this.write(opening + lines + closing);
    this.outline.blocks.push(span);
    this.outline.frames.push({ ...span, opening, closing });
  }

  private addVerbatim({ text, isMarkdown, headings = [], startLine }: Verbatim): void {
    if (!text.trim()) return;
    const span = this.write(text);
    const inner = isMarkdown ? outlineMarkdown(text) : { ...emptyOutline(), headings };
    const moved = <T extends Span>(part: T): T => ({
      ...part,
      start: span.start + part.start,
      end: span.start + part.end,
    });
    for (const heading of inner.headings) this.outline.headings.push(moved(heading));
    for (const block of inner.blocks) this.outline.blocks.push(moved(block));
    for (const frame of inner.frames) this.outline.frames.push(moved(frame));
    if (startLine) this.anchors.push({ ...span, startLine });
  }

  private addTable(table: Table): void {
    if (isLayout(table)) {
      for (const cell of cellsOf(table).flat()) for (const block of cell.blocks) this.add(block);
      return;
    }
    const moved: Block[][] = [];
    const { titles, header, body } = renderTable(table, (cell) => {
      if (!isBulky(cell)) return this.cellText(cell);
      const mark = `[cell ${++this.movedCells}]`;
      moved.push([paragraph(mark), ...cell.blocks]);
      return mark;
    });
    for (const title of titles) this.writeProse(escapeLines(title));
    if (header.length > 0) {
      const { start } = this.write([...header, ...body].join('\n'));
      outlineTable(this.outline, start, header, body);
    }
    for (const block of moved.flat()) this.add(block);
  }

  /** A cell on one line. A table inside it has commas between its cells, and semicolons between rows. */
  private cellText({ blocks }: Cell): string {
    const texts = blocks.map((block) => {
      if (block.kind === 'table') {
        if (isLayout(block))
          return this.cellText({
            blocks: cellsOf(block)
              .flat()
              .flatMap((cell) => cell.blocks),
          });
        const rows = gridOf(block, (cell) => this.cellText(cell)).filter((row) =>
          row.some(Boolean),
        );
        return rows.map((row) => row.join(', ')).join('; ');
      }
      const text = renderText(block.kind === 'code' ? block.code : block.text, this.omissions);
      return text && block.kind === 'item' ? `${block.marker ?? '-'} ${text}`.trim() : text;
    });
    return oneLine(texts.filter(Boolean).join(' '));
  }
}

export function render(blocks: Block[], omissions: Omissions = { hiddenPassages: 0 }): Rendered {
  const renderer = new Renderer(omissions);
  for (const block of blocks) renderer.add(block);
  return renderer;
}
