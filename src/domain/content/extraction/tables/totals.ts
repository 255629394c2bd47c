import {
  type Cell,
  differInDigitsOnly,
  filledCells,
  isTyped,
  isYear,
  kindOf,
  numberIn,
  type Row,
} from './cells.js';
import type { Column } from './column.js';

type Sums = Column['sum'][];

/** Whether a row is a total, or else a record, which may come with a warning. */
export type Verdict = 'total' | { warning: string } | undefined;

/** What follows a row: the end of the table, a gap or a section's label, or another record. */
export type Place = 'last' | 'ends group' | 'inside';

const WORD = String.raw`(?:grand |sub[- ]?|sous-)?(?:totals?|totale|totaal|totalt|totaux)|sum|summe|zwischensumme|gesamt(?:summe)?|insgesamt|suma|somme|razem|итого|всего|合计|总计|小计|合計|総計|小計|합계`;
const BARE_LABEL = new RegExp(`^(?:${WORD}) ?:?$`, 'i');
const LABEL = new RegExp(`^(?:${WORD})(?:$|[ :])| \\(?(?:${WORD})[:)]?$`, 'i');
/** Unlike "Total", these are nobody's name. */
const NEVER_A_NAME = /^(?:sub|sous|zwischen|小|grand)/i;
const STATISTIC = /^(?:average|avg|mean|median|min(?:imum)?|max(?:imum)?|count) ?:?$/i;
const WHOLE = /^(?:all|alle|overall|world|combined|ensemble|tous|todos)\b/i;
const LABEL_COLUMNS = 4;
const MIN_TELLING_SUM = 10;
const MAX_OPEN_GROUPS = 12;

const LABELLED = { warning: 'Records labelled as totals are kept, so sums include them' };
const UNLABELLED = {
  warning: 'Records that equal the sum of those above are kept, but may be totals',
};
const AVERAGE = { warning: 'The last record is labelled as a statistic, and is kept' };

function labelColumn({ cells }: Row): number {
  for (let column = 0; column < LABEL_COLUMNS && column < cells.length; column++) {
    const cell = cells[column];
    if (typeof cell === 'string' && cell.length < 50 && LABEL.test(cell)) return column;
  }
  return -1;
}

/** Recognizes the rows that total the records above them, which `columns` have summed. */
export class Totals {
  /** The sums at the start of the latest groups of records. */
  private readonly groupStarts: Sums[] = [];
  private followsTotal = false;
  private previous: Row | undefined;
  private records = 0;
  private recordsBeforeGroup = 0;

  constructor(private readonly columns: Column[]) {}

  startGroup(): void {
    this.recordsBeforeGroup = this.records;
    this.groupStarts.push(this.columns.map((column) => ({ ...column.sum })));
    if (this.groupStarts.length > MAX_OPEN_GROUPS) this.groupStarts.shift();
  }

  /** Takes each row of the table in turn, before it is added to the columns. */
  judge(row: Row, place: Place): Verdict {
    const isStatistic = this.followsTotal && STATISTIC.test(String(filledCells(row)[0]));
    const verdict = isStatistic ? 'total' : this.judgeAlone(row, place);
    this.followsTotal = verdict === 'total';
    if (this.followsTotal) this.startGroup();
    else {
      this.previous = row;
      this.records++;
    }
    return verdict;
  }

  /** Whether the first record is the sum of all that follow it. */
  isSumOfRest(first: Row): boolean {
    const since = this.columns.map(
      (_, at) => numberIn(first.cells[at] ?? '') ?? { point: 0, comma: 0 },
    );
    const { equal, unequal } = this.compare(first, { since, allowRounding: false });
    return this.records > 3 && equal > 0 && equal >= unequal;
  }

  private judgeAlone(row: Row, place: Place): Verdict {
    const column = labelColumn(row);
    if (column >= 0) return this.judgeLabelled(row, column, place);
    if (place === 'inside') return undefined;
    if (place === 'last' && STATISTIC.test(String(filledCells(row)[0]))) return AVERAGE;
    const group = this.groupStarts.at(-1);
    const inGroup = this.judgeUnlabelled(row, this.records - this.recordsBeforeGroup, group);
    return (
      inGroup ?? (group && place === 'last' ? this.judgeUnlabelled(row, this.records) : undefined)
    );
  }

