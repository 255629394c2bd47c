import type { TableOptions } from '../../../../contract/tools/table-options.js';
import {
  booleanIn,
  type Cell,
  type CellKind,
  type CellStyle,
  isPlaceholder,
  numberIn,
} from './cells.js';
import { FIRST_SHORT_YEAR, parseDate, type ParsedDate } from './dates.js';
import { isCurrency, type ParsedNumber } from './numbers.js';
import { VersionEvidence } from './versions.js';

type DecimalMark = NonNullable<TableOptions['decimalMark']>;
type ValueKind = Exclude<CellKind, 'empty'>;

/** How a column's cells become values. `convert` gives undefined for a missing value. */
export interface ColumnType {
  convert(cell: Cell, style?: CellStyle): Cell | undefined;
  /** The rest of a warning that starts with the column's name. */
  warning?: string;
  isText?: boolean;
  /** The currency or unit of all its numbers, which are stored without it. */
  unit?: string;
}

/** What the uploader has settled and, for a delimited file, the character between its fields. */
export interface TableFormat extends Omit<TableOptions, 'separator'> {
  delimiter?: string;
}

interface Context extends TableFormat {
  /** The decimal mark of the table's unambiguous columns, if they agree. */
  mark: DecimalMark | undefined;
}

const MEASUREMENT = /^-?\d[\d.,]*(?: ?%| [\p{L}°µ][\p{L}/²³]{0,4}|°[CF]?|[kmc]?[gml])$/u;

/** A code such as 007, 12A or 1.2.3. The numbers in its column are codes too, so they stay text. */
const CODE = /^(?=.*\d)\+?[\p{L}\d]+(?:[-./_][\p{L}\d]+)*$|^\+[\d ]+$/u;
const MAX_QUOTE_LENGTH = 60;

const DATE_NAME = /date|datum|fecha|day|born|created|updated|[ _](?:on|at)$|日/i;
const DAY_SERIALS =
  "stays numeric, but may hold dates as a spreadsheet's day numbers. Save dates as YYYY-MM-DD.";

/** A cell as text, with what its format shows of a number. */
export function shownText(cell: Cell, style?: CellStyle): string {
  if (typeof cell !== 'number' || !style) return String(cell);
  const padded = cell.toFixed(style.decimals);
  const digits = style.decimals && Number(padded) === cell ? padded : String(cell);
  return style.unit ? `${digits} ${style.unit}` : digits;
}

function asText(warning?: string): ColumnType {
  return { convert: shownText, isText: true, warning: warning && `stays text: ${warning}.` };
}

/** Collects statistics of a column's cells in constant memory, and infers its type from them. */
export class Column {
  readonly sum = { point: 0, comma: 0 };
  private readonly counts = { number: 0, date: 0, boolean: 0, text: 0 };
  /** The first value of each kind. */
  private readonly first: Partial<Record<ValueKind, string>> = {};
  private firstCode: string | undefined;
  private readonly units = new Set<string>();
  /**
   * The first value that fits only each decimal mark or date order, and the first that fits either.
   */
  private readonly examples: Partial<
    Record<DecimalMark | 'anyMark' | 'dayFirst' | 'monthFirst' | 'anyOrder', Cell>
  > = {};
  private readonly grouping = { values: 0, endsInZero: false, hasSmall: false, hasLarge: false };
  private readonly signs = {
    plus: undefined as Cell | undefined,
    hasMinus: false,
    hasUnsigned: false,
  };
  private lacksCentury = false;
  private mayBeDaySerials = true;
  private readonly versions = new VersionEvidence();
  /** Whether all its text is the same, as in a column that names the currency. */
  isConstant = true;
  /** Unlike `size`, this counts placeholders. */
  hasCells = false;

  add(cell: Cell, style?: CellStyle): void {
    if (cell === '') return;
    this.hasCells = true;
    const number = numberIn(cell);
    if (number) return this.addNumber(number, cell, style);
    if (isPlaceholder(cell)) return;
    const date = parseDate(String(cell));
    if (date) this.addDate(date, cell);
    else if (booleanIn(cell) !== undefined) this.count('boolean', cell);
    else this.addText(String(cell));
  }

