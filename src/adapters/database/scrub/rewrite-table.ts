import { sql } from 'kysely';
import { sleep } from '../../../common/time.js';
import { openPostgresDatabase } from '../postgres-database.js';
import type { Tables } from '../tables.js';

const ATTEMPTS = 10;
const RETRY_DELAY_MS = 200;

/**
 * Has PostgreSQL write a small table to a new file, without the old versions of its rows. It gives
 * up on a table that stays locked, as under `pg_dump`: waiting would block all of its readers.
 */
export async function rewriteTable(url: string, table: keyof Tables): Promise<void> {
  // Behind a pooler a statement with a time limit gets a transaction, in which VACUUM cannot run.
  const database = openPostgresDatabase(url, { allowsLongStatements: true });
  const { db } = database;
  async function currentFile(): Promise<unknown> {
    const query = sql<{ file: unknown }>`select pg_relation_filenode(${sql.lit(table)}) as file`;
    return (await query.execute(db)).rows[0]!.file;
  }
  try {
    const oldFile = await currentFile();
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      await sql`vacuum (full, analyze, skip_locked) ${sql.table(table)}`.execute(db);
      if ((await currentFile()) !== oldFile) return;
      await sleep(RETRY_DELAY_MS);
    }
  } finally {
    await database.close();
  }
}
