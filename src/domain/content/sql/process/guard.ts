import type Sqlite from 'better-sqlite3';
import { toolError } from '../../../../common/errors.js';

export const CATALOG_HINT = 'Run SELECT * FROM fields to see the tables and their columns.';
/** The number that SQLite gives the first attached database. */
const ATTACHED = 2;

interface Instruction {
  opcode: string;
  p2: number;
  p3: number;
  p4: string | null;
}

function compile(db: Sqlite.Database, sql: string, bindings: unknown[] = []): Instruction[] {
  return db.prepare<unknown[], Instruction>(`explain ${sql}`).all(...bindings);
}

/**
 * Refuses a statement whose compiled program opens anything but the catalog, object tables,
 * `json_each` and `json_tree`. Tables are identified by root page, so spelling does not matter.
 */
export function assertReadsOnlyObjects(
  db: Sqlite.Database,
  schemas: string[],
  sql: string,
  bindings: unknown[],
): void {
  const pages = schemas.map((schema) =>
    db
      .prepare<[], number>(
        `select rootpage from ${schema}.sqlite_schema where tbl_name not glob '_*'`,
      )
      .pluck()
      .all(),
  );
  const jsonTables = compile(db, "select 1 from json_each('[]'), json_tree('[]')")
    .filter(({ opcode }) => opcode === 'VOpen')
    .map(({ p4 }) => p4);

  for (const { opcode, p2: page, p3: database, p4: operand } of compile(db, sql, bindings)) {
    const opensTable = ['OpenRead', 'ReopenIdx', 'OpenWrite'].includes(opcode);
    if (opensTable && !pages[database - ATTACHED]?.includes(page)) {
      throw toolError(`Only objects and the table "fields" can be read. ${CATALOG_HINT}`);
    }
    if (opcode === 'VOpen' && !jsonTables.includes(operand)) {
      throw toolError(
        `The only table-valued functions are json_each and json_tree. ${CATALOG_HINT}`,
      );
    }
    if (opcode === 'Function' && /^(load_extension|fts3_tokenizer|rtreecheck)\(/.test(operand!)) {
      throw toolError(`The function ${operand!.split('(')[0]} is not allowed`);
    }
  }
}
