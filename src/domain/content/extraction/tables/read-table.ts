import type { ExtractedItem } from '../extracted.js';
import { type Extraction, extractionOf, listOf } from '../extraction.js';
import { filledCells, type Row, type Rows } from './cells.js';
import { type ColumnType, columnWarnings, inferTypes, type TableFormat } from './column.js';
import { fieldNames, withField } from './field-names.js';
import { findHeader, type Header, statedHeader } from './header.js';
import { SETTLE_HEADER } from './header-wording.js';
import { createRepeatAcross } from './merged-cells.js';
import { rowsAsText } from './rows-as-text.js';
import { findSections, sectionNames } from './sections.js';
import { createRowRepair, withWholeNames } from './stray-separators.js';
import { TableScan } from './table-scan.js';

const SAMPLE_ROWS = 200;

export interface Table extends Extraction {
  records: number;
  /** The number of the row at which another table starts, if one does. */
  end?: number;
  /** Whether it has a header, and numbers or dates below it. */
  isRegular?: boolean;
}

export function sampleOf(rows: Iterable<Row>): Row[] {
  const sample: Row[] = [];
  for (const row of rows) if (sample.push(row) === SAMPLE_ROWS) break;
  return sample;
}

export function* rowsBefore(rows: Iterable<Row>, end: number): Generator<Row> {
  for (const row of rows) {
    if (row.number >= end) return;
    yield row;
  }
}

/** Reads the first table in the rows. `top` is their sample. */
export function readTable(
  rows: Rows,
  top: Row[],
  format: TableFormat & { hasNeighbours: boolean },
): Table {
  const { headerRow, headerRowCount, delimiter } = format;
  let header =
    headerRow === undefined
      ? findHeader(top)
      : statedHeader(sampleOf(rows(headerRow)), headerRow, headerRowCount);
  const sample = sampleOf(rows(header.bodyStart));
  if (sample.length === 0) {
    const warning = 'There are no rows below the header, which is kept as text.';
    return { ...extractionOf(rowsAsText(rows(1)), [warning]), records: 0 };
  }
  if (delimiter) header = withWholeNames(header, sample, delimiter);
  const prepare = delimiter
    ? createRowRepair(header, sample, delimiter)
    : createRepeatAcross(header);
  function* body(): Generator<Row> {
    for (const row of rows(header.bodyStart)) yield prepare(row);
  }

  const preamble = [...rowsBefore(rows(1), header.bodyStart)];
  const { scan, sections, warnings } = scanBody(body, header, preamble, format);
  const headerNumbers = header.rows.map(({ number }) => number);
  const hasWidePreamble = preamble.some(
    (row) => !headerNumbers.includes(row.number) && filledCells(row).length > 1,
  );
  if (hasWidePreamble && headerRow === undefined) {
    const found = headerNumbers.length === 1 ? `The header is row ${headerNumbers[0]}. ` : '';
    warnings.push(
      `${found}Records start at row ${sample[0]!.number}; the rows before are kept as text. ${SETTLE_HEADER}`,
    );
  }

  const { columns, nonRecords, totalRows, end = Infinity } = scan;
  const own = fieldNames(columns.map((_, at) => header.names[at] ?? ''));
  const links = [...scan.linkColumns];
  const names = fieldNames([...own, ...links.map((at) => `${own[at]}_link`), 'section']);
  const keys = names.map((name) => `${JSON.stringify(name)}:`);
  const types = inferTypes(columns, own, format);
  const filled = new Set(header.names.filter((_, at) => columns[at]!.hasCells));
  const unused = [...new Set(header.names)].filter((name) => name !== '' && !filled.has(name));
  if (unused.length > 0) {
    warnings.push(
      `No record has a value, so there is no field, for ${listOf(
        'column',
        unused.map((name) => `"${name}"`),
      )}.`,
    );
  }
  const before = rowsAsText(preamble.filter(({ number }) => number !== headerNumbers.at(-1)));
  const after = rowsAsText([...nonRecords.values()].sort((a, b) => a.number - b.number));
  function* items(): Generator<ExtractedItem> {
    yield* before;
    let section = sections.get(0);
    for (const row of body()) {
      if (row.number >= end) break;
      if (nonRecords.has(row.number)) {
        section = totalRows.has(row.number) ? undefined : (sections.get(row.number) ?? section);
        continue;
      }
      let fields = fieldsOf(row, keys, types);
      for (const [at, column] of links.entries()) {
        fields = withField(fields, keys[own.length + at]!, row.styles?.[column]?.link);
      }
      yield { kind: 'row', json: `{${withField(fields, keys.at(-1)!, section)}}` };
    }
    yield* after;
  }
  return {
    items: items(),
    total: before.length + scan.records + after.length,
    records: scan.records,
    warnings: [...warnings, ...columnWarnings(types, own), ...unitWarnings(types, own, format)],
    end: scan.end,
    isRegular: header.rows.length > 0 && types.some((type) => !type.isText),
  };
}

/** Scans the body, and once more if it has sections. Those are named by row, from 0 for the top. */
function scanBody(
  body: () => Iterable<Row>,
  header: Header,
  preamble: Row[],
  { delimiter, hasNeighbours }: TableFormat & { hasNeighbours: boolean },
): { scan: TableScan; sections: Map<number, string>; warnings: string[] } {
  const isDelimited = delimiter !== undefined;
  const first = new TableScan(header, isDelimited).read(body());
  const { labels, unclear } = findSections(first, header);
  const numbersOf = (rows: Row[]): number[] => rows.map(({ number }) => number);
  const scan =
    labels.length === 0
      ? first
      : new TableScan(header, isDelimited, new Set(numbersOf(labels))).read(body());
  // Where sections repeat the header, the first one's label stands above the table. And only its
  // title may tell a table of income from one of costs.
  const title = preamble.findLast(({ number }) => number < (header.rows[0]?.number ?? 0));
  const hasTitles =
    first.loneCells.some(({ precedesHeader }) => precedesHeader) ||
    (labels.length === 0 && (hasNeighbours || scan.end !== undefined));
  const opening =
    hasTitles && title && filledCells(title).length === 1 ? [{ ...title, number: 0 }] : [];
  const warnings = [header.warning ?? [], scan.warnings()].flat();
  if (unclear.length > 0) {
    warnings.push(
      `Rows with only a name are records, but may label sections (${listOf('row', numbersOf(unclear))}).`,
    );
  }
  return { scan, sections: sectionNames([...opening, ...labels]), warnings };
}

/** Names the currencies and units that only a workbook's formats show, or that differ by column. */
function unitWarnings(types: ColumnType[], names: string[], { delimiter }: TableFormat): string[] {
  const units = new Set(types.flatMap(({ unit }) => unit ?? []));
  if (delimiter && units.size < 2) return [];
  return [...units].flatMap((unit) => {
    const columns = names.filter((name, at) => types[at]!.unit === unit && !name.includes(unit));
    const listed = listOf(
      'column',
      columns.map((name) => `"${name}"`),
    );
    return columns.length === 0
      ? []
      : [`Numbers are stored without their currency or unit, ${unit}, in ${listed}.`];
  });
}

/**
 * Writes a row's fields as JSON text. An object would move names such as "2024" to the front, and
 * swallow `__proto__`.
 */
function fieldsOf({ cells, styles }: Row, keys: string[], types: ColumnType[]): string {
  let fields = '';
  for (let at = 0; at < cells.length; at++) {
    if (cells[at] !== '')
      fields = withField(fields, keys[at]!, types[at]!.convert(cells[at]!, styles?.[at]));
  }
  return fields;
}
