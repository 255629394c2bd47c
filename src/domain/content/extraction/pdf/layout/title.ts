// A page's title is often drawn last, and would then head the page that follows.
import { type Box, boxAround, centerOf, heightOf, middleOf } from '../geometry.js';
import { isRightToLeft } from './bidi.js';
import { type Line, toRows } from './lines.js';

/** The rows of a running head, which may stand above a title. */
const MAX_ROWS_ABOVE = 1;
/** The share of a page's content, from its end, that may be a footer. */
const FOOTER = 0.06;

/** The largest text, if it stands at the top and is not over a later column. */
function findTitle(lines: Line[], tables: Box[], bodySize: number): Box | undefined {
  const size = lines.reduce((largest, line) => Math.max(largest, line.size), 0);
  const title = lines.filter((line) => line.size === size);
  const text = title.map((line) => line.text).join(' ');
  if (size < 1.3 * bodySize || title.length > 3 || !/\p{L}{2}/u.test(text)) return undefined;
  const [own, content] = [boxAround(title), boxAround([...lines, ...tables])];
  const isAtTop =
    heightOf(own) < 1.5 * size * title.length &&
    toRows(lines.filter((line) => line.baseline < own.top)).length <= MAX_ROWS_ABOVE &&
    tables.every((table) => table.top > own.top);
  const indent = isRightToLeft(text) ? content.right - own.right : own.left - content.left;
  const isOverAll = own.left < centerOf(content) && own.right > centerOf(content);
  return isAtTop && (indent < 2 * size || isOverAll) ? own : undefined;
}

/** Moves the title's rows before the text that stands below them. */
export function withTitleFirst(lines: Line[], tables: Box[], bodySize: number): Line[] {
  const title = findTitle(lines, tables, bodySize);
  if (!title) return lines;
  const content = boxAround(lines);
  const footer = content.bottom - FOOTER * heightOf(content);
  const start = lines.findIndex((line) => line.top > title.bottom && line.bottom < footer);
  if (start < 0) return lines;
  const isTitle = (line: Line): boolean =>
    middleOf(line) > title.top && middleOf(line) < title.bottom && line.size >= 1.3 * bodySize;
  const rest = lines.slice(start);
  return [
    ...lines.slice(0, start),
    ...rest.filter(isTitle),
    ...rest.filter((line) => !isTitle(line)),
  ];
}