  private judgeLabelled(row: Row, column: number, place: Place): Verdict {
    const label = String(row.cells[column]);
    const mayBeName = !NEVER_A_NAME.test(label);
    const isBare = mayBeName && BARE_LABEL.test(label);
    // A name may start with "Total" too, so one sum that fits by chance is not enough.
    const matches = (since?: Sums): boolean => {
      const { equal, unequal } = this.compare(row, { since, allowRounding: true });
      if (equal === 0 || isBare || !mayBeName) return equal > 0;
      // Columns of rates and shares do not add up.
      return (
        equal > 2 || (equal > unequal ? this.records > 1 : equal === unequal && this.records > 3)
      );
    };
    const isSum = matches() || this.groupStarts.some(matches);
    const warning = row.cells.some((cell) => kindOf(cell) === 'number') ? LABELLED : undefined;
    if (mayBeName && this.hasOwnDetails(row, column, isBare)) {
      return isBare || isSum ? warning : undefined;
    }
    const lacksValue = this.columns.some(
      ({ size }, at) => size === this.records && size > 0 && (row.cells[at] ?? '') === '',
    );
    const isIrregular = this.records > 0 && (lacksValue || this.breaksPattern(row.cells));
    if (place === 'last' && isIrregular && BARE_LABEL.test(label)) return 'total';
    // In statistics, "Total" is a category beside others, in rows as complete as theirs.
    const isClosing = place === 'ends group' || (place === 'last' && matches());
    const isCategory = isBare && !isIrregular && !isClosing && this.groupStarts.length === 0;
    return isSum && !isCategory ? 'total' : warning;
  }

  /** `count` records have been added up since `since`. */
  private judgeUnlabelled(row: Row, count: number, since?: Sums): Verdict {
    if (count < 2) return undefined;
    const { equal, unequal } = this.compare(row, { since, allowRounding: false });
    if (equal === 0) return undefined;
    const nameColumn = this.columns.findIndex(({ size }) => size >= this.records * 0.9);
    const nameKind = this.columns[nameColumn]?.kind;
    const hasName = kindOf(row.cells[nameColumn]) === nameKind;
    const hasDetails =
      this.hasOwnDetails(row, nameColumn, false) || (hasName && nameKind !== 'text');
    const breaksPattern = unequal === 0 && this.breaksPattern(row.cells);
    if (breaksPattern && !hasName && !hasDetails) return 'total';
    // Small counts add up by chance, and columns of rates and shares never do.
    const large = this.compare(row, { since, allowRounding: false, least: MIN_TELLING_SUM }).equal;
    const name = row.cells[nameColumn] ?? '';
    const isOneOfThem = hasDetails || differInDigitsOnly(name, this.previous?.cells[nameColumn]);
    if (!isOneOfThem && (large > 2 || (unequal === 0 && WHOLE.test(String(name))))) return 'total';
    return breaksPattern || large > 1 || (count > 3 && (large > 0 || unequal === 0))
      ? UNLABELLED
      : undefined;
  }

  /**
   * Whether the row describes something as the records do, with a place, an id or a date of its
   * own. A row that says only "Total" may still be dated or numbered.
   */
  private hasOwnDetails({ cells }: Row, label: number, countsOnlyText: boolean): boolean {
    return this.columns.some(({ kind, size, isConstant }, at) => {
      const cell = cells[at] ?? '';
      if (at === label || size < this.records * 0.9 || kindOf(cell) !== kind) return false;
      // To the left of a subtotal's label stands the group that it belongs to.
      if (at < label && cell === this.previous?.cells[at]) return false;
      const isDated = kind === 'date' || (isYear(cell) && isYear(this.previous?.cells[at]));
      if (isTyped(kind)) return !countsOnlyText && (isDated || at < label);
      const text = String(cell);
      return kind === 'text' && !isConstant && !LABEL.test(text) && !/^(?:\d+ |all\b)/i.test(text);
    });
  }

  /** How many of the row's numbers are their column's sum since `since`, and how many are not. */
  private compare(
    row: Row,
    options: { since?: Sums; allowRounding: boolean; least?: number },
  ): { equal: number; unequal: number } {
    const outcome = { equal: 0, unequal: 0 };
    row.cells.forEach((cell, index) => {
      const number = numberIn(cell);
      const column = this.columns[index];
      if (!number || !column || number.point === 0) return;
      if (Math.abs(number.point) < (options.least ?? 0)) return;
      const isSum = (['point', 'comma'] as const).some((mark) => {
        const sum = column.sum[mark] - (options.since?.[index]?.[mark] ?? 0);
        return (
          Math.abs(sum - number[mark]) <= Math.abs(sum) * (options.allowRounding ? 2e-3 : 1e-9)
        );
      });
      outcome[isSum ? 'equal' : 'unequal']++;
    });
    return outcome;
  }

  /** Whether a column that nearly all records fill is empty in this row, or has another type. */
  private breaksPattern(cells: Cell[]): boolean {
    return this.columns.some((column, index) => {
      if (column.size < this.records * 0.9) return false;
      const kind = kindOf(cells[index]);
      return column.kind === 'text'
        ? kind === 'empty'
        : kind === 'text' || (kind === 'empty' && index === 0);
    });
  }
}
