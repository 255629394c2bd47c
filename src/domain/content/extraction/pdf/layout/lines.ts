import type { Inline, Marks, Run } from '../../model/document.js';
import { TICKED, UNKNOWN, UNTICKED, type Word } from '../drawing/drawing.js';
import { RIGHT_TO_LEFT } from '../drawing/fonts.js';
import { WORD_GAP } from '../drawing/show-text.js';
import { type Box, boxAround, overlapOf, splitWhere, widthOf } from '../geometry.js';
import { inLogicalOrder } from './bidi.js';

/**
 * Text on one baseline with no wide gap in it: a line of a column, or of a table's cell. Its style
 * is that of most of its text.
 */
export interface Line
  extends Box, Pick<Word, 'baseline' | 'size' | 'font' | 'angle' | 'order' | 'isMonospace'> {
  /** In the order of reading. */
  text: string;
  /** The same with its marks, if it has any. */
  inlines?: Inline[];
}

/** A line that can still be taken apart. */
export interface Phrase extends Line {
  words: Word[];
}

type Placed = Pick<Word, 'baseline' | 'size'>;

/** The narrowest gap that ends a line, in font sizes. */
const LINE_GAP = 1.2;
/** Raised and lowered text is no smaller than this share of the text that it is on. */
const MIN_SCRIPT_SCALE = 0.42;
/** Accents that TeX draws as glyphs of their own, and the combining marks that they stand for. */
const ACCENTS = '`´ˆ˜¯˘˙¨˚˝ˇ¸';
const COMBINING = '\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327';

export function isSameRow(a: Placed, b: Placed): boolean {
  const [small, large] = a.size < b.size ? [a, b] : [b, a];
  const drop = small.baseline - large.baseline;
  // Small text that is a line below display type is still close to it, by that type's size.
  const isDisplay = small.size < large.size * MIN_SCRIPT_SCALE;
  return drop > -0.6 * large.size && drop < 0.6 * (isDisplay ? small : large).size;
}

/** Joins words into lines, in the order in which they were drawn. */
export function toPhrases(words: Word[]): Phrase[] {
  let main: Word;
  let extent = { left: 0, right: 0 };
  const runs = splitWhere(words, (before, word, run) => {
    if (run.length === 1) [main, extent] = [before, { left: before.left, right: before.right }];
    const size = Math.max(main.size, word.size);
    if (word.isTurned || word.angle !== main.angle || !isSameRow(main, word)) return true;
    if (-overlapOf(extent, word) >= LINE_GAP * size) return true;
    // A cell's text may run on under the next cell, which hides it.
    const stepsBack = word.left < before.left - size && word.left > extent.left + size;
    if (stepsBack && word.size === before.size && word.text.length > 1) {
      if (!RIGHT_TO_LEFT.test(run.map(({ text }) => text).join('') + word.text)) return true;
    }
    extent.left = Math.min(extent.left, word.left);
    extent.right = Math.max(extent.right, word.right);
    const isInitial = main.size > 1.8 * word.size && main.text.length === 1;
    if (word.size > main.size || isInitial) main = word;
    return false;
  });
  return runs.map(phraseOf);
}

/** Groups what stands on the same baseline, from the top, and each row from the left. */
export function toRows<T extends Placed & Box>(items: T[]): T[][] {
  let main: T;
  return splitWhere(
    items.toSorted((a, b) => a.baseline - b.baseline),
    (before, item, row) => {
      if (row.length === 1) main = before;
      const isScript = Math.min(item.size, main.size) < 0.9 * Math.max(item.size, main.size);
      const reach = Math.min(item.size, main.size) * (isScript ? 0.8 : 0.45);
      if (item.baseline - main.baseline > reach) return true;
      if (item.size > main.size) main = item;
      return false;
    },
  ).map((row) => row.sort((a, b) => a.left - b.left));
}

function scriptOf(word: Word, base: Word | undefined): Marks['script'] {
  if (!base || word.size > base.size * 0.9 || word.size < base.size * MIN_SCRIPT_SCALE)
    return undefined;
  const rise = (base.baseline - word.baseline) / base.size;
  return rise > 0.18 ? 'super' : rise < -0.08 ? 'sub' : undefined;
}

