import type { ByteStore } from '../../adapters/bytes/byte-store.js';

/** Opens the store on first use, so that a command which touches no file needs no S3 settings. */
export function lazyByteStore(open: () => Promise<ByteStore>): ByteStore {
  let opening: Promise<ByteStore> | undefined;
  const opened = (): Promise<ByteStore> => (opening ??= open());
  return {
    put: async (key, localPath) => (await opened()).put(key, localPath),
    putAll: async (containerId, files) => (await opened()).putAll(containerId, files),
    read: async (key) => (await opened()).read(key),
    remove: async (key) => (await opened()).remove(key),
    removeAll: async (containerId) => (await opened()).removeAll(containerId),
    check: async () => (await opened()).check(),
    async *list(containerId) {
      yield* (await opened()).list(containerId);
    },
    // Whatever `open` opens, it arranges to close.
    close() {},
  };
}
