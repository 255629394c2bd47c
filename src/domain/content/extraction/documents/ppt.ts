// PowerPoint 97-2003.
import type { Extraction } from '../extraction.js';
import { checkNesting } from '../limits.js';
import { type Block, type Cell, type Inline, paragraph } from '../model/document.js';
import { inlinesOf } from './flow.js';
import { childrenOf, findRecords, openPresentation, type PptRecord, TYPES } from './ppt-records.js';
import { readPptText } from './ppt-text.js';
import { chunkSlides, type Slide } from './slides.js';

const FOOTER = 2;
const [SLIDES, MASTERS, NOTES] = [0, 1, 2];
/** The placeholders of the date, the slide's number and the header, which repeat on every slide. */
const BOILERPLATE = [7, 8, 10];
const [LINE, PICTURE, FIRST_WORD_ART, LAST_WORD_ART] = [20, 75, 136, 175];
const TABLE_OPTION = 0x039f;
const IS_HIDDEN = 0x4;

/** A slide or a page of notes. The text of its placeholders may be stored apart from its shapes. */
interface Page {
  id: number;
  record: PptRecord;
  texts: PptRecord[][];
}

function pagesOf(
  { document, recordById }: ReturnType<typeof openPresentation>,
  list: number,
): Page[] {
  const pages: Page[] = [];
  const container = childrenOf(document, TYPES.slideList).find(({ instance }) => instance === list);
  for (const record of childrenOf(container)) {
    const { type, body } = record;
    if (type === TYPES.slidePersist) {
      pages.push({
        id: body.readUInt32LE(12),
        record: recordById(body.readUInt32LE(0)),
        texts: [],
      });
    } else if (type === TYPES.textHeader) pages.at(-1)?.texts.push([record]);
    else pages.at(-1)?.texts.at(-1)?.push(record);
  }
  // The numbering of those texts is stored apart again, each after a record that names its text.
  const byId = new Map(pages.map((page) => [page.id, page]));
  const entries = findRecords(document, TYPES.outlineNumbering).flatMap((all) => childrenOf(all));
  for (const [index, record] of entries.entries()) {
    const name = entries[index - 1];
    if (record.type !== TYPES.numbering || !name || list !== SLIDES) continue;
    byId.get(name.body.readUInt32LE(0))?.texts[name.instance]?.push(record);
  }
  return pages;
}

function shapeTypeOf(shape: PptRecord): number {
  return childrenOf(shape, TYPES.shapeType)[0]?.instance ?? 0;
}

/** Whether the first shape of a group says that the group is a table. */
function isTable(first: PptRecord | undefined): boolean {
  return childrenOf(first, TYPES.moreOptions).some(({ instance, body }) =>
    Array.from({ length: instance }, (_, index) => index * 6).some(
      (at) => (body.readUInt16LE(at) & 0x3fff) === TABLE_OPTION && body[at + 2]! & 1,
    ),
  );
}

class PageReader {
  readonly title: Inline[] = [];

  constructor(
    private readonly page: Page,
    private readonly fonts: string[],
    private readonly unread: string[],
    /** The placeholders of a master hold only prompts. */
    private readonly isMaster = false,
  ) {}

  read(): Block[] {
    return findRecords(this.page.record, TYPES.group).flatMap((group) => this.readGroup(group, 0));
  }

  private readGroup(group: PptRecord, depth: number): Block[] {
    checkNesting(depth);
    const [first, ...members] = childrenOf(group);
    if (isTable(first)) return [this.readTable(members)];
    return members.flatMap((member) =>
      member.type === TYPES.group ? this.readGroup(member, depth + 1) : this.readShape(member),
    );
  }

