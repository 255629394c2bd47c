// The styles of an OpenDocument file, as far as they change what its text means.
import { childAt, childElements, type Element, findAll } from '../markup.js';
import type { Marks } from '../model/document.js';
import { type ParagraphRole, roleOfStyle } from './flow.js';
import { formatLike, type ListLevel } from './numbering.js';

const MAX_STYLE_CHAIN = 20;
export const MAX_LEVELS = 9;

function levelOf({ name, attributes }: Element, depth: number): ListLevel {
  const shown = Math.min(Number(attributes['text:display-levels']) || 1, depth + 1);
  const numbers = Array.from({ length: shown }, (_, at) => `%${depth + 2 - shown + at}`).join('.');
  const { 'style:num-prefix': prefix = '', 'style:num-suffix': suffix = '' } = attributes;
  const isBullet = /(?:bullet|image)$/.test(name);
  const format = isBullet ? 'bullet' : formatLike(attributes['style:num-format'] ?? '');
  const template = attributes['loext:num-list-format']?.replace(/(%\d)%/g, '$1');
  return {
    start: Number(attributes['text:start-value'] ?? 1),
    format,
    template: template ?? (format === 'none' ? '' : prefix + numbers + suffix),
  };
}

function levelsOf(style: Element | undefined): ListLevel[] {
  const levels: ListLevel[] = [];
  for (const level of childElements(style)) {
    const depth = Number(level.attributes['text:level']) - 1;
    if (depth >= 0 && depth < MAX_LEVELS) levels[depth] = levelOf(level, depth);
  }
  return levels;
}

export class OdfStyles {
  private readonly styles = new Map<string | undefined, Element>();
  private readonly lists = new Map<string | undefined, ListLevel[]>();
  /** The numbering of headings. */
  readonly outline: ListLevel[];

  /** Of two styles with one name, that of the later root counts. */
  constructor(roots: Element[]) {
    const all = (name: string): Element[] => roots.flatMap((root) => findAll(root, name));
    const nameOf = (style: Element): string => style.attributes['style:name'] ?? '';
    for (const style of all('style:style')) this.styles.set(nameOf(style), style);
    for (const style of all('text:list-style')) this.lists.set(nameOf(style), levelsOf(style));
    this.outline = levelsOf(all('text:outline-style')[0]);
  }

  private chainOf(name: string | undefined): Element[] {
    const chain: Element[] = [];
    for (let style = this.styles.get(name); style && chain.length < MAX_STYLE_CHAIN;) {
      chain.push(style);
      style = this.styles.get(style.attributes['style:parent-style-name']);
    }
    return chain;
  }

  /** The nearest value of an attribute of the style, or of one of its sets of properties. */
  valueOf(name: string | undefined, attribute: string, set?: string): string | undefined {
    return this.chainOf(name)
      .map((style) => (set ? childAt(style, set) : style)?.attributes[attribute])
      .find((value) => value !== undefined);
  }

  marksOf(name: string | undefined, outer: Marks): Marks {
    const property = (attribute: string): string | undefined =>
      this.valueOf(name, attribute, 'style:text-properties');
    const marks = { ...outer };
    const position = property('style:text-position');
    if (position) {
      const offset = Number.parseFloat(position.replace('super', '1').replace('sub', '-1'));
      marks.script = offset > 0 ? 'super' : offset < 0 ? 'sub' : undefined;
    }
    const line = property('style:text-line-through-style');
    if (line) marks.struck = line !== 'none';
    if (property('text:display') === 'none') marks.hidden = true;
    return marks;
  }

  roleOf(name = ''): ParagraphRole {
    const parent = this.styles.get(name)?.attributes['style:parent-style-name'];
    const isAutomatic = /^P\d+$/.test(name);
    return roleOfStyle(((isAutomatic && parent) || name).replaceAll('_20_', ' '));
  }

  listLevels(name: string | undefined): ListLevel[] {
    return this.lists.get(name) ?? [];
  }
}
