// Finds the runs of rows on a page whose text stands in the same columns.
import { type Rule, rulesBetween } from '../drawing/rules.js';
import { boxAround, type Extent, median, overlapOf, widthOf } from '../geometry.js';
import type { Phrase } from '../layout/lines.js';
import { isAmount, isValue } from '../values.js';
import { columnsUnder, cutAtGutters, widen } from './alignment.js';
import { startsInLowerCase } from './cells.js';

type Row = Phrase[];

/** The furthest that two rows of a table are apart, in font sizes. */
const MAX_STEP = 3.6;
/** The most lines with one cell each that may stand between two rows. */
const MAX_LONE_LINES = 8;

const stepOf = (a: Row, b: Row): number =>
  Math.abs(a[0]!.baseline - b[0]!.baseline) / Math.max(a[0]!.size, b[0]!.size);
const hasAmount = (row: Row): boolean => row.slice(1).some(isAmount);

/** Whether a rule as wide as the table runs between two rows. */
export function isRuledOff(a: Row, b: Row, rules: Rule[], table: Extent): boolean {
  const [upper, lower] = a[0]!.baseline < b[0]!.baseline ? [a[0]!, b[0]!] : [b[0]!, a[0]!];
  const between = rulesBetween(rules, upper.baseline, lower.top + 0.2 * lower.size);
  const lengths = between.map(({ from, to }) =>
    Math.max(0, overlapOf({ left: from, right: to }, table)),
  );
  const widest = Math.max(0, ...lengths);
  const startsAtEdge = between.some(({ from }) => from < table.left + 2);
  return (
    widest > 0.9 * widthOf(table) ||
    (startsAtEdge && lengths.reduce((a, b) => a + b, 0) > 0.8 * widthOf(table))
  );
}

/** How many of a row's phrases cross a gutter, share a column or stand in none. */
function countMisfits(row: Row, columns: Extent[]): number {
  const taken = new Set<number>();
  let misfits = 0;
  for (const phrase of row.flatMap((whole) => cutAtGutters(whole, columns))) {
    const [first, another] = columnsUnder(phrase, columns);
    if (first === undefined) misfits += 0.4;
    else if (another !== undefined || taken.has(first)) misfits++;
    if (first !== undefined) taken.add(first);
  }
  return misfits;
}

class Block {
  readonly columns: Extent[] = [];
  private readonly steps: number[] = [];
  private isNumeric: boolean;

  constructor(
    private readonly rows: (Row | undefined)[],
    private readonly seed: number,
    private readonly rules: Rule[],
  ) {
    widen(this.columns, rows[seed]!);
    this.isNumeric = hasAmount(rows[seed]!);
  }

  private get extent(): Extent {
    return { left: this.columns[0]!.left, right: this.columns.at(-1)!.right };
  }