  private readShape(shape: PptRecord): Block[] {
    const type = shapeTypeOf(shape);
    if (findRecords(shape, TYPES.objectReference)[0]) this.unread.push('embedded object');
    else if (type === PICTURE) this.unread.push('picture');
    else if (type >= FIRST_WORD_ART && type <= LAST_WORD_ART) this.unread.push('WordArt shape');
    const placeholder = findRecords(shape, TYPES.placeholder)[0]?.body[4];
    if (placeholder && (this.isMaster || BOILERPLATE.includes(placeholder))) return [];
    const own = childrenOf(childrenOf(shape, TYPES.textBox)[0]);
    const index = own.find((record) => record.type === TYPES.textReference)?.body.readUInt32LE(0);
    const records = [
      ...(this.page.texts[index ?? -1] ?? own),
      ...findRecords(shape, TYPES.numbering),
    ];
    const { isTitle, blocks } = readPptText(records, this.fonts);
    if (!isTitle || this.title.length > 0) return blocks;
    for (const block of blocks) if ('text' in block) this.title.push(...inlinesOf(block.text), ' ');
    return [];
  }

  /** A table is a group of rectangles, whose edges give its rows and columns. */
  private readTable(shapes: PptRecord[]): Block {
    const cells = shapes.flatMap((shape) => {
      const anchor = childrenOf(shape, TYPES.childAnchor)[0]?.body;
      if (!anchor || shapeTypeOf(shape) === LINE) return [];
      const edge = (index: number): number => anchor.readInt32LE(index * 4);
      return { shape, left: edge(0), top: edge(1), right: edge(2), bottom: edge(3) };
    });
    cells.sort((a, b) => a.top - b.top || a.left - b.left);
    const lefts = [...new Set(cells.map(({ left }) => left))];
    const rows = new Map(cells.map(({ top }) => [top, [] as Cell[]]));
    const tops = [...rows.keys()];
    // A neighbour's edge may be a unit or two inside the cell.
    const span = (starts: number[], from: number, to: number): number =>
      starts.filter((start) => start >= from && start < to - 2).length;
    for (const { shape, left, top, right, bottom } of cells) {
      const spans = { colSpan: span(lefts, left, right), rowSpan: span(tops, top, bottom) };
      rows.get(top)!.push({ blocks: this.readShape(shape), ...spans });
    }
    return { kind: 'table', rows: [...rows.values()] };
  }
}

function footersOf(owner: PptRecord): Block[] {
  return childrenOf(owner, TYPES.margins)
    .flatMap((margins) => childrenOf(margins, TYPES.string))
    .flatMap(({ instance, body }) =>
      instance === FOOTER ? paragraph(body.toString('utf16le')) : [],
    );
}

function commentsOf(slide: PptRecord): Block[] {
  return findRecords(slide, TYPES.comment).map((comment) => {
    const [author, text] = [0, 1].map((instance) =>
      childrenOf(comment, TYPES.string)
        .find((one) => one.instance === instance)
        ?.body.toString('utf16le'),
    );
    return paragraph([author, text].filter(Boolean).join(': '));
  });
}

export function readPpt(bytes: Buffer): Extraction {
  const presentation = openPresentation(bytes);
  const fonts = findRecords(presentation.document, TYPES.font).map(
    ({ body }) => body.toString('utf16le', 0, 64).split('\0')[0]!,
  );
  const notes = new Map(pagesOf(presentation, NOTES).map((page) => [page.id, page]));
  const unread: string[] = [];
  const masters = new Map(
    pagesOf(presentation, MASTERS).map((page) => [
      page.id,
      new PageReader(page, fonts, unread, true).read(),
    ]),
  );
  const footers = footersOf(presentation.document);
  const slides = pagesOf(presentation, SLIDES).map((page): Slide => {
    const atom = (type: number): Buffer | undefined => childrenOf(page.record, type)[0]?.body;
    const reader = new PageReader(page, fonts, unread);
    const ownNotes = notes.get(atom(TYPES.slideAtom)?.readUInt32LE(16) ?? 0);
    return {
      blocks: reader.read(),
      title: reader.title,
      template: [
        ...(masters.get(atom(TYPES.slideAtom)?.readUInt32LE(12) ?? 0) ?? []),
        ...footersOf(page.record),
        ...footers,
      ],
      notes: ownNotes ? new PageReader(ownNotes, fonts, unread).read() : [],
      comments: commentsOf(page.record),
      isHidden: ((atom(TYPES.slideShowInfo)?.[10] ?? 0) & IS_HIDDEN) !== 0,
    };
  });
  return chunkSlides(slides, unread);
}
