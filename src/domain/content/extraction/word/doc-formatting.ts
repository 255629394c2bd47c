// The formatting of a Word 97-2003 file: lists of properties on ranges of bytes, over styles.
import { firstFrom } from '../chunker.js';
import { type ParagraphRole, roleOfStyle } from '../documents/flow.js';
import type { Span } from '../markdown-outline.js';
import { type DocFile, parsePlc, type Piece, readString } from './doc-file.js';

/** The codes of the properties that are read. */
const CODES = {
  deleted: 0x0800, struck: 0x0837, hidden: 0x083c, doubleStruck: 0x2a53, script: 0x2a48,
  characterStyle: 0x4a30, font: 0x4a4f, symbol: 0x6a09, dataOffset: 0x6a03, hasFormData: 0x0806,
  isObject: 0x080a, inTable: 0x2416, endsRow: 0x2417, tableDepth: 0x6649, endsInnerCell: 0x244b,
  endsInnerRow: 0x244c, listDepth: 0x260a, list: 0x460b, outlineLevel: 0x2640, cells: 0xd608,
  isHeaderRow: 0x3404, continuedInData: 0x6646, tableInData: 0x646b,
}; // prettier-ignore
type Name = keyof typeof CODES;
const NAMES = new Map(Object.entries(CODES).map(([name, code]) => [code, name as Name]));
/** The short forms of some properties, which a fast save uses. */
const SHORT_FORMS = new Map<number, Name>([
  [0x0c, 'listDepth'], [0x18, 'inTable'], [0x19, 'endsRow'], [0x41, 'deleted'], [0x57, 'struck'],
  [0x5c, 'hidden'], [0x68, 'script'], [0x73, 'doubleStruck'],
]); // prettier-ignore
/** The size of a property's value, by the top three bits of its code. 0 means that it is given. */
const VALUE_SIZES = [1, 1, 2, 4, 2, 2, 0, 3];
const [AS_STYLE, AGAINST_STYLE] = [0x80, 0x81];
const PAGE_SIZE = 512;
const MAX_STYLE_CHAIN = 20;
const TITLE_STYLE = 62;

export type Properties = Partial<Record<Exclude<Name, 'cells'>, number>> & { cells?: Buffer };

interface Style {
  role: ParagraphRole;
  base: number;
  lists: Buffer[];
}

interface Formatted extends Span {
  list: Buffer;
}

/** Applies a list of properties, a grpprl, over earlier ones. */
function apply(properties: Properties, list: Buffer): Properties {
  for (let at = 0; at + 2 < list.length;) {
    const code = list.readUInt16LE(at);
    const name = NAMES.get(code);
    const fixed = VALUE_SIZES[code >> 13]!;
    const start = at + (fixed ? 2 : name === 'cells' ? 4 : 3);
    if (start > list.length) break;
    at =
      start +
      (fixed || (name === 'cells' ? Math.max(list.readUInt16LE(at + 2) - 1, 0) : list[at + 2]!));
    if (!name || at > list.length) continue;
    if (name === 'cells') properties.cells = list.subarray(start, at);
    else {
      const value = list.readUIntLE(start, fixed);
      const isRelative = code >> 13 === 0 && (value === AS_STYLE || value === AGAINST_STYLE);
      properties[name] = isRelative ? (properties[name] ?? 0) ^ (value & 1) : value;
    }
  }
  return properties;
}

function parseStyles(sheet: Buffer): (Style | undefined)[] {
  if (sheet.length < 6) return [];
  const [count, baseSize] = [sheet.readUInt16LE(2), sheet.readUInt16LE(4)];
  const styles: (Style | undefined)[] = [];
  for (let at = 2 + sheet.readUInt16LE(0); styles.length < count && at + 2 <= sheet.length;) {
    const style = sheet.subarray(at + 2, (at += 2 + sheet.readUInt16LE(at)));
    styles.push(style.length > baseSize + 2 ? parseStyle(style, baseSize) : undefined);
  }
  return styles;
}

function parseStyle(style: Buffer, baseSize: number): Style {
  const [builtIn, kindAndBase] = [style.readUInt16LE(0) & 0xfff, style.readUInt16LE(2)];
  const [name, nameEnd] = readString(style, baseSize);
  const lists: Buffer[] = [];
  for (let at = nameEnd + 2; at + 2 <= style.length; at += at % 2) {
    lists.push(style.subarray(at + 2, (at += 2 + style.readUInt16LE(at))));
  }
  // The first list of a paragraph style begins with the style's own number.
  if ((kindAndBase & 0xf) === 1 && lists[0]) lists[0] = lists[0].subarray(2);
  const level = builtIn === TITLE_STYLE ? 1 : builtIn <= 9 && builtIn;
  return {
    role: level ? { headingLevel: level } : roleOfStyle(name),
    base: kindAndBase >> 4,
    lists,
  };
}

