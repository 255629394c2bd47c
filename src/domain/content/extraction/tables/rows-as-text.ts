import type { ExtractedItem } from '../extracted.js';
import { textChunks } from '../extraction.js';
import type { Row } from './cells.js';
import { shownText } from './column.js';

const MAX_EMPTY_CELLS = 10;

/** Writes a line for each row. Empty cells between its values stay, to show their columns. */
export function rowsAsText(rows: Iterable<Row>): ExtractedItem[] {
  const lines = Array.from(rows, ({ cells, styles }) => {
    const texts = cells.map((cell, at) => {
      const link = styles?.[at]?.link;
      return cell === '' ? '' : ` ${shownText(cell, styles?.[at])}${link ? ` (${link})` : ''} `;
    });
    const inner = texts.slice(texts.findIndex(Boolean), texts.findLastIndex(Boolean) + 1);
    const isSparse = inner.filter((text) => text === '').length > MAX_EMPTY_CELLS;
    return (isSparse ? inner.filter(Boolean) : inner.map((text) => text || ' ')).join('|').trim();
  });
  return textChunks(lines.join('\n'), 'text/plain');
}
