import type { TableOptions } from '../../../../contract/tools/table-options.js';
import { UnreadableFileError } from '../extracted.js';
import {
  type CellKind,
  filledCells,
  firstFilledColumn,
  isMetadataRow,
  isTyped,
  isYear,
  kindOf,
  type Row,
  usualKind,
} from './cells.js';
import { joinNames, widenHeader } from './header-rows.js';
import { judgeByWording, SETTLE_HEADER } from './header-wording.js';
import { findSingleColumnHeader, titleWarning } from './one-column.js';

/** Where a table starts among its sheet's first rows. */
export interface Header {
  /** The rows that name the columns, and those names. Both are empty if there is no header. */
  rows: Row[];
  names: string[];
  /** The number of the first row that may be a record. */
  bodyStart: number;
  /** How many non-empty cells a typical row has. */
  typicalWidth: number;
  /** Set if another reading is possible. */
  warning?: string;
}

interface RowProfile {
  row: Row;
  kinds: CellKind[];
  /** The number of non-empty cells. */
  width: number;
  distinct: number;
}

const TYPED_SAMPLE_ROWS = 20;
const MAX_PREAMBLE_ROWS = 60;
const MAX_METADATA_ROWS = 30;

export function isNarrow(width: number, typicalWidth: number): boolean {
  return width < typicalWidth && width <= typicalWidth * 0.6;
}

export function findHeader(rows: Row[]): Header {
  const profiles = rows.map(profileOf);
  const start = endOfMetadata(profiles);
  const typicalWidth = typicalWidthOf(profiles.slice(start));
  const isWide = (profile: RowProfile): boolean => !isNarrow(profile.width, typicalWidth);
  const first = profiles.findIndex((profile, at) => at >= start && isWide(profile));
  const data = profiles.findIndex(
    (profile, at) =>
      at >= start &&
      at < MAX_PREAMBLE_ROWS &&
      isWide(profile) &&
      startsData(profile, profiles.slice(at + 1, at + 4)),
  );
  const found =
    data < 0
      ? findAmongText(profiles, first)
      : findAbove(profiles.slice(0, data), profiles[data]!, isWide);
  const none = ({ number }: Row): Header => ({
    rows: [],
    names: [],
    bodyStart: number,
    typicalWidth,
    warning: `No header row was found, so the columns are numbered. ${SETTLE_HEADER}`,
  });
  if (found < 0) return none(rows[data]!);
  const below = rows.slice(found + 1);
  const isInDoubt = data < 0 || profiles[found]!.kinds.includes('number');
  const wording = isInDoubt ? judgeByWording(rows[found]!, below) : 'header';
  if (typicalWidth === 1 && profiles[found]!.width === 1) {
    const { index, warning } = findSingleColumnHeader(rows, found);
    if (wording === 'record' && index === found) return none(rows[found]!);
    const hasUnits = data === index + 2 && isUnitsRow(profiles[index + 1]!, profiles[data]!);
    const header = headerOf([rows[index]!], typicalWidth);
    return { ...header, ...(hasUnits && { bodyStart: rows[data]!.number }), warning };
  }
  if (wording === 'record') return none(rows[found]!);

  const body = data < 0 ? [] : rows.slice(data, data + TYPED_SAMPLE_ROWS);
  const length = Math.max(0, ...body.map(({ cells }) => cells.length));
  const kinds = Array.from({ length }, (_, column) => usualKind(body, column));
  const dataIndex = data < 0 ? rows.length - 1 : data;
  const [top, last] = widenHeader(rows, found, { kinds, dataIndex });
  const header = headerOf(rows.slice(top, last + 1), typicalWidth);
  const [units, ...labels] = profiles.slice(last + 1, Math.max(data, 0));
  if (units && labels.every(({ width }) => width === 1) && isUnitsRow(units, profiles[data]!)) {
    header.bodyStart = units.row.number + 1;
  }
  // A separator in a title makes it look like a header of several columns.
  const isOnlyWideRow = below.length > 1 && below.every((row) => row.cells.length === 1);
  const holdsValues = profiles[found]!.kinds.some(
    (kind, at) => isTyped(kind) && kind === kinds[at],
  );
  // Such as a pivot table's filter: a name and its value, and a gap before the table.
  const isLonePair = profiles[found]!.width === 2 && below[0]?.followsGap;
  if (top < last) {
    header.warning = `Rows ${rows[top]!.number} to ${rows[last]!.number} were read as one header. If that is wrong, upload the file again with headerRow and headerRowCount.`;
  } else if (isOnlyWideRow || isLonePair || holdsValues || wording === 'unclear') {
    header.warning = titleWarning(rows[found]!);
  }
  return header;
}

