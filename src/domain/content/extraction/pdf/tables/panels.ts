// Finds the parts of a page that rules set side by side, and that are read one after the other.
import type { Word } from '../drawing/drawing.js';
import { type Rule, RULE_TOLERANCE, rulesBetween } from '../drawing/rules.js';
import { type Box, holdsCenter } from '../geometry.js';
import { type Phrase, toPhrases } from '../layout/lines.js';
import { isValue } from '../values.js';
import { cutAtGaps, toTextRows } from './alignment.js';
import type { Grid } from './grids.js';

const MIN_LISTED_ROWS = 4;

/** Whether it runs along most of the grid, and no row goes across it. */
function isDivider({ at, from, to }: Rule, grid: Grid): boolean {
  const margin = 4 * RULE_TOLERANCE;
  return (
    at > grid.left + margin &&
    at < grid.right - margin &&
    to - from > 0.7 * (grid.bottom - grid.top) &&
    !rulesBetween(grid.horizontal, from + margin, to - margin).some(
      (rule) => rule.from < at - margin && rule.to > at + margin,
    )
  );
}

/** The rows that make sense by themselves: a label with its value. */
function listedRows(panel: Box, words: Word[]): Phrase[][] {
  const inside = words.filter((word) => holdsCenter(panel, word));
  const rows = toTextRows(toPhrases(inside).flatMap(cutAtGaps));
  const listed = rows.filter((row) => !isValue(row[0]!) && row.some(isValue));
  return listed.length >= Math.max(MIN_LISTED_ROWS, 0.4 * rows.length) ? listed : [];
}

/** Whether each side has rows at heights where the other has none, unlike one table's columns. */
function areIndependent(left: Phrase[][], right: Phrase[][]): boolean {
  const unmatched = (own: Phrase[][], others: Phrase[][]): number =>
    own.filter(([a]) => others.every(([b]) => Math.abs(a!.baseline - b!.baseline) > 1)).length;
  return unmatched(left, right) > 0 && unmatched(right, left) > 0;
}

/** From the left. None unless the grid holds lists of their own, or a list beside a chart. */
export function findPanels(grid: Grid, words: Word[], curves: Box[]): Box[] {
  const dividers = grid.vertical.filter((rule) => isDivider(rule, grid));
  if (dividers.length === 0) return [];
  const top = Math.min(...dividers.map((rule) => rule.from));
  const bottom = Math.max(...dividers.map((rule) => rule.to));
  const xs = [grid.left, ...dividers.map((rule) => rule.at), grid.right];
  const panels = xs
    .slice(1)
    .map((right, at) => ({ left: xs[at]!, right, top, bottom }))
    .filter((panel) => words.some((word) => holdsCenter(panel, word)));
  const lists = panels.map((panel) => listedRows(panel, words));
  const isChart = (panel: Box): boolean => curves.some((curve) => holdsCenter(panel, curve));
  const standsAlone = (panel: Box, at: number): boolean => lists[at]!.length > 0 || isChart(panel);
  const areApart =
    panels.some(isChart) ||
    lists.some((list, at) => at > 0 && areIndependent(lists[at - 1]!, list));
  const hasList = lists.some((list) => list.length > 0);
  return panels.length > 1 && hasList && areApart && panels.every(standsAlone) ? panels : [];
}

/** A place's turn in reading: what is above the panels, each of them, and then the rest. */
export function turnOf(box: Box, panels: Box[]): number {
  const panel = panels.findIndex((each) => holdsCenter(each, box));
  if (panel >= 0) return panel + 1;
  return panels[0] && box.top >= panels[0].top ? panels.length + 1 : 0;
}
