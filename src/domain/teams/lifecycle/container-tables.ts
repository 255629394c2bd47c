// Copying, moving and purging handle every table of a container alike. This is the one place where
// they write tables that other folders own.
import { sql, type RawBuilder } from 'kysely';
import type { Queryable } from '../../../adapters/database/database.js';
import type { Tables } from '../../../adapters/database/tables.js';
import { sumBy, takeWithin } from '../../../common/collections.js';
import type { Change } from '../../core/containers/change.js';
import { BYTES_PER_COMMIT } from '../../core/containers/change-size.js';
import type { Store } from '../../core/containers/store.js';

type ContainerTable = {
  [Name in keyof Tables]: 'container_id' extends keyof Tables[Name] ? Name : never;
}[keyof Tables];

/**
 * A list of columns: the table holds content, and a copy reads it in the order of that unique key.
 * `access`: credentials and grants, which a move deletes.
 * `own`: anything else that stays with the container until it is deleted.
 */
type Role<Name extends ContainerTable> = (keyof Tables[Name] & string)[] | 'access' | 'own';

/** The type requires an entry for every table that has a `container_id`. */
const ROLES: { [Name in ContainerTable]: Role<Name> } = {
  entries: ['revision'],
  entry_tags: ['tag', 'created_at', 'revision'],
  edges: ['from_id', 'type', 'to_id'],
  rejected_edges: ['from_id', 'to_id'],
  duplicate_groups: ['duplicate_key'],
  embeddings: ['entry_revision', 'generation'],
  files: ['id'],
  prefix_claims: ['scope', 'prefix'],
  kept_chunks: ['composite_id', 'entry_id'],
  hidden_ranges: ['composite_id', 'first_revision'],
  objects: ['id'],
  profiles: ['object_id', 'source', 'composite_id'],
  object_changes: ['object_id', 'revision'],
  lookups: ['from_id', 'type', 'to_id'],
  entities: ['id'],
  entity_keys: ['key', 'entity_id'],
  entity_relations: ['from_id', 'to_id', 'entry_revision'],
  analyses: ['entry_revision', 'graph'],
  custom_tools: ['name'],

  api_keys: 'access',
  grants: 'access',
  oauth_grants: 'access',
  oauth_state: 'access',
  plugin_requests: 'access',
  claim_links: 'access',
  agent_connections: 'access',
  source_folders: 'access',

  // A copy writes these in its last commit, through their owners' functions.
  search_states: 'own',
  analysis_states: 'own',
  container_managers: 'own',
  sources: 'own',

  secrets: 'own',
  events: 'own',
  // A copy of a file that is still being read starts over.
  file_ranges: 'own',
  webhooks: 'own',
  webhook_deliveries: 'own',
  tombstones: 'own',
  idempotency_keys: 'own',
  archives: 'own',
  source_items: 'own',
  source_runs: 'own',
  source_changes: 'own',
  byte_puts: 'own',
  agent_installs: 'own',
  agent_exports: 'own',
  activity: 'own',
  daily_usage: 'own',
  job_entries: 'own',
  job_scopes: 'own',
  job_steps: 'own',
  jobs: 'own',
};

export const CONTAINER_TABLES = Object.keys(ROLES) as ContainerTable[];
export const CONTENT_TABLES = CONTAINER_TABLES.filter((table) => Array.isArray(ROLES[table]));
export const ACCESS_TABLES = CONTAINER_TABLES.filter((table) => ROLES[table] === 'access');

const ROWS_PER_DELETION = 1000;
const ROWS_PER_PAGE = 500;
const BYTES_PER_PAGE = 1.5 * BYTES_PER_COMMIT;

const LONG_VALUES: Partial<Record<ContainerTable, string[]>> = {
  entries: ['content', 'fields', 'properties', 'tags'],
  embeddings: ['vectors'],
  edges: ['properties'],
  source_items: ['memo'],
  file_ranges: ['result'],
};

export async function deleteAllRows(
  db: Queryable,
  table: ContainerTable,
  containerId: string,
): Promise<void> {
  await db.deleteFrom(table).where('container_id', '=', containerId).execute();
}

function sizeOf(table: ContainerTable): RawBuilder<number> {
  const lengths = (LONG_VALUES[table] ?? []).map(
    (column) => sql`coalesce(octet_length(${sql.id(column)}), 0)`,
  );
  return sql`${sql.join([sql`0`, ...lengths], sql` + `)}`;
}

/** Deletes as many of the container's rows as fit one commit. Resolves to whether any may be left. */
export async function deleteSomeRows(
  change: Change,
  kind: Store['kind'],
  table: ContainerTable,
): Promise<boolean> {
  const { db, container } = change;
  const [name, rowId] = [sql.id(table), sql.id(kind === 'sqlite' ? 'rowid' : 'ctid')];
  const { rows } = await sql<{
    rowId: unknown;
    size: number;
  }>`select ${rowId} as "rowId", ${sizeOf(table)} as size
    from ${name} where container_id = ${container.id} limit ${ROWS_PER_DELETION}`.execute(db);
  const batch = takeWithin(rows, BYTES_PER_PAGE);
  if (batch.length === 0) return false;
  change.expect({ rows: batch.length, bytes: sumBy(batch, ({ size }) => size) });
  const rowIds = batch.map((row) => row.rowId);
  const among =
    kind === 'sqlite'
      ? sql`in (select value from json_each(${JSON.stringify(rowIds)}))`
      : sql`= any(${rowIds}::tid[])`;
  await sql`delete from ${name} where ${rowId} ${among} and container_id = ${container.id}`.execute(
    db,
  );
  return batch.length < rows.length || rows.length === ROWS_PER_DELETION;
}

/** Reads one container's rows of a content table, in pages of bounded size. */
export async function* contentPages<Table extends ContainerTable>(
  db: Queryable,
  table: Table,
  containerId: string,
): AsyncIterable<Tables[Table][]> {
  const key = ROLES[table] as (keyof Tables[Table] & string)[];
  const columns = sql.join(key.map((column) => sql.id(column)));
  const size = sizeOf(table);
  // Passing values as subqueries keeps PostgreSQL on the index, despite stale statistics.
  const id = sql`(select cast(${containerId} as text))`;
  const limit = (count: number): RawBuilder<unknown> =>
    sql`limit (select cast(${count} as bigint))`;
  for (let after = sql``; ;) {
    const rest = sql`from ${sql.id(table)} where container_id = ${id} ${after} order by ${columns}`;
    const sizes = await sql<{
      size: number;
    }>`select ${size} as size ${rest} ${limit(ROWS_PER_PAGE)}`.execute(db);
    const count = takeWithin(sizes.rows, BYTES_PER_PAGE).length;
    if (count === 0) return;
    const { rows } = await sql<Tables[Table]>`select * ${rest} ${limit(count)}`.execute(db);
    const last = rows.at(-1)!;
    after = sql`and (${columns}) > (${sql.join(key.map((column) => last[column]))})`;
    yield rows;
  }
}

/** Inserts a page of another container's rows, which must already name this container. */
export function insertCopiedRows<Table extends ContainerTable>(
  change: Change,
  table: Table,
  rows: Tables[Table][],
): Promise<void> {
  return change.insertMany(table, rows);
}
