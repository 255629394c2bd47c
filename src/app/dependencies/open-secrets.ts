import type { Database } from '../../adapters/database/database.js';
import { newSecretKey, type SecretKey } from '../../domain/core/secrets/cipher.js';
import { lockKeyId, readKeyId, reencryptSecrets } from '../../domain/core/secrets/secret-rows.js';
import { createSecrets, type Secrets } from '../../domain/core/secrets/secrets.js';
import { dataPath } from '../data-folder/data-folder.js';
import {
  describeMissingKey,
  openKeySource,
  writeKeyFile,
  type KeySource,
} from '../data-folder/secret-keys.js';
import type { Settings } from '../settings.js';

/** Takes the earlier values of secrets out of the database's files. */
export async function eraseOldValues(settings: Settings): Promise<void> {
  if (settings.DATABASE_URL) {
    const { rewriteTable } = await import('../../adapters/database/scrub/rewrite-table.js');
    return rewriteTable(settings.DATABASE_URL, 'secrets');
  }
  const { scrubDatabase } = await import('../../adapters/database/scrub/scrub-database.js');
  // If this is cut short, or a long read is in the way, the server's own scrub follows soon.
  const { signal } = new AbortController();
  await scrubDatabase(dataPath(settings, 'database'), { shouldShrink: false, signal });
}

async function firstKeyOf(keys: KeySource): Promise<SecretKey> {
  if (keys.list().length === 0) await writeKeyFile(keys.name, [newSecretKey()]);
  return keys.list()[0]!;
}

/**
 * Opens the installation's keys, and encrypts its secrets if that has not happened yet. Refuses a
 * missing or wrong key. Beside PostgreSQL no key is made, because data folders are disposable there.
 */
export async function openKeys(settings: Settings, database: Database): Promise<KeySource> {
  const keys = openKeySource(settings);
  const canEncrypt = keys.isSupplied || database.kind === 'sqlite';
  if (canEncrypt && (await readKeyId(database.db)) === null) {
    // Under the lock, so that processes which start together agree on one key.
    const encrypted = await database.transaction(async (transaction) =>
      (await lockKeyId(transaction)) === null
        ? reencryptSecrets(transaction, keys, await firstKeyOf(keys))
        : 0,
    );
    if (encrypted > 0) await eraseOldValues(settings);
  }
  const id = await readKeyId(database.db);
  if (id !== null && !keys.find(id)) throw new Error(describeMissingKey(keys, id));
  return keys;
}

export async function openSecrets(settings: Settings, database: Database): Promise<Secrets> {
  return createSecrets(database, await openKeys(settings, database));
}
