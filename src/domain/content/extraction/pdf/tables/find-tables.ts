import type { Shape, Word } from '../drawing/drawing.js';
import { joinRules, type Rules } from '../drawing/rules.js';
import { type Box, byHeight, heightOf, holdsCenter, widthOf } from '../geometry.js';
import { toRegions } from '../layout/columns.js';
import { type Phrase, toPhrases } from '../layout/lines.js';
import { forEachBlock } from './aligned-blocks.js';
import { readBlock } from './aligned.js';
import { cutAtGaps, LEADER, toTextRows } from './alignment.js';
import { type DraftCell, type PageTable, toPageTable } from './cells.js';
import { findGrids } from './grids.js';
import { isFigure } from './lookalikes.js';
import { readGrid } from './ruled.js';

/** Finds a page's tables, first those with a grid of rules, and returns its other lines too. */
export function findTables(
  words: Word[],
  rules: Rules,
  shapes: Shape[],
): { tables: PageTable[]; lines: Phrase[] } {
  const tables: PageTable[] = [];
  const taken = new Set<Word>();
  const isFree = (word: Word): boolean => !taken.has(word);
  const curves = shapes.filter(
    (shape) => !shape.isRectangle && Math.min(widthOf(shape), heightOf(shape)) > 12,
  );
  const add = (cells: DraftCell[] | undefined): boolean => {
    if (!cells) return false;
    const table = toPageTable(cells);
    if (table.columns.length < 2 || isFigure(table, curves)) return false;
    tables.push(table);
    for (const { phrases } of cells)
      for (const phrase of phrases) for (const word of phrase.words) taken.add(word);
    return true;
  };

  const grids = findGrids(rules);
  const wordsBetween = byHeight(grids.length > 0 ? words : []);
  for (const grid of grids) {
    const inside = wordsBetween(grid.top, grid.bottom).filter(
      (word) => isFree(word) && holdsCenter(grid, word),
    );
    add(
      readGrid(
        grid,
        inside.sort((a, b) => a.order - b.order),
      ),
    );
  }

  const lines = toPhrases(words.filter(isFree));
  const ruledCount = tables.length;
  const dividers = withShadedRows(rules, shapes);
  for (const region of toRegions(lines.filter((line) => !line.words[0]!.isTurned))) {
    forEachBlock(toTextRows(region.flatMap(cutAtGaps)), dividers, (rows) =>
      add(readBlock(rows, dividers)),
    );
  }
  if (tables.length === ruledCount) return { tables, lines };
  const isLeader = (word: Word): boolean =>
    LEADER.test(word.text) && tables.some((table) => holdsCenter(table, word));
  return { tables, lines: toPhrases(words.filter((word) => isFree(word) && !isLeader(word))) };
}

/** The horizontal rules, and the edges of shading, which divides rows as well. */
function withShadedRows({ horizontal }: Rules, shapes: Shape[]): Rules['horizontal'] {
  const shaded = shapes.filter((shape) => shape.isRectangle && shape.isShaded);
  const edges = (key: 'top' | 'bottom'): Rules['horizontal'] =>
    joinRules(shaded.map((shape): Box => ({ ...shape, top: shape[key], bottom: shape[key] })))
      .horizontal;
  return [...horizontal, ...edges('top'), ...edges('bottom')].sort((a, b) => a.at - b.at);
}
