// What each row of a container's content counts towards its storage limit. The figures stand for
// the row, its index entries, and its copies in the search index and the derived SQL database.
// test/embedded/storage.test.ts holds them against the size of a real data folder.
import { sql, type RawBuilder } from 'kysely';
import type { Tables } from './tables.js';

type Weights<Row> = Partial<Record<keyof Row & string, number>>;

interface RowSize<Row> {
  /** Bytes for every row, whatever it holds. */
  overhead: number;
  /** How many times the bytes of each column count. */
  weights: Weights<Row>;
  /** Further weights for the rows in which the column `when` is not null. */
  extra?: { when: keyof Row & string; weights: Weights<Row> };
  /** The weighted bytes count once more for every `REPEAT_BYTES` of this column. */
  repeatedBy?: keyof Row & string;
}

const REPEAT_BYTES = 64;
/** A file's row, and the block that the smallest file takes on disk. */
const FILE_OVERHEAD = 4096;

const DEFINITIONS = {
  entries: {
    overhead: 600,
    weights: { content: 1, fields: 1, source: 3, tags: 1, properties: 1, scope: 5 },
    // Only searchable entries have this key. Their terms can take several times their text.
    extra: { when: 'duplicate_key', weights: { content: 2, fields: 2 } },
  },
  entry_tags: { overhead: 100, weights: { tag: 2 } },
  embeddings: { overhead: 0, weights: { vectors: 2 } },
  edges: { overhead: 350, weights: { type: 4, properties: 1, scope: 1 } },
  rejected_edges: { overhead: 300, weights: {} },
  lookups: { overhead: 250, weights: { type: 4 } },
  entities: { overhead: 200, weights: { name: 1, names: 1, scope: 2 } },
  entity_keys: { overhead: 150, weights: { key: 3 } },
  entity_relations: { overhead: 350, weights: { relation: 1 } },
  // One page of the derived SQL database.
  objects: { overhead: 16_384, weights: { scope: 2 } },
  // SQL's `fields` table repeats the source for each field.
  profiles: { overhead: 400, weights: { counts: 3, declaration: 3 }, repeatedBy: 'source' },
  file_ranges: { overhead: 300, weights: { result: 1, error: 1 } },
  idempotency_keys: { overhead: 250, weights: { key: 2, answer: 1 } },
} satisfies { [Table in keyof Tables]?: RowSize<Tables[Table]> };

export type CountedTable = keyof typeof DEFINITIONS | 'files';

type AnyRow = Record<string, unknown>;

const SIZES = new Map(Object.entries<RowSize<AnyRow>>(DEFINITIONS));

function byteLength(value: unknown): number {
  return value === null ? 0 : Buffer.byteLength(value as string | Uint8Array);
}

function weigh(weights: Weights<AnyRow>, row: AnyRow): number {
  let sum = 0;
  for (const column in weights) sum += weights[column]! * byteLength(row[column]);
  return sum;
}

function byteLengthSql(column: string): string {
  return `cast(coalesce(octet_length("${column}"), 0) as bigint)`;
}

function weighSql(weights: Weights<AnyRow>, lacking: string[]): string {
  const terms = Object.entries(weights)
    .filter(([column]) => !lacking.includes(column))
    .map(([column, weight]) => `${weight} * ${byteLengthSql(column)}`);
  return terms.join(' + ') || '0';
}

/** The bytes that a row counts towards the storage limit. 0 if its table is not counted. */
export function sizeOfRow<Table extends keyof Tables>(table: Table, row: Tables[Table]): number {
  const columns = row as AnyRow;
  if (table === 'files')
    return columns.deleted_at === null ? FILE_OVERHEAD + Number(columns.size) : 0;
  const size = SIZES.get(table);
  if (!size) return 0;
  const { overhead, weights, extra, repeatedBy } = size;
  const more = extra && columns[extra.when] !== null ? weigh(extra.weights, columns) : 0;
  const repeats = repeatedBy ? Math.floor(byteLength(columns[repeatedBy]) / REPEAT_BYTES) : 0;
  return overhead + (weigh(weights, columns) + more) * (1 + repeats);
}

/** `sizeOfRow`, as SQL. `lacking` names the columns that a migration has yet to add. */
export function rowSize(table: CountedTable, lacking: string[] = []): RawBuilder<number> {
  if (table === 'files') {
    return sql.raw(`(case when deleted_at is null then ${FILE_OVERHEAD} + size else 0 end)`);
  }
  const { overhead, weights, extra, repeatedBy } = SIZES.get(table)!;
  const more = extra
    ? `case when "${extra.when}" is null then 0 else ${weighSql(extra.weights, lacking)} end`
    : 0;
  const repeats = repeatedBy ? `${byteLengthSql(repeatedBy)} / ${REPEAT_BYTES}` : 0;
  return sql.raw(`(${overhead} + (${weighSql(weights, lacking)} + ${more}) * (1 + ${repeats}))`);
}

/** An aggregate: the size of all the selected rows. */
export function sumOfSizes(table: CountedTable, lacking?: string[]): RawBuilder<number> {
  return sql`cast(coalesce(sum(${rowSize(table, lacking)}), 0) as bigint)`;
}

function storedBytesIn(tables: CountedTable[], lacking?: string[]): RawBuilder<number> {
  const sums = tables.map(
    (table) =>
      sql`(select ${sumOfSizes(table, lacking)} from ${sql.id(table)} where container_id = containers.id)`,
  );
  return sql`${sql.join(sums, sql` + `)}`;
}

/** What `stored_bytes` must be, as an expression for a statement on `containers`. */
export const EXPECTED_STORED_BYTES = storedBytesIn([...SIZES.keys(), 'files'] as CountedTable[]);

/** The same for migration 012, over the tables that exist when it runs. This list never changes. */
export const STORED_BYTES = storedBytesIn(
  [
    'entries',
    'entry_tags',
    'embeddings',
    'edges',
    'lookups',
    'entities',
    'entity_keys',
    'entity_relations',
    'objects',
    'profiles',
    'idempotency_keys',
    'files',
  ],
  ['scope'],
);