  /** The kind of most of the cells so far. */
  get kind(): CellKind {
    const kinds = ['number', 'date', 'boolean'] as const;
    if (this.size === 0) return 'empty';
    return kinds.find((kind) => this.counts[kind] * 2 > this.size) ?? 'text';
  }

  get size(): number {
    return this.counts.number + this.counts.date + this.counts.boolean + this.counts.text;
  }

  /** Whether some of its numbers are written with a decimal mark or a thousands separator. */
  get hasMarks(): boolean {
    const { point, comma, anyMark } = this.examples;
    return (point ?? comma ?? anyMark) !== undefined;
  }

  /** The decimal mark, if this column's own numbers determine it. */
  inferredMark(delimiter: string | undefined): DecimalMark | undefined {
    const { point, comma, anyMark } = this.examples;
    if (this.kind !== 'number' || this.firstCode || (point && comma)) return undefined;
    if (point || comma) return point ? 'point' : 'comma';
    if (!anyMark) return undefined;
    const usesComma = String(anyMark).includes(',');
    if (usesComma && ['$', '£', '¥', '₹'].some((sign) => this.units.has(sign))) return 'point';
    // Beside a plain 776, 1,150 has a thousands separator: a decimal format would give 776,000.
    const { values, endsInZero, hasSmall, hasLarge } = this.grouping;
    const isLikely = usesComma && delimiter === ',';
    const isGrouped = hasSmall && !hasLarge && (isLikely || (endsInZero && values >= 5));
    if (!isGrouped || (!usesComma && delimiter !== ';')) return undefined;
    return usesComma ? 'point' : 'comma';
  }

  inferType(name: string, context: Context): ColumnType {
    const { kind, firstCode } = this;
    if (kind === 'empty' || kind === 'text') {
      const { text = '' } = this.first;
      if (MEASUREMENT.test(text)) return asText(`values such as "${text}" carry a unit`);
      const isHalf =
        this.size > 0 && this.counts.number * 2 === this.size && text !== '' && !firstCode;
      return asText(isHalf ? `half of its values are numbers, but "${text}" is not` : undefined);
    }
    const versions = this.versions.judge(name, kind, context.decimalMark);
    if (versions) return asText(versions.doubt);
    const outlier = Object.entries(this.first).find(([other]) => other !== kind)?.[1];
    const misfit = kind === 'number' ? firstCode : kind === 'boolean' ? outlier : undefined;
    if (misfit !== undefined) {
      // Codes such as 007 are plainly meant as text.
      if (/^\+?\d+$/.test(misfit)) return asText();
      return asText(`most of its values are ${kind}s, but "${misfit}" is not`);
    }
    if (kind === 'boolean') return { convert: booleanIn };
    const warning = this.mayBeDaySerials && DATE_NAME.test(name) ? DAY_SERIALS : undefined;
    const type =
      kind === 'date' ? this.inferDateType(context) : { warning, ...this.inferNumberType(context) };
    if (outlier === undefined || type.isText) return type;

    const outliers = this.size - this.counts[kind];
    const others = outliers > 1 ? ` and ${outliers - 1} more` : '';
    const kept = `holds ${kind}s, except for "${outlier}"${others}, kept as written.`;
    return {
      unit: type.unit,
      convert: (cell) => type.convert(cell) ?? (isPlaceholder(cell) ? undefined : String(cell)),
      warning: type.warning ? `${kept} It ${type.warning}` : kept,
    };
  }

  private count(kind: ValueKind, cell: Cell): void {
    if (this.counts[kind]++ === 0) this.first[kind] = String(cell).slice(0, MAX_QUOTE_LENGTH);
  }

  private addText(text: string): void {
    this.count('text', text);
    this.isConstant &&= text === this.first.text;
    if (this.firstCode || text.length > MAX_QUOTE_LENGTH) return;
    if (CODE.test(text)) this.firstCode = text;
  }

