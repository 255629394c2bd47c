// Undoes the markup with which documentation generators lay code out.
import { lengthOf, type PageDocument, type PageElement } from './dom.js';

/** As Pygments, Chroma, Rouge, Doxygen and Expressive Code name them. */
const NUMBERS_COLUMN = 'td:is(.linenos, .rouge-gutter, .gutter, .lntd:has(.lnt)):has(pre)';
const NUMBERS_IN_LINE = ':is(pre, .fragment) :is(.linenos, .lineno, .ln, .gutter)';

function isNumbers({ textContent }: PageElement): boolean {
  return /^[\d\s]*$/.test(textContent);
}

/** Replaces a block whose lines are elements. */
function joinLines(document: PageDocument, block: PageElement, lines: PageElement[]): void {
  const pre = document.createElement('pre');
  pre.textContent = lines.map(({ textContent }) => textContent.replace(/\n$/, '')).join('\n');
  block.replaceWith(pre);
}

/** Leaves each block of code as a `pre` with one line of text for each line, and no line numbers. */
export function simplifyCodeBlocks(document: PageDocument): void {
  const all = (selector: string): PageElement[] => document.body.querySelectorAll(selector);
  for (const column of all(NUMBERS_COLUMN).filter(isNumbers)) {
    const table = column.closest('table');
    column.remove();
    // The table only set the numbers beside the code.
    table?.setAttribute('role', 'presentation');
  }
  for (const element of [...all(NUMBERS_IN_LINE).filter(isNumbers), ...all('pre input')]) {
    element.remove();
  }
  for (const pre of all('pre:has(div)')) {
    const lines = pre.querySelectorAll('div:not(:has(div))');
    const isAllLines = lines.reduce((sum, line) => sum + lengthOf(line), 0) === lengthOf(pre);
    if (isAllLines && !pre.querySelector('br:not(:last-child)')) joinLines(document, pre, lines);
  }
  // Doxygen writes no `pre`, and puts its tooltips after the lines.
  for (const block of all('div.fragment:has(> div.line)')) {
    joinLines(document, block, block.querySelectorAll('div.line'));
  }
  // Variants of one example in Node.js's docs, between which a checkbox switches.
  for (const code of all('pre > code.mjs + code.cjs, pre > code.cjs + code.mjs'))
    code.before('\n\n');
}
