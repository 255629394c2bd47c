// Reads a table from a grid of rules. Where rules are left out, the text shows where they would be.
import { groupBy, sumBy } from '../../../../../common/collections.js';
import type { Word } from '../drawing/drawing.js';
import { isRuled, type Rule, RULE_TOLERANCE } from '../drawing/rules.js';
import { boxAround, centerOf, countWhile, middleOf, splitWhere } from '../geometry.js';
import { isProse } from '../layout/columns.js';
import { type Phrase, phraseOf, toPhrases, toRows } from '../layout/lines.js';
import { isAmount, isValue } from '../values.js';
import { cutAtGaps, cutAtGutters, findColumns, MARKER, toTextRows } from './alignment.js';
import { type DraftCell, startsInLowerCase } from './cells.js';
import type { Grid } from './grids.js';
import { boxOfRecord, isStacked, toRecords } from './records.js';

const REACH = 1.5 * RULE_TOLERANCE;

function indexAt(edges: number[], place: number): number {
  return Math.min(Math.max(countWhile(edges, (edge) => edge <= place) - 1, 0), edges.length - 2);
}

/** Whether an edge is drawn beside the `at`th space between the edges across it. */
function isDrawn(rules: Rule[], edge: number, across: number[], at: number): boolean {
  return isRuled(rules, edge - REACH, edge + REACH, (across[at]! + across[at + 1]!) / 2);
}

const range = (first: number, last: number): number[] =>
  Array.from({ length: last - first + 1 }, (_, at) => first + at);
const crosses = (phrase: Phrase, x: number): boolean => phrase.left < x - 1 && phrase.right > x + 1;

function toCellPhrases(words: Word[], { vertical }: Grid): Phrase[] {
  return toPhrases(words)
    .flatMap(cutAtGaps)
    .flatMap((phrase) => {
      const pieces = splitWhere(phrase.words, (before, word) =>
        isRuled(vertical, before.right - 1.5, word.left + 1.5, middleOf(word)),
      );
      return pieces.length === 1 ? [phrase] : pieces.map(phraseOf);
    });
}

/** Edges between columns of values that share the space between two rules. */
function unruledColumnEdges(phrases: Phrase[], xs: number[]): number[] {
  const inside = phrases.filter((phrase) => !xs.some((x) => crosses(phrase, x)));
  return [...groupBy(inside, (phrase) => indexAt(xs, centerOf(phrase))).values()].flatMap((own) => {
    const rows = toTextRows(own);
    const divided = rows.filter(
      (row) =>
        row.length > 1 && isValue(row.at(-1)!) && (isValue(row[0]!) || !MARKER.test(row[0]!.text)),
    );
    if (divided.length < Math.max(3, rows.length / 2)) return [];
    const columns = findColumns(rows.filter((row) => row.length > 1));
    return columns.slice(1).map((column, at) => (columns[at]!.right + column.left) / 2);
  });
}

/** Edges between records that share the space between two rules. */
function unruledRowEdges(phrases: Phrase[], { xs, ys }: Grid): number[] {
  return [...groupBy(phrases, (phrase) => indexAt(ys, middleOf(phrase))).values()].flatMap(
    (own) => {
      const rows = toRows(own).map((row) =>
        row.map((phrase) => {
          const column = indexAt(xs, centerOf(phrase));
          return { phrase, column, lastColumn: column };
        }),
      );
      const records = toRecords(rows);
      if (!isStacked(records, ys.length - 1)) return [];
      const boxes = records.map(boxOfRecord);
      return boxes.slice(1).map((box, at) => (boxes[at]!.bottom + box.top) / 2);
    },
  );
}

/** The largest rectangles that no rule divides, with their text. */
function enclosedCells(phrases: Phrase[], { xs, ys, horizontal, vertical }: Grid): DraftCell[] {
  const width = xs.length - 1;
  const owners: DraftCell[] = [];
  const cells: DraftCell[] = [];
  for (let row = 0; row < ys.length - 1; row++) {
    for (let column = 0; column < width; column++) {
      if (owners[row * width + column]) continue;
      const cell = { row, lastRow: row, column, lastColumn: column, phrases: [] };
      const opensRight = (at: number, from: number): boolean =>
        from + 1 < width &&
        !owners[at * width + from + 1] &&
        !isDrawn(vertical, xs[from + 1]!, ys, at);
      while (opensRight(row, cell.lastColumn)) cell.lastColumn++;
      const covered = range(column, cell.lastColumn);
      const opensDown = (next: number): boolean =>
        next < ys.length - 1 &&
        covered.every(
          (at) =>
            !isDrawn(horizontal, ys[next]!, xs, at) &&
            (at === cell.lastColumn || opensRight(next, at)),
        );
      while (opensDown(cell.lastRow + 1)) cell.lastRow++;
      for (const at of range(row, cell.lastRow))
        for (const across of covered) owners[at * width + across] = cell;
      cells.push(cell);
    }
  }
  for (const phrase of phrases) {
    owners[indexAt(ys, middleOf(phrase)) * width + indexAt(xs, centerOf(phrase))]!.phrases.push(
      phrase,
    );
  }
  return cells;
}

