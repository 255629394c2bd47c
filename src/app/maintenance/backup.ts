import { existsSync } from 'node:fs';
import { chmod, mkdir, readdir, rename, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { sql } from 'kysely';
import type { ByteStore } from '../../adapters/bytes/byte-store.js';
import { openFolderByteStore } from '../../adapters/bytes/folder-byte-store.js';
import type { Database } from '../../adapters/database/database.js';
import { openSqliteDatabase } from '../../adapters/database/sqlite-database.js';
import { fsync } from '../../common/disk.js';
import type { SecretKey } from '../../domain/core/secrets/cipher.js';
import { withCleanup } from '../cleanup.js';
import { readKeyId } from '../../domain/core/secrets/secret-rows.js';
import { claimOwnScratchFolder, SECRET_KEY_FILE } from '../data-folder/data-folder.js';
import {
  openKeySource,
  readKeyFile,
  writeKeyFile,
  type KeySource,
} from '../data-folder/secret-keys.js';
import { openStoreWithBytes } from '../dependencies/open-store.js';
import { readSettings, type Settings } from '../settings.js';
import { copyFiles, stillRecorded, type FileRoute, type FilesCopy } from './stored-files.js';

/** A backup is a folder of these two and the key. The database gets its name last, once the backup is complete. */
const DATABASE = 'backup.db';
const FILES = 'files';

/** Undefined when a file was deleted between the snapshot and its turn to be copied. */
async function completeSnapshot(
  live: Database,
  snapshot: Database,
  route: FileRoute,
): Promise<FilesCopy | undefined> {
  const { missing } = await copyFiles(snapshot.db, route);
  if ((await stillRecorded(live.db, missing)).length < missing.length) return undefined;
  let copied = 0;
  for await (const key of route.to.list()) {
    if ((await stillRecorded(snapshot.db, [key])).length > 0) copied += 1;
    else await route.to.remove(key);
  }
  return { copied, missing };
}

/** `missingKeyId` names a key that the backup needs and does not hold. */
type Backup = FilesCopy & { missingKeyId: string | null };

/** A key that the operator supplies stays out: they keep it apart from the data on purpose. */
async function copyKey(
  snapshot: Database,
  keys: KeySource,
  folder: string,
): Promise<string | null> {
  const id = await readKeyId(snapshot.db);
  const key = id !== null && !keys.isSupplied && keys.find(id);
  if (!key) return id;
  await writeKeyFile(join(folder, SECRET_KEY_FILE), [key]);
  return null;
}

/** Copies SQLite's database as it is at one moment, with its files. Writes go on meanwhile. */
async function copyInstallation(
  { store, bytes, scratchFolder }: { store: Database; bytes: ByteStore; scratchFolder: string },
  keys: KeySource,
  folder: string,
): Promise<Backup> {
  await mkdir(folder, { recursive: true, mode: 0o700 });
  if ((await readdir(folder)).length > 0) {
    throw new Error(`${folder} is not empty. Give each backup a new folder.`);
  }
  // It may be a drive's root, which is not ours to change. What is put there is private anyway.
  await chmod(folder, 0o700).catch(() => undefined);
  const route = { from: bytes, to: openFolderByteStore(join(folder, FILES)), scratchFolder };
  const draft = join(folder, 'unfinished.db');
  for (;;) {
    await sql`vacuum into ${draft}`.execute(store.db);
    const snapshot = openSqliteDatabase(draft);
    const [missingKeyId, files] = await withCleanup(async (onDone) => {
      onDone(() => snapshot.close());
      return [
        await copyKey(snapshot, keys, folder),
        await completeSnapshot(store, snapshot, route),
      ] as const;
    });
    if (files) {
      await fsync(draft, 'r+');
      await rename(draft, join(folder, DATABASE));
      await fsync(folder, 'r');
      return { ...files, missingKeyId };
    }
    await rm(draft);
  }
}

export function readSqliteSettings(): Settings {
  const settings = readSettings();
  if (!settings.DATABASE_URL) return settings;
  throw new Error(
    'DATABASE_URL is set, and `backup` and `restore` serve SQLite. For PostgreSQL use pg_dump and ' +
      'pg_restore; `stowage migrate` moves a restored installation there.',
  );
}

/** Backs the installation up into a new folder, also while a server runs. */
export function backUp(target: string): Promise<Backup & { folder: string }> {
  return withCleanup(async (onStop) => {
    const settings = readSqliteSettings();
    const { store, bytes } = await openStoreWithBytes(settings, onStop);
    const scratchFolder = claimOwnScratchFolder(settings, onStop);
    const folder = resolve(target);
    const keys = openKeySource(settings);
    return { ...(await copyInstallation({ store, bytes, scratchFolder }, keys, folder)), folder };
  });
}

export function openBackup(folder: string): {
  databasePath: string;
  bytes: ByteStore;
  keys: SecretKey[];
} {
  const databasePath = join(folder, DATABASE);
  if (!existsSync(databasePath)) {
    throw new Error(`${folder} is no finished backup: it has no ${DATABASE}`);
  }
  const keys = readKeyFile(join(folder, SECRET_KEY_FILE));
  return { databasePath, bytes: openFolderByteStore(join(folder, FILES)), keys };
}
