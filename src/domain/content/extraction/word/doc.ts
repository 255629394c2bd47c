// Word 97-2003.
/* oxlint-disable no-control-regex -- the format marks its structure with control characters. */
import { sumBy } from '../../../../common/collections.js';
import { addParagraph, Asides, labelled, type ParagraphRole } from '../documents/flow.js';
import { symbolText } from '../documents/symbols.js';
import type { Extraction } from '../extraction.js';
import { chunkDocument } from '../model/chunk-document.js';
import type { Block, Inline, Marks } from '../model/document.js';
import { DocFile, parsePlc, type Range, readString } from './doc-file.js';
import { DocFormatting, type Properties } from './doc-formatting.js';
import { readDocLists } from './doc-lists.js';
import { Fields, type FormValue } from './fields.js';
import type { WordLists } from './lists.js';
import { type CellDefinition, TableStack } from './tables.js';

/** The size of the record beside each reference to a note. */
const NOTE_RECORD_SIZES = { footnote: 2, endnote: 2, comment: 30 };
const CHARACTERS: Record<string, string> = { '\t': '\t', '\x0b': '\n', '\x0e': '\n', '\x1e': '-' };
const SCRIPTS = [undefined, 'super', 'sub'] as const;
const BODY_OUTLINE_LEVEL = 9;
const UNSET_FORM_RESULT = 25;

/** The cells of a row, from its TDefTableOperand. */
function parseCells(row: Buffer = Buffer.alloc(1)): CellDefinition[] {
  const count = row[0] ?? 0;
  const flagsOf = (index: number): number =>
    index < 0 ? 0 : (row[3 + count * 2 + index * 20] ?? 0);
  return Array.from({ length: count }, (_, index) => ({
    right: row.readInt16LE(3 + index * 2),
    continuesLeft: (flagsOf(index) & 0x3) !== 0 && (flagsOf(index - 1) & 0x3) !== 0,
    continuesAbove: (flagsOf(index) & 0x60) === 0x20,
  }));
}

/** The state of a check box or a list, from its FFData. */
function parseForm(form: Buffer): FormValue | undefined {
  if (form.length < 12 || form.readInt32LE(0) !== -1) return undefined;
  const [type, result] = [form[4]! & 0x3, (form[4]! >> 2) & 0x1f];
  if (type === 0) return undefined;
  let at = readString(form, 10)[1] + 2;
  const value = result === UNSET_FORM_RESULT ? form.readUInt16LE(at) : result;
  if (type === 1) return { ticked: value === 1 };
  at += 2;
  // Its format, two help texts and two macros come before the entries.
  for (let skipped = 0; skipped < 5; skipped++) at = readString(form, at)[1] + 2;
  if (value >= form.readUInt16LE(at + 2)) return { text: '' };
  at += 6;
  for (let skipped = 0; skipped < value; skipped++) at = readString(form, at)[1];
  return { text: readString(form, at)[0] };
}

class DocReader {
  readonly asides = new Asides();
  readonly unread: string[] = [];
  /** Floating pictures and shapes, text boxes included. */
  drawings = 0;
  private readonly formatting: DocFormatting;
  private readonly lists: WordLists;
  /** By the position of their reference. */
  private readonly notes = new Map<
    number,
    { kind: keyof typeof NOTE_RECORD_SIZES; range: Range; author?: string }
  >();
  private wasDeleted = false;

  constructor(private readonly file: DocFile) {
    this.formatting = new DocFormatting(file);
    this.lists = readDocLists(file);
    const authors: string[] = [];
    const names = file.table('commentAuthors');
    for (let at = 0; at + 2 <= names.length;) [authors[authors.length], at] = readString(names, at);
    for (const kind of ['footnote', 'endnote', 'comment'] as const) {
      const [start, end] = file.story(kind);
      const texts = parsePlc(file.table(`${kind}Texts`), 0).positions.map((at) =>
        Math.min(start + at, end),
      );
      const { positions, records } = parsePlc(
        file.table(`${kind}References`),
        NOTE_RECORD_SIZES[kind],
      );
      for (const [index, position] of positions.slice(0, -1).entries()) {
        const author = kind === 'comment' ? authors[records[index]!.readUInt16LE(20)] : undefined;
        this.notes.set(position, {
          kind,
          author,
          range: [texts[index] ?? 0, texts[index + 1] ?? 0],
        });
      }
    }
  }

