// The little of CSS that changes what text means. Exports of word processors and e-books set it by
// class.
import type { Element } from '../markup.js';

type Declarations = Record<string, string>;

interface Rule {
  /** A tag name, `.class` and `#id` that an element must all have. */
  parts: string[];
  declarations: Declarations;
  /** Set if it also depends on ancestors, state or the medium, which are not checked. */
  isConditional: boolean;
}

const PROPERTY =
  /(?:^|;)\s*(display|visibility|vertical-align|text-decoration|list-style)(?:-line|-type)?\s*:([^;!]*)/gi;
const HIDING: Declarations = { display: 'none', visibility: 'hidden' };
const MAX_RULES_PER_KEY = 50;

function parseDeclarations(text: string): Declarations {
  const pairs = [...text.matchAll(PROPERTY)].map(([, name, value]) => [name, value!.trim()]);
  return Object.fromEntries(pairs.map((pair) => pair.map((word) => word!.toLowerCase())));
}

export class StyleSheet {
  private readonly rules = new Map<string, Rule[]>();

  add(css: string): void {
    const open: string[] = [];
    for (const [, text, brace] of css
      .replace(/\/\*[^]*?(?:\*\/|$)/g, '')
      .matchAll(/([^{}]*)([{}]|$)/g)) {
      if (brace === '{') open.push(text!.slice(text!.lastIndexOf(';') + 1).replace('<!--', ''));
      else this.addRule(open.pop() ?? '', parseDeclarations(text!), open.length > 0);
    }
  }

  private addRule(selectors: string, declarations: Declarations, isNested: boolean): void {
    if (Object.keys(declarations).length === 0) return;
    for (const selector of selectors.split(',').map((text) => text.trim())) {
      if (/:(?:before|after)|::/.test(selector)) continue;
      const subject = selector
        .split(/[\s>+~]+/)
        .at(-1)!
        .split(/[:[]/)[0]!;
      const parts = subject.match(/[.#]?[\w-]+/g);
      if (!parts) continue;
      const key = parts.find((part) => /^[.#]/.test(part)) ?? parts[0];
      const rules = this.rules.get(key) ?? [];
      if (rules.length === MAX_RULES_PER_KEY) continue;
      rules.push({ parts, declarations, isConditional: isNested || subject !== selector });
      this.rules.set(key, rules);
    }
  }

  /** The element's own style. A rule hides it only if no other rule might show it. */
  styleOf({ name, attributes }: Element): Declarations {
    const classes = attributes.class?.split(/\s+/) ?? [];
    const keys = new Set([name, ...classes.map((word) => `.${word}`), `#${attributes.id}`]);
    const matching = [...keys]
      .flatMap((key) => this.rules.get(key) ?? [])
      .filter(({ parts }) => parts.every((part) => keys.has(part)));
    const style: Declarations = {};
    for (const rule of matching) if (!rule.isConditional) Object.assign(style, rule.declarations);
    for (const [property, hiding] of Object.entries(HIDING)) {
      const shows = ({ parts, declarations }: Rule): boolean =>
        (declarations[property] ?? hiding) !== hiding && parts.join('') !== name;
      if (matching.some(shows)) delete style[property];
    }
    return Object.assign(style, parseDeclarations(attributes.style ?? ''));
  }
}
