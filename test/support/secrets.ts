import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { openKeySource } from '#dist/app/data-folder/secret-keys.js';
import { readSettings } from '#dist/app/settings.js';
import { decryptRow } from '#dist/domain/core/secrets/secret-rows.js';

/** The rows of `secrets`, each with its `text`, as the installation's key decrypts it. */
export async function storedSecrets(stowage, env = {}) {
  const keys = openKeySource(readSettings({ ...stowage.env, ...env }));
  const rows = await stowage.withStore(({ db }) =>
    db.selectFrom('secrets').selectAll().where('name', '<>', 'key check').orderBy('name').execute(),
  );
  return rows.map((row) => ({ ...row, text: decryptRow(keys, row) }));
}

/** Of a signing key, only the private part is a secret. */
export const privatePart = (text) => /"d":"([^"]+)"/.exec(text)?.[1] ?? text;

/** The files below a folder that hold any of the texts. */
export function filesHolding(folder, texts) {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .filter((path) => {
      try {
        const bytes = readFileSync(path);
        return texts.some((text) => bytes.includes(text));
      } catch (error) {
        // A running server has removed it since the listing.
        if (error.code === 'ENOENT') return false;
        throw error;
      }
    })
    .map((path) => relative(folder, path));
}
