import { sumBy } from '../../../../common/collections.js';
import { type Extraction, extractionOf, inTable, joinExtractions } from '../extraction.js';
import { checkRowCount, MAX_TABLES } from '../limits.js';
import { columnLetters, firstFilledColumn, type Rows } from './cells.js';
import type { TableFormat } from './column.js';
import { readTable, rowsBefore, sampleOf, type Table } from './read-table.js';
import { rowsAsText } from './rows-as-text.js';
import { findGap, inColumns } from './side-by-side.js';
import { withoutStraySeparators } from './stray-separators.js';

export interface Sheet extends Extraction {
  records: number;
}

/** A part of a sheet that may hold a table. */
interface Region {
  rows: Rows;
  /** The sheet's column at which it starts. */
  column: number;
  isBelowTable?: boolean;
}

function below(region: Region, start: number): Region {
  return { ...region, rows: (from) => region.rows(Math.max(from, start)), isBelowTable: true };
}

function sidesOf(region: Region, column: number, end: number | undefined): Region[] {
  const rows: Rows = end ? (from) => rowsBefore(region.rows(from), end) : region.rows;
  return [
    { ...region, rows: inColumns(rows, 0, column) },
    { rows: inColumns(rows, column), column: region.column + column },
    ...(end ? [below(region, end)] : []),
  ];
}

function asText(rows: ReturnType<Rows>, warning: string): Table {
  return { ...extractionOf(rowsAsText(rows), [warning]), records: 0 };
}

/** Reads the tables of a sheet or a delimited file, which may stand below or beside each other. */
export function readSheet(rows: Rows, format: TableFormat): Sheet {
  const pending: Region[] = [{ rows, column: 0 }];
  const parts: Table[] = [];
  for (let region; (region = pending.shift());) {
    const sample = sampleOf(region.rows(1));
    const top = format.delimiter ? withoutStraySeparators(sample, format.delimiter) : sample;
    if (top.length === 0) continue;
    const corner = `${columnLetters(region.column + Math.min(...top.map(firstFilledColumn)))}${top[0]!.number}`;
    if (parts.length >= MAX_TABLES) {
      parts.push(
        asText(
          region.rows(1),
          `Past ${MAX_TABLES} tables, the rest from ${corner} on is kept as text.`,
        ),
      );
      continue;
    }
    const headerRow = region.isBelowTable ? undefined : format.headerRow;
    const gap = headerRow === undefined && pending.length < MAX_TABLES ? findGap(top) : undefined;
    if (gap?.isClear) {
      pending.unshift(...sidesOf(region, gap.column, gap.end));
      continue;
    }
    const table = readTable(region.rows, top, {
      ...format,
      headerRow,
      hasNeighbours: parts.length + pending.length > 0,
    });
    if (table.end) pending.push(below(region, table.end));
    if (gap) {
      table.warnings.push(
        `The columns from ${columnLetters(region.column + gap.column)} on follow an empty one, and were read as part of the same table. If they are a table of their own, give it a sheet or file.`,
      );
    }
    const number = parts.filter(({ records }) => records > 0).length + 1;
    if (region.isBelowTable && !table.isRegular) {
      const own = rowsBefore(region.rows(1), table.end ?? Infinity);
      parts.push(asText(own, `What follows the table from ${corner} on is kept as text.`));
    } else if (number === 1 || table.records === 0) parts.push(table);
    else parts.push(asFurtherTable(table, number, corner, region));
    checkRowCount(sumBy(parts, ({ records }) => records));
  }
  return { ...joinExtractions(parts), records: sumBy(parts, ({ records }) => records) };
}

function asFurtherTable(table: Table, number: number, corner: string, region: Region): Table {
  const remedy = region.isBelowTable
    ? ''
    : ' If its rows belong to those beside it, upload the file again with headerRow.';
  const warnings = [
    `Another table starts at ${corner}. The name of its object ends in table_${number}.${remedy}`,
    ...table.warnings.map((warning) => `Table ${number}: ${warning}`),
  ];
  return { ...inTable(table, `table ${number}`), warnings, records: table.records };
}
