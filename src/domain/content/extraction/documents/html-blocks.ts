import { childElements, type Element, findAll, type Node, textOf } from '../markup.js';
import type { Block, Inline, Marks } from '../model/document.js';
import { render } from '../model/render.js';
import { StyleSheet } from './css.js';
import { mathMlEquation } from './equations.js';
import { addParagraph, hasContent, type ParagraphRole } from './flow.js';
import { HtmlTable } from './html-table.js';
import { formatLike, formatNumber } from './numbering.js';

const words = (text: string): Set<string> => new Set(text.split(/\s+/));
const SKIPPED = words('script style template rp datalist noembed noframes xml');
const BLOCKS = words(`address article aside blockquote body button caption center dd details dialog
  div dl dt fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main menu
  nav ol p pre section summary table td th title tr ul`);
const STRUCK = words('s del strike');
const UNREAD = new Map([
  ['img', 'picture'],
  ['svg', 'picture'],
  ['canvas', 'picture'],
  ['video', 'recording'],
  ['audio', 'recording'],
  ['iframe', 'embedded page'],
  ['frame', 'embedded page'],
  ['embed', 'embedded object'],
  ['object', 'embedded object'],
]);
const LIST_STYLES: [RegExp, string][] = [
  [/lower-(?:alpha|latin)/, 'a'],
  [/upper-(?:alpha|latin)/, 'A'],
  [/lower-roman/, 'i'],
  [/upper-roman/, 'I'],
  [/decimal/, '1'],
];

/** What an element takes from those around it. */
interface Context {
  marks: Marks;
  role: ParagraphRole;
  list?: { depth: number; format?: string; next: number; step: number };
}

function integer(text: string | undefined): number | undefined {
  const number = Number.parseInt(text ?? '');
  return Number.isNaN(number) ? undefined : number;
}

function marksOf(
  { name, attributes }: Element,
  style: Record<string, string>,
  outer: Marks,
): Marks {
  const marks = { ...outer };
  const alignment = style['vertical-align'];
  if (name === 'sup' || alignment === 'super') marks.script = 'super';
  if (name === 'sub' || alignment === 'sub') marks.script = 'sub';
  const isDecorated = style['text-decoration']?.includes('line-through');
  if (STRUCK.has(name) || isDecorated) marks.struck = true;
  const isHidden =
    style.display === 'none' ||
    style.visibility === 'hidden' ||
    (attributes.hidden !== undefined && attributes.hidden !== 'until-found');
  // A page that hides all of itself shows itself by script.
  if (isHidden && name !== 'html' && name !== 'body') marks.hidden = true;
  return marks;
}

function listOf(node: Element, listStyle = '', outer: Context['list']): Context['list'] {
  const { type, start, reversed } = node.attributes;
  const styled = LIST_STYLES.find(([pattern]) => pattern.test(listStyle))?.[1];
  const sample = styled ?? (node.name === 'ol' ? type || '1' : undefined);
  const first = reversed === undefined ? 1 : childElements(node, 'li').length;
  return {
    depth: (outer?.depth ?? -1) + 1,
    format: sample && formatLike(sample),
    next: integer(start) ?? first,
    step: reversed === undefined ? 1 : -1,
  };
}

function itemOf({ attributes }: Element, list: Context['list']): ParagraphRole['item'] {
  if (!list?.format) return { depth: list?.depth ?? 0 };
  const number = integer(attributes.value) ?? list.next;
  list.next = number + list.step;
  return { depth: list.depth, marker: `${formatNumber(number, list.format)}.` };
}

function holdsCells(node: Element): boolean {
  if (node.name === 'table' || node.name === 'caption' || SKIPPED.has(node.name)) return false;
  return node.name === 'td' || node.name === 'th' || childElements(node).some(holdsCells);
}

/** Reads one HTML page, and counts what it leaves out. */
export class HtmlReader {
  readonly unread: string[] = [];
  readonly styles = new StyleSheet();
  private blocks: Block[] = [];
  private inlines: Inline[] = [];

  read(root: Element): Block[] {
    for (const style of findAll(root, 'style')) {
      if (style.attributes.media !== 'print') this.styles.add(textOf(style));
    }
    return this.blocksOf(root.children, { marks: {}, role: {} });
  }

  private blocksOf(nodes: Node[], context: Context): Block[] {
    const outer = this.blocks;
    const blocks = (this.blocks = []);
    for (const node of nodes) this.visit(node, context);
    this.endParagraph(context);
    this.blocks = outer;
    return blocks;
  }

  private endParagraph({ role }: Context): void {
    if (hasContent(this.inlines)) {
      addParagraph(this.blocks, this.inlines, role);
      if (role.item) role.item.marker = '';
    }
    this.inlines = [];
  }

  private write(text: string, { marks, role }: Context): void {
    this.inlines.push({ ...marks, text: role.isCode ? text : text.replace(/[ \t\r\n\f]+/g, ' ') });
  }

