import { checkRowCount } from '../limits.js';
import { listOf } from '../extraction.js';
import {
  differInDigitsOnly,
  filledCells,
  firstFilledColumn,
  isMetadataRow,
  isTyped,
  kindOf,
  type Row,
} from './cells.js';
import { Column } from './column.js';
import { type Header, isNarrow } from './header.js';
import { isCommonName } from './header-wording.js';
import type { LoneCell, Scanned } from './sections.js';
import { type Place, Totals } from './totals.js';

const MAX_LONE_CELLS = 20_000;
const MAX_CLOSING_NOTES = 100;
const NOTE_OPENING =
  /^(?:(?:sources?|notes?|quelle): |(?:generated|exported) (?:on|at|by) |[*#] )/i;
const NOTE_WORDING = /^[*#†(©]|:(?: |$)|\S+ \S+ \S+\.$/i;

const MORE_CELLS = 'More cells than the header has';

/**
 * The first pass over a table's body. It separates records from other rows, and profiles the
 * columns.
 */
export class TableScan implements Scanned {
  readonly columns: Column[];
  /** Rows below the header that are not records, by number. */
  readonly nonRecords = new Map<number, Row>();
  readonly totalRows = new Set<number>();
  readonly linkColumns = new Set<number>();
  loneCells: LoneCell[] = [];
  records = 0;
  descents = 0;
  /** The number of the row at which another table starts, if one does. */
  end: number | undefined;

  private readonly totals: Totals;
  private readonly headerWidth: number;
  private readonly rowsByWarning = new Map<string, number[]>();
  /** The numbers of the rows right above a repeat of the header. */
  private readonly aboveHeader = new Set<number>();
  /** Rows that are notes if no record follows them. */
  private pendingNotes: Row[] = [];
  /** The latest row. It is classified one row late, because a total depends on what follows. */
  private waiting: Row | undefined;
  private hasGaps = false;
  private firstRecord: Row | undefined;
  private lastRecord: Row | undefined;

  /** `labels` are the numbers of the rows that are known to label sections. */
  constructor(
    private readonly header: Header,
    private readonly isDelimited: boolean,
    private readonly labels = new Set<number>(),
  ) {
    this.columns = header.names.map(() => new Column());
    this.totals = new Totals(this.columns);
    this.headerWidth = header.names.findLastIndex((name) => name !== '') + 1;
  }

  get hasTotals(): boolean {
    return this.totalRows.size > 1;
  }

  /** Reads rows up to the table's end. */
  read(rows: Iterable<Row>): this {
    for (const row of rows) {
      this.add(row);
      if (this.end !== undefined) break;
    }
    this.closeTable();
    if (this.firstRecord && this.totals.isSumOfRest(this.firstRecord)) {
      this.warn(
        this.firstRecord,
        'The first record equals the sum of the others, and may be a total',
      );
    }
    if (this.loneCells.length > MAX_LONE_CELLS) this.loneCells = [];
    return this;
  }

  warnings(): string[] {
    return [...this.rowsByWarning].map(([warning, rows]) => `${warning} (${listOf('row', rows)}).`);
  }

  private add(row: Row): void {
    if (this.labels.has(row.number)) {
      this.acceptPendingNotes();
      this.classifyWaiting('ends group');
      this.totals.startGroup();
      this.exclude(
        row,
        'Labels between the records are kept as text; those of sections are also in the field "section"',
      );
    } else if (this.repeatsHeader(row)) {
      const above = this.pendingNotes.at(-1);
      if (above) this.aboveHeader.add(above.number);
      this.exclude(row, 'Repeats of the header are not records');
    } else if (this.isNoteLike(row)) {
      if (this.pendingNotes.push(row) > MAX_CLOSING_NOTES) this.enqueue(this.pendingNotes.shift()!);
    } else if (this.startsAnotherTable(row)) {
      const gap = this.pendingNotes.findIndex((note) => note.followsGap);
      const titles = gap < 0 && row.followsGap ? [] : this.pendingNotes.splice(Math.max(gap, 0));
      this.end = (titles[0] ?? row).number;
    } else if (row.straySeparator === 'unclear') {
      this.exclude(
        row,
        `${MORE_CELLS}, so these rows are kept as text. Quote values that hold the separator`,
      );
    } else {
      this.acceptPendingNotes();
      this.enqueue(row);
    }
  }

  private closeTable(): void {
    const start = this.pendingNotes.findIndex((row) => this.isClearlyNote(row));
    const mayAllBeNotes = this.pendingNotes.some((row) => this.hasTextInTypedColumn(row));
    const notes = start < 0 ? [] : this.pendingNotes.splice(mayAllBeNotes ? 0 : start);
    this.acceptPendingNotes();
    this.classifyWaiting('last');
    const warning = notes[0]?.followsGap ? undefined : 'Notes below the table are kept as text';
    for (const row of notes) this.exclude(row, warning);
  }

  private acceptPendingNotes(): void {
    if (this.pendingNotes.length === 0) return;
    for (const row of this.pendingNotes) this.enqueue(row);
    this.pendingNotes = [];
  }

  private enqueue(row: Row): void {
    this.classifyWaiting(row.followsGap ? 'ends group' : 'inside');
    this.waiting = row;
    // The first record is counted at once, so that the next can be compared with the columns'
    // types.
    if (this.records === 0) this.classifyWaiting('inside');
  }

  private classifyWaiting(place: Place): void {
    const row = this.waiting;
    if (!row) return;
    this.waiting = undefined;
    const lone = this.loneCells.at(-1);
    if (lone) lone.next ??= row;
    const verdict = this.totals.judge(row, place);
    if (verdict === 'total') {
      this.totalRows.add(row.number);
      return this.exclude(row, 'Totals are kept as text, so that sums do not count them twice');
    }
    if (verdict) this.warn(row, verdict.warning);
    this.addRecord(row);
    if (this.isDelimited) this.checkLength(row);
    else if (this.headerWidth > 0 && firstFilledColumn(row) >= this.headerWidth) {
      this.warn(row, 'Records with values only to the right of the header may be another table');
    }
  }

  private addRecord(row: Row): void {
    const { cells, styles } = row;
    let width = 0;
    for (let index = 0; index < cells.length; index++) {
      if (cells[index] !== '') width++;
      (this.columns[index] ??= new Column()).add(cells[index]!, styles?.[index]);
      if (styles?.[index]?.link) this.linkColumns.add(index);
    }
    const lone = this.loneCells.at(-1);
    if (lone) {
      const column = firstFilledColumn(lone.row);
      if (String(cells[column]) < String(this.lastRecord!.cells[column])) this.descents++;
    }
    if (width === 1 && this.header.typicalWidth > 1 && this.loneCells.length <= MAX_LONE_CELLS) {
      const precedesHeader = this.aboveHeader.has(row.number);
      this.loneCells.push({ row, position: this.records, precedesHeader });
    }
    this.hasGaps ||= row.followsGap && this.records > 0;
    this.firstRecord ??= row;
    this.lastRecord = row;
    checkRowCount(++this.records);
  }

  private checkLength(row: Row): void {
    const { cells } = row;
    if (row.straySeparator) {
      this.warn(row, `${MORE_CELLS}: a separator without quotes was read as part of a value`);
    } else if (cells.length < this.headerWidth) {
      this.warn(row, 'Fewer cells than the header has: the file may be cut short');
    } else if (
      this.headerWidth > 0 &&
      cells.findLastIndex((cell) => cell !== '') >= this.header.names.length
    ) {
      this.warn(row, `${MORE_CELLS}: an unquoted separator may have shifted them`);
    }
  }

  private repeatsHeader({ cells }: Row): boolean {
    if (this.headerWidth < 2) return false;
    return this.header.rows.some((row) =>
      row.cells.every((name, at) => name === (cells[at] ?? '')),
    );
  }

  private isNoteLike(row: Row): boolean {
    if (this.records === 0) return false;
    if (row.followsGap && NOTE_OPENING.test(String(row.cells[0]))) return true;
    let width = 0;
    for (const cell of row.cells) if (cell !== '') width++;
    if (width > 1 && !isNarrow(width, this.header.typicalWidth)) return false;
    if (this.header.typicalWidth === 1) return row.followsGap && this.hasTextInTypedColumn(row);
    if (isMetadataRow(row)) return true;
    return !row.cells.some(
      (cell, at) => isTyped(kindOf(cell)) && this.columns[at]?.kind === kindOf(cell),
    );
  }

  /** A sparse last row may well be a record, so it takes more to call it a note. */
  private isClearlyNote(row: Row): boolean {
    const [first, second] = filledCells(row);
    return (
      NOTE_OPENING.test(String(first)) ||
      (second === undefined && (row.styles?.[firstFilledColumn(row)]?.colSpan ?? 1) > 2) ||
      (row.followsGap &&
        (second === undefined || this.columns.some(({ kind }) => isTyped(kind)))) ||
      this.hasTextInTypedColumn(row) ||
      (this.isDelimited && row.cells.length === 1) ||
      NOTE_WORDING.test(String(first))
    );
  }

  private hasTextInTypedColumn({ cells }: Row): boolean {
    return cells.some((cell, at) => isTyped(this.columns[at]?.kind) && kindOf(cell) === 'text');
  }

  private startsAnotherTable(row: Row): boolean {
    if (this.records === 0) return false;
    const { names } = this.header;
    const followsGap = row.followsGap || (this.pendingNotes[0]?.followsGap ?? false);
    // "Date, Payee, Paid out" below "Date, Payee, Paid in" is a header even without a gap.
    const sharesName = row.cells[0] !== '' && row.cells[0] === names[0];
    if (!followsGap && !sharesName) return false;
    if (followsGap && sharesName) return true;
    // Where gaps part the records too, a gap alone says nothing.
    const isAnnounced = sharesName || this.pendingNotes.length > 0 || row.cells.some(isCommonName);
    if (this.hasGaps && !isAnnounced) return false;
    if (row.cells.some((cell, at) => differInDigitsOnly(cell, this.lastRecord!.cells[at])))
      return false;
    const labels = new Set(
      row.cells.filter((cell) => kindOf(cell) === 'text' && /\p{L}/u.test(String(cell))),
    );
    const isHeader = labels.size > 1 && labels.size === filledCells(row).length;
    return isHeader && this.hasTextInTypedColumn(row);
  }

  private exclude(row: Row, warning?: string): void {
    this.nonRecords.set(row.number, row);
    if (warning) this.warn(row, warning);
  }

  private warn(row: Row, warning: string): void {
    const rows = this.rowsByWarning.get(warning) ?? [];
    rows.push(row.number);
    this.rowsByWarning.set(warning, rows);
  }
}
