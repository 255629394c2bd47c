import { constants, createReadStream, mkdirSync } from 'node:fs';
import { mkdir, open, readdir, rename, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { probeFolder, fsync } from '../../common/disk.js';
import { MEGABYTE } from '../../common/limits.js';
import type { ByteKey, ByteStore, LocalFile } from './byte-store.js';

/**
 * Syncs each write as it is made. One fsync of a whole large file would stall the database's
 * commits.
 */
const SYNCED_WRITES =
  constants.O_WRONLY | constants.O_CREAT | constants.O_TRUNC | constants.O_DSYNC;

/** Leaves one of the four threads that Node has for files. */
const PARALLEL_WRITES = 3;

/**
 * Ignores a missing path, and a file where a folder should be, such as a file manager's
 * `.DS_Store`.
 */
function ignoreMissing(error: NodeJS.ErrnoException): undefined {
  if (error.code !== 'ENOENT' && error.code !== 'ENOTDIR') throw error;
  return undefined;
}

/** Copies a file atomically. Its folder must be synced afterwards. */
async function copyDurably({ localPath, content }: LocalFile, path: string): Promise<void> {
  // If a crash leaves this file, `list` shows it, so garbage collection deletes it as an orphan.
  const partial = `${path}.partial`;
  try {
    const file = await open(partial, content ? 'w' : SYNCED_WRITES, 0o600);
    await writeFile(file, content ?? createReadStream(localPath, { highWaterMark: MEGABYTE }))
      .then(() => file.sync())
      .finally(() => file.close());
    await rename(partial, path);
  } catch (error) {
    await rm(partial, { force: true });
    throw error;
  }
}

export function openFolderByteStore(root: string): ByteStore {
  mkdirSync(root, { recursive: true });
  const pathOf = (key: ByteKey): string => join(root, key.containerId, key.fileId);

  async function putAll(containerId: string, files: LocalFile[]): Promise<void> {
    const folder = join(root, containerId);
    const isNewFolder = await mkdir(folder, { recursive: true });
    await pLimit(PARALLEL_WRITES).map(files, (file) =>
      copyDurably(file, join(folder, file.fileId)),
    );
    await fsync(folder, 'r');
    if (isNewFolder) await fsync(root, 'r');
  }

  return {
    put: ({ containerId, fileId }, localPath) => putAll(containerId, [{ fileId, localPath }]),
    putAll,
    read: async (key) => (await open(pathOf(key)).catch(ignoreMissing))?.createReadStream(),
    remove: (key) => rm(pathOf(key), { force: true }),
    removeAll: (containerId) => rm(join(root, containerId), { recursive: true, force: true }),
    async *list(onlyContainerId) {
      for (const containerId of onlyContainerId ? [onlyContainerId] : await readdir(root)) {
        for (const fileId of (await readdir(join(root, containerId)).catch(ignoreMissing)) ?? []) {
          const file = await stat(pathOf({ containerId, fileId })).catch(ignoreMissing);
          if (file) yield { containerId, fileId, size: file.size, storedAt: file.mtimeMs };
        }
      }
    },
    async check() {
      // A missing folder may be an unmounted drive, so it must not be created again.
      await stat(root);
      await probeFolder(root);
    },
    close: () => undefined,
  };
}