/** The rules that are left out between the name of a group and those of its columns. */
function unruledGroupEdges(phrases: Phrase[], grid: Grid): Rule[] {
  const { xs } = grid;
  const firstAmount = Math.min(...phrases.filter(isAmount).map((phrase) => phrase.top));
  const wide = enclosedCells(phrases, grid).filter((cell) => cell.lastColumn > cell.column);
  return wide.flatMap(({ column, lastColumn, phrases: own }) => {
    const rows = toRows(own);
    const named = rows.findIndex((row) => row.length > 1);
    if (named < 1 || rows[named]!.length <= lastColumn - column) return [];
    const [group, names] = [boxAround(rows.slice(0, named).flat()), boxAround(rows[named]!)];
    const [from, to] = [xs[column]!, xs[lastColumn + 1]!];
    const isCentred = Math.abs(centerOf(group) - (from + to) / 2) < own[0]!.size;
    const at = (group.bottom + names.top) / 2;
    return isCentred && names.bottom < firstAmount ? [{ at, from, to }] : [];
  });
}

function withRules(grid: Grid, rules: Rule[]): Grid {
  const added = splitWhere(
    rules.map((rule) => rule.at).sort((a, b) => a - b),
    (before, at) => at - before > REACH,
  ).map(([first]) => first!);
  return {
    ...grid,
    horizontal: [...grid.horizontal, ...rules].sort((a, b) => a.at - b.at),
    ys: [...grid.ys, ...added].sort((a, b) => a - b),
  };
}

/** Cuts a cell before each of these rows or columns. */
function cut(
  cell: DraftCell,
  axis: 'row' | 'column',
  cuts: number[],
  indexOf: (phrase: Phrase) => number,
): DraftCell[] {
  if (cuts.length === 0) return [cell];
  const end = axis === 'row' ? 'lastRow' : 'lastColumn';
  const parts = groupBy(cell.phrases, (phrase) => countWhile(cuts, (at) => at <= indexOf(phrase)));
  return [cell[axis], ...cuts].map((first, at) => ({
    ...cell,
    [axis]: first,
    [end]: (cuts[at] ?? cell[end] + 1) - 1,
    phrases: parts.get(at) ?? [],
  }));
}

function cutRows(cells: DraftCell[], ys: number[], unruled: Set<number>): DraftCell[] {
  const rowOf = (phrase: Phrase): number => indexAt(ys, middleOf(phrase));
  return cells.flatMap((cell) => {
    if (cell.row === cell.lastRow) return [cell];
    const edges = range(cell.row + 1, cell.lastRow);
    const rows = groupBy(cell.phrases, rowOf);
    // A line in each row, and further apart than those of a paragraph, is a value for each row.
    const lines = toRows(cell.phrases).map(([first]) => first!);
    const starts = lines.filter((line, at) => {
      const above = lines[at - 1];
      if (!above || rowOf(above) === rowOf(line)) return false;
      const isApart = line.baseline - above.baseline > 1.7 * line.size;
      return (
        isApart ||
        (isValue(above) && isValue(line)) ||
        (edges.length > 2 && rows.size > edges.length && !startsInLowerCase(line))
      );
    });
    const cuts = new Set([...starts.map(rowOf), ...edges.filter((at) => unruled.has(ys[at]!))]);
    return cut(
      cell,
      'row',
      edges.filter((at) => cuts.has(at)),
      rowOf,
    );
  });
}

