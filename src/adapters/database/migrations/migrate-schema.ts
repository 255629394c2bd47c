import { Migrator, type Migration } from 'kysely';
import type { Queryable, Database } from '../database.js';
import { accounts } from './001-accounts.js';
import { content } from './002-content.js';
import { jobs } from './003-jobs.js';
import { objects } from './004-objects.js';
import { analysis } from './005-analysis.js';
import { teams } from './006-teams.js';
import { oauth } from './007-oauth.js';
import { lifecycle } from './008-lifecycle.js';
import { agents } from './009-agents.js';
import { accountTrust } from './010-account-trust.js';
import { bytePuts } from './011-byte-puts.js';
import { storedBytes } from './012-stored-bytes.js';
import { toolIdsAndWebhookApprovals } from './013-tool-ids-and-webhook-approvals.js';
import { largeEntries } from './014-large-entries.js';
import { containerState } from './015-container-state.js';
import { rejectedEdges } from './016-rejected-edges.js';
import { resultFormat } from './017-result-format.js';
import { scopes } from './018-scopes.js';
import { utcOffsets } from './019-utc-offsets.js';
import { language } from './020-language.js';
import { rereadFiles } from './021-reread-files.js';
import { paths } from './022-paths.js';
import { prefixClaims } from './023-prefix-claims.js';
import { sources } from './024-sources.js';
import { secrets } from './025-secrets.js';
import { events } from './026-events.js';
import { fileRanges } from './027-file-ranges.js';
import { withMigrationLock } from './postgres-lock.js';
import { schemaBuilder, type SchemaBuilder } from './schema-builder.js';

/** A released migration never changes. */
const MIGRATIONS: Record<string, (schema: SchemaBuilder) => Promise<void>> = {
  '001-accounts': accounts,
  '002-content': content,
  '003-jobs': jobs,
  '004-objects': objects,
  '005-analysis': analysis,
  '006-teams': teams,
  '007-oauth': oauth,
  '008-lifecycle': lifecycle,
  '009-agents': agents,
  '010-account-trust': accountTrust,
  '011-byte-puts': bytePuts,
  '012-stored-bytes': storedBytes,
  '013-tool-ids-and-webhook-approvals': toolIdsAndWebhookApprovals,
  '014-large-entries': largeEntries,
  '015-container-state': containerState,
  '016-rejected-edges': rejectedEdges,
  '017-result-format': resultFormat,
  '018-scopes': scopes,
  '019-utc-offsets': utcOffsets,
  '020-language': language,
  '021-reread-files': rereadFiles,
  '022-paths': paths,
  '023-prefix-claims': prefixClaims,
  '024-sources': sources,
  '025-secrets': secrets,
  '026-events': events,
  '027-file-ranges': fileRanges,
};

/** Brings the schema up to date in one transaction. Processes that start together take turns. */
export async function migrateSchema(database: Database): Promise<void> {
  const migrations = Object.entries(MIGRATIONS).map(([name, up]): [string, Migration] => [
    name,
    { up: (db) => up(schemaBuilder(db, database.kind)) },
  ]);
  async function migrate(db: Queryable): Promise<void> {
    const provider = { getMigrations: async () => Object.fromEntries(migrations) };
    const migrator = new Migrator({ db, provider, disableTransactions: true });
    const { error, results } = await migrator.migrateToLatest();
    if (!error) return;
    const failed = results?.find(({ status }) => status === 'Error');
    const why = failed ? `${failed.migrationName} failed` : 'did a newer Stowage write it?';
    throw new Error(`Cannot migrate the database (${why})`, { cause: error });
  }
  if (database.kind === 'postgres') await withMigrationLock(database.db, migrate);
  else await database.transaction(({ db }) => migrate(db));
}
