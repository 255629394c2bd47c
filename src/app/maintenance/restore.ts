import { chmodSync, copyFileSync, existsSync, renameSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fsync } from '../../common/disk.js';
import { listSearchStates } from '../../domain/content/search/indexing/search-state.js';
import { openBackup, readSqliteSettings } from './backup.js';
import { assertSound } from '../monitoring/database-health.js';
import { copyFiles, type FilesCopy } from './stored-files.js';
import { deleteAllBytePuts } from '../../domain/teams/lifecycle/byte-puts.js';
import { inventoryBytes } from '../../domain/teams/lifecycle/orphaned-bytes.js';
import { dropIndexes } from '../../domain/content/search/indexing/index-sync.js';
import {
  claimOwnScratchFolder,
  dataPath,
  lockDataFolder,
  removeDerivedData,
} from '../data-folder/data-folder.js';
import { withCleanup } from '../cleanup.js';
import { markFolders, readMarks } from '../data-folder/folder-identity.js';
import { createLog } from '../dependencies/log.js';
import { openBytes, openIndex } from '../dependencies/open-adapters.js';
import { openSqliteStore } from '../dependencies/open-store.js';
import { makeDataPrivate } from '../data-folder/private-files.js';
import { readKeyFile, writeKeyFile } from '../data-folder/secret-keys.js';
import { rememberByteStore } from '../data-folder/remembered-stores.js';

interface Restored extends FilesCopy {
  data: string;
  /** How many stored files the backup does not know. They are kept. */
  unknown: number;
}

/**
 * Makes the data folder hold a backup. The old database is replaced in the last step, so a restore
 * that fails can be run again.
 */
export function restoreBackup(source: string, options: { replace?: boolean }): Promise<Restored> {
  return withCleanup(async (onStop) => {
    const settings = readSqliteSettings();
    const backup = openBackup(resolve(source));
    onStop(lockDataFolder(settings, 'Nothing was restored. Stop the server, then restore again.'));
    const [path, postgres] = [dataPath(settings, 'database'), dataPath(settings, 'postgres')];
    const isInUse = [path, postgres].some(existsSync) || readMarks(settings).length > 0;
    if (isInUse && !options.replace) {
      throw new Error(
        `${settings.STOWAGE_DATA} holds an installation. Restore into a new STOWAGE_DATA, or ` +
          'pass --replace to give up all that was written since the backup.',
      );
    }

    const scratchFolder = claimOwnScratchFolder(settings, onStop);
    const draft = join(scratchFolder, 'restored.db');
    copyFileSync(backup.databasePath, draft);
    chmodSync(draft, 0o600);
    const { files, installationId, unknown } = await withCleanup(async (onDone) => {
      const { store, installation } = await openSqliteStore(draft);
      onDone(() => store.close());
      await assertSound(store);
      await rememberByteStore(store, settings);
      // Uploads that were under way at the backup may have been acknowledged since.
      await deleteAllBytePuts(store);
      const to = await openBytes(settings, installation.id, onDone);
      const copied = await copyFiles(store.db, { from: backup.bytes, to, scratchFolder });
      // Revisions will be handed out again, so nothing that names one may stay.
      removeDerivedData(settings);
      const index = await openIndex(settings, installation.id, onDone);
      for (const state of await listSearchStates(store.db)) await dropIndexes(index, state);
      const inventory = await inventoryBytes({ store, bytes: to });
      return { files: copied, installationId: installation.id, unknown: inventory.unknown.length };
    });

    await fsync(draft, 'r+');
    // The folder's own keys stay, since its old database needs them until it is replaced.
    const keyFile = dataPath(settings, 'secretKey');
    if (backup.keys.length > 0) {
      await writeKeyFile(keyFile, [...backup.keys, ...readKeyFile(keyFile)]);
    }
    for (const stale of [`${path}-wal`, `${path}-shm`]) rmSync(stale, { force: true });
    renameSync(draft, path);
    rmSync(postgres, { force: true });
    markFolders(settings, installationId);
    makeDataPrivate(settings, createLog(settings));
    await fsync(settings.STOWAGE_DATA, 'r');
    return { ...files, data: settings.STOWAGE_DATA, unknown };
  });
}
