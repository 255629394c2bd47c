// The process that reads packs. It keeps the latest in memory, so a kill leaves nothing on disk.
import { createHash } from 'node:crypto';
import { indexPack, readBlob, readTree, type PromiseFsClient } from 'isomorphic-git';
import { LRUCache } from 'lru-cache';
import { MEGABYTE } from '../../../common/limits.js';
import { serve } from '../../processes/serve.js';
import { tooLarge, tooMany } from '../limits.js';
import { toInvalidInput } from '../parser-pool.js';
import { SourceError } from '../source.js';

const MAX_ENTRIES = 300_000;
const PACK_PATH = 'objects/pack/pack-0.pack';

interface Repository {
  fs: PromiseFsClient;
  gitdir: string;
  cache: object;
}

export interface TreeEntry {
  /** Relative to the folder. */
  name: string;
  mode: string;
  oid: string;
}

export interface GitBlob {
  oid: string;
  bytes: Buffer;
}

const repositories = new LRUCache<string, Repository>({ maxSize: 250 * MEGABYTE, max: 20 });

/** As much of a file system as the library needs for one pack and its index. */
function memoryFs(files: Map<string, Uint8Array>): PromiseFsClient {
  const missing = (): Promise<never> =>
    Promise.reject(Object.assign(new Error('No such file'), { code: 'ENOENT' }));
  const promises = {
    readFile: async (path: string) => files.get(path) ?? missing(),
    writeFile: async (path: string, bytes: Uint8Array) => void files.set(path, bytes),
    readdir: async () => [...files.keys()].map((path) => path.split('/').at(-1)),
  };
  const absent = { stat: missing, lstat: missing, unlink: missing, mkdir: missing, rmdir: missing };
  return { promises: { ...promises, ...absent, readlink: missing, symlink: missing } };
}

async function load(key: string, pack: Buffer): Promise<Repository> {
  const checksum = createHash('sha1').update(pack.subarray(0, -20)).digest();
  if (!checksum.equals(pack.subarray(-20))) {
    throw new SourceError('SOURCE_UNAVAILABLE', "The repository's download was cut short.");
  }
  const fs = memoryFs(new Map([[`/git/${PACK_PATH}`, pack]]));
  const repository = { fs, gitdir: '/git', cache: {} };
  await indexPack({ ...repository, dir: '/git', filepath: PACK_PATH });
  repositories.set(key, repository, { size: pack.length });
  return repository;
}

/** Answers undefined if it needs the pack, so that the caller downloads it and asks again. */
function withRepository<Input, Result>(
  work: (repository: Repository, input: Input) => Promise<Result>,
) {
  return async (input: Input & { key: string; pack?: Buffer }): Promise<Result | undefined> => {
    const repository = input.pack ? await load(input.key, input.pack) : repositories.get(input.key);
    return repository && work(repository, input);
  };
}

function rethrowMissing(subject: string, error: NodeJS.ErrnoException): never {
  if (error.code !== 'NotFoundError' && error.code !== 'ObjectTypeError') throw error;
  throw new SourceError('SOURCE_NOT_FOUND', `The branch has no ${subject}.`);
}

const handlers = {
  list: withRepository(async (repository, input: { commit: string; folder: string }) => {
    const { commit, folder } = input;
    const root = await readTree({ ...repository, oid: commit, filepath: folder }).catch(
      (error: Error) => rethrowMissing(`folder ${folder}`, error),
    );
    const entries: TreeEntry[] = [];
    const trees = [{ parent: '', oid: root.oid }];
    for (const { parent, oid: treeId } of trees) {
      for (const { path, mode, oid, type } of (await readTree({ ...repository, oid: treeId }))
        .tree) {
        if (type === 'tree') trees.push({ parent: `${parent}${path}/`, oid });
        else entries.push({ name: parent + path, mode, oid });
      }
      if (entries.length + trees.length > MAX_ENTRIES) {
        throw tooMany('files and folders', MAX_ENTRIES, 'Name a folder.');
      }
    }
    return entries;
  }),

  /** `oid` is the file's own, or with `filepath` that of a commit. */
  read: withRepository(
    async (repository, input: { oid: string; filepath?: string; maxBytes: number }) => {
      const { oid, filepath, maxBytes } = input;
      const file = await readBlob({ ...repository, oid, filepath }).catch((error: Error) =>
        rethrowMissing('such file', error),
      );
      if (file.blob.length > maxBytes) throw tooLarge('The file', maxBytes);
      return { oid: file.oid, bytes: Buffer.from(file.blob) };
    },
  ),
};

export type PackApi = typeof handlers;

serve(handlers, { mapError: toInvalidInput });
