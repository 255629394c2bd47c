import { type Extraction, listOf } from '../extraction.js';
import { chunkDocument } from '../model/chunk-document.js';
import { type Block, paragraph, type Section, type Text } from '../model/document.js';
import { render } from '../model/render.js';

export interface Slide {
  title: Text;
  blocks: Block[];
  /** Text of its layout and master. Only the first slide that shows it has it. */
  template: Block[];
  notes: Block[];
  comments: Block[];
  /** Skipped in the slide show. It is read, and marked so. */
  isHidden: boolean;
}

const hasText = (blocks: Block[]): boolean => render(blocks).text !== '';

function sectionOf(
  { title, blocks, template, notes, comments, isHidden }: Slide,
  number: number,
): Section {
  const under = (label: string, aside: Block[]): Block[] =>
    hasText(aside) ? [paragraph(label), ...aside] : aside;
  const all: Block[] = [
    { kind: 'heading', level: 1, text: title },
    ...blocks,
    ...template,
    ...under('Notes:', notes),
    ...under('Comments:', comments),
  ];
  const name = render([paragraph(title)]).text.replace(/\s+/g, ' ') || `Slide ${number}`;
  return {
    blocks: isHidden ? under('(Hidden slide)', all) : all,
    title: isHidden ? `${name} (hidden slide)` : name,
    locator: { page: number, slide: number },
  };
}

export function chunkSlides(slides: Slide[], unread: string[]): Extraction {
  const seen = new Set(['']);
  const isNew = (block: Block): boolean => seen.size < seen.add(render([block]).text).size;
  const sections = slides.map((slide, index) =>
    sectionOf({ ...slide, template: slide.template.filter(isNew) }, index + 1),
  );
  const numbers = slides.map((_, index) => index + 1);
  const blank = numbers.filter((number) => !hasText(sections[number - 1]!.blocks));
  const hidden = numbers.filter((number) => slides[number - 1]!.isHidden);
  const warnings = [
    blank.length > 0 && `No text on ${listOf('slide', blank)}.`,
    hidden.length > 0 && `Hidden in the slide show, but read: ${listOf('slide', hidden)}.`,
  ];
  return chunkDocument({ sections, unread, warnings: warnings.filter((text) => text !== false) });
}
