// OpenDocument text and presentations.
import { type Archive, openArchive } from '../archive.js';
import type { Extraction } from '../extraction.js';
import {
  childAt,
  childElements,
  type Element,
  element,
  findAll,
  parseXml,
  textOf,
} from '../markup.js';
import { chunkDocument } from '../model/chunk-document.js';
import { paragraph } from '../model/document.js';
import { render } from '../model/render.js';
import { Asides } from './flow.js';
import { OdfStyles } from './odf-styles.js';
import { type OdfContext, OdfText } from './odf-text.js';
import { chunkSlides, type Slide } from './slides.js';

interface OpenedFile {
  archive: Archive;
  content: Element;
  /** The styles that are not in the content, and the pages' headers and footers. */
  shared: Element;
  context: Omit<OdfContext, 'asides'>;
}

/** Placeholders that repeat on every slide. */
const BOILERPLATE = ['page-number', 'date-time', 'header'];

async function readObjects(archive: Archive): Promise<Map<string, Element>> {
  const objects = new Map<string, Element>();
  for (const name of archive.names.filter((member) => member.endsWith('/content.xml'))) {
    const xml = await archive.text(name);
    if (!/<(?:chart:chart|(?:math:)?math)\b/.test(xml)) continue;
    objects.set(name.slice(0, -'/content.xml'.length), parseXml(xml));
    archive.markRead(name);
  }
  return objects;
}

function controlsOf(parent: Element): [string, Element][] {
  return childElements(parent).flatMap((child) => {
    const id = child.attributes['form:id'] ?? child.attributes['xml:id'];
    return id ? [[id, child]] : controlsOf(child);
  });
}

async function open(bytes: Buffer): Promise<OpenedFile> {
  const archive = await openArchive(bytes);
  const content = parseXml(await archive.text('content.xml'));
  const shared = archive.has('styles.xml')
    ? parseXml(await archive.text('styles.xml'))
    : element('');
  const context = {
    styles: new OdfStyles([shared, content]),
    objects: await readObjects(archive),
    controls: new Map(findAll(content, 'office:forms').flatMap(controlsOf)),
  };
  return { archive, content, shared, context };
}

export async function readOdt(bytes: Buffer): Promise<Extraction> {
  const { archive, content, shared, context } = await open(bytes);
  const asides = new Asides();
  const reader = new OdfText({ ...context, asides });
  const body = findAll(content, 'office:body').flatMap((root) => reader.read(root));
  const margins = new OdfText({ ...context, asides, styles: new OdfStyles([shared]) });
  for (const part of findAll(shared, 'style:master-page').flatMap((page) => childElements(page))) {
    if (part.attributes['style:display'] !== 'false') asides.addMargin(margins.read(part));
  }
  const deletions = findAll(content, 'text:deletion').map(() => 'tracked deletion');
  const sections = [{ blocks: [...body, ...asides.blocks] }];
  return chunkDocument({ sections, unread: [...archive.unread(), ...deletions] });
}

function slideOf(page: Element, { shared, context }: OpenedFile): Slide {
  const asides = new Asides();
  const reader = new OdfText({ ...context, asides, isSlide: true });
  const classOf = ({ attributes }: Element): string => attributes['presentation:class'] ?? '';
  const shapesOf = (parent: Element | undefined): Element[] =>
    childElements(parent).filter((shape) => !BOILERPLATE.includes(classOf(shape)));
  const heading = shapesOf(page).find((shape) => classOf(shape) === 'title');
  const title = (heading ? findAll(heading, 'text:p') : []).map(
    (part) => render(reader.read(element('', [part]))).text,
  );
  const master = findAll(
    childAt(shared, 'office:master-styles') ?? shared,
    'style:master-page',
  ).find(({ attributes }) => attributes['style:name'] === page.attributes['draw:master-page-name']);
  const visibility = context.styles.valueOf(
    page.attributes['draw:style-name'],
    'presentation:visibility',
    'style:drawing-page-properties',
  );
  return {
    title: title.join(' '),
    blocks: reader.read(
      element(
        '',
        shapesOf(page).filter((shape) => shape !== heading),
      ),
    ),
    template: reader.read(
      element(
        '',
        childElements(master).filter((shape) => ['', 'footer'].includes(classOf(shape))),
      ),
    ),
    notes: reader.read(element('', shapesOf(childAt(page, 'presentation:notes')))),
    comments: asides.blocks,
    isHidden: visibility === 'hidden',
  };
}

export async function readOdp(bytes: Buffer): Promise<Extraction> {
  const file = await open(bytes);
  const slides = findAll(file.content, 'draw:page').map((page) => slideOf(page, file));
  const footers = findAll(file.content, 'presentation:footer-decl').map((footer) =>
    paragraph(textOf(footer)),
  );
  slides[0]?.template.push(...footers);
  return chunkSlides(slides, file.archive.unread());
}
