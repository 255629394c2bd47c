// The streams and tables of a Word 97-2003 file. Names and offsets are those of [MS-DOC].
import iconv from 'iconv-lite';
import { openCompoundFile } from '../documents/compound-file.js';
import { UnreadableFileError } from '../extracted.js';
import { passwordError } from '../extraction.js';

/** The place of each table in the file's directory, FibRgFcLcb97. */
const TABLES = {
  styles: 1, footnoteReferences: 2, footnoteTexts: 3, commentReferences: 4, commentTexts: 5,
  characterPages: 12, paragraphPages: 13, fonts: 15, pieces: 33, endnoteReferences: 46,
  endnoteTexts: 47, commentAuthors: 36, boxTexts: 56, marginBoxTexts: 58, lists: 73, listUses: 74,
}; // prettier-ignore
/** The stories, in the order in which they follow one another in the text. */
const STORIES = [
  'body',
  'footnote',
  'margins',
  'macros',
  'comment',
  'endnote',
  'boxes',
  'marginBoxes',
] as const;
const WORD_97 = 0xa5ec;
const [IS_ENCRYPTED, USES_SECOND_TABLE, IS_ONE_BYTE] = [0x100, 0x200, 0x40000000];

export type Range = [start: number, end: number];

/** A range of the text that is stored in one place. */
export interface Piece {
  start: number;
  end: number;
  offset: number;
  bytesPerCharacter: number;
  /** Formatting that a fast save has added: a list of properties, or one in short form. */
  changes: Buffer | number;
}

/** A sorted list of positions, and a record of fixed size for each but the last. */
export function parsePlc(
  plc: Buffer,
  recordSize: number,
): { positions: number[]; records: Buffer[] } {
  if (plc.length < 4) return { positions: [], records: [] };
  const count = Math.floor((plc.length - 4) / (4 + recordSize));
  const first = (count + 1) * 4;
  return {
    positions: Array.from({ length: count + 1 }, (_, at) => plc.readUInt32LE(at * 4)),
    records: Array.from({ length: count }, (_, at) =>
      plc.subarray(first + at * recordSize, first + (at + 1) * recordSize),
    ),
  };
}

/** A string after its length in characters, and the offset behind it. */
export function readString(bytes: Buffer, at: number): [text: string, end: number] {
  const end = at + 2 + bytes.readUInt16LE(at) * 2;
  return [bytes.toString('utf16le', at + 2, end), end];
}

function parsePieces(table: Buffer): Piece[] {
  const lists: Buffer[] = [];
  let at = 0;
  while (table[at] === 1)
    lists.push(table.subarray(at + 3, (at += 3 + table.readUInt16LE(at + 1))));
  const { positions, records } = parsePlc(
    table.subarray(at + 5, at + 5 + table.readUInt32LE(at + 1)),
    8,
  );
  return records.map((record, index) => {
    const [place, change] = [record.readUInt32LE(2), record.readUInt16LE(6)];
    return {
      start: positions[index]!,
      end: positions[index + 1]!,
      offset: place & IS_ONE_BYTE ? (place - IS_ONE_BYTE) / 2 : place,
      bytesPerCharacter: place & IS_ONE_BYTE ? 1 : 2,
      changes: change & 1 ? (lists[change >> 1] ?? 0) : change,
    };
  });
}

export class DocFile {
  readonly main: Buffer;
  readonly data: Buffer;
  readonly pieces: Piece[];
  /** All stories, with the control characters that stand for cells, fields and notes. */
  readonly text: string;
  private readonly tables: Buffer;

  constructor(bytes: Buffer) {
    const stream = openCompoundFile(bytes);
    this.main = stream('WordDocument');
    if (stream('EncryptedPackage').length > 0) throw passwordError();
    const flags = this.main.readUInt16LE(0x0a);
    if (flags & IS_ENCRYPTED) throw passwordError();
    if (this.main.readUInt16LE(0) !== WORD_97) {
      throw new UnreadableFileError(
        'The file is from Word 95 or earlier, which is not read. Save it as DOCX.',
      );
    }
    this.tables = stream(flags & USES_SECOND_TABLE ? '1Table' : '0Table');
    this.data = stream('Data');
    this.pieces = parsePieces(this.table('pieces'));
    this.text = this.pieces.map((piece) => this.decode(piece)).join('');
  }

  private decode({ start, end, offset, bytesPerCharacter }: Piece): string {
    const last = offset + (end - start) * bytesPerCharacter;
    if (end < start || last > this.main.length) throw new Error('some of its text is missing');
    const bytes = this.main.subarray(offset, last);
    return bytesPerCharacter === 1 ? iconv.decode(bytes, 'cp1252') : bytes.toString('utf16le');
  }

  /** With `isOpenEnded`, what follows the table too: the levels of lists are not in its length. */
  table(name: keyof typeof TABLES, isOpenEnded = false): Buffer {
    const at = 0x9a + TABLES[name] * 8;
    const [offset, length] = [this.main.readUInt32LE(at), this.main.readUInt32LE(at + 4)];
    return this.tables.subarray(offset, isOpenEnded && length > 0 ? undefined : offset + length);
  }

  story(name: (typeof STORIES)[number]): Range {
    let [start, end] = [0, 0];
    for (let at = 0; at <= STORIES.indexOf(name); at++) {
      [start, end] = [end, end + this.main.readUInt32LE(0x4c + at * 4)];
    }
    return [start, Math.min(end, this.text.length)];
  }
}
