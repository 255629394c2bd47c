import { type Archive, openArchive } from '../archive.js';
import type { Extraction } from '../extraction.js';
import { childAt, childElements, type Element, element, findAll, textOf } from '../markup.js';
import { type Block, type Inline, type Marks, paragraph } from '../model/document.js';
import { drawingText, graphicIdOf, readGraphics } from './drawings.js';
import { addParagraph, describePicture, hasContent } from './flow.js';
import {
  membersOfType,
  type Part,
  readMainPart,
  readPart,
  shownChildren,
} from './office-package.js';
import { SlideNumbering } from './slide-numbering.js';
import { chunkSlides, type Slide } from './slides.js';
import { boxOfBullet, symbolText } from './symbols.js';

/** Placeholders that repeat on every slide. */
const BOILERPLATE = ['sldNum', 'dt', 'sldImg', 'hdr'];
const MAX_DEPTH = 8;

/** What a slide's shapes need from other parts. */
interface Context {
  graphics: Map<string, Block[]>;
  layout?: Element;
  master?: Element;
  marks: Marks;
  /** The title's shape, which is read apart. */
  skipped?: Element;
}

const isTrue = (value: string | undefined): boolean => value === '1' || value === 'true';

function placeholderOf(shape: Element): Record<string, string> | undefined {
  return findAll(shape, 'p:ph')[0]?.attributes;
}

/** The lists of paragraph styles that apply to a shape, nearest first. */
function listStylesOf(shape: Element, { layout, master }: Context): (Element | undefined)[] {
  const placeholder = placeholderOf(shape);
  const inherited =
    placeholder &&
    layout &&
    findAll(layout, 'p:sp').find((other) => placeholderOf(other)?.idx === placeholder.idx);
  const isBody = placeholder && /^(?:body|obj)$/.test(placeholder.type ?? 'obj');
  return [
    ...[shape, inherited].map((owner) => childAt(owner, 'p:txBody', 'a:lstStyle')),
    isBody ? childAt(master, 'p:txStyles', 'p:bodyStyle') : undefined,
  ];
}

function paragraphsOf(body: Element, styles: (Element | undefined)[], marks: Marks): Block[] {
  const blocks: Block[] = [];
  const numbering = new SlideNumbering();
  for (const part of findAll(body, 'a:p')) {
    const text = drawingText(part, marks);
    if (!hasContent(text)) continue;
    const own = childAt(part, 'a:pPr');
    const depth = Math.min(Math.max(Number.parseInt(own?.attributes.lvl ?? '') || 0, 0), MAX_DEPTH);
    const properties = [
      own,
      ...styles.map((style) => childAt(style, `a:lvl${depth + 1}pPr`)),
    ].flatMap((level) => childElements(level));
    const bullet = properties.find(({ name }) => /^a:bu(?:None|AutoNum|Char|Blip)$/.test(name));
    const { type: scheme, startAt, char = '' } = bullet?.attributes ?? {};
    const font = properties.find(({ name }) => name === 'a:buFont')?.attributes.typeface;
    const number = numbering.next(
      depth,
      scheme ? { scheme, start: Number(startAt) || 1 } : undefined,
    );
    const marker = number ?? boxOfBullet(symbolText(char, font));
    addParagraph(
      blocks,
      text,
      bullet && bullet.name !== 'a:buNone' ? { item: { depth, marker } } : {},
    );
  }
  return blocks;
}

function tableOf(table: Element, marks: Marks): Block {
  const rows = childElements(table, 'a:tr').map((row) =>
    childElements(row, 'a:tc')
      .filter(({ attributes }) => !isTrue(attributes.hMerge) && !isTrue(attributes.vMerge))
      .map((cell) => ({
        blocks: paragraphsOf(cell, [], marks),
        colSpan: Number(cell.attributes.gridSpan) || 1,
        rowSpan: Number(cell.attributes.rowSpan) || 1,
      })),
  );
  return { kind: 'table', rows };
}

