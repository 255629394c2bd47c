// All secrets are under one key at any time. One row says which, and whoever writes locks it first.
import type { Queryable, Transaction } from '../../../adapters/database/database.js';
import type { SecretRow } from '../../../adapters/database/tables.js';
import { OutageError } from '../../../common/errors.js';
import { decrypt, encrypt, type SecretKey } from './cipher.js';

/** The `container_id` of the installation's own secrets. */
export const INSTALLATION = '';
const KEY_CHECK = { container_id: INSTALLATION, name: 'key check' };

export type SecretName = Pick<SecretRow, 'container_id' | 'name'>;

/** The keys that a process has been given. */
export interface Keyring {
  find(id: string): SecretKey | undefined;
}

/** Null while the installation has no key. */
export async function readKeyId(db: Queryable): Promise<string | null> {
  const row = await db
    .selectFrom('secrets')
    .select('key_id')
    .where((where) => where.and(KEY_CHECK))
    .executeTakeFirstOrThrow();
  return row.key_id;
}

/** Like `readKeyId`, and holds off a rotation until the commit. */
export async function lockKeyId({ db }: Transaction): Promise<string | null> {
  const row = await db
    .updateTable('secrets')
    .set(KEY_CHECK)
    .where((where) => where.and(KEY_CHECK))
    .returning('key_id')
    .executeTakeFirstOrThrow();
  return row.key_id;
}

/** A process lacks the key in use only until the operator has restarted it with that key. */
export function requireKey(keyring: Keyring, id: string): SecretKey {
  const key = keyring.find(id);
  if (key) return key;
  const cause = `Restart this process with the key ${id} in STOWAGE_SECRET_KEY`;
  throw new OutageError('SECRET_KEY_UNAVAILABLE', { cause });
}

const contextOf = (row: SecretName): string => JSON.stringify([row.container_id, row.name]);

export function decryptRow(keyring: Keyring, row: SecretRow): string {
  if (row.key_id === null) return row.value;
  const key = requireKey(keyring, row.key_id);
  try {
    return decrypt(key, contextOf(row), row.value);
  } catch (cause) {
    throw new Error(`The stored secret "${row.name}" is damaged`, { cause });
  }
}

/** Without a key, the value is stored as it is. */
export async function saveRow(
  { db }: Transaction,
  { container_id, name }: SecretName,
  text: string,
  key: SecretKey | undefined,
): Promise<void> {
  const value = key ? encrypt(key, contextOf({ container_id, name }), text) : text;
  const stored = { key_id: key?.id ?? null, value };
  await db
    .insertInto('secrets')
    .values({ container_id, name, ...stored })
    .onConflict((conflict) => conflict.columns(['container_id', 'name']).doUpdateSet(stored))
    .execute();
}

/** Moves every secret to the key in one commit, and resolves to their number. */
export async function reencryptSecrets(
  transaction: Transaction,
  keyring: Keyring,
  key: SecretKey,
): Promise<number> {
  await lockKeyId(transaction);
  const rows = await transaction.db.selectFrom('secrets').selectAll().execute();
  for (const row of rows) {
    // An update, since an upsert would bring back a secret that is being deleted just now.
    await transaction.db
      .updateTable('secrets')
      .set({ key_id: key.id, value: encrypt(key, contextOf(row), decryptRow(keyring, row)) })
      .where((where) => where.and({ container_id: row.container_id, name: row.name }))
      .execute();
  }
  return rows.length - 1;
}

/** Deletes every secret, and resolves to their number. The installation then has no key. */
export async function discardSecrets(transaction: Transaction): Promise<number> {
  const deleted = await transaction.db.deleteFrom('secrets').returning('name').execute();
  await saveRow(transaction, KEY_CHECK, '', undefined);
  return deleted.length - 1;
}
