// The styles and list definitions of a DOCX file.
import { type ParagraphRole, roleOfStyle } from '../documents/flow.js';
import type { ListLevel } from '../documents/numbering.js';
import { symbolText } from '../documents/symbols.js';
import { childAt, childElements, type Element, findAll } from '../markup.js';
import type { Marks } from '../model/document.js';
import { type WordList, WordLists } from './lists.js';

const MAX_STYLE_CHAIN = 20;
const BODY_OUTLINE_LEVEL = 9;

export function valueAt(parent: Element | undefined, ...path: string[]): string | undefined {
  return childAt(parent, ...path)?.attributes['w:val'];
}

export function isOn(property: Element | undefined): boolean {
  return property !== undefined && !/^(?:0|false|off)$/.test(property.attributes['w:val'] ?? '');
}

/** The nearest setting of a property, among sets of properties that are ordered nearest first. */
function nearest(sets: (Element | undefined)[], ...path: string[]): Element | undefined {
  for (const set of sets) {
    const property = childAt(set, ...path);
    if (property) return property;
  }
  return undefined;
}

function levelOf(level: Element): ListLevel {
  const format = findAll(level, 'w:numFmt').at(-1)?.attributes['w:val'] ?? 'decimal';
  const template = valueAt(level, 'w:lvlText') ?? '';
  const font = childAt(level, 'w:rPr', 'w:rFonts')?.attributes['w:ascii'];
  const restart = valueAt(level, 'w:lvlRestart');
  return {
    start: Number(valueAt(level, 'w:start')) || 0,
    format,
    template: format === 'bullet' ? symbolText(template, font) : template,
    isLegal: isOn(childAt(level, 'w:isLgl')),
    restartsBelow: restart === undefined ? undefined : Number(restart),
  };
}

export class DocxStyles {
  private readonly styles: Map<string | undefined, Element>;
  private readonly lists: WordLists;
  /** The depth that a list gives to paragraphs of a style, by the ids of both. */
  private readonly styleDepths = new Map<string, number>();

  constructor(styles: Element | undefined, numbering: Element | undefined) {
    const all = childElements(styles, 'w:style');
    this.styles = new Map(all.map((style) => [style.attributes['w:styleId'] ?? '', style]));
    const definitions = childElements(numbering, 'w:abstractNum');
    const byId = new Map(definitions.map((one) => [one.attributes['w:abstractNumId'], one]));
    const byStyle = new Map(definitions.map((one) => [valueAt(one, 'w:styleLink') ?? '', one]));
    const lists = childElements(numbering, 'w:num').map((use): [string, WordList] => {
      const named = byId.get(valueAt(use, 'w:abstractNumId'));
      const link = valueAt(named, 'w:numStyleLink');
      const id = use.attributes['w:numId'] ?? '';
      return [id, this.listOf(id, use, (link && byStyle.get(link)) || named)];
    });
    this.lists = new WordLists(new Map(lists));
  }

  private listOf(id: string, use: Element, definition: Element | undefined): WordList {
    const definitionId = definition?.attributes['w:abstractNumId'] ?? '';
    const list: WordList = { definitionId, levels: [], restarts: new Map() };
    const depthOf = ({ attributes }: Element): number => Number(attributes['w:ilvl']) & 0xf;
    for (const level of [...childElements(definition, 'w:lvl'), ...findAll(use, 'w:lvl')]) {
      list.levels[depthOf(level)] = levelOf(level);
      const style = valueAt(level, 'w:pStyle');
      if (style) this.styleDepths.set(`${id} ${style}`, depthOf(level));
    }
    for (const override of childElements(use, 'w:lvlOverride')) {
      const start = valueAt(override, 'w:startOverride');
      if (start !== undefined) list.restarts.set(depthOf(override), Number(start) || 0);
    }
    return list;
  }

  /** A style and those that it is based on. */
  private chainOf(id: string | undefined): Element[] {
    const chain: Element[] = [];
    for (let style = this.styles.get(id); style && chain.length < MAX_STYLE_CHAIN;) {
      chain.push(style);
      style = this.styles.get(valueAt(style, 'w:basedOn'));
    }
    return chain;
  }

  /** The marks and the font of a run with these properties, in a paragraph of a style. */
  formatOf(
    own: Element | undefined,
    paragraphStyle: string | undefined,
  ): Marks & { font?: string } {
    const styles = [...this.chainOf(valueAt(own, 'w:rStyle')), ...this.chainOf(paragraphStyle)];
    const sets = [own, ...styles.map((style) => childAt(style, 'w:rPr'))];
    const alignment = valueAt(nearest(sets, 'w:vertAlign'));
    return {
      script: alignment === 'superscript' ? 'super' : alignment === 'subscript' ? 'sub' : undefined,
      struck: isOn(nearest(sets, 'w:strike')) || isOn(nearest(sets, 'w:dstrike')),
      hidden: isOn(nearest(sets, 'w:vanish')),
      font: nearest(sets, 'w:rFonts')?.attributes['w:ascii'],
    };
  }

  /** What a paragraph with these properties is. It takes the next number of its list. */
  nextRole(own: Element | undefined): ParagraphRole {
    const id = valueAt(own, 'w:pStyle');
    const chain = this.chainOf(id);
    const sets = [own, ...chain.map((style) => childAt(style, 'w:pPr'))];
    const role = roleOfStyle(valueAt(chain[0], 'w:name') ?? id ?? '');
    const outline = Number(valueAt(nearest(sets, 'w:outlineLvl')) ?? BODY_OUTLINE_LEVEL);
    if (outline < BODY_OUTLINE_LEVEL) role.headingLevel ??= outline + 1;
    const listId = valueAt(nearest(sets, 'w:numPr', 'w:numId')) ?? '';
    const depth =
      valueAt(own, 'w:numPr', 'w:ilvl') ??
      this.styleDepths.get(`${listId} ${id}`) ??
      valueAt(nearest(sets, 'w:numPr', 'w:ilvl'));
    return { ...role, item: this.lists.nextItem(listId, Number(depth)) };
  }
}
