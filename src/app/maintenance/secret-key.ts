// Rotating the key of the secrets, starting anew without a lost one, and what `doctor` says of it.
import type { Database } from '../../adapters/database/database.js';
import { describeError } from '../../common/errors.js';
import { newSecretKey, type SecretKey } from '../../domain/core/secrets/cipher.js';
import {
  decryptRow,
  discardSecrets,
  lockKeyId,
  readKeyId,
  reencryptSecrets,
  requireKey,
} from '../../domain/core/secrets/secret-rows.js';
import { withCleanup } from '../cleanup.js';
import { lockDataFolder } from '../data-folder/data-folder.js';
import {
  describeMissingKey,
  openKeySource,
  writeKeyFile,
  type KeySource,
} from '../data-folder/secret-keys.js';
import { eraseOldValues, openKeys } from '../dependencies/open-secrets.js';
import { openExistingStore } from '../dependencies/open-store.js';
import { readSettings, type Settings } from '../settings.js';
import { note, problem, type Finding } from './findings.js';

const SUPPLY_A_KEY =
  'Set STOWAGE_SECRET_KEY on every process, to the output of `openssl rand -base64 32`.';

interface Rotation {
  keyId: string;
  secrets: number;
  /** Where the new key is, if Stowage made it. */
  keyFile: string | null;
}

/**
 * The file holds both keys until the commit is on disk. It changes only under the lock, so neither
 * a crash nor a second rotation can leave it without the key in use.
 */
async function rotateKeyFile(database: Database, keys: KeySource): Promise<Rotation> {
  const key = newSecretKey();
  const secrets = await database.transaction(async (transaction) => {
    await lockKeyId(transaction);
    await writeKeyFile(keys.name, [key, ...keys.list()]);
    return reencryptSecrets(transaction, keys, key);
  });
  await database.transaction(async (transaction) =>
    writeKeyFile(keys.name, [requireKey(keys, (await lockKeyId(transaction))!)]),
  );
  return { keyId: key.id, secrets, keyFile: keys.name };
}

async function rotateToSupplied(database: Database, keys: KeySource): Promise<Rotation> {
  const [key] = keys.list() as [SecretKey];
  if ((await readKeyId(database.db)) === key.id) {
    throw new Error(
      `The secrets are under the first key of ${keys.name} already (${key.id}). Put a new key ` +
        'before it, separated by a comma, give every process both, and run this again.',
    );
  }
  const secrets = await database.transaction((each) => reencryptSecrets(each, keys, key));
  return { keyId: key.id, secrets, keyFile: null };
}

/** Encrypts every secret under a new key, also while servers run. */
export function rotateSecretKey(): Promise<Rotation> {
  return withCleanup(async (onStop) => {
    const settings = readSettings();
    const { store } = await openExistingStore(settings, onStop);
    const keys = await openKeys(settings, store);
    if (!keys.isSupplied && store.kind === 'postgres') {
      throw new Error('Beside PostgreSQL you supply the keys: set STOWAGE_SECRET_KEY=NEW,OLD');
    }
    const rotation = await (keys.isSupplied ? rotateToSupplied : rotateKeyFile)(store, keys);
    await eraseOldValues(settings);
    return rotation;
  });
}

/**
 * For a move to PostgreSQL. Call the result once the rows are copied: it moves the secrets to the
 * key that the operator supplies or, without one, resolves to the file whose key they stay under.
 */
export async function planKeyMove(
  settings: Settings,
  source: Database,
  target: Database,
): Promise<() => Promise<string | null>> {
  const [keys, id] = [openKeySource(settings), await readKeyId(source.db)];
  if (id === null) return async () => null;
  if (keys.find(id)) return async () => (keys.isSupplied ? null : keys.name);
  const ofFolder = openKeySource({
    ...settings,
    STOWAGE_SECRET_KEY: undefined,
    STOWAGE_SECRET_KEY_FILE: undefined,
  });
  if (!ofFolder.find(id)) throw new Error(describeMissingKey(keys, id));
  return async () => {
    await target.transaction((each) => reencryptSecrets(each, ofFolder, keys.list()[0]!));
    return null;
  };
}

/** Gives up the secrets whose key is lost. The installation's own are made anew at the next start. */
export function resetSecrets({ yes }: { yes?: boolean }): Promise<{ discarded: number }> {
  return withCleanup(async (onStop) => {
    const settings = readSettings();
    onStop(lockDataFolder(settings, 'Nothing was reset. Stop the server, then try again.'));
    const { store } = await openExistingStore(settings, onStop);
    const id = await readKeyId(store.db);
    if (id === null || openKeySource(settings).find(id)) {
      throw new Error('No key is missing, so nothing was reset. See `stowage secrets rotate`.');
    }
    if (!yes) {
      throw new Error(
        `This deletes all that is encrypted under the key ${id}, for good: the credentials of ` +
          'sources, the addresses and secrets of webhooks, and the signing keys. Content, ' +
          'accounts and API keys stay. To go ahead, pass --yes.',
      );
    }
    return { discarded: await store.transaction(discardSecrets) };
  });
}

/** Tries to read every secret. It changes nothing: encrypting is left to a server's start. */
export async function checkSecrets(settings: Settings, database: Database): Promise<Finding> {
  const subject = 'secrets';
  try {
    const [keys, id] = [openKeySource(settings), await readKeyId(database.db)];
    if (id === null) {
      const remedy =
        keys.isSupplied || database.kind === 'sqlite' ? 'Start Stowage.' : SUPPLY_A_KEY;
      const message = 'The signing keys are not encrypted, and credentials are refused';
      return note(subject, message, remedy);
    }
    if (!keys.find(id)) {
      return problem(subject, 'The key is missing or wrong', describeMissingKey(keys, id));
    }
    for (const row of await database.db.selectFrom('secrets').selectAll().execute()) {
      decryptRow(keys, row);
    }
    return { subject, level: 'ok', message: `Encrypted under the key ${id}, from ${keys.name}` };
  } catch (error) {
    const remedy = 'Check the STOWAGE_SECRET_KEY settings. A damaged secret needs a restore.';
    return problem(subject, describeError(error), remedy);
  }
}