function isSpaceBetween(before: Word, word: Word): boolean {
  const gap = -overlapOf(before, word) / Math.max(before.size, word.size);
  const later = word.order > before.order ? word : before;
  const isOverlaid = gap < -0.3 && before.text.length > 3 && word.text.length > 3;
  return gap > WORD_GAP || isOverlaid || (Boolean(later.isSpaced) && Math.abs(gap) > 0.02);
}

function toRuns(words: Word[]): Run[] {
  const runs: Run[] = [];
  let base = words[1];
  words.forEach((word, at) => {
    const [before, last] = [words[at - 1], runs.at(-1)];
    const isNear = !before || last!.script || overlapOf(before, word) > -0.5 * before.size;
    const script = isNear ? scriptOf(word, base) : undefined;
    if (!script) base = word;
    let { text } = word;
    const accent =
      before && overlapOf(before, word) > 0.2 * word.size
        ? ACCENTS.indexOf(before.text.at(-1)!)
        : -1;
    if (accent >= 0) {
      last!.text = last!.text.slice(0, -1);
      text = text[0]!.replace('ı', 'i') + COMBINING[accent] + text.slice(1);
    } else if (before && isSpaceBetween(before, word)) {
      if (last!.script && !script) text = ` ${text}`;
      else last!.text += ' ';
    }
    if (last && last.script === script && !last.struck === !word.struck) last.text += text;
    else runs.push({ text, script, struck: word.struck });
  });
  return runs;
}

/** Text with its check boxes set apart. */
function withCheckBoxes(run: Run): Inline[] {
  return run.text
    .split(/([☐☒])/)
    .map((text) =>
      text === TICKED || text === UNTICKED ? { ticked: text === TICKED } : { ...run, text },
    );
}

/** The word whose style most of the text has. Small raised text does not count. */
function mainWordOf(words: Word[]): Word {
  const [first] = words as [Word];
  if (words.every((word) => word.size === first.size && word.font === first.font)) return first;
  const weights = new Map<string, number>();
  let [main, most] = [first, 0];
  for (const word of words) {
    const style = `${word.size} ${word.font}`;
    const weight = (weights.get(style) ?? 0) + (scriptOf(word, first) ? 0 : widthOf(word));
    weights.set(style, weight);
    if (weight > most) [main, most] = [word, weight];
  }
  return main;
}

export function phraseOf(drawn: Word[]): Phrase {
  const isShuffled = drawn.some(
    (word, at) =>
      at > 0 && (word.right <= drawn[at - 1]!.left + 0.1 || RIGHT_TO_LEFT.test(word.text)),
  );
  const words = isShuffled ? drawn.toSorted((a, b) => a.left - b.left) : drawn;
  const runs = inLogicalOrder(toRuns(words));
  for (const run of runs) {
    if (run.text.includes(UNKNOWN)) run.text = run.text.replace(/\ufffd[\ufffd ]*\ufffd/g, UNKNOWN);
  }
  const text = runs.map((run) => run.text).join('');
  const isMarked = runs.some((run) => run.script || run.struck) || /[☐☒]/.test(text);
  const { baseline, size, font, angle, isMonospace } = mainWordOf(words);
  const { left, right, top, bottom } = boxAround(words);
  const inlines = isMarked ? runs.flatMap(withCheckBoxes) : undefined;
  const { order } = drawn[0]!;
  return {
    text,
    inlines,
    left,
    right,
    top,
    bottom,
    baseline,
    size,
    font,
    angle,
    order,
    isMonospace,
    words,
  };
}

export function joinPhrases(phrases: Phrase[]): Phrase {
  return phrases.length === 1 ? phrases[0]! : phraseOf(phrases.flatMap(({ words }) => words));
}

/** Lets go of the words, which take most of a page's memory. A literal takes less than a spread. */
export function toLine(phrase: Phrase): Line {
  const {
    text,
    inlines,
    left,
    right,
    top,
    bottom,
    baseline,
    size,
    font,
    angle,
    order,
    isMonospace,
  } = phrase;
  return {
    text,
    inlines,
    left,
    right,
    top,
    bottom,
    baseline,
    size,
    font,
    angle,
    order,
    isMonospace,
  };
}