function cutColumns(cells: DraftCell[], { xs, ys, vertical }: Grid): DraftCell[] {
  const columnOf = (phrase: Phrase): number => indexAt(xs, centerOf(phrase));
  const rows = range(0, ys.length - 2);
  // An edge that is seldom drawn is left out for the looks, and does not merge cells.
  const isFaint = xs.map(
    (x) => rows.filter((row) => isDrawn(vertical, x, ys, row)).length < rows.length * 0.4,
  );
  return cells.flatMap((cell) => {
    const { phrases } = cell;
    const cuts = range(cell.column + 1, cell.lastColumn).filter((at) => {
      // A long line may run on below the amount of its record.
      const [first] = toRows(phrases);
      const endsInAmount = first && first.length > 1 && isAmount(first.at(-1)!);
      const tested = endsInAmount && columnOf(first.at(-1)!) === at ? first : phrases;
      if (tested.some((phrase) => crosses(phrase, xs[at]!))) return false;
      const before = phrases.filter((phrase) => columnOf(phrase) < at && !MARKER.test(phrase.text));
      const hasAfter = phrases.some((phrase) => columnOf(phrase) >= at);
      if (before.length > 0 && hasAfter) return true;
      return isFaint[at] && (cell.row > 0 || at === 1 || phrases.every(isValue));
    });
    return cut(cell, 'column', cuts, columnOf);
  });
}

/** Leaves out a title and notes that are inside the table's frame. */
function withoutCaptions(cells: DraftCell[]): DraftCell[] {
  const rows = [...groupBy(cells, (cell) => cell.row).values()];
  const first = cells.reduce((least, cell) => Math.min(least, cell.column), Infinity);
  const last = cells.reduce((most, cell) => Math.max(most, cell.column), 0);
  const isData = ([cell, another]: DraftCell[]): boolean =>
    Boolean(another) || cell!.column > first || cell!.lastColumn < last;
  return rows.slice(Math.max(0, rows.findIndex(isData)), rows.findLastIndex(isData) + 1).flat();
}

/** The cells of the grid that have text, or nothing if it is a chart, a frame or a blank form. */
export function readGrid(ruled: Grid, words: Word[]): DraftCell[] | undefined {
  if (words.length < 4) return undefined;
  const ascending = (edges: number[]): number[] => edges.sort((a, b) => a - b);
  const whole = toCellPhrases(words, ruled);
  const gutters = unruledColumnEdges(whole, ruled.xs);
  const xs = ascending([...ruled.xs, ...gutters]);
  const columns = xs.slice(1).map((right, at) => ({ left: xs[at]!, right }));
  const phrases = whole.flatMap((phrase) =>
    gutters.some((x) => crosses(phrase, x)) ? cutAtGutters(phrase, columns) : [phrase],
  );
  const unruled = unruledRowEdges(phrases, { ...ruled, xs });
  const divided = { ...ruled, xs, ys: ascending([...ruled.ys, ...unruled]) };
  const grid = withRules(divided, unruledGroupEdges(phrases, divided));
  const all = cutColumns(cutRows(enclosedCells(phrases, grid), grid.ys, new Set(unruled)), grid);
  const cells = withoutCaptions(
    all.filter((cell) => cell.phrases.length > 0).sort((a, b) => a.row - b.row),
  );
  const countShared = (key: 'row' | 'column'): number =>
    [...groupBy(cells, (cell) => cell[key]).values()].filter((group) => group.length > 1).length;
  if (countShared('row') < 2 || countShared('column') < 2) return undefined;
  // A frame around the parts of a page, each with prose or a table of its own.
  const isPart = ({ phrases: own }: DraftCell): boolean =>
    own.length > 20 && (isProse(own) || toRows(own).filter((row) => row.length > 2).length > 4);
  if (
    sumBy(cells.filter(isPart), (cell) => cell.phrases.length) > phrases.length * 0.6 &&
    cells.length < 12
  )
    return undefined;
  // Rules that divide something else than the rows and columns of the values.
  const holdsRow = (cell: DraftCell): boolean =>
    toRows(cell.phrases).some((row) => row.filter(isValue).length > 2);
  if (cells.filter(holdsRow).length > cells.length * 0.2) return undefined;
  // Boxes that merely touch, as those of links or of a diagram do.
  const merged = cells.filter((cell) => cell.lastRow > cell.row || cell.lastColumn > cell.column);
  const starts = new Set(cells.map((cell) => cell.column));
  if (merged.length > cells.length * 0.6 && starts.size > cells.length * 0.5) return undefined;
  const isCut = (phrase: Phrase): boolean =>
    isRuled(grid.vertical, phrase.left + 2, phrase.right - 2, middleOf(phrase)) ||
    isRuled(grid.horizontal, phrase.top + 2, phrase.baseline - 1, centerOf(phrase));
  return phrases.filter(isCut).length > phrases.length * 0.25 ? undefined : cells;
}
