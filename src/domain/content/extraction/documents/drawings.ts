// DrawingML: the text, charts and diagrams that Word and PowerPoint have in common.
import type { Archive } from '../archive.js';
import { childAt, type Element, findAll, textOf } from '../markup.js';
import { type Block, type Inline, type Marks, paragraph } from '../model/document.js';
import { officeEquation } from './equations.js';
import { hasContent } from './flow.js';
import { type Part, readPart, shownChildren } from './office-package.js';
import { symbolText } from './symbols.js';

function runOf(run: Element, outer: Marks): Inline {
  const properties = childAt(run, 'a:rPr');
  const { baseline = '0', strike = 'noStrike' } = properties?.attributes ?? {};
  const fontOf = (name: string): string | undefined =>
    childAt(properties, name)?.attributes.typeface;
  const text = textOf(childAt(run, 'a:t')).replace(/[\uf020-\uf0ff]/g, (symbol) =>
    symbolText(symbol, fontOf('a:sym')),
  );
  const offset = Number.parseFloat(baseline);
  return {
    ...outer,
    text: symbolText(text, fontOf('a:latin')),
    script: offset > 0 ? 'super' : offset < 0 ? 'sub' : undefined,
    struck: strike !== 'noStrike',
  };
}

/** The text of an `a:p`. */
export function drawingText(parent: Element, marks: Marks = {}): Inline[] {
  return shownChildren(parent).flatMap((child): Inline | Inline[] => {
    if (child.name === 'a:r' || child.name === 'a:fld') return runOf(child, marks);
    if (child.name === 'm:oMath') return { ...marks, text: officeEquation(child) };
    return child.name === 'a:br' ? '\n' : drawingText(child, marks);
  });
}

/** The charts and diagrams that a part refers to, by the id of the relationship. */
export async function readGraphics(
  archive: Archive,
  { related }: Part,
): Promise<Map<string, Block[]>> {
  const graphics = new Map<string, Block[]>();
  for (const [id, { type, member }] of related) {
    if (!/^(?:chart|chartEx|diagramData)$/.test(type)) continue;
    const { root, related: sources } = await readPart(archive, member);
    const blocks =
      type === 'diagramData'
        ? findAll(root, 'a:p')
            .map((part) => drawingText(part))
            .filter(hasContent)
            .map(paragraph)
        : (await import('./chart.js')).chartBlocks(root);
    graphics.set(id, blocks);
    if (blocks.length === 0) continue;
    archive.markRead(member);
    // The workbook behind a chart is not shown in the document.
    for (const source of sources.values())
      if (source.type === 'package') archive.markRead(source.member);
  }
  return graphics;
}

/** The id of the relationship, if the element stands for a chart or a diagram. */
export function graphicIdOf({ name, attributes }: Element): string | undefined {
  if (name.endsWith(':chart')) return attributes['r:id'];
  return name.endsWith(':relIds') ? attributes['r:dm'] : undefined;
}
