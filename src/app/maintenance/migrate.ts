import { sql } from 'kysely';
import { migrateSchema } from '../../adapters/database/migrations/migrate-schema.js';
import { openPostgresDatabase } from '../../adapters/database/postgres-database.js';
import type { Database } from '../../adapters/database/database.js';
import { copyDatabase, type TableCopy } from '../../adapters/database/copy-database.js';
import { listSearchStates } from '../../domain/content/search/indexing/search-state.js';
import { copyInstallation } from '../../domain/teams/access/installation.js';
import { copyFiles, type FilesCopy } from './stored-files.js';
import { createCatchUp } from '../../domain/content/search/indexing/index-sync.js';
import { claimOwnScratchFolder, lockDataFolder } from '../data-folder/data-folder.js';
import { withCleanup, type OnStop } from '../cleanup.js';
import { openBytes, openIndex } from '../dependencies/open-adapters.js';
import { planKeyMove } from './secret-key.js';
import { openExistingStore, type OpenStore } from '../dependencies/open-store.js';
import {
  bucketOf,
  inspectDatabase,
  rememberByteStore,
  rememberedInstallation,
  rememberInstallation,
  UNFINISHED_MOVE,
} from '../data-folder/remembered-stores.js';
import { readSettings, type Settings } from '../settings.js';

/** No Stowage starts on the target from now until `finishMove`. */
async function beginMove(source: OpenStore, target: Database): Promise<void> {
  const { installationId, isMoving } = await inspectDatabase(target);
  if (isMoving && installationId === source.installation.id) return;
  if (installationId === undefined) {
    await migrateSchema(target);
    return target.transaction(async (transaction) => {
      await sql`create table ${sql.id(UNFINISHED_MOVE)} ()`.execute(transaction.db);
      await copyInstallation(source.store.db, transaction);
    });
  }
  throw new Error(
    `DATABASE_URL already holds the installation ${installationId}, which \`stowage migrate\` ` +
      'will not overwrite. Give it an empty database.',
  );
}

/** Planner statistics come first: without them the first queries would scan whole tables. */
async function finishMove({ db }: Database): Promise<void> {
  await sql`analyze`.execute(db);
  await sql`drop table if exists ${sql.id(UNFINISHED_MOVE)}`.execute(db);
}

async function moveFiles(
  { store, installation }: OpenStore,
  settings: Settings,
  onStop: OnStop,
): Promise<FilesCopy> {
  const row = await store.db.selectFrom('installation').selectAll().executeTakeFirstOrThrow();
  const bucket = bucketOf(row.byte_store);
  if (bucket === settings.S3_BUCKET) return { copied: 0, missing: [] };
  if (!settings.S3_BUCKET) throw new Error(`The files stay in a bucket: set S3_BUCKET=${bucket}`);
  const from = await openBytes({ ...settings, S3_BUCKET: bucket }, installation.id, onStop);
  const to = await openBytes(settings, installation.id, onStop);
  await to.check();
  return copyFiles(store.db, { from, to, scratchFolder: claimOwnScratchFolder(settings, onStop) });
}

/** Fills the index from the stored embeddings, so that the first search finds it complete. */
async function fillIndex(
  { store, installation }: OpenStore,
  settings: Settings,
  onStop: OnStop,
): Promise<void> {
  const catchUp = createCatchUp(store.db, await openIndex(settings, installation.id, onStop));
  for (const { serving, revision } of await listSearchStates(store.db)) {
    if (serving) await catchUp(serving, revision, () => true);
  }
}

/**
 * Moves the database, the files and the index to the services that the settings name. The old ones
 * stay in use until the last step.
 */
export function migrateInstallation(
  onProgress: (line: string) => void,
): Promise<FilesCopy & { data: string; tables: TableCopy[]; keyFile: string | null }> {
  return withCleanup(async (onStop) => {
    const settings = readSettings();
    const { DATABASE_URL: url, S3_BUCKET: bucket, QDRANT_URL: qdrant } = settings;
    if (!url && !bucket && !qdrant) {
      throw new Error('Name where to move to: set DATABASE_URL, S3_BUCKET or QDRANT_URL');
    }
    onStop(lockDataFolder(settings, 'Nothing was moved. Stop the server, then migrate again.'));
    const target = url ? openPostgresDatabase(url, { allowsLongStatements: true }) : undefined;
    onStop(() => target?.close());

    const remembered = rememberedInstallation(settings);
    // An earlier run may have ended between its last two steps.
    if (target && remembered && remembered === (await inspectDatabase(target)).installationId) {
      await finishMove(target);
    }
    const newDatabase = remembered ? undefined : target;
    const current = newDatabase ? { ...settings, DATABASE_URL: undefined } : settings;
    const source = await openExistingStore(current, onStop);
    const moveKey = newDatabase && (await planKeyMove(settings, source.store, newDatabase));
    if (newDatabase) await beginMove(source, newDatabase);

    onProgress('Copying files…');
    const files = await moveFiles(source, settings, onStop);
    if (qdrant) {
      onProgress('Filling the index…');
      await fillIndex(source, settings, onStop);
    }
    const tables: TableCopy[] = [];
    for await (const copy of newDatabase ? copyDatabase(source.store, newDatabase) : []) {
      if (copy.rows > 0) onProgress(`${copy.table}: ${copy.rows} rows`);
      tables.push(copy);
    }

    const keyFile = (await moveKey?.()) ?? null;
    await rememberByteStore(newDatabase ?? source.store, settings);
    if (newDatabase) {
      rememberInstallation(settings, source.installation.id);
      await finishMove(newDatabase);
    }
    return { ...files, data: settings.STOWAGE_DATA, tables, keyFile };
  });
}