  /** The last row of the block in a direction: 1 for down, and -1 for up. */
  grow(direction: 1 | -1): number {
    const { rows, columns } = this;
    const { size } = rows[this.seed]![0]!;
    let [end, lone, crossing] = [this.seed, 0, 0];
    let isInHeader = direction < 0 && this.isNumeric && !hasAmount(rows[end]!);
    for (let at = end + direction; rows[at]; at += direction) {
      const [row, previous] = [rows[at]!, rows[at - direction]!];
      const step = stepOf(row, previous);
      const usual = median(this.steps.slice(-9)) ?? step;
      if (
        step > Math.max(MAX_STEP, Math.min(usual * 1.3, 6)) ||
        (row.length === 1 && row[0]!.size > 1.2 * size)
      )
        break;
      const isRuled = isRuledOff(row, previous, this.rules, this.extent);
      if (isInHeader && (step > 2.4 || hasAmount(row) || (isRuled && row.length === 1))) break;
      const misfits = countMisfits(row, columns);
      if (row.length === 1) {
        const under = columnsUnder(row[0]!, columns);
        const isInside = overlapOf(row[0]!, this.extent) > 0;
        const isWide = under.length > 1 && widthOf(row[0]!) > 0.7 * widthOf(this.extent);
        if (!isInside || isWide || ++lone > MAX_LONE_LINES || (under.length > 1 && ++crossing > 2))
          break;
        const isLabel = under[0] === 0 || row[0]!.right < columns[1]!.left;
        const isAttached =
          direction > 0
            ? step < 1.45 &&
              !isRuled &&
              under.length < 2 &&
              (!isLabel || startsInLowerCase(row[0]!))
            : step < 2 && !isLabel && (isInHeader || !isRuled);
        if (isAttached && end === at - direction) [end, lone] = [at, 0];
        else if (isInHeader && step > 1.2) break;
        continue;
      }
      const isNames = this.isNumeric && !hasAmount(row);
      // Names after a gap are the header of another table.
      const isApart = step > 1.5 * usual || lone > 0;
      if (
        direction > 0 &&
        isNames &&
        isApart &&
        row.length >= Math.max(2, columns.length * 0.6) &&
        stepOf(row, rows[end]!) > 3.2
      )
        break;
      if (direction > 0 && lone > 0 && misfits > 0.5 && !hasAmount(row)) break;
      const mayGroup =
        direction < 0 &&
        !hasAmount(row) &&
        step < 2.4 &&
        row.every((phrase) => widthOf(phrase) < 0.6 * widthOf(this.extent)) &&
        boxAround(row).right > columns[1]!.left &&
        (this.isNumeric || isRuled);
      if (misfits > row.length * 0.34 && !mayGroup) break;
      if (misfits < 1 || hasAmount(row)) widen(columns, row);
      this.steps.push(step);
      this.isNumeric ||= hasAmount(row);
      // A section's label with a remark beside it names too few columns to be the header.
      const isSection = row[0]!.left <= columns[0]!.right && row.length < columns.length / 2;
      isInHeader ||= direction < 0 && isNames && !isSection && !row.some(isValue);
      [end, lone, crossing] = [at, 0, 0];
    }
    return end;
  }
}

/** A title and the page's number, above a rule. */
function isRunningHead([first, second]: Row[], rules: Rule[]): boolean {
  if (first?.length !== 2 || !second) return false;
  return (
    first.some(({ text }) => /^\d{1,3}$/.test(text)) &&
    isRuledOff(first, second, rules, boxAround(first))
  );
}

const isField = ({ text }: Phrase): boolean => /^\p{L}[^:：]{0,24}[:：](?!\/)/u.test(text);
const hasFields = (row: Row): boolean => row.filter(isField).length >= row.length / 2;

/** The rows of a form, such as `Name: Ada`, that stand above the table's header. */
function countFormRows(rows: Row[]): number {
  const count = rows.findIndex((row) => !hasFields(row));
  const table = rows.slice(count);
  const isHeaded = table.length > 2 && table[0]!.length > 2 && !hasAmount(table[0]!);
  return count > 0 && isHeaded && !table.slice(0, 3).some(hasFields) ? count : 0;
}

/** Offers each block to `accept`, from those with the most columns. A row joins one block at most. */
export function forEachBlock(all: Row[], rules: Rule[], accept: (rows: Row[]) => boolean): void {
  const rows: (Row | undefined)[] = [...all];
  const tried = new Set<number>();
  if (isRunningHead(all, rules)) {
    rows[0] = undefined;
    tried.add(0);
  }
  const weightOf = (at: number): number => all[at]!.length + (hasAmount(all[at]!) ? 1.5 : 0);
  const seeds = [...all.keys()]
    .filter((at) => all[at]!.length > 1)
    .sort((a, b) => weightOf(b) - weightOf(a));
  for (const seed of seeds) {
    if (tried.has(seed)) continue;
    const block = new Block(rows, seed, rules);
    if (block.columns.length < 2) continue;
    const last = block.grow(1);
    const top = block.grow(-1);
    for (let at = top; at <= last; at++) tried.add(at);
    const first = top + countFormRows(all.slice(top, last + 1));
    if (last > first && accept(all.slice(first, last + 1))) rows.fill(undefined, first, last + 1);
  }
}