/** The row at which the uploader says that the header starts. */
export function statedHeaderRow({ headerRow, headerRowCount }: TableOptions): number | undefined {
  return headerRow ?? (headerRowCount === undefined ? undefined : 1);
}

/** The header that the uploader has named. `rows` are the first ones from `headerRow` on. */
export function statedHeader(rows: Row[], headerRow: number, count = 1): Header {
  const bodyStart = headerRow === 0 ? 1 : headerRow + count;
  const named = rows.filter(({ number }) => number < bodyStart);
  if (headerRow > 0 && named.length === 0) {
    throw new UnreadableFileError(
      `headerRow is ${headerRow}, but that row is empty. In a workbook, headerSheet names the sheet that it is for.`,
    );
  }
  const names = named.length > 0 ? joinNames(named) : [];
  return { rows: named, names, bodyStart, typicalWidth: typicalWidthOf(rows.map(profileOf)) };
}

function headerOf(rows: Row[], typicalWidth: number): Header {
  return { rows, names: joinNames(rows), bodyStart: rows.at(-1)!.number + 1, typicalWidth };
}

/**
 * The index of the first row after leading pairs such as "From, 2026-01-01", if a table follows.
 */
function endOfMetadata(profiles: RowProfile[]): number {
  for (let at = 1; at < MAX_METADATA_ROWS && at + 1 < profiles.length; at++) {
    if (profiles[at - 1]!.width > 2) break;
    const { row, kinds, width } = profiles[at]!;
    const below = profiles[at + 1]!.kinds;
    const isHeader =
      !kinds.some(isTyped) &&
      below.some(isTyped) &&
      below.every((kind, column) => !isTyped(kind) || kinds[column] === 'text');
    const block = profiles.slice(at + 1, at * 2 + 1);
    const isLonger =
      width === 2 &&
      row.followsGap &&
      block.length === at &&
      !block.some((next) => next.row.followsGap);
    if (isHeader && (width > 2 || isLonger)) return at;
  }
  return 0;
}

function profileOf(row: Row, index: number, rows: Row[]): RowProfile {
  const filled = filledCells(row);
  const kinds = row.cells.map((cell) => kindOf(cell));
  const below = rows.slice(index + 1, index + 4);
  return {
    row,
    kinds: isYearHeader(row, kinds, below)
      ? kinds.map((kind) => (isTyped(kind) ? 'text' : kind))
      : kinds,
    width: filled.length,
    distinct: new Set(filled).size,
  };
}

/** Whether the row's numbers are years that name columns, as in "Country, 2023, 2024". */
function isYearHeader(row: Row, kinds: CellKind[], below: Row[]): boolean {
  const columns = kinds.flatMap((kind, column) => (isTyped(kind) ? [column] : []));
  const years = columns.map((column) => row.cells[column]);
  if (columns.length === 0 || below.length === 0 || !years.every(isYear)) return false;
  const isSeries =
    years.length > 1 && years.every((year, at) => !at || Math.abs(+year! - +years[at - 1]!) === 1);
  const hasOthers = (other: Row): boolean =>
    columns.some(
      (column) => kindOf(other.cells[column]) === 'number' && !isYear(other.cells[column]),
    );
  // Rows of text, such as a section's label or the header's second row, show nothing.
  const typed = below.filter(({ cells }) => cells.some((cell) => isTyped(kindOf(cell))));
  return isSeries ? typed.some(hasOthers) : typed.length > 0 && typed.every(hasOthers);
}

/** The median width, leaving out rows of one cell (titles and notes) unless nearly all are such. */
function typicalWidthOf(profiles: RowProfile[]): number {
  const widths = profiles.map((profile) => profile.width).sort((a, b) => a - b);
  const several = widths.filter((width) => width > 1);
  const isOneColumn = profiles[0]!.width === 1 && several.length < Math.max(2, widths.length / 10);
  // A title and a header with no data are not a table of one column.
  const endsWide = profiles.length < 4 && profiles.at(-1)!.width > 1;
  return isOneColumn && !endsWide ? 1 : (several[Math.floor(several.length / 2)] ?? 1);
}

/**
 * Whether the row looks like data: it shares more types with the rows below than it has words above
 * their numbers and dates.
 */
