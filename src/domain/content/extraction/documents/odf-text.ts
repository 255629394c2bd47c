// Reads the text, lists and tables of OpenDocument, which are the same in documents and slides.
import { checkTableSize } from '../limits.js';
import { childAt, childElements, type Element, findAll, type Node, textOf } from '../markup.js';
import type { Block, Cell, Inline, Marks } from '../model/document.js';
import { mathMlEquation } from './equations.js';
import {
  addParagraph,
  type Asides,
  describePicture,
  labelled,
  type ParagraphRole,
} from './flow.js';
import { ListCounter } from './numbering.js';
import { MAX_LEVELS, type OdfStyles } from './odf-styles.js';

export interface OdfContext {
  styles: OdfStyles;
  asides: Asides;
  /** On a slide, a list counts on from one that is right above it. */
  isSlide?: boolean;
  /** The roots of embedded charts and equations, by their path. */
  objects: Map<string, Element>;
  /** The controls of forms, by their id. */
  controls: Map<string, Element>;
}

interface List {
  style: string | undefined;
  counter: ListCounter;
  depth: number;
}

/** What an element takes from those around it. */
interface Scope {
  blocks: Block[];
  marks: Marks;
  list?: List;
  /** Gives the item that the next paragraph starts or continues. */
  nextItem?: () => ParagraphRole['item'];
  /** The text of the paragraph, inside one. */
  text?: Inline[];
}

/** Deleted text, the templates of indexes, and data about the text. */
const SKIPPED =
  /^(?:text:(?:tracked-changes|.*-source|note-citation|number)|office:(?:binary-data|forms)|presentation:notes|svg:title|dc:.*|meta:.*)$/;
const CHARACTERS = new Map([['text:tab', '\t'], ['text:line-break', '\n']]); // prettier-ignore
const MAX_REPEATS = 1000;

function countOf(text: string | undefined): number {
  return Math.min(Math.max(Number.parseInt(text ?? '') || 1, 1), MAX_REPEATS);
}

function isHidden({ name, attributes }: Element): boolean {
  return (
    attributes['text:display'] === 'none' ||
    attributes['text:is-hidden'] === 'true' ||
    (name.startsWith('draw:') && attributes['draw:display'] === 'none')
  );
}

export class OdfText {
  private readonly headings = new ListCounter();
  /** Counters of lists that a later one may continue, by id and by style. */
  private readonly counters = new Map<string, ListCounter>();

  constructor(private readonly context: OdfContext) {}

  read(parent: Element, marks: Marks = {}): Block[] {
    const scope = { blocks: [], marks };
    this.visitAll(parent, scope);
    return scope.blocks;
  }

  private visitAll({ children }: Element, scope: Scope): void {
    for (const child of children) this.visit(child, scope);
  }

  private visit(node: Node, outer: Scope): void {
    const write = (text: string): void => void outer.text?.push({ ...outer.marks, text });
    if (typeof node === 'string' && !outer.text)
      return addParagraph(outer.blocks, [{ ...outer.marks, text: node }]);
    if (typeof node === 'string') return write(node.replace(/[ \t\r\n]+/g, ' '));
    const { name, attributes } = node;
    if (SKIPPED.test(name)) return;
    const marks = this.context.styles.marksOf(attributes['text:style-name'], outer.marks);
    const scope = { ...outer, marks: isHidden(node) ? { ...marks, hidden: true } : marks };
    if (name === 'text:p' || name === 'text:h') this.addParagraph(node, scope);
    else if (name === 'text:list') this.addList(node, scope);
    else if (name === 'table:table') scope.blocks.push(this.tableOf(node, scope.marks));
    else if (name === 'text:s') write(' '.repeat(countOf(attributes['text:c'])));
    else if (CHARACTERS.has(name)) write(CHARACTERS.get(name)!);
    else if (name === 'text:ruby-text') write(`(${textOf(node)})`);
    else if (name === 'text:note' || /^office(?:ooo)?:annotation$/.test(name))
      this.addNote(node, scope);
    else if (name === 'draw:control') this.addControl(attributes['draw:control'] ?? '', scope);
    else if (attributes['field:type']?.endsWith('FORMCHECKBOX')) {
      const isTicked = ({ attributes: field }: Element): boolean =>
        field['field:name'] === 'Checkbox_Checked' && field['field:value'] === 'true';
      scope.text?.push({ ...scope.marks, ticked: childElements(node).some(isTicked) });
    } else if (name === 'draw:object') this.addObject(node, scope);
    else if (name === 'svg:desc') scope.blocks.push(...describePicture(textOf(node)));
    else if (name === 'draw:text-box')
      for (const block of this.read(node, scope.marks)) scope.blocks.push(block);
    else this.visitAll(node, scope);
  }

  private addParagraph(node: Element, { blocks, marks, nextItem }: Scope): void {
    const { styles } = this.context;
    const { attributes } = node;
    const role = { ...styles.roleOf(attributes['text:style-name']), item: nextItem?.() };
    if (node.name === 'text:h') {
      const depth = Math.min(countOf(attributes['text:outline-level']), MAX_LEVELS) - 1;
      role.headingLevel = depth + 1;
      // A style that names no list, with '', is not numbered.
      const list = styles.valueOf(attributes['text:style-name'], 'style:list-style-name');
      if (!nextItem && list !== '' && attributes['text:is-list-header'] !== 'true') {
        const start = attributes['text:start-value'];
        const marker = this.headings.next(styles.outline, depth, start ? Number(start) : undefined);
        if (marker) role.item = { depth, marker };
      }
    }
    const scope = { blocks: [] as Block[], marks, text: [] };
    this.visitAll(node, scope);
    addParagraph(blocks, scope.text, role);
    for (const anchored of scope.blocks) blocks.push(anchored);
  }

