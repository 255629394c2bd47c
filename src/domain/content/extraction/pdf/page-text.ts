import type { Heading, Outline } from '../markdown-outline.js';
import { isSameRow, type Line } from './lines.js';

/** The document's body style and vocabulary, used to find headings and undo hyphenation. */
interface DocumentStyle {
  bodySize: number;
  bodyFont: string;
  bodyAngle: number;
  hasWord(word: string): boolean;
}

interface Row extends Line {
  cells: number;
}

const MAX_HEADING_LENGTH = 150;
const UNSPACED_SCRIPT = /^[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}、。，]{2}$/u;

export function learnStyle(pages: Line[][]): DocumentStyle {
  const lines = pages.flat();
  let words: Set<string> | undefined;
  const collectWords = (): Set<string> => {
    const text = lines.map((line) => line.text).join('\n');
    // The halves of a word that is hyphenated at a line's end do not count as words.
    const whole = text.toLowerCase().replace(/-\n\p{L}+/gu, '_');
    return new Set(whole.split(/[\s.,;:!?()"“”]+/));
  };
  return {
    bodySize: mostCommon(lines, (line) => line.size) ?? 0,
    bodyFont: mostCommon(lines, (line) => line.font) ?? '',
    bodyAngle: mostCommon(lines, (line) => line.angle) ?? 0,
    hasWord: (word) => (words ??= collectWords()).has(word.toLowerCase()),
  };
}

function mostCommon<T>(lines: Line[], keyOf: (line: Line) => T): T | undefined {
  const weights = new Map<T, number>();
  for (const line of lines) {
    weights.set(keyOf(line), (weights.get(keyOf(line)) ?? 0) + line.text.length);
  }
  return [...weights].sort((a, b) => b[1] - a[1])[0]?.[0];
}

/** A page as paragraphs, with the cells of a table's row joined by " | ". */
export function pageText(lines: Line[], style: DocumentStyle): { text: string; outline: Outline } {
  const paragraphs = toParagraphs(toRows(lines), style);
  const headings: Heading[] = [];
  let text = '';
  paragraphs.forEach((rows, index) => {
    const paragraph = joinRows(rows, style);
    if (isHeading(rows, paragraph, paragraphs[index + 1]?.[0], style)) {
      const title = paragraph.replace(/\n| \| /g, ' ');
      headings.push({ start: text.length, end: text.length + title.length, title });
      text += `${title}\n\n`;
    } else {
      text += `${paragraph}\n\n`;
    }
  });
  return { text, outline: { headings, blocks: [], frames: [] } };
}

function toRows(lines: Line[]): Row[] {
  const rows: Row[] = [];
  for (const line of lines) {
    const row = rows.at(-1);
    if (!row || !isSameRow(row, line)) {
      rows.push({ ...line, cells: 1 });
      continue;
    }
    // A list's marker, or a word of a loosely justified line, is not a cell.
    const isMarker = row.cells === 1 && /^(?:[^\p{L}\p{N}]|\w{1,2}[.)])$/u.test(row.text);
    const isCell = !isMarker && Math.abs(line.left - row.right) > 2 * line.size;
    if (isMarker) Object.assign(row, { size: line.size, font: line.font });
    row.text += `${isCell ? ' | ' : ' '}${line.text}`;
    row.right = line.right;
    if (isCell) row.cells++;
  }
  return rows;
}

function toParagraphs(rows: Row[], style: DocumentStyle): Row[][] {
  const steps = rows.map((row, at) => ((rows[at - 1]?.baseline ?? 0) - row.baseline) / row.size);
  const usual = steps.filter((step) => step > 0.8 && step < 2.6).sort((a, b) => a - b);
  const widestStep = (usual[Math.floor(usual.length / 3)] ?? 1.2) * 1.25;
  const paragraphs: Row[][] = [];
  rows.forEach((row, at) => {
    const above = rows[at - 1];
    const step = steps[at]!;
    const continues =
      above &&
      Math.abs(above.size - row.size) < row.size * 0.08 &&
      (step > 0 ? step <= widestStep : /^\p{Ll}/u.test(row.text)) &&
      !(paragraphs.at(-1)!.length === 1 && isRunInHeading(above, row, style));
    if (continues) paragraphs.at(-1)!.push(row);
    else paragraphs.push([row]);
  });
  return paragraphs;
}

/** A short title in another font, such as bold, above body text of the same size. */
function isRunInHeading(row: Row, below: Row | undefined, style: DocumentStyle): boolean {
  return (
    row.font !== style.bodyFont &&
    below?.font === style.bodyFont &&
    row.size >= style.bodySize &&
    row.cells + below.cells === 2 &&
    row.right - row.left < (below.right - below.left) * 0.9 &&
    /^(?:[\d.]+ )?\p{Lu}\p{L}{2}[^.:=]{0,70}[\p{L}\d?)]$/u.test(row.text) &&
    !/^\p{Ll}/u.test(below.text)
  );
}

function isHeading(
  rows: Row[],
  text: string,
  below: Row | undefined,
  style: DocumentStyle,
): boolean {
  const first = rows[0]!;
  if (text.length > MAX_HEADING_LENGTH || rows.length > 3 || first.cells > 2) return false;
  // A stamp in the margin, or a watermark.
  if (first.angle !== style.bodyAngle) return false;
  if (first.size >= style.bodySize * 1.15) return /\p{L}{2}/u.test(text) && !/[.,;]$/.test(text);
  return rows.length === 1 && isRunInHeading(first, below, style);
}

function joinRows(rows: Row[], style: DocumentStyle): string {
  return rows.map((row, at) => withEnding(row, rows[at + 1], style)).join('');
}

/** The row's text and its line end. A word that continues on the next row is joined up instead. */
function withEnding({ text, cells }: Row, next: Row | undefined, style: DocumentStyle): string {
  if (!next) return text;
  if (cells + next.cells > 2) return `${text}\n`;
  if (text.length > 15 && UNSPACED_SCRIPT.test(text.at(-1)! + next.text[0])) return text;
  const head = text.endsWith('-') ? /\p{L}+(?=-$)/u.exec(text.slice(-40))?.[0] : undefined;
  const tail = head && /^\p{Ll}+/u.exec(next.text)?.[0];
  if (!head || !tail) return `${text}\n`;
  const isCompound =
    !style.hasWord(head + tail) &&
    (style.hasWord(`${head}-${tail}`) || (head.length > 2 && style.hasWord(tail)));
  return isCompound ? text : text.slice(0, -1);
}
