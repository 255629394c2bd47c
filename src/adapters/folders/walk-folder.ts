// Lists the files of a folder that are worth storing, and says what it could not list.
import { isUtf8 } from 'node:buffer';
import type { BigIntStats, Dirent } from 'node:fs';
import { lstat, readdir, realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { groupBy } from '../../common/collections.js';
import { describeError } from '../../common/errors.js';
import {
  descend,
  inheritedRules,
  isIgnored,
  withOwnRules,
  type IgnoreRules,
} from './ignore-rules.js';

export interface FoundFile {
  /** Relative to the root, composed (NFC), and with `/`. */
  path: string;
  /** Where to open it. */
  location: string;
  size: number;
  /** Changes when the file is written or replaced. */
  version: string;
}

export interface Omission {
  path: string;
  reason: string;
}

export interface FolderListing {
  files: FoundFile[];
  /** Left out on purpose. They count as absent. */
  skipped: Omission[];
  /** Files and folders whose content is unknown. They must not count as absent. */
  failed: Omission[];
  /** The location of each folder that was read. */
  folders: string[];
}

interface WalkOptions {
  signal?: AbortSignal;
  /** Also honour the `.gitignore` files between the root and the top of its repository. */
  readsParentIgnores?: boolean;
  /** The walk stops soon after it has found more. Such a listing is not complete. */
  maxFiles?: number;
}

/** The system's words for an error, such as "permission denied", without the file's location. */
export function describeFileError(error: unknown): string {
  const { errno = 0 } = error as NodeJS.ErrnoException;
  return getSystemErrorMap().get(errno)?.[1] ?? describeError(error);
}

export function hasVanished(error: unknown): boolean {
  return (error as NodeJS.ErrnoException).code === 'ENOENT';
}

export function versionOf({ size, mtimeNs, ctimeNs, ino }: BigIntStats): string {
  return [size, mtimeNs, ctimeNs, ino].map((part) => part.toString(36)).join('-');
}

const nameOf = (entry: Dirent<Buffer>): string => entry.name.toString();

/** Leaves out hidden and git-ignored names, and follows no link. Throws if the root is unreadable. */
export async function walkFolder(
  root: string,
  { signal, readsParentIgnores, maxFiles = Infinity }: WalkOptions = {},
): Promise<FolderListing> {
  const listing: FolderListing = { files: [], skipped: [], failed: [], folders: [] };

  async function addFile(path: string, location: string): Promise<void> {
    const stats = await lstat(location, { bigint: true });
    const size = Number(stats.size);
    if (stats.isSymbolicLink()) listing.skipped.push({ path, reason: 'It is a link' });
    else if (!stats.isFile()) listing.skipped.push({ path, reason: 'It is not a regular file' });
    else if (size === 0) listing.skipped.push({ path, reason: 'It is empty' });
    else listing.files.push({ path, location, size, version: versionOf(stats) });
  }

  async function addFolder(prefix: string, folder: string, above: IgnoreRules): Promise<void> {
    const entries = await readdir(folder, { withFileTypes: true, encoding: 'buffer' });
    const rules = await withOwnRules(above, folder);
    listing.folders.push(folder);
    const wanted = entries.filter((entry) => {
      const name = nameOf(entry);
      return !name.startsWith('.') && !isIgnored(rules, entry.isDirectory() ? `${name}/` : name);
    });

    async function add([path, [entry, twin]]: [string, Dirent<Buffer>[]]): Promise<void> {
      if (signal?.aborted || listing.files.length > maxFiles) return;
      const name = nameOf(entry!);
      try {
        if (!isUtf8(entry!.name)) throw new Error('its name is not valid UTF-8');
        if (twin) throw new Error('two names differ only in how an accent is encoded');
        if (!entry!.isDirectory()) await addFile(path, join(folder, name));
        else await addFolder(`${path}/`, join(folder, name), descend(rules, name));
      } catch (error) {
        if (hasVanished(error)) return;
        listing.failed.push({ path, reason: `Cannot read it: ${describeFileError(error)}` });
      }
    }
    await Promise.all([...groupBy(wanted, (entry) => prefix + nameOf(entry).normalize())].map(add));
  }

  try {
    const top = await realpath(root);
    await addFolder('', top, readsParentIgnores ? await inheritedRules(top) : []);
    // If the root went away during the walk, its files only seem to have been deleted.
    await lstat(top);
  } catch (error) {
    throw new Error(`Cannot read the folder ${root}: ${describeFileError(error)}`);
  }
  signal?.throwIfAborted();
  for (const list of [listing.files, listing.skipped, listing.failed]) {
    list.sort((a, b) => (a.path < b.path ? -1 : 1));
  }
  return listing;
}
