import { existsSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { toolError } from '../../../../common/errors.js';
import { newShortId } from '../../../../common/ids.js';
import type { DerivedFile, ResultSet, Statement } from '../messages.js';
import { dateColumnsOf, numberColumnsOf } from './column-types.js';
import { addFunctions } from './functions.js';
import { assertReadsOnlyObjects, CATALOG_HINT } from './guard.js';
import { withNumberChecks } from './number-checks.js';
import { assertStartsAsQuery, bindingsOf } from './statement-text.js';
import { tokensOf } from './tokens.js';
import { MAX_RESULT_BYTES, resultValue } from './values.js';

const MAX_ROWS = 200;
/** SQLite's error codes that the statement causes, as opposed to the disk. */
const STATEMENT_ERROR = /^SQLITE_(ERROR|TOOBIG|RANGE|MISMATCH|NOMEM|AUTH)/;

/**
 * The data is attached to an empty, read-only database under names that the caller cannot know, so
 * no schema-qualified name reaches it. A table hides its namesakes in later files.
 */
function openReadOnly(files: DerivedFile[], schemas: string[]): Sqlite.Database {
  const empty = join(dirname(files[0]!.path), 'empty');
  writeFileSync(empty, '', { flag: 'a' });
  const db = new Sqlite(empty, { readonly: true });
  files.forEach(({ path }, at) => db.prepare(`attach ? as ${schemas[at]}`).run(path));
  return db;
}

function isCurrent(db: Sqlite.Database, schema: string, expected: string | null): boolean {
  const isBuilt = db.prepare(`select 1 from ${schema}.sqlite_schema where name = '_version'`).get();
  const version = isBuilt && db.prepare(`select * from ${schema}._version`).pluck().get();
  return version !== undefined && version === (expected ?? version);
}

/** Describes the tables of a scope's database together with the shared ones that they do not hide. */
function joinCatalogs(db: Sqlite.Database, own: string, shared: string): void {
  for (const [catalog, name] of Object.entries({ fields: 'object', _tables: 'name' })) {
    db.exec(`create temp view ${catalog} as
      select * from ${shared}.${catalog} where ${name} not in (select ${name} from ${own}.${catalog})
      union all select * from ${own}.${catalog}`);
  }
}

function collect(query: Sqlite.Statement, bindings: unknown[]): Omit<ResultSet, 'columns'> {
  const rows: ResultSet['rows'] = [];
  let bytes = 1;
  let truncated = false;
  for (const values of query
    .raw()
    .safeIntegers()
    .iterate(...bindings)) {
    const row = (values as unknown[]).map(resultValue);
    bytes += Buffer.byteLength(JSON.stringify(row)) + 1;
    truncated = rows.length === MAX_ROWS || bytes > MAX_RESULT_BYTES;
    if (truncated) break;
    rows.push(row);
  }
  return { rows, truncated };
}

function execute(db: Sqlite.Database, schemas: string[], { sql, params }: Statement): ResultSet {
  try {
    const tokens = tokensOf(sql);
    assertStartsAsQuery(tokens);
    const query = db.prepare(sql);
    if (!query.readonly || !query.reader) throw toolError('sql must only read');
    const columns = query.columns().map((column) => column.name);
    const checked = withNumberChecks(db, sql, tokens, {
      params,
      dateColumns: dateColumnsOf(db),
      numberColumns: numberColumnsOf(db, tokens),
    });
    const bindings = bindingsOf(tokensOf(checked.sql), params);
    assertReadsOnlyObjects(db, schemas, checked.sql, bindings);
    const result = collect(db.prepare(checked.sql), bindings);
    checked.assertValid();
    return { columns, ...result };
  } catch (error) {
    // The driver's own refusals, such as that of a second statement, are range errors.
    const isStatementError =
      error instanceof RangeError ||
      (error instanceof Sqlite.SqliteError && STATEMENT_ERROR.test(error.code));
    if (!isStatementError) throw error;
    const message = schemas.reduce((text, name) => text.replaceAll(`${name}.`, ''), error.message);
    throw toolError(
      /^no such (table|column)/.test(message) ? `${message}. ${CATALOG_HINT}` : message,
    );
  }
}

/**
 * Runs a statement on one database, or on a scope's and then the shared one. If any is missing or
 * out of date, it returns their paths instead.
 */
export function runStatement(
  files: DerivedFile[],
  statement: Statement,
): ResultSet | { stale: string[] } {
  const missing = files.filter(({ path }) => !existsSync(path));
  if (missing.length > 0) return { stale: missing.map(({ path }) => path) };
  const schemas = files.map(() => newShortId('d'));
  const db = openReadOnly(files, schemas);
  try {
    // One read transaction, so that the statement runs on the tables that the guard has seen.
    db.exec('begin');
    const stale = files.filter(({ version }, at) => !isCurrent(db, schemas[at]!, version));
    if (stale.length > 0) return { stale: stale.map(({ path }) => path) };
    if (schemas[1]) joinCatalogs(db, schemas[0]!, schemas[1]);
    addFunctions(db);
    return execute(db, schemas, statement);
  } finally {
    db.close();
  }
}