function parseFonts(table: Buffer): string[] {
  const names: string[] = [];
  for (let at = 4; at < table.length; at += table[at]! + 1) {
    names.push(table.toString('utf16le', at + 40, at + 1 + table[at]!).split('\0')[0]!);
  }
  return names;
}

/** The ranges of the pages of character or paragraph properties, the FKPs. */
function parsePages(file: DocFile, kind: 'characterPages' | 'paragraphPages'): Formatted[] {
  const isParagraph = kind === 'paragraphPages';
  const numbers = parsePlc(file.table(kind), 4).records.map(
    (record) => record.readUInt32LE(0) & 0x3fffff,
  );
  return [...new Set(numbers)].flatMap((number) => {
    const page = file.main.subarray(number * PAGE_SIZE, (number + 1) * PAGE_SIZE);
    const size = isParagraph ? 13 : 1;
    const { positions, records } = parsePlc(
      page.subarray(0, 4 + (page[PAGE_SIZE - 1] ?? 0) * (4 + size)),
      size,
    );
    return records.map((record, index) => {
      let at = record[0]! * 2;
      let length = at === 0 ? 0 : page[at]!;
      if (isParagraph && at > 0) length = length > 0 ? length * 2 - 1 : page[++at]! * 2;
      return {
        start: positions[index]!,
        end: positions[index + 1]!,
        list: page.subarray(at + 1, at + 1 + length),
      };
    });
  });
}

export class DocFormatting {
  readonly fonts: string[];
  private readonly styles: (Style | undefined)[];
  private readonly characters: Formatted[];
  private readonly paragraphs: Formatted[];

  constructor(private readonly file: DocFile) {
    this.fonts = parseFonts(file.table('fonts'));
    this.styles = parseStyles(file.table('styles'));
    this.characters = parsePages(file, 'characterPages');
    this.paragraphs = parsePages(file, 'paragraphPages');
  }

  private applyStyle(properties: Properties, index: number | undefined, depth = 0): Properties {
    const style = this.styles[index ?? -1];
    if (!style || depth > MAX_STYLE_CHAIN) return properties;
    return style.lists.reduce(apply, this.applyStyle(properties, style.base, depth + 1));
  }

  /** The list that applies at a position of the text, its piece, and the position where it ends. */
  private find(ranges: Formatted[], position: number): [Buffer, Piece, end: number] {
    const piece = this.file.pieces[firstFrom(this.file.pieces, position + 1) - 1]!;
    const offset = piece.offset + (position - piece.start) * piece.bytesPerCharacter;
    const next = firstFrom(ranges, offset + 1);
    const range = ranges[next - 1] && offset < ranges[next - 1]!.end ? ranges[next - 1] : undefined;
    const length =
      ((range?.end ?? ranges[next]?.start ?? Infinity) - offset) / piece.bytesPerCharacter;
    return [
      range?.list ?? Buffer.alloc(0),
      piece,
      Math.min(piece.end, position + Math.ceil(length)),
    ];
  }

  private applyChanges(properties: Properties, { changes }: Piece): Properties {
    if (typeof changes !== 'number') return apply(properties, changes);
    const name = SHORT_FORMS.get((changes & 0xff) >> 1);
    if (!name) return properties;
    return apply(properties, Buffer.from([CODES[name] & 0xff, CODES[name] >> 8, changes >> 8]));
  }

  /** The properties of the paragraph whose last character is at a position. */
  paragraphAt(position: number): Properties & { style: number; role: ParagraphRole } {
    const [list, piece] = this.find(this.paragraphs, position);
    const style = list.length < 2 ? 0 : list.readUInt16LE(0);
    const properties = apply(this.applyStyle({}, style), list.subarray(2));
    const { data } = this.file;
    for (const name of ['continuedInData', 'tableInData'] as const) {
      const at = properties[name] ?? data.length;
      if (at + 2 < data.length)
        apply(properties, data.subarray(at + 2, at + 2 + data.readUInt16LE(at)));
    }
    return { ...this.applyChanges(properties, piece), style, role: this.styles[style]?.role ?? {} };
  }

  /** The properties of the characters from a position up to `end`. */
  runAt(position: number, paragraphStyle: number): Properties & { end: number } {
    const [list, piece, end] = this.find(this.characters, position);
    const styled = this.applyStyle(
      this.applyStyle({}, paragraphStyle),
      apply({}, list).characterStyle,
    );
    return { ...this.applyChanges(apply(styled, list), piece), end: Math.max(end, position + 1) };
  }
}
