import { officeEquation } from '../documents/equations.js';
import {
  addParagraph,
  Asides,
  labelled,
  type ParagraphRole,
  roleOfStyle,
} from '../documents/flow.js';
import { boxOfBullet } from '../documents/symbols.js';
import type { Extraction } from '../extraction.js';
import { type Element, element } from '../markup.js';
import { chunkDocument } from '../model/chunk-document.js';
import type { Block, Inline, Marks } from '../model/document.js';
import { Fields, type FormValue } from './fields.js';
import {
  type Control,
  findGroups,
  type Group,
  groupsOf,
  paramOf,
  parseRtf,
  textIn,
} from './rtf-groups.js';
import { type CellDefinition, TableStack } from './tables.js';

/** Formatting, which lasts until its group closes. */
interface Format {
  marks: Marks;
  isDeleted?: boolean;
  paragraph: { style?: number; outline?: number; listDepth?: number; tableDepth?: number };
}

/** What the stories of a document share. */
interface Shared {
  asides: Asides;
  unread: string[];
  styles: Map<number | undefined, ParagraphRole>;
}

const SKIPPED = /^(?:fonttbl|colortbl|info|listtable|xe|tc|sp|nonesttables|nonshppict|shprslt|pn)$/;
/** Groups that a reader may skip, but that hold text or pictures. */
const ENTERED = /^(?:shp|shpinst|shpgrp|shppict|do|nesttableprops|ud|fldinst)$/;
const SCRIPTS = new Map<string, Marks['script']>([['super', 'super'], ['sub', 'sub'], ['nosupersub', undefined]]); // prettier-ignore
const UNSET_FORM_RESULT = 25;
const BODY_OUTLINE_LEVEL = 9;

function formValueOf(form: Group): FormValue | undefined {
  const data = groupsOf(form).find((group) => paramOf(group, 'fftype') !== undefined) ?? form;
  const [type, result = UNSET_FORM_RESULT] = [paramOf(data, 'fftype'), paramOf(data, 'ffres')];
  const value = result === UNSET_FORM_RESULT ? (paramOf(data, 'ffdefres') ?? 0) : result;
  if (type === 1) return { ticked: value === 1 };
  return type === 2 ? { text: findGroups(form, 'ffl').map(textIn)[value] ?? '' } : undefined;
}

/** RTF writes an equation as the elements of DOCX, each with "m" before its name. */
function mathElements(parent: Group): Element[] {
  return parent.children.flatMap((child): Element[] => {
    if (typeof child === 'string') return [element('m:t', [child])];
    if (!('children' in child)) return [];
    if (!child.name.startsWith('m') || child.name === 'mr') return mathElements(child);
    const attributes = { 'm:val': textIn(child).trim() };
    return [{ name: `m:${child.name.slice(1)}`, attributes, children: mathElements(child) }];
  });
}

/** Reads the body, a note, a text box, or a page's header or footer. */
class RtfStory {
  private readonly tables = new TableStack();
  private readonly fields: Fields;
  private text: Inline[] = [];
  private anchored: Block[] = [];
  /** The number or bullet of the paragraph, as the writer rendered it. */
  private listText: string | undefined;
  private commentAuthor: string | undefined;
  private wasDeleted = false;
  /** The latest definition of a row, of an outer table and of a nested one. */
  private rows = [0, 1].map(() => ({ cells: [] as CellDefinition[], isHeader: false }));
  private isNestedRow = false;
  private cell: Omit<CellDefinition, 'right'> = {};

  constructor(private readonly shared: Shared) {
    this.fields = new Fields(shared.unread);
  }

  read(group: Group): Block[] {
    this.endParagraph(this.walk(group, { marks: {}, paragraph: {} }), 0);
    return this.tables.blocksAt(0);
  }

  private walk(group: Group, outer: Format): Format {
    const format = { ...outer, marks: { ...outer.marks }, paragraph: { ...outer.paragraph } };
    for (const child of group.children) {
      if (typeof child === 'string') this.write(child, format);
      else if ('word' in child) this.control(child, format);
      else this.enter(child, format);
    }
    return format;
  }

  private write(text: string, { marks, isDeleted = false }: Format): void {
    if (isDeleted && !this.wasDeleted) this.shared.unread.push('tracked deletion');
    this.wasDeleted = isDeleted;
    if (!isDeleted && this.fields.shows(text)) this.text.push({ ...marks, text });
  }