  read([first, last]: Range): Block[] {
    const tables = new TableStack();
    const fields = new Fields(this.unread);
    const story = this.file.text.slice(first, last);
    for (const { index, 0: characters } of story.matchAll(/[^\r\x07\f]*[\r\x07\f]|[^]+/g)) {
      const end = first + index + characters.length;
      const properties = this.formatting.paragraphAt(end - 1);
      const { inTable, tableDepth = 0, endsRow, endsInnerRow, endsInnerCell, style } = properties;
      const endsCell = characters.endsWith('\x07');
      const depth = Math.max(tableDepth, inTable || endsCell ? 1 : 0);
      if (depth > 0 && (depth > 1 ? endsInnerRow : endsRow)) {
        tables.endRow(depth, parseCells(properties.cells), Boolean(properties.isHeaderRow));
        continue;
      }
      const text = this.textOf([first + index, end], style, fields);
      const { deleted, hidden } = this.formatting.runAt(end - 1, style);
      addParagraph(
        tables.blocksAt(depth),
        text,
        deleted || hidden ? {} : this.nextRole(properties),
      );
      if (depth > 1 ? endsInnerCell : endsCell) tables.endCell(depth);
    }
    return tables.blocksAt(0);
  }

  private nextRole(properties: Properties & { role: ParagraphRole }): ParagraphRole {
    const { role, outlineLevel = BODY_OUTLINE_LEVEL, list = 0, listDepth = 0 } = properties;
    const headingLevel = outlineLevel < BODY_OUTLINE_LEVEL ? outlineLevel + 1 : undefined;
    return { headingLevel, ...role, item: this.lists.nextItem(String(list), listDepth) };
  }

  private textOf([start, end]: Range, style: number, fields: Fields): Inline[] {
    const text: Inline[] = [];
    for (let position = start; position < end;) {
      const run = this.formatting.runAt(position, style);
      const characters = this.file.text.slice(position, Math.min(run.end, end));
      if (run.deleted && !this.wasDeleted) this.unread.push('tracked deletion');
      this.wasDeleted = Boolean(run.deleted);
      for (const { index, 0: part } of characters.matchAll(/[\0-\x1f]|[^\0-\x1f]+/g)) {
        const note = this.notes.get(position + index);
        if (note && this.notes.delete(position + index) && !run.deleted) {
          const ownMark = part < ' ' ? '' : part.slice(0, 1);
          const blocks = labelled(note.author && `${note.author}:`, this.read(note.range));
          text.push(this.asides.addNote(note.kind, blocks, ownMark), part.slice(1));
        } else text.push(...this.inlinesOf(part, run, fields));
      }
      position += characters.length;
    }
    return text;
  }

  /** A control character, or some text without any. */
  private inlinesOf(part: string, run: Properties, fields: Fields): Inline[] {
    const marks: Marks = {
      script: SCRIPTS[run.script ?? 0],
      struck: Boolean(run.struck || run.doubleStruck),
      hidden: Boolean(run.hidden),
    };
    if (part === '\x13') fields.begin();
    else if (part === '\x14') {
      if (run.isObject && !run.deleted) this.unread.push('embedded object');
      fields.separate();
    } else if (part === '\x15') return fields.end(marks).filter(() => !run.deleted);
    else if (run.deleted) return [];
    else if (part === '\x01' && run.hasFormData) {
      // The data of a form's field follows a header of 68 bytes.
      fields.setForm(parseForm(this.file.data.subarray((run.dataOffset ?? 0) + 68)));
    } else if (part === '\x01') this.unread.push('picture');
    else if (part === '\x08') this.drawings++;
    else {
      const text = part < ' ' ? (CHARACTERS[part] ?? '') : this.inFont(part, run);
      if (fields.shows(text)) return [{ ...marks, text }];
    }
    return [];
  }

  private inFont(text: string, { symbol, font }: Properties): string {
    const { fonts } = this.formatting;
    if (symbol === undefined) return symbolText(text, fonts[font ?? -1]);
    return text.replaceAll(
      '(',
      symbolText(String.fromCharCode(symbol >>> 16), fonts[symbol & 0xffff]),
    );
  }
}

export function readDoc(bytes: Buffer): Extraction {
  const file = new DocFile(bytes);
  const reader = new DocReader(file);
  const body = [...reader.read(file.story('body')), ...reader.read(file.story('boxes'))];
  reader.asides.addMargin(reader.read(file.story('margins')));
  reader.asides.addMargin(reader.read(file.story('marginBoxes')));
  const sections = [{ blocks: [...body, ...reader.asides.blocks] }];
  // Each of these tables ends with an entry that stands for no box.
  const boxes = sumBy(
    ['boxTexts', 'marginBoxTexts'] as const,
    (name) => parsePlc(file.table(name), 22).records.slice(1).length,
  );
  const drawings = Array.from({ length: reader.drawings - boxes }, () => 'drawing');
  return chunkDocument({ sections, unread: [...reader.unread, ...drawings] });
}
