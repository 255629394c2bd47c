// Where the key of the secrets comes from: the operator's settings, or else the data folder.
import { existsSync, readFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { createAtomically } from '../../common/atomic-file.js';
import { fsync } from '../../common/disk.js';
import { secretKeyOf, type SecretKey } from '../../domain/core/secrets/cipher.js';
import type { Keyring } from '../../domain/core/secrets/secret-rows.js';
import type { Settings } from '../settings.js';
import { dataPath } from './data-folder.js';

/** At least 32 bytes, in base64 or hex. */
const KEY = /^(?![\da-f]{43,63}$)[\w+/-]{43,}={0,2}$/i;

export interface KeySource extends Keyring {
  /** The setting or the file, for messages. */
  name: string;
  /** Whether the keys are the operator's, and not in the file that Stowage keeps. */
  isSupplied: boolean;
  /** The first is the one to encrypt with. */
  list(): SecretKey[];
}

function parseKeys(list: string, source: string): SecretKey[] {
  const texts = list.split(/[\s,]+/).filter(Boolean);
  if (texts.every((text) => KEY.test(text))) return texts.map(secretKeyOf);
  throw new Error(
    `${source} holds something that is no key. A key is 32 random bytes in base64 or hex, as ` +
      '`openssl rand -base64 32` prints them, and several are separated by commas.',
  );
}

export function readKeyFile(path: string): SecretKey[] {
  return existsSync(path) ? parseKeys(readFileSync(path, 'utf8'), path) : [];
}

/** Resolves once the file is on disk, so that nothing is ever encrypted under a key that is not. */
export async function writeKeyFile(path: string, keys: SecretKey[]): Promise<void> {
  const lines = [...new Set(keys.map(({ text }) => `${text}\n`))].join('');
  await createAtomically(path, (draft) => writeFile(draft, lines, { mode: 0o600 }));
  await fsync(dirname(path), 'r');
}

export function openKeySource(settings: Settings): KeySource {
  const { STOWAGE_SECRET_KEY: given, STOWAGE_SECRET_KEY_FILE: givenFile } = settings;
  if (given && givenFile) {
    throw new Error('Set STOWAGE_SECRET_KEY or STOWAGE_SECRET_KEY_FILE, not both');
  }
  const name = given ? 'STOWAGE_SECRET_KEY' : (givenFile ?? dataPath(settings, 'secretKey'));
  const seen = new Map<string, SecretKey>();

  function list(): SecretKey[] {
    const keys = given ? parseKeys(given, name) : readKeyFile(name);
    for (const key of keys) seen.set(key.id, key);
    return keys;
  }

  const isSupplied = Boolean(given ?? givenFile);
  if (list().length === 0 && isSupplied) {
    const what = given ? name : `The file of STOWAGE_SECRET_KEY_FILE, ${name},`;
    throw new Error(`${what} is missing or holds no key`);
  }
  // Looks again for a key that it does not know, which a rotation may have put in the file.
  return {
    name,
    isSupplied,
    list,
    find: (id) => seen.get(id) ?? list().find((key) => key.id === id),
  };
}

/** Says why the secrets under this key cannot be read, and what to do. */
export function describeMissingKey(keys: KeySource, id: string): string {
  const others = keys.list().map((key) => key.id);
  const cause =
    others.length > 0
      ? `${keys.name} holds another (${others.join(', ')})`
      : `STOWAGE_SECRET_KEY is not set and there is no key in ${keys.name}`;
  return (
    `The secrets in the database are encrypted under the key ${id}, but ${cause}. Set ` +
    'STOWAGE_SECRET_KEY to that key; one that Stowage made is the file secret.key, in the data ' +
    'folder and in each backup. If it is lost for good, `stowage secrets reset` gives up the ' +
    'secrets and keeps everything else.'
  );
}