  private listOf(node: Element, { list: outer, blocks }: Scope): List {
    const { attributes } = node;
    const { styles } = this.context;
    const style =
      attributes['text:style-name'] ??
      outer?.style ??
      styles.valueOf(
        findAll(node, 'text:p', 'text:h')[0]?.attributes['text:style-name'],
        'style:list-style-name',
      );
    if (outer) return { ...outer, style, depth: Math.min(outer.depth + 1, MAX_LEVELS - 1) };
    const continues = attributes['text:continue-numbering'] === 'true';
    const earlier = attributes['text:continue-list'] ?? (continues ? `style ${style}` : '');
    const isAdjacent = this.context.isSlide && blocks.at(-1)?.kind === 'item';
    const counter = this.counters.get(isAdjacent ? 'latest' : earlier) ?? new ListCounter();
    this.counters.set('latest', counter);
    this.counters.set(`style ${style}`, counter);
    if (attributes['xml:id']) this.counters.set(attributes['xml:id'], counter);
    return { style, counter, depth: 0 };
  }

  private addList(node: Element, scope: Scope): void {
    const list = this.listOf(node, scope);
    const { style, counter, depth } = list;
    const levels = this.context.styles.listLevels(style);
    for (const entry of childElements(node)) {
      const start = entry.attributes['text:start-value'];
      let isCounted = entry.name !== 'text:list-item';
      const nextItem = (): ParagraphRole['item'] => {
        if (isCounted) return { depth, marker: '' };
        isCounted = true;
        return { depth, marker: counter.next(levels, depth, start ? Number(start) : undefined) };
      };
      this.visitAll(entry, { ...scope, list, nextItem });
    }
  }

  private tableOf(table: Element, marks: Marks): Block {
    const rows: Cell[][] = [];
    let size = 0;
    for (const row of findAll(table, 'table:table-row')) {
      const cells = childElements(row, 'table:table-cell').flatMap((source) => {
        const { attributes } = source;
        const repeats = countOf(attributes['table:number-columns-repeated']);
        checkTableSize((size += repeats));
        return Array<Cell>(repeats).fill({
          blocks: this.read(source, marks),
          colSpan: countOf(attributes['table:number-columns-spanned']),
          rowSpan: countOf(attributes['table:number-rows-spanned']),
        });
      });
      const isEmpty = cells.every(({ blocks }) => blocks.length === 0);
      const repeats = isEmpty ? 1 : countOf(row.attributes['table:number-rows-repeated']);
      checkTableSize((size += cells.length * (repeats - 1)));
      rows.push(...Array<Cell[]>(repeats).fill(cells));
    }
    const header = childElements(childAt(table, 'table:table-header-rows'));
    return { kind: 'table', rows, headerRows: header.length || undefined };
  }

  private addNote(note: Element, { text, marks }: Scope): void {
    const blocks = this.read(note, { hidden: marks.hidden });
    const author = textOf(childAt(note, 'dc:creator'));
    const mark =
      note.name === 'text:note'
        ? this.context.asides.addNote(
            'footnote',
            blocks,
            textOf(childAt(note, 'text:note-citation')),
          )
        : this.context.asides.addNote('comment', labelled(author && `${author}:`, blocks));
    text?.push({ text: mark, hidden: marks.hidden });
  }

  private addControl(id: string, { text, blocks, marks }: Scope): void {
    const control = this.context.controls.get(id);
    if (!control) return;
    const of = (name: string, { attributes } = control): string | undefined =>
      attributes[`form:current-${name}`] ?? attributes[`form:${name}`];
    const isBox = /^form:(?:checkbox|radio)$/.test(control.name);
    const chosen = childElements(control, 'form:option').filter(
      (option) => of('selected', option) === 'true',
    );
    const words = [control, ...chosen].map((part) => of('label', part));
    const inlines: Inline[] = [
      isBox ? { ...marks, ticked: of('state') === 'checked' || of('selected') === 'true' } : '',
      { ...marks, text: ` ${[...words, isBox ? '' : of('value')].join(' ')} ` },
    ];
    if (text) text.push(...inlines);
    else addParagraph(blocks, inlines);
  }

  private addObject(node: Element, { text, blocks, marks }: Scope): void {
    const path = (node.attributes['xlink:href'] ?? '').replace(/^\.\/|\/$/g, '');
    const root = this.context.objects.get(path) ?? childElements(node)[0];
    if (root?.name.endsWith('math')) {
      const equation = { ...marks, text: mathMlEquation(root) };
      if (text) text.push(equation);
      else addParagraph(blocks, [equation]);
    } else if (root) {
      const [chart] = findAll(root, 'chart:chart');
      if (!chart) return;
      // These hold the addresses of the cells that the values came from.
      for (const source of findAll(chart, 'draw:g')) source.children = [];
      blocks.push(...labelled('Chart:', this.read(chart, marks)));
    }
  }
}
