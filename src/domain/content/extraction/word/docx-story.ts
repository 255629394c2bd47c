// Reads a story of a DOCX file: its body, a note, or a page's header or footer.
import { graphicIdOf } from '../documents/drawings.js';
import { officeEquation } from '../documents/equations.js';
import { addParagraph, describePicture } from '../documents/flow.js';
import { shownChildren } from '../documents/office-package.js';
import { symbolText } from '../documents/symbols.js';
import { childAt, childElements, type Element, findAll, textOf } from '../markup.js';
import { type Block, type Inline, type Marks, paragraph } from '../model/document.js';
import { type DocxStyles, isOn, valueAt } from './docx-styles.js';
import { Fields, type FormValue } from './fields.js';
import { mergeCells, type StoredCell, type StoredRow } from './tables.js';

export interface StoryContext {
  styles: DocxStyles;
  graphics: Map<string, Block[]>;
  unread: string[];
  /** Reads the note that an element refers to, and returns its mark. */
  addNote(reference: Element, ownMark: string): string;
}

/** A paragraph that is being read. */
interface Line {
  style: string | undefined;
  text: Inline[];
  /** Text boxes and charts that are anchored in it, and follow it. */
  anchored: Block[];
}

const CHARACTERS = new Map([
  ['w:tab', '\t'],
  ['w:ptab', '\t'],
  ['w:br', '\n'],
  ['w:cr', '\n'],
  ['w:noBreakHyphen', '-'],
]);

function formValueOf(data: Element | undefined): FormValue | undefined {
  const box = childAt(data, 'w:checkBox');
  if (box) return { ticked: isOn(childAt(box, 'w:checked') ?? childAt(box, 'w:default')) };
  const list = childAt(data, 'w:ddList');
  const chosen = Number(valueAt(list, 'w:result') ?? valueAt(list, 'w:default') ?? 0);
  return list && { text: valueAt(childElements(list, 'w:listEntry')[chosen]) ?? '' };
}

export class DocxStory {
  private readonly fields: Fields;

  constructor(private readonly context: StoryContext) {
    this.fields = new Fields(context.unread);
  }

  read(parent: Element, blocks: Block[] = []): Block[] {
    for (const node of shownChildren(parent)) {
      if (node.name === 'w:p') this.addParagraph(node, blocks);
      else if (node.name === 'w:tbl') blocks.push(this.tableOf(node));
      else if (node.name === 'm:oMath') blocks.push(paragraph(officeEquation(node)));
      else if (node.name === 'w:del' || node.name === 'w:moveFrom') this.skip(node);
      else if (!node.name.endsWith('Pr')) this.read(node, blocks);
    }
    return blocks;
  }

  private skip(removed: Element): void {
    if (removed.name !== 'w:moveFrom') this.context.unread.push('tracked deletion');
  }

  private addParagraph(node: Element, blocks: Block[]): void {
    const properties = childAt(node, 'w:pPr');
    const line: Line = { style: valueAt(properties, 'w:pStyle'), text: [], anchored: [] };
    this.addInlines(node, line);
    // A paragraph whose end is deleted or hidden takes no number.
    const end = childAt(properties, 'w:rPr');
    const isGone =
      childAt(end, 'w:del') ?? childAt(end, 'w:moveFrom') ?? isOn(childAt(end, 'w:vanish'));
    const isShown = line.text.some((inline) => typeof inline !== 'string' && !inline.hidden);
    addParagraph(
      blocks,
      line.text,
      isGone && !isShown ? {} : this.context.styles.nextRole(properties),
    );
    for (const block of line.anchored) blocks.push(block);
  }

  private addInlines(parent: Element, line: Line): void {
    for (const node of shownChildren(parent)) {
      const box = node.name === 'w:sdt' && childAt(node, 'w:sdtPr', 'w14:checkbox');
      if (box) {
        const state = childAt(box, 'w14:checked');
        line.text.push({
          ticked: !!state && /^(?:1|true)$/.test(state.attributes['w14:val'] ?? '1'),
        });
      } else if (node.name === 'w:r') this.addRun(node, line);
      else if (node.name === 'm:oMath') {
        line.text.push({ text: officeEquation(node) }, parent.name === 'm:oMathPara' ? '\n' : '');
      } else if (node.name === 'w:del' || node.name === 'w:moveFrom') this.skip(node);
      else if (node.name === 'w:fldSimple') {
        this.fields.begin();
        this.fields.shows(node.attributes['w:instr'] ?? '');
        this.fields.separate();
        this.addInlines(node, line);
        line.text.push(...this.fields.end({}));
      } else if (!node.name.endsWith('Pr')) this.addInlines(node, line);
    }
  }

