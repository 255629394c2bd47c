// A query process. It holds no credential, and opens only the derived databases that it is told to.
import { scrubFile } from '../../../../adapters/database/scrub/scrub-file.js';
import { serve } from '../../../../adapters/processes/serve.js';
import { DamagedDatabaseError, type RecordPage } from '../messages.js';
import { runStatement } from './run-statement.js';
import { TableWriter } from './table-writer.js';

let writer: TableWriter;

/** An update is a series of calls from `begin` to `commit`. */
const handlers = {
  /** Runs nothing unless each database has the expected version, and returns those that do not. */
  run: (input: Parameters<typeof runStatement>) => runStatement(...input),
  /** Takes the database's write lock. */
  begin: (path: string) => (writer = new TableWriter(path)).tables(),
  dropTable: (name: string) => writer.dropTable(name),
  /** Creates the table or adds its new columns. Records go there until the next call. */
  openTable: (input: Parameters<TableWriter['openTable']>) => writer.openTable(...input),
  insert: (page: RecordPage) => writer.insert(page),
  remove: (revisions: number[]) => writer.remove(revisions),
  removeScopes: (scopes: string[]) => writer.removeScopes(scopes),
  commit: (version: string) => writer.commit(version),
  /** Removes the traces of deleted rows. Returns false if a long query is in the way. */
  scrub: (path: string) => scrubFile(path),
};

export type QueryApi = typeof handlers;

function mapError(error: unknown): unknown {
  const { code = '' } = error as { code?: string };
  if (!/^SQLITE_(CORRUPT|NOTADB)/.test(code)) return error;
  return new DamagedDatabaseError('The derived database is damaged', { cause: error });
}

serve(handlers, { mapError });
