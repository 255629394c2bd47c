import { randomUUID } from 'node:crypto';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import type { OnStop } from '../cleanup.js';
import { addressOf, type ServerAddress, type Settings } from '../settings.js';

export const INSTALLATION_ID_FILE = 'installation-id';
export const SECRET_KEY_FILE = 'secret.key';

const NAMES = {
  installation: INSTALLATION_ID_FILE,
  reserve: 'disk-reserve',
  database: 'records.db',
  secretKey: SECRET_KEY_FILE,
  bytes: 'files',
  index: 'index',
  sql: 'sql',
  temporal: 'temporal',
  scratch: 'scratch',
  processes: 'processes',
  postgres: 'records-in-postgres',
  lock: 'serve.lock',
  address: 'server.json',
} as const;

export function dataPath(settings: Settings, entry: keyof typeof NAMES): string {
  mkdirSync(settings.STOWAGE_DATA, { recursive: true, mode: 0o700 });
  return join(settings.STOWAGE_DATA, NAMES[entry]);
}

const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}(\.lock)?$/;

/**
 * The names that Stowage gives to what it puts in each folder. A user may have a `files` or
 * `scratch` of their own there, and nothing else in it is ever deleted or changed.
 */
const OWN_NAMES = {
  bytes: new RegExp(`^(c_[\\da-f]{12}|${INSTALLATION_ID_FILE})$`),
  index: /^[\da-f]{32}\.index/,
  sql: /^(c_[\da-f]{12}\.db|empty$)/,
  temporal: /^(history-.*\.db|server\.pid$)/,
  scratch: UUID,
  processes: UUID,
};

type Subfolder = keyof typeof OWN_NAMES;

export const SUBFOLDERS = Object.keys(OWN_NAMES) as Subfolder[];

/** The paths of what Stowage has put in one of its folders. */
export function ownEntries(settings: Settings, entry: Subfolder): string[] {
  const folder = dataPath(settings, entry);
  return (existsSync(folder) ? readdirSync(folder) : [])
    .filter((name) => OWN_NAMES[entry].test(name))
    .map((name) => join(folder, name));
}

/** The paths of Stowage's files and subfolders that exist, with SQLite's log and its index. */
export function ownPaths(settings: Settings): string[] {
  return [...Object.values(NAMES), `${NAMES.database}-wal`, `${NAMES.database}-shm`]
    .map((name) => join(settings.STOWAGE_DATA, name))
    .filter((path) => existsSync(path));
}

function emptyFolder(settings: Settings, entry: Subfolder): void {
  for (const path of ownEntries(settings, entry)) rmSync(path, { recursive: true, force: true });
}

/** A folder that is not named here counts as derived, so a new one cannot outlive a restore. */
const UNDERIVED_FOLDERS: Subfolder[] = ['bytes', 'processes'];

export function removeDerivedData(settings: Settings): void {
  for (const entry of SUBFOLDERS.filter((each) => !UNDERIVED_FOLDERS.includes(each))) {
    emptyFolder(settings, entry);
  }
}

/** Where the folder's server listens, or last did. */
export function readServerAddress(settings: Settings): ServerAddress {
  const path = dataPath(settings, 'address');
  if (!existsSync(path)) return addressOf(settings);
  return JSON.parse(readFileSync(path, 'utf8')) as ServerAddress;
}

/** Replaces a file so that readers see the old text or the new, and never a mixture. */
export function writeAtomically(path: string, text: string): void {
  const draft = `${path}.${randomUUID()}`;
  writeFileSync(draft, text, { flush: true });
  renameSync(draft, path);
}

export function writeServerAddress(settings: Settings, address: ServerAddress): void {
  writeAtomically(dataPath(settings, 'address'), JSON.stringify(address));
}

/** SQLite's file lock, which the system releases however the process ends. Returns the release. */
function tryLock(path: string): (() => void) | undefined {
  const lock = new Sqlite(path, { timeout: 0 });
  try {
    lock.exec('pragma journal_mode = memory; begin exclusive');
    return () => void lock.close();
  } catch (error) {
    lock.close();
    if ((error as { code?: string }).code !== 'SQLITE_BUSY') throw error;
    return undefined;
  }
}

/** `remedy` is what the error advises if another process has the folder. */
export function lockDataFolder(settings: Settings, remedy: string): () => void {
  const release = tryLock(dataPath(settings, 'lock'));
  if (release) return release;
  throw new Error(
    `Another Stowage is already using the data folder ${settings.STOWAGE_DATA}. ${remedy}`,
  );
}

/** Empties the scratch folder and returns its path. Only for the holder of the data folder's lock. */
export function emptyScratchFolder(settings: Settings): string {
  const path = dataPath(settings, 'scratch');
  emptyFolder(settings, 'scratch');
  mkdirSync(path, { recursive: true });
  return path;
}

/** Creates a scratch folder for this process alone, and removes those of processes that died. */
export function claimOwnScratchFolder(settings: Settings, onStop: OnStop): string {
  const root = dataPath(settings, 'processes');
  function remove(folder: string, release: (() => void) | undefined): void {
    if (!release) return;
    rmSync(folder, { recursive: true, force: true });
    release();
    rmSync(`${folder}.lock`, { force: true });
  }
  mkdirSync(root, { recursive: true });
  for (const folder of ownEntries(settings, 'processes')) {
    if (!folder.endsWith('.lock')) remove(folder, tryLock(`${folder}.lock`));
  }
  // Locked before it exists, so that nobody takes it for a leftover.
  const own = join(root, randomUUID());
  const release = tryLock(`${own}.lock`);
  mkdirSync(own);
  onStop(() => remove(own, release));
  return own;
}