  private visit(node: Node, outer: Context): void {
    if (typeof node === 'string') return this.write(node, outer);
    // MathJax keeps an equation in a script. KaTeX draws one in HTML, beside its MathML.
    if (node.attributes.type?.startsWith('math/tex')) return this.write(`$${textOf(node)}$`, outer);
    if (SKIPPED.has(node.name) || node.attributes.class === 'katex-html') return;
    const style = this.styles.styleOf(node);
    const context = { ...outer, marks: marksOf(node, style, outer.marks) };
    if (this.visitLeaf(node, context)) return;
    if (context.marks.hidden || !BLOCKS.has(node.name)) return this.visitInline(node, context);
    this.endParagraph(outer);
    const { name } = node;
    const level = name === 'title' ? 1 : Number(/^h([1-6])$/.exec(name)?.[1]);
    if (level) context.role = { ...outer.role, headingLevel: level };
    else if (name === 'pre') context.role = { isCode: true };
    else if (name === 'blockquote') context.role = { ...outer.role, isQuoted: true };
    else if (name === 'li') context.role = { item: itemOf(node, outer.list) };
    else if (name === 'ul' || name === 'ol') {
      context.list = listOf(node, style['list-style'], outer.list);
    }
    if (name === 'table' && node.attributes.role !== 'presentation') this.addTable(node, context);
    else for (const child of node.children) this.visit(child, context);
    this.endParagraph(context);
  }

  private visitInline(node: Element, context: Context): void {
    const [before, after] = node.name === 'rt' ? '()' : node.name === 'q' ? '“”' : '';
    if (before) this.write(before, context);
    for (const child of node.children) this.visit(child, context);
    if (after) this.write(after, context);
  }

  /** Reads an element whose children are not text of the page. False for any other. */
  private visitLeaf(node: Element, context: Context): boolean {
    const { name, attributes } = node;
    if (name === 'br') this.inlines.push({ ...context.marks, text: '\n' });
    else if (/^(?:\w+:)?math$/.test(name)) {
      // Pages hide the MathML beside a picture of it, for screen readers.
      this.write(mathMlEquation(node), { ...context, marks: { struck: context.marks.struck } });
    } else if (name === 'input') this.addInput(attributes, context);
    else if (name === 'select') this.addChoice(node, context);
    else if (UNREAD.has(name)) {
      this.unread.push(UNREAD.get(name)!);
      const isRepeat = attributes['aria-hidden'] === 'true';
      const labels = name === 'svg' ? findAll(node, 'text').map(textOf) : [attributes.alt ?? ''];
      if (!isRepeat && labels.join('')) this.write(` ${labels.join(' ')} `, context);
      // These two are often left open, and then hold the rest of the page.
      return name !== 'object' && name !== 'embed';
    } else return false;
    return true;
  }

  private addInput({ type = '', checked, value }: Record<string, string>, context: Context): void {
    if (/^(?:checkbox|radio)$/i.test(type)) {
      if (!context.marks.hidden) this.inlines.push({ ticked: checked !== undefined });
    } else if (value && !/^(?:hidden|password)$/i.test(type)) this.write(` ${value} `, context);
  }

  private addChoice(select: Element, context: Context): void {
    const options = findAll(select, 'option');
    const selected = options.filter(({ attributes }) => attributes.selected !== undefined);
    const hasDefault = selected.length === 0 && select.attributes.multiple === undefined;
    const shown = hasDefault ? options.slice(0, 1) : selected;
    this.write(` ${shown.map((option) => textOf(option).trim()).join(', ')} `, context);
    for (const _ of options.slice(shown.length)) this.unread.push('unselected option');
  }

  private addTable(element: Element, { marks }: Context): void {
    const table = new HtmlTable();
    this.gatherCells(element, table, { marks, role: {} }, '');
    this.endParagraph({ marks, role: {} });
    this.blocks.push(table.finish());
  }

  /** Finds cells through whatever is around them. Other content goes before the table. */
  private gatherCells(parent: Element, table: HtmlTable, outer: Context, group: string): void {
    for (const node of parent.children) {
      if (typeof node === 'string' || !holdsCells(node)) {
        this.visit(node, outer);
        continue;
      }
      const { name } = node;
      const style = this.styles.styleOf(node);
      const context = { marks: marksOf(node, style, outer.marks), role: {} };
      // A row or a cell that is not displayed takes no place either.
      if (context.marks.hidden && style.visibility !== 'hidden') this.visit(node, outer);
      else if (name === 'td' || name === 'th') {
        this.endParagraph(outer);
        table.addCell(node, this.blocksOf(node.children, context), group);
      } else {
        if (name === 'tr') table.endRow();
        this.gatherCells(node, table, context, /^t(?:head|body|foot)$/.test(name) ? name : group);
      }
    }
  }
}

export function toMarkdown(root: Element): string {
  return render(new HtmlReader().read(root)).text;
}