  private addRun(run: Element, line: Line): void {
    const { font, ...marks } = this.context.styles.formatOf(childAt(run, 'w:rPr'), line.style);
    const write = (text: string): void => {
      if (this.fields.shows(text)) line.text.push({ ...marks, text });
    };
    for (const node of childElements(run)) {
      const { name, attributes } = node;
      if (name === 'w:t') write(symbolText(textOf(node).replace(/[\r\n]/g, ' '), font));
      else if (name === 'w:instrText') this.fields.shows(textOf(node));
      else if (CHARACTERS.has(name)) write(CHARACTERS.get(name)!);
      else if (name === 'w:sym') {
        const code = Number.parseInt(attributes['w:char'] ?? '', 16);
        write(symbolText(String.fromCharCode(code), attributes['w:font']));
      } else if (name === 'w:fldChar') this.addFieldMark(node, line, marks);
      else if (name === 'w:ruby') {
        for (const base of childElements(node, 'w:rubyBase')) this.addInlines(base, line);
        const reading = childElements(node, 'w:rt').flatMap((part) => findAll(part, 'w:t'));
        write(`(${reading.map(textOf).join('')})`);
      } else if (/^w:(?:footnote|endnote|comment)Reference$/.test(name)) {
        const hasOwnMark = /^(?:1|true)$/.test(attributes['w:customMarkFollows'] ?? '');
        const ownMark = hasOwnMark ? textOf(childAt(run, 'w:t')) || '*' : '';
        line.text.push(this.context.addNote(node, ownMark));
        if (hasOwnMark) return;
      } else if (name !== 'w:rPr' && !marks.hidden) this.addDrawing(node, line);
    }
  }

  private addFieldMark(mark: Element, line: Line, marks: Marks): void {
    const type = mark.attributes['w:fldCharType'];
    if (type === 'begin') this.fields.begin(formValueOf(childAt(mark, 'w:ffData')));
    else if (type === 'separate') this.fields.separate();
    else line.text.push(...this.fields.end(marks));
  }

  private addDrawing(node: Element, line: Line): void {
    const { name, attributes } = node;
    const id = graphicIdOf(node);
    if (id !== undefined) line.anchored.push(...(this.context.graphics.get(id) ?? []));
    else if (name === 'w:txbxContent') new DocxStory(this.context).read(node, line.anchored);
    else if (name === 'wp:docPr') line.anchored.push(...describePicture(attributes.descr));
    else if (name === 'v:textpath') addParagraph(line.anchored, [attributes.string ?? '']);
    else if (name === 'w:t') line.text.push(textOf(node));
    else if (name === 'w:control') this.context.unread.push('form control');
    else if (name === 'w16se:symEx') {
      line.text.push(
        String.fromCodePoint(Number.parseInt(attributes['w16se:char'] ?? '', 16) || 0),
      );
    } else for (const child of shownChildren(node)) this.addDrawing(child, line);
  }

  private cellOf(cell: Element): StoredCell {
    const properties = childAt(cell, 'w:tcPr');
    const continues = (name: string): boolean =>
      childAt(properties, name) !== undefined && valueAt(properties, name) !== 'restart';
    return {
      blocks: this.read(cell),
      width: Number(valueAt(properties, 'w:gridSpan')) || 1,
      continuesAbove: continues('w:vMerge'),
      continuesLeft: continues('w:hMerge'),
    };
  }

  private tableOf(table: Element): Block {
    const rows = findAll(table, 'w:tr').flatMap((row): StoredRow[] => {
      const properties = childAt(row, 'w:trPr');
      if (childAt(properties, 'w:del')) {
        this.skip(row);
        return [];
      }
      const cells = findAll(row, 'w:tc').map((cell) => this.cellOf(cell));
      const skipped = Number(valueAt(properties, 'w:gridBefore'));
      if (skipped > 0) cells.unshift({ blocks: [], width: skipped });
      return [{ cells, isHeader: isOn(childAt(properties, 'w:tblHeader')) }];
    });
    return mergeCells(rows);
  }
}