  private enter(group: Group, format: Format): void {
    const { name } = group;
    const { asides, unread } = this.shared;
    const story = (): Block[] => new RtfStory(this.shared).read(group);
    if (name === 'stylesheet') this.readStyles(group);
    else if (name === 'listtext' || name === 'pntext') this.listText = textIn(group).trim();
    else if (name === 'footnote') {
      const isEndnote = group.children.some((child) => (child as Control).word === 'ftnalt');
      if (!format.isDeleted)
        this.text.push(asides.addNote(isEndnote ? 'endnote' : 'footnote', story()));
    } else if (name === 'annotation')
      this.text.push(asides.addNote('comment', labelled(this.commentAuthor, story())));
    else if (name === 'atnauthor') this.commentAuthor = `${textIn(group).trim()}:`;
    else if (/^(?:header|footer)[lrf]?$/.test(name)) asides.addMargin(story());
    else if (name === 'shptxt' || name === 'dptxbxtext') this.anchored.push(...story());
    else if (name === 'pict' || name === 'NeXTGraphic') unread.push('picture');
    else if (name === 'object') {
      unread.push('embedded object');
      for (const result of findGroups(group, 'result')) this.walk(result, format);
    } else if (name === 'upr')
      for (const unicode of findGroups(group, 'ud')) this.walk(unicode, format);
    else if (name === 'mmath') {
      for (const math of findGroups(group, 'moMath')) {
        this.write(officeEquation(element('m:oMath', mathElements(math))), format);
      }
    } else if (name === 'formfield') this.fields.setForm(formValueOf(group));
    else if (name === 'field') {
      this.fields.begin();
      this.walk(group, format);
      this.text.push(...this.fields.end(format.marks));
    } else if (ENTERED.test(name) || !(group.isOptional || SKIPPED.test(name))) {
      if (name === 'fldrslt') this.fields.separate();
      this.isNestedRow ||= name === 'nesttableprops';
      this.walk(group, format);
      if (name === 'nesttableprops') this.isNestedRow = false;
    }
  }

  private readStyles(sheet: Group): void {
    for (const style of groupsOf(sheet)) {
      const number = paramOf(style, 's');
      if (number !== undefined)
        this.shared.styles.set(number, roleOfStyle(textIn(style).split(';')[0]!.trim()));
    }
  }

  private control({ word, param }: Control, format: Format): void {
    const { marks, paragraph } = format;
    const isOn = param !== 0;
    if (word === 'plain') Object.assign(format, { marks: {}, isDeleted: false });
    else if (SCRIPTS.has(word)) marks.script = isOn ? SCRIPTS.get(word) : undefined;
    else if (word === 'strike' || word === 'striked') marks.struck = isOn;
    else if (word === 'v') marks.hidden = isOn;
    else if (word === 'deleted') format.isDeleted = isOn;
    else if (word === 'pard') format.paragraph = {};
    else if (word === 's') paragraph.style = param;
    else if (word === 'outlinelevel') paragraph.outline = param;
    else if (word === 'ilvl') paragraph.listDepth = param;
    else if (word === 'ls') paragraph.listDepth ??= 0;
    else if (word === 'intbl') paragraph.tableDepth ||= 1;
    else if (word === 'itap') paragraph.tableDepth = Math.max(param ?? 1, 0);
    else if (/^(?:par|sect|page|\n|\r)$/.test(word))
      this.endParagraph(format, paragraph.tableDepth ?? 0);
    else this.tableControl(word, param, format);
  }

  private tableControl(word: string, param: number | undefined, format: Format): void {
    const row = this.rows[Number(this.isNestedRow)]!;
    const depth = word.startsWith('nest') ? Math.max(format.paragraph.tableDepth ?? 0, 2) : 1;
    if (word === 'trowd') Object.assign(row, { cells: [], isHeader: false });
    else if (word === 'trhdr') row.isHeader = true;
    else if (word === 'clvmrg') this.cell.continuesAbove = true;
    else if (word === 'clmrg') this.cell.continuesLeft = true;
    else if (word === 'cellx') {
      row.cells.push({ ...this.cell, right: param ?? 0 });
      this.cell = {};
    } else if (word === 'cell' || word === 'nestcell') {
      this.endParagraph(format, depth);
      this.tables.endCell(depth);
    } else if (word === 'row' || word === 'nestrow')
      this.tables.endRow(depth, row.cells, row.isHeader);
  }

  private endParagraph({ paragraph }: Format, tableDepth: number): void {
    const { style, outline = BODY_OUTLINE_LEVEL, listDepth } = paragraph;
    const role = { ...this.shared.styles.get(style) };
    if (outline < BODY_OUTLINE_LEVEL) role.headingLevel ??= outline + 1;
    const { listText = '' } = this;
    if (listText || (listDepth !== undefined && !role.headingLevel)) {
      const isNumber = /[\p{L}\p{N}]/u.test(listText) && listText !== 'o';
      const marker = isNumber ? listText : boxOfBullet(listText);
      role.item = { depth: Math.max(listDepth ?? 0, 0), marker };
    }
    const blocks = this.tables.blocksAt(tableDepth);
    addParagraph(blocks, this.text, role);
    for (const block of this.anchored) blocks.push(block);
    [this.text, this.anchored, this.listText] = [[], [], undefined];
  }
}

export async function readRtfBlocks(bytes: Buffer): Promise<{ blocks: Block[]; unread: string[] }> {
  const shared: Shared = { asides: new Asides(), unread: [], styles: new Map() };
  const body = new RtfStory(shared).read(await parseRtf(bytes));
  return { blocks: [...body, ...shared.asides.blocks], unread: shared.unread };
}

export async function readRtf(bytes: Buffer): Promise<Extraction> {
  const { blocks, unread } = await readRtfBlocks(bytes);
  return chunkDocument({ sections: [{ blocks }], unread });
}