function startsData({ row, kinds }: RowProfile, below: RowProfile[]): boolean {
  if (isMetadataRow(row)) return false;
  if (below.length === 0) return kinds.some(isTyped);
  // Money in and money out fill different columns, so the next row alone may share no type. But a
  // row of words may be the header, and then this one is above the table.
  const words = below.findIndex((other) => other.width > 1 && !other.kinds.some(isTyped));
  const near = words < 0 ? below : below.slice(0, words);
  const shared = kinds.filter(
    (kind, column) => isTyped(kind) && near.some((other) => other.kinds[column] === kind),
  );
  const names = kinds.filter(
    (kind, column) => kind === 'text' && below.every((other) => isTyped(other.kinds[column])),
  );
  return shared.length > names.length;
}

/**
 * Finds the header above the data: the row that names most typed columns, then most columns, or -1.
 */
function findAbove(
  preamble: RowProfile[],
  data: RowProfile,
  isWide: (profile: RowProfile) => boolean,
): number {
  const typedColumns = data.kinds.filter(isTyped).length;
  let best = { index: -1, named: 0, distinct: 0 };
  preamble.forEach((profile, index) => {
    const named = data.kinds.filter(
      (kind, column) =>
        isTyped(kind) && ![kind, 'empty', undefined].includes(profile.kinds[column]),
    ).length;
    // A header may leave the first column, which labels the rows, unnamed.
    const isCorner =
      profile.row.cells[0] === '' && profile.width === data.width - 1 && !profile.row.followsGap;
    if (!isWide(profile) && !isCorner && (named < typedColumns || profile.width < 2)) return;
    // Far above the first typed values, a wider row is just a wider record.
    if (best.index >= 0 && named === best.named && index < preamble.length - 2) return;
    // A record whose cells an unquoted separator has shifted has words above numbers too.
    const followsWords = best.index >= 0 && !preamble[best.index]!.kinds.some(isTyped);
    const isShifted = profile.kinds.length > data.kinds.length && profile.kinds.some(isTyped);
    if (followsWords && isShifted && named <= best.named) return;
    const margin = named - best.named || profile.distinct - best.distinct;
    // In a tie, the row after a gap or a comment wins, as those end an export's metadata.
    const followsComment = String(preamble[best.index]?.row.cells[0]).startsWith('# ');
    if (margin > 0 || (margin === 0 && (profile.row.followsGap || followsComment))) {
      best = { index, named, distinct: profile.distinct };
    }
  });
  // A header that names few of its columns is still better than none.
  const isSparseHeader =
    best.index < 0 && !data.row.followsGap && (preamble.at(-1)?.width ?? 0) > 1;
  return isSparseHeader ? preamble.length - 1 : best.index;
}

/** Finds the header of an all-text table: the first wide row, unless a wider one follows a gap. */
function findAmongText(profiles: RowProfile[], first: number): number {
  const top = profiles[first]!;
  const margin = isMetadataRow(top.row) || top.kinds.some(isTyped) ? 0 : 2;
  const later = profiles
    .slice(0, Math.min(first + 10, profiles.length - 1))
    .findIndex(
      (profile, at) => at > first && profile.row.followsGap && profile.width >= top.width + margin,
    );
  if (later >= 0) return later;
  const next = profiles[first + 1];
  // The names below groups repeat too, but not next to each other.
  const runs = top.row.cells.filter((cell, at, cells) => cell !== '' && cell !== cells[at - 1]);
  const repeatsApart = runs.length > top.distinct;
  const isGroupRow =
    !repeatsApart &&
    next &&
    profiles[first + 2] &&
    isNarrow(top.distinct, next.distinct) &&
    top.width > 3;
  return isGroupRow ? first + 1 : first;
}

function isUnitsRow(profile: RowProfile, data: RowProfile): boolean {
  const hasText = data.kinds.includes('text');
  return profile.kinds.every((kind, column) => {
    const cell = String(profile.row.cells[column]);
    if (kind !== 'text') return kind === 'empty';
    if (/^[[(].*[\])]$/.test(cell)) return true;
    // A word alone at the start of a row labels a section.
    const isLabel =
      profile.width === 1 && column === firstFilledColumn(data.row) && /\p{Lu}.{3}/u.test(cell);
    const isUnit = cell.length <= 12 && kindOf(cell) === 'text' && !isLabel;
    return isUnit && isTyped(data.kinds[column]) && (hasText || profile.width > 1);
  });
}
