// Writes equations as LaTeX, with their symbols left as Unicode.
import { childElements, type Element, findAll, textOf } from '../markup.js';

const ACCENTS = new Map([
  ['hat', /[\u0302^ˆ]/],
  ['tilde', /[\u0303~˜]/],
  ['bar', /[\u0304\u0305¯‾]/],
  ['dot', /[\u0307˙]/],
  ['ddot', /[\u0308¨]/],
  ['vec', /[\u20d7→]/],
].map(([name, pattern]) => [pattern as RegExp, name as string])); // prettier-ignore

function script(sign: '_' | '^', text: string | undefined): string {
  if (!text) return '';
  return text.length === 1 ? sign + text : `${sign}{${text}}`;
}

/** A base with what is below and above it. `x^2` before a digit must not read as `x^23`. */
function scripted(base = '', below?: string, above?: string): string {
  const grouped = /^[^([|].*[-+−=/ ]/.test(base) ? `{${base}}` : base;
  return `${grouped}${script('_', below)}${script('^', above)} `;
}

function accented(base: string, accent: string): string {
  const name = [...ACCENTS].find(([pattern]) => accent.length === 1 && pattern.test(accent))?.[1];
  return name ? `\\${name}{${base}}` : `\\overset{${accent}}{${base}}`;
}

const root = (base = '', degree = ''): string => `\\sqrt${degree && `[${degree}]`}{${base}}`;
const fraction = (above = '', below = '', hasBar = true): string =>
  hasBar ? `\\frac{${above}}{${below}}` : `{${above} \\atop ${below}}`;
const matrix = (rows: string[][]): string =>
  `\\begin{matrix} ${rows.map((cells) => cells.join(' & ')).join(' \\\\ ')} \\end{matrix}`;

function inDollars(latex: string): string {
  const text = latex
    .replace(/[\u2061-\u2064\u200b]/g, '')
    // Search and readers know x, but not the italic 𝑥.
    .replace(/[\u{1d400}-\u{1d7ff}]/gu, (letter) => letter.normalize('NFKC'))
    .replace(/\s+/g, ' ')
    .replace(/ (?=[)\]},+=-])(?<=[_^]\S |\} )/g, '')
    .trim();
  return text && `$${text}$`;
}

function officeMath(node: Element | undefined): string {
  if (!node || node.name.endsWith('Pr') || node.name === 'w:del') return '';
  const all = (name: string, parent = node): string[] =>
    childElements(parent, `m:${name}`).map((child) => officeMath(child).trim());
  const part = (name: string): string => all(name)[0] ?? '';
  const option = (name: string): string | undefined =>
    childElements(childElements(node, `${node.name}Pr`)[0], `m:${name}`)[0]?.attributes['m:val'];
  switch (node.name) {
    case 'm:t':
    case 'w:t':
      return textOf(node);
    case 'm:f':
      return fraction(part('num'), part('den'), option('type') !== 'noBar');
    case 'm:sSup':
    case 'm:sSub':
    case 'm:sSubSup':
      return scripted(part('e'), part('sub'), part('sup'));
    case 'm:sPre':
      return scripted('{}', part('sub'), part('sup')) + part('e');
    case 'm:limLow':
      return scripted(part('e'), part('lim'));
    case 'm:limUpp':
      return scripted(part('e'), '', part('lim'));
    case 'm:nary':
      return scripted(option('chr') ?? '∫', part('sub'), part('sup')) + part('e');
    case 'm:rad':
      return root(part('e'), part('deg'));
    case 'm:d':
      return `${option('begChr') ?? '('}${all('e').join(option('sepChr') ?? '|')}${option('endChr') ?? ')'}`;
    case 'm:func':
      return ` ${part('fName')} ${part('e')}`;
    case 'm:acc':
      return accented(part('e'), option('chr') ?? '^');
    case 'm:bar':
      return `\\${option('pos') === 'top' ? 'overline' : 'underline'}{${part('e')}}`;
    case 'm:m':
      return matrix(childElements(node, 'm:mr').map((row) => all('e', row)));
    case 'm:eqArr':
      return all('e').join(' \\\\ ');
    default:
      return childElements(node).map(officeMath).join('');
  }
}

/** An `m:oMath` element of Word or PowerPoint. */
export function officeEquation(math: Element): string {
  return inDollars(officeMath(math));
}

function mathMl(node: Element): string {
  const name = node.name.replace(/^\w+:/, '');
  if (/^(?:annotation|mphantom)/.test(name)) return '';
  if (name === 'mtable') {
    return matrix(childElements(node).map((row) => childElements(row).map(mathMl)));
  }
  const children = childElements(node).map(mathMl);
  const [first = '', second = '', third] = children.map((child) => child.trim());
  const { open = '(', close = ')', separators = ',', linethickness } = node.attributes;
  switch (name) {
    case 'mfrac':
      return fraction(first, second, Number.parseFloat(linethickness ?? '1') !== 0);
    case 'msup':
      return scripted(first, '', second);
    case 'mover':
      return accented(first, second);
    case 'msub':
    case 'munder':
    case 'msubsup':
    case 'munderover':
      return scripted(first, second, third);
    case 'msqrt':
      return root(children.join(''));
    case 'mroot':
      return root(first, second);
    case 'mfenced':
      return open + children.join(separators.slice(0, 1)) + close;
    case 'mspace':
      return ' ';
    default:
      if (children.length > 0) return children.join('');
      return /^\p{L}{2}/u.test(textOf(node).trim()) ? ` ${textOf(node)} ` : textOf(node).trim();
  }
}

/** A MathML `math` element. The LaTeX that it was made from is taken where it is included. */
export function mathMlEquation(math: Element): string {
  const source = findAll(math, 'annotation').find(
    ({ attributes }) => attributes.encoding === 'application/x-tex',
  );
  return source ? `$${textOf(source).replace(/\s+/g, ' ').trim()}$` : inDollars(mathMl(math));
}