  private addNumber(
    { point, comma, currency, hasPlus }: ParsedNumber,
    cell: Cell,
    style?: CellStyle,
  ): void {
    this.count('number', cell);
    this.versions.add(style?.decimals ? shownText(cell, style) : cell);
    if (style?.unit) this.units.add(style.unit);
    this.sum.point += point;
    const value = point || comma;
    if (hasPlus) this.signs.plus ??= cell;
    else if (value < 0) this.signs.hasMinus = true;
    else if (value > 0) this.signs.hasUnsigned = true;
    this.sum.comma += comma;
    this.mayBeDaySerials &&= point > 20_000 && point < 60_000 && !currency;
    if (currency) this.units.add(currency);
    if (Number.isNaN(comma)) this.examples.point ??= cell;
    else if (Number.isNaN(point)) this.examples.comma ??= cell;
    else if (point === comma)
      this.grouping[Math.abs(point) < 1000 ? 'hasSmall' : 'hasLarge'] = true;
    else {
      this.examples.anyMark ??= cell;
      this.grouping.values++;
      this.grouping.endsInZero ||= /0\D*$/.test(String(cell));
    }
  }

  private addDate({ dayFirst, monthFirst, lacksCentury }: ParsedDate, cell: Cell): void {
    this.count('date', cell);
    if (lacksCentury) this.lacksCentury = true;
    if (!monthFirst) this.examples.dayFirst ??= cell;
    else if (!dayFirst) this.examples.monthFirst ??= cell;
    else if (dayFirst !== monthFirst) this.examples.anyOrder ??= cell;
  }

  private inferNumberType({ mark: otherColumnsMark, delimiter, decimalMark }: Context): ColumnType {
    const { point, comma, anyMark } = this.examples;
    if (this.units.size > 1) {
      const units = [...this.units];
      const noun = units.every(isCurrency) ? 'currencies' : 'units';
      return asText(`it mixes ${noun} (${units.slice(0, 5).join(', ')})`);
    }
    // A card statement marks money in with a plus, and leaves money out unsigned.
    const { plus, hasMinus, hasUnsigned } = this.signs;
    if (plus && hasUnsigned && !hasMinus) {
      return asText(`"${plus}" has a plus sign, so the values without a sign may be its opposite`);
    }
    if (point && comma) return asText(`"${point}" and "${comma}" use different decimal marks`);
    // 1.234 is a fraction, except where semicolons or a euro sign hint at a decimal comma.
    const isPlain = !String(anyMark).includes(',') && delimiter !== ';' && !this.units.has('€');
    const stated = point || comma ? undefined : decimalMark;
    const mark =
      stated ??
      this.inferredMark(delimiter) ??
      otherColumnsMark ??
      (!anyMark || isPlain ? 'point' : undefined);
    if (mark) return { convert: (cell) => numberIn(cell)?.[mark], unit: [...this.units][0] };
    return asText(
      `the mark in "${anyMark}" may separate thousands or decimals. Upload the file again with decimalMark "point" (1,234.5) or "comma" (1.234,5)`,
    );
  }

  private inferDateType({ dateOrder }: TableFormat): ColumnType {
    const { dayFirst, monthFirst, anyOrder } = this.examples;
    if (dayFirst && monthFirst) {
      return asText(`"${dayFirst}" has the day first and "${monthFirst}" the month`);
    }
    if (anyOrder && !dayFirst && !monthFirst && !dateOrder) {
      return asText(
        `"${anyOrder}" may have the day or the month first. Upload the file again with dateOrder "day-first" or "month-first"`,
      );
    }
    const order =
      monthFirst || (!dayFirst && dateOrder === 'month-first') ? 'monthFirst' : 'dayFirst';
    const century = `has years of two digits, read as ${FIRST_SHORT_YEAR} to ${FIRST_SHORT_YEAR + 99}.`;
    return {
      convert: (cell) => parseDate(String(cell))?.[order],
      warning: this.lacksCentury ? century : undefined,
    };
  }
}

export function inferTypes(columns: Column[], names: string[], format: TableFormat): ColumnType[] {
  const marks = new Set(columns.flatMap((column) => column.inferredMark(format.delimiter) ?? []));
  const mark = marks.size === 1 ? [...marks][0] : undefined;
  return columns.map((column, index) => column.inferType(names[index]!, { ...format, mark }));
}

export function columnWarnings(types: (ColumnType | undefined)[], names: string[]): string[] {
  return types.flatMap((type, index) =>
    type?.warning ? [`Column "${names[index]}" ${type.warning}`] : [],
  );
}
