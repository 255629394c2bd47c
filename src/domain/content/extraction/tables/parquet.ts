import {
  parquetMetadata,
  type ParquetScan,
  parquetScan,
  parquetSchema,
  type SchemaTree,
} from 'hyparquet';
import { compressors } from 'hyparquet-compressors';
import { sumBy } from '../../../../common/collections.js';
import { type ExtractedItem, UnreadableFileError } from '../extracted.js';
import { passwordError, type StreamedExtraction } from '../extraction.js';
import { checkRowCount, checkUnpackedSize } from '../limits.js';
import { fieldNames, withField } from './field-names.js';
import { type Findings, jsonValueOf, PARSERS, withRawValues } from './parquet-values.js';

/** About how many values are decoded at once. */
const PAGE_VALUES = 500_000;

interface ParquetColumn {
  schema: SchemaTree;
  findings: Findings;
}

/** Some rows, as the values of each column. */
interface Page {
  length: number;
  values: ArrayLike<unknown>[];
}

async function openParquet(bytes: Buffer): Promise<ParquetScan> {
  const end = bytes.toString('latin1', bytes.length - 4);
  if (end === 'PARE') throw passwordError();
  if (end !== 'PAR1') {
    throw new UnreadableFileError('The file is damaged or incomplete: its end is missing.');
  }
  const file = new Uint8Array(bytes).buffer;
  const metadata = parquetMetadata(file);
  const chunks = metadata.row_groups.flatMap(({ columns }) => columns);
  if (chunks.some((chunk) => chunk.crypto_metadata)) throw passwordError();
  checkRowCount(sumBy(metadata.row_groups, (group) => Number(group.num_rows)));
  checkUnpackedSize(
    sumBy(chunks, (chunk) => Number(chunk.meta_data?.total_uncompressed_size ?? 0)),
  );
  metadata.schema = metadata.schema.map(withRawValues);
  return parquetScan({ file, metadata, compressors, parsers: PARSERS, utf8: false });
}

async function* pagesIn(scan: ParquetScan, columns: ParquetColumn[]): AsyncGenerator<Page> {
  const size = Math.ceil(PAGE_VALUES / columns.length);
  for (const range of scan.ranges) {
    for (let rowStart = range.rowStart; rowStart < range.rowEnd; rowStart += size) {
      const rowEnd = Math.min(rowStart + size, range.rowEnd);
      const values = [];
      for (const { schema } of columns) {
        const column = schema.element.name;
        values.push(await scan.readColumn({ column, rowStart, rowEnd }));
        if (values.at(-1)!.length < rowEnd - rowStart) throw new Error(`"${column}" lacks rows`);
      }
      yield { length: rowEnd - rowStart, values };
    }
  }
}

/** Reads every value once, for damage and findings to show before a row is stored. Counts the rows. */
async function survey(scan: ParquetScan, columns: ParquetColumn[]): Promise<number> {
  let rows = 0;
  let size = 0;
  for await (const { length, values } of pagesIn(scan, columns)) {
    rows += length;
    for (const [at, { schema, findings }] of columns.entries()) {
      for (let row = 0; row < length; row++) {
        const value = jsonValueOf(values[at]![row], schema, findings);
        // A dictionary stores a long value once, however many rows have it.
        if (typeof value === 'string') checkUnpackedSize((size += value.length));
        else if (value instanceof Object) checkUnpackedSize((size += JSON.stringify(value).length));
      }
    }
  }
  return rows;
}

function warningsOf({ findings: { inexact, hasBinary } }: ParquetColumn, name: string): string[] {
  return [
    ...(inexact ? [`Column "${name}" stays text: as a number, ${inexact} would lose digits.`] : []),
    ...(hasBinary ? [`Column "${name}" holds binary data, which was not read.`] : []),
  ];
}

export async function readParquet(bytes: Buffer): Promise<StreamedExtraction> {
  const scan = await openParquet(bytes);
  const columns = parquetSchema(scan.metadata).children.map((schema) => ({ schema, findings: {} }));
  const written = columns.map(({ schema }) => schema.element.name);
  const repeated = written.find((name, at) => written.indexOf(name) < at);
  if (repeated) throw new UnreadableFileError(`Two columns are named "${repeated}". Rename one.`);
  const names = fieldNames(written);
  const keys = names.map((name) => `${JSON.stringify(name)}:`);
  const total = await survey(scan, columns);

  function* rowsIn({ length, values }: Page): Generator<ExtractedItem> {
    for (let row = 0; row < length; row++) {
      let fields = '';
      for (const [at, { schema, findings }] of columns.entries()) {
        const value = jsonValueOf(values[at]![row], schema, findings);
        fields = withField(fields, keys[at]!, value ?? undefined);
      }
      yield { kind: 'row', json: `{${fields}}` };
    }
  }
  async function* pages(): AsyncGenerator<Iterable<ExtractedItem>> {
    for await (const page of pagesIn(scan, columns)) yield rowsIn(page);
  }
  const warnings = columns.flatMap((column, at) => warningsOf(column, names[at]!));
  return { pages: pages(), total, warnings };
}
