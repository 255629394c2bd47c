// A container has `<id>.db` for calls without a scope, and the folder `<id>/` for calls with one.
import { readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { MEGABYTE } from '../../../common/limits.js';
import { MINUTE } from '../../../common/time.js';
import { digestOfScope } from '../../core/containers/scopes.js';
import type { View } from './views.js';

const EXTENSION = '.db';
const IDLE_LIFETIME = 10 * MINUTE;
/** Past this size of a container's folder, its databases are kept only while they are in use. */
const FOLDER_BUDGET = 256 * MEGABYTE;
const IN_USE_FOR = MINUTE;

export function derivedPath(folder: string, { containerId, scope }: View): string {
  const name = scope === undefined ? containerId : join(containerId, digestOfScope(scope));
  return join(folder, name + EXTENSION);
}

/** The containers that have a derived database in this folder. */
export async function listDerived(folder: string): Promise<string[]> {
  const names = await readdir(folder);
  return [...new Set(names.flatMap((name) => /^(c_\w+)(\.db)?$/.exec(name)?.[1] ?? []))];
}

/** The databases that calls with a scope use. `isIdle`: it is no longer worth its space. */
export async function listScopeDatabases(
  folder: string,
  containerId: string,
): Promise<{ path: string; isIdle: boolean }[]> {
  const names = await readdir(join(folder, containerId)).catch(() => []);
  const files = [];
  for (const name of names.filter((each) => each.endsWith(EXTENSION))) {
    const path = join(folder, containerId, name);
    const found = await stat(path).catch(() => undefined);
    if (found) files.push({ path, size: found.size, idleFor: Date.now() - found.mtimeMs });
  }
  let bytes = 0;
  return files
    .toSorted((a, b) => a.idleFor - b.idleFor)
    .map(({ path, size, idleFor }) => {
      bytes += size;
      return { path, isIdle: idleFor > (bytes > FOLDER_BUDGET ? IN_USE_FOR : IDLE_LIFETIME) };
    });
}

/** Deletes one derived database. The next query that needs it rebuilds it. */
export async function dropDatabase(path: string): Promise<void> {
  for (const suffix of ['-wal', '-shm', '']) await rm(path + suffix, { force: true });
}

export async function dropDerivedDatabases(folder: string, containerId: string): Promise<void> {
  await dropDatabase(derivedPath(folder, { containerId }));
  await rm(join(folder, containerId), { recursive: true, force: true });
}
