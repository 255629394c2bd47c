import { probeFolder } from '../../../common/disk.js';
import type { SearchIndex } from '../search-index.js';
import { PartitionStore, type StoreOptions } from './partition-store.js';

/** An index in this process's memory, with snapshots in a folder that no other process uses. */
export function openEmbeddedIndex(
  folder: string,
  options: Partial<StoreOptions> = {},
): SearchIndex {
  const store = new PartitionStore(folder, options);
  return {
    position: async (scope) => (await store.get(scope)).position,
    apply: async (scope, changes) => (await store.get(scope)).apply(changes),
    termStatistics: async (scope, terms, among = {}) =>
      (await store.get(scope)).termStatistics(terms, among),
    candidates: async (scope, query) => (await store.get(scope)).candidates(query),
    async *revisions(scope) {
      yield* (await store.get(scope)).revisionPages();
    },
    remove: async (scope, revisions) => (await store.get(scope)).remove(revisions),
    drop: (scope) => store.drop(scope),
    erase: (scope) => store.erase(scope),
    check: () => probeFolder(folder),
    close: () => store.close(),
  };
}
