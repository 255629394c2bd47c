// Makes headings and paragraphs of a page's lines.
import { type Block, paragraph } from '../../model/document.js';
import { boxAround, mostCommon, overlapOf, splitWhere, widthOf } from '../geometry.js';
import { isRightToLeft } from './bidi.js';
import type { HyphenTest } from './hyphens.js';
import { joinLines } from './join-lines.js';
import { isSameRow, type Line } from './lines.js';

/** The style of a document's body text, by which headings are found. */
export interface DocumentStyle {
  bodySize: number;
  bodyFont: string;
  /** If the body is typewritten, that kind of font does not mark code. */
  isTypewritten: boolean;
  keepsHyphen: HyphenTest;
}

interface Row extends Line {
  cells: number;
}

const MAX_HEADING_LENGTH = 150;
/** How much larger than the body text a heading of the first, second and third level is. */
const HEADING_SCALES = [1.6, 1.3, 1.15];

function isCode(lines: Line[], style: DocumentStyle): boolean {
  return !style.isTypewritten && lines.every((line) => line.isMonospace);
}

/** The spaces that fill a width in a typewriter font. */
function spacesFor(width: number, { size }: Line): string {
  return ' '.repeat(Math.min(Math.round(Math.abs(width) / (0.6 * size)), 80));
}

function toCode(rows: Row[]): Block {
  const { left } = boxAround(rows);
  return {
    kind: 'code',
    code: rows.map((row) => spacesFor(row.left - left, row) + row.text).join('\n'),
  };
}

/** Joins the lines that stand side by side, with " | " where they are far apart. */
function toRow(drawn: Line[], style: DocumentStyle): Row {
  if (drawn.length === 1) return { ...drawn[0]!, cells: 1 };
  const isBackwards =
    drawn.every((line) => isRightToLeft(line.text) || !/\p{L}/u.test(line.text)) &&
    drawn.some((line) => isRightToLeft(line.text));
  const [first, ...others] = drawn.toSorted((a, b) =>
    isBackwards ? b.left - a.left : a.left - b.left,
  ) as [Line, ...Line[]];
  const inlines = [...(first.inlines ?? [first.text])];
  const row = { ...first, inlines, cells: 1 };
  for (const line of others) {
    // A list's marker, or a word of a loosely justified line, is not a cell.
    const isMarker = row.cells === 1 && /^(?:[^\p{L}\p{N}]|\w{1,2}[.)]|\[\d+\])$/u.test(row.text);
    const isCell = !isMarker && !row.text.endsWith(':') && -overlapOf(row, line) > 2 * line.size;
    if (isMarker) Object.assign(row, { size: line.size, font: line.font });
    const joint = isCode(drawn, style)
      ? spacesFor(line.left - row.right, line)
      : isCell
        ? ' | '
        : ' ';
    row.text += joint + line.text;
    inlines.push(joint, ...(line.inlines ?? [line.text]));
    row.left = Math.min(row.left, line.left);
    row.right = Math.max(row.right, line.right);
    if (isCell) row.cells++;
  }
  return row;
}

function toParagraphs(rows: Row[], style: DocumentStyle): Row[][] {
  const stepOf = (above: Row, row: Row): number => (row.baseline - above.baseline) / row.size;
  const usual = rows
    .slice(1)
    .map((row, at) => stepOf(rows[at]!, row))
    .filter((step) => step > 0.8 && step < 2.6)
    .sort((a, b) => a - b);
  const widestStep = (usual[Math.floor(usual.length / 3)] ?? 1.2) * 1.25;
  return splitWhere(rows, (above, row, run) => {
    const step = stepOf(above, row);
    const continues =
      above.angle === row.angle &&
      Math.abs(above.size - row.size) < row.size * 0.08 &&
      (step > 0 ? step <= widestStep : /^\p{Ll}/u.test(row.text));
    return !continues || (run.length === 1 && isRunInHeading(above, row, style));
  });
}

/** A short title in another font, such as bold, above body text of the same size. */
function isRunInHeading(row: Row, below: Row | undefined, style: DocumentStyle): boolean {
  return (
    row.font !== style.bodyFont &&
    below?.font === style.bodyFont &&
    row.size >= style.bodySize &&
    row.cells + below.cells === 2 &&
    widthOf(row) < widthOf(below) * 0.9 &&
    /^(?:[\d.]+ )?\p{Lu}\p{L}{2}[^.:=]{0,70}[\p{L}\d?)]$/u.test(row.text) &&
    !/^\p{Ll}/u.test(below.text)
  );
}

function headingLevel(
  rows: Row[],
  below: Row | undefined,
  style: DocumentStyle,
): number | undefined {
  const first = rows[0]!;
  if (rows.length > 3 || first.cells > 2) return undefined;
  const text = rows.map((row) => row.text).join(' ');
  if (text.length > MAX_HEADING_LENGTH) return undefined;
  const level = HEADING_SCALES.findIndex((scale) => first.size >= style.bodySize * scale) + 1;
  if (level > 0) return /\p{L}{2}/u.test(text) && !/[.,;]$/.test(text) ? level : undefined;
  return rows.length === 1 && isRunInHeading(first, below, style)
    ? HEADING_SCALES.length + 1
    : undefined;
}

const isMarked = (row: Row): boolean =>
  Boolean(row.inlines?.some((inline) => typeof inline !== 'string'));

export function toTextBlocks(lines: Line[], style: DocumentStyle): Block[] {
  const rows = splitWhere(
    lines,
    (before, line) => before.angle !== line.angle || !isSameRow(before, line),
  ).map((row) => toRow(row, style));
  const paragraphs = toParagraphs(rows, style);
  const angle = mostCommon(lines, (line) => line.angle);
  return paragraphs.map((own, at) => {
    if (own.length > 1 && isCode(own, style) && !own.some(isMarked)) return toCode(own);
    const text = joinLines(own, style.keepsHyphen);
    // A stamp in the margin is no heading.
    const level = own[0]!.angle === angle && headingLevel(own, paragraphs[at + 1]?.[0], style);
    if (!level) return paragraph(text);
    return {
      kind: 'heading',
      level,
      text: typeof text === 'string' ? text.replaceAll(' | ', ' ') : text,
    };
  });
}
