// The text of a shape in a PowerPoint 97-2003 file, with its runs of formatting.
import type { Block, Inline } from '../model/document.js';
import { addParagraph, hasContent } from './flow.js';
import { type PptRecord, TYPES } from './ppt-records.js';
import { type AutoNumber, SlideNumbering } from './slide-numbering.js';
import { symbolText } from './symbols.js';

/** Optional fields, in their order: the bits of a mask that say that one is there, and its size. */
type Layout = [bits: number, size: number, name?: FieldName][];
type FieldName = 'bullet' | 'style' | 'font' | 'symbolFont' | 'position' | 'isNumbered' | 'scheme';

const TAB_STOPS = 0x100000;
const PARAGRAPH: Layout = [
  [0xf, 2, 'bullet'], [0x80, 2], [0x10, 2], [0x40, 2], [0x20, 4], [0x800, 2], [0x1000, 2],
  [0x2000, 2], [0x4000, 2], [0x100, 2], [0x400, 2], [0x8000, 2], [TAB_STOPS, 2], [0x10000, 2],
  [0xe0000, 2], [0x200000, 2],
]; // prettier-ignore
const CHARACTER: Layout = [
  [0xffff, 2, 'style'], [0x10000, 2, 'font'], [0x200000, 2], [0x400000, 2], [0x800000, 2, 'symbolFont'],
  [0x20000, 2], [0x40000, 4], [0x80000, 2, 'position'],
]; // prettier-ignore
const NUMBERING: Layout = [[0x800000, 2], [0x2000000, 2, 'isNumbered'], [0x1000000, 4, 'scheme']]; // prettier-ignore
const NUMBERING_REST: Layout[] = [[[0x100000, 4]], [[0x1, 2], [0x2, 2], [0x4, 2], [0x40, 2], [0x20, 4]]]; // prettier-ignore
const SCHEMES =
  `alphaLcPeriod alphaUcPeriod arabicParenR arabicPeriod romanLcParenBoth romanLcParenR
  romanLcPeriod romanUcPeriod alphaLcParenBoth alphaLcParenR alphaUcParenBoth alphaUcParenR
  arabicParenBoth arabicPlain romanUcParenBoth romanUcParenR`.split(/\s+/);
const [TITLES, BODIES] = [[0, 6], [1, 7, 8]]; // prettier-ignore
const MAX_DEPTH = 4;

type Fields = Partial<Record<FieldName, number>> & { mask: number };

/** Reads on through a record. Formatting that is cut short reads as none. */
class Cursor {
  private at = 0;

  constructor(private readonly bytes: Buffer = Buffer.alloc(0)) {}

  get isAtEnd(): boolean {
    return this.at >= this.bytes.length;
  }

  read(size: number): number {
    this.at += size;
    return this.at > this.bytes.length ? 0 : this.bytes.readIntLE(this.at - size, size);
  }

  fields(layout: Layout): Fields {
    const fields: Fields = { mask: this.read(4) };
    for (const [bits, size, name] of layout) {
      if (!(fields.mask & bits)) continue;
      const value = this.read(size);
      if (name) fields[name] = value;
      if (layout === PARAGRAPH && bits === TAB_STOPS) this.at += Math.max(value, 0) * 4;
    }
    return fields;
  }

  /** Runs that cover a text and the end of its last paragraph. */
  runs(length: number, layout: Layout): (Fields & { end: number; depth: number })[] {
    const runs = [];
    for (let end = 0; end <= length && !this.isAtEnd;) {
      end += Math.max(this.read(4), 0);
      const depth = layout === PARAGRAPH ? Math.min(Math.max(this.read(2), 0), MAX_DEPTH) : 0;
      runs.push({ ...this.fields(layout), end, depth });
    }
    return runs;
  }
}

function parseNumbering(record: PptRecord | undefined): (AutoNumber | undefined)[] {
  const numbers = [];
  for (const cursor = new Cursor(record?.body); !cursor.isAtEnd;) {
    const { isNumbered, scheme = 0x10003 } = cursor.fields(NUMBERING);
    for (const layout of NUMBERING_REST) cursor.fields(layout);
    const name = SCHEMES[scheme & 0xffff] ?? 'arabicPeriod';
    numbers.push(isNumbered ? { scheme: name, start: scheme >>> 16 } : undefined);
  }
  return numbers;
}

/** Reads the records from a text's header up to the next header. */
export function readPptText(
  records: PptRecord[],
  fonts: string[],
): { isTitle: boolean; blocks: Block[] } {
  const record = (type: number): PptRecord | undefined => records.find((one) => one.type === type);
  const kind = record(TYPES.textHeader)?.body[0] ?? -1;
  const text =
    record(TYPES.textChars)?.body.toString('utf16le') ??
    record(TYPES.textBytes)?.body.toString('latin1') ??
    '';
  const styles = new Cursor(record(TYPES.textStyle)?.body);
  const [paragraphs, runs] = [
    styles.runs(text.length, PARAGRAPH),
    styles.runs(text.length, CHARACTER),
  ];
  const autoNumbers = parseNumbering(record(TYPES.numbering));
  const numbering = new SlideNumbering();
  const blocks: Block[] = [];
  let [paragraphIndex, runIndex] = [0, 0];
  for (const { index: start, 0: line } of text.matchAll(/[^\r]+/g)) {
    const runAt = (position: number): (typeof runs)[number] | undefined => {
      while ((runs[runIndex]?.end ?? Infinity) <= position) runIndex++;
      return runs[runIndex];
    };
    // Bits 10 to 13 of a run's style choose among the ways of numbering.
    const auto = autoNumbers[((runAt(start)?.style ?? 0) >> 10) & 0xf];
    const inlines: Inline[] = [];
    for (let at = start; at < start + line.length;) {
      const { end = Infinity, position = 0, font = -1, symbolFont = -1 } = runAt(at) ?? {};
      const part = line
        .slice(at - start, end - start)
        .replaceAll('\v', '\n')
        .replace(/[\uf020-\uf0ff]/g, (symbol) => symbolText(symbol, fonts[symbolFont]));
      const script = position > 0 ? 'super' : position < 0 ? 'sub' : undefined;
      inlines.push({ text: symbolText(part, fonts[font]), script });
      at = end;
    }
    while ((paragraphs[paragraphIndex]?.end ?? Infinity) <= start) paragraphIndex++;
    const { mask = 0, bullet = 0, depth = 0 } = paragraphs[paragraphIndex] ?? {};
    // A lone asterisk stands for the date, the footer or the number of the slide.
    if (!hasContent(inlines) || text === '*') continue;
    const isItem = mask & 1 ? (bullet & 1) === 1 : BODIES.includes(kind);
    const marker = numbering.next(depth, isItem ? auto : undefined);
    addParagraph(blocks, inlines, isItem ? { item: { depth, marker } } : {});
  }
  return { isTitle: TITLES.includes(kind), blocks };
}
