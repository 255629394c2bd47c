import { formatNumber } from './numbering.js';

const FORMATS: [prefix: string, format: string][] = [
  ['alphaLc', 'lowerLetter'],
  ['alphaUc', 'upperLetter'],
  ['romanLc', 'lowerRoman'],
  ['romanUc', 'upperRoman'],
  ['circleNum', 'decimalEnclosedCircle'],
  ['ea1', 'chineseCounting'],
];

export interface AutoNumber {
  /** PowerPoint's name for it, such as `alphaLcParenR`. */
  scheme: string;
  start: number;
}

/** Numbers the paragraphs of one text box. Any other paragraph at its depth ends a sequence. */
export class SlideNumbering {
  private readonly sequences: ((AutoNumber & { number: number }) | undefined)[] = [];

  next(depth: number, auto?: AutoNumber): string | undefined {
    const last = this.sequences[depth];
    this.sequences.length = depth;
    if (!auto) return undefined;
    const { scheme, start } = auto;
    const number = last?.scheme === scheme && last.start === start ? last.number + 1 : start;
    this.sequences[depth] = { ...auto, number };
    const format = FORMATS.find(([prefix]) => scheme.startsWith(prefix))?.[1] ?? 'decimal';
    const text = formatNumber(number, format);
    if (scheme.endsWith('ParenBoth')) return `(${text})`;
    return scheme.endsWith('Plain') ? text : `${text}${scheme.endsWith('ParenR') ? ')' : '.'}`;
  }
}