function blocksOf(parent: Element, outer: Context): Block[] {
  return shownChildren(parent).flatMap((node): Block[] => {
    if (node === outer.skipped) return [];
    const { hidden, descr } = childAt(childElements(node)[0], 'p:cNvPr')?.attributes ?? {};
    const context = isTrue(hidden) ? { ...outer, marks: { hidden: true } } : outer;
    const { marks, graphics } = context;
    if (node.name === 'p:sp') {
      if (BOILERPLATE.includes(placeholderOf(node)?.type ?? '')) return [];
      return paragraphsOf(node, listStylesOf(node, context), marks);
    }
    if (node.name === 'a:tbl') return [tableOf(node, marks)];
    const id = graphicIdOf(node);
    if (id === undefined && node.name !== 'p:pic') return blocksOf(node, context);
    const blocks = id === undefined ? describePicture(descr) : (graphics.get(id) ?? []);
    return marks.hidden
      ? blocks.slice(0, 1).map(() => paragraph([{ text: '…', hidden: true }]))
      : blocks;
  });
}

/** The text of a layout or master, without the prompts of its placeholders. */
function fixedTextOf(root: Element): Block[] {
  const shapes = findAll(root, 'p:sp').filter((shape) => !placeholderOf(shape));
  return blocksOf(element('', shapes), { graphics: new Map(), marks: {} });
}

function commentsOf(root: Element): Block[] {
  return findAll(root, 'p:text', 'a:p').map((comment) =>
    paragraph(comment.name === 'a:p' ? drawingText(comment) : textOf(comment)),
  );
}

async function readSlide(
  archive: Archive,
  member: string,
  templates: Map<string, Part>,
): Promise<Slide> {
  const templateOf = async (part: Part | undefined, type: string): Promise<Part | undefined> => {
    const [name] = part ? membersOfType(part.related, type) : [];
    if (name && !templates.has(name)) templates.set(name, await readPart(archive, name));
    return templates.get(name ?? '');
  };
  const slide = await readPart(archive, member);
  const attached = async (type: string): Promise<Element[]> => {
    const parts = membersOfType(slide.related, type).map((name) => readPart(archive, name));
    return (await Promise.all(parts)).map(({ root }) => root);
  };
  const layout = await templateOf(slide, 'slideLayout');
  const master = await templateOf(layout, 'slideMaster');
  const graphics = await readGraphics(archive, slide);
  const heading = findAll(slide.root, 'p:sp').find((shape) =>
    /^(?:title|ctrTitle)$/.test(placeholderOf(shape)?.type ?? ''),
  );
  const title = (heading ? findAll(heading, 'a:p') : []).flatMap((part): Inline[] => [
    ...drawingText(part),
    ' ',
  ]);
  const context = { graphics, layout: layout?.root, master: master?.root, marks: {} };
  return {
    title,
    blocks: blocksOf(slide.root, { ...context, skipped: heading }),
    template: [layout, master].flatMap((part) => (part ? fixedTextOf(part.root) : [])),
    notes: (await attached('notesSlide')).flatMap((root) =>
      blocksOf(root, { graphics: new Map(), marks: {} }),
    ),
    comments: (await attached('comments')).flatMap(commentsOf),
    isHidden: !isTrue(slide.root.attributes.show ?? '1'),
  };
}

export async function readPptx(bytes: Buffer): Promise<Extraction> {
  const archive = await openArchive(bytes);
  const { root, related } = await readMainPart(archive, 'ppt/presentation.xml');
  const templates = new Map<string, Part>();
  const slides: Slide[] = [];
  for (const { attributes } of findAll(root, 'p:sldId')) {
    const member = related.get(attributes['r:id'] ?? '')?.member;
    slides.push(await readSlide(archive, member ?? `slide ${slides.length + 1}`, templates));
  }
  return chunkSlides(slides, archive.unread());
}
