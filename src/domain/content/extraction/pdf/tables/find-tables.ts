import { groupBy } from '../../../../../common/collections.js';
import type { Shape, Word } from '../drawing/drawing.js';
import { joinRules, type Rule, type Rules } from '../drawing/rules.js';
import { type Box, byHeight, heightOf, holdsCenter, middleOf, widthOf } from '../geometry.js';
import { toRegions } from '../layout/columns.js';
import { type Phrase, toPhrases } from '../layout/lines.js';
import { forEachBlock } from './aligned-blocks.js';
import { readBlock } from './aligned.js';
import { cutAtGaps, LEADER, toTextRows } from './alignment.js';
import { type DraftCell, type PageTable, toPageTable } from './cells.js';
import { findGrids, type Grid } from './grids.js';
import { hasCrowdedCell, isFigure, isIrregular } from './lookalikes.js';
import { findPanels, turnOf } from './panels.js';
import { readGrid } from './ruled.js';

/** A rule as a typewriter draws it. */
const TYPED_RULE = /^[-=–—─]{4,}$/;

interface Content {
  tables: PageTable[];
  /** The text outside them. */
  lines: Phrase[];
  panels?: Box[];
}

/** Finds a page's tables, in each of its panels by itself, and returns its other lines too. */
export function findTables(words: Word[], rules: Rules, shapes: Shape[]): Content {
  const grids = findGrids(rules);
  const curves = shapes.filter(
    (shape) => !shape.isRectangle && Math.min(widthOf(shape), heightOf(shape)) > 12,
  );
  const dividers = withShadedRows(rules, shapes);
  // Only a grid that takes much of the page can hold panels, and it comes last.
  const frame = grids.at(-1);
  const panels = frame ? findPanels(frame, words, curves) : [];
  if (panels.length === 0) return readArea(words, grids, dividers, curves);
  const areas = [...groupBy(words, (word) => turnOf(word, panels)).values()].map((own) =>
    readArea(own, grids.slice(0, -1), dividers, curves),
  );
  return {
    tables: areas.flatMap((area) => area.tables),
    lines: areas.flatMap((area) => area.lines),
    panels,
  };
}

/** Tables with a grid of rules are found first. */
function readArea(words: Word[], grids: Grid[], drawn: Rule[], curves: Box[]): Content {
  const tables: PageTable[] = [];
  const taken = new Set<Word>();
  const isFree = (word: Word): boolean => !taken.has(word);
  const add = (cells: DraftCell[] | undefined): boolean => {
    if (!cells) return false;
    const table = toPageTable(cells);
    if (table.columns.length < 2 || isFigure(table, curves)) return false;
    tables.push({ ...table, isDoubtful: hasCrowdedCell(cells) });
    for (const { phrases } of cells)
      for (const phrase of phrases) for (const word of phrase.words) taken.add(word);
    return true;
  };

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
  const isTyped = ({ text }: { text: string }): boolean => TYPED_RULE.test(text);
  const typed = words
    .filter(isTyped)
    .map((word): Rule => ({ at: middleOf(word), from: word.left, to: word.right }));
  const dividers = [...drawn, ...typed].sort((a, b) => a.at - b.at);
  const level = lines.filter((line) => !line.words[0]!.isTurned && !line.words.every(isTyped));
  for (const region of toRegions(level)) {
    forEachBlock(toTextRows(region.flatMap(cutAtGaps)), dividers, (rows) =>
      add(readBlock(rows, dividers)),
    );
  }
  for (const table of tables.slice(ruledCount)) table.isDoubtful ||= isIrregular(table);
  if (tables.length === ruledCount) return { tables, lines };
  const isLeader = (word: Word): boolean =>
    (LEADER.test(word.text) || isTyped(word)) &&
    tables.some((table) => holdsCenter(table, { ...word, right: word.left + word.size }));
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
