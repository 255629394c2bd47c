// Secrets that must be read back, encrypted under a key that lives outside the database. A secret
// that only needs checking, such as an API key, is stored as a hash instead.
import type { Database, Queryable, Transaction } from '../../../adapters/database/database.js';
import { StowageError } from '../../../common/errors.js';
import {
  decryptRow,
  INSTALLATION,
  lockKeyId,
  requireKey,
  saveRow,
  type Keyring,
  type SecretName,
} from './secret-rows.js';

const NO_KEY =
  'This installation has no key to encrypt credentials with, so it stores none. Its operator ' +
  'must set STOWAGE_SECRET_KEY on every process, to the output of `openssl rand -base64 32`.';

export interface SecretRef {
  containerId: string;
  name: string;
}

export interface Secrets {
  /** Stores or replaces a container's secret. Refuses while the installation has no key. */
  put(transaction: Transaction, ref: SecretRef, value: string): Promise<void>;
  /** Undefined if there is none, or if it was given up with a lost key. */
  get(db: Queryable, ref: SecretRef): Promise<string | undefined>;
  /** A secret of the installation itself, which `make` creates on first use, even without a key. */
  ensure(name: string, make: () => string): Promise<string>;
}

function columnsOf({ containerId, name }: SecretRef): SecretName {
  return { container_id: containerId, name };
}

export function createSecrets(database: Database, keyring: Keyring): Secrets {
  async function get(db: Queryable, ref: SecretRef): Promise<string | undefined> {
    const row = await db
      .selectFrom('secrets')
      .selectAll()
      .where((where) => where.and(columnsOf(ref)))
      .executeTakeFirst();
    return row && decryptRow(keyring, row);
  }

  function create(ref: SecretRef, value: string): Promise<string> {
    return database.transaction(async (transaction) => {
      const keyId = await lockKeyId(transaction);
      const ofAnotherProcess = await get(transaction.db, ref);
      if (ofAnotherProcess !== undefined) return ofAnotherProcess;
      const key = keyId === null ? undefined : requireKey(keyring, keyId);
      await saveRow(transaction, columnsOf(ref), value, key);
      return value;
    });
  }

  return {
    get,
    async put(transaction, ref, value) {
      const keyId = await lockKeyId(transaction);
      if (keyId === null) throw new StowageError('CONFLICT', NO_KEY);
      await saveRow(transaction, columnsOf(ref), value, requireKey(keyring, keyId));
    },
    async ensure(name, make) {
      const ref = { containerId: INSTALLATION, name };
      return (await get(database.db, ref)) ?? create(ref, make());
    },
  };
}

export async function hasSecret(db: Queryable, ref: SecretRef): Promise<boolean> {
  const row = await db
    .selectFrom('secrets')
    .select('name')
    .where((where) => where.and(columnsOf(ref)))
    .executeTakeFirst();
  return row !== undefined;
}

export async function deleteSecret({ db }: Transaction, ref: SecretRef): Promise<void> {
  await db
    .deleteFrom('secrets')
    .where((where) => where.and(columnsOf(ref)))
    .execute();
}
