import type { IndexScope, SearchIndex } from '../search-index.js';
import { assertSupportedVersion, createClient, type ClientOptions } from './client.js';
import { collectionName, classifyError, ignoreMissingCollection } from './collection.js';
import { candidates, currentMarker, revisionPages, type Tenant, termStatistics } from './reads.js';
import { apply, drop, remove } from './writes.js';

export interface QdrantOptions extends ClientOptions {
  installationId: string;
}

/** Opens a stateless index on Qdrant. It makes no request until it is used. */
export function openQdrantIndex({ installationId, ...options }: QdrantOptions): SearchIndex {
  const client = createClient(options);
  const tenant = ({ containerId, model }: IndexScope): Tenant => ({
    client,
    collection: collectionName(installationId, model),
    containerId,
  });
  return {
    position: async (scope) => (await currentMarker(tenant(scope)))?.position ?? 0,
    apply: (scope, changes) => ignoreMissingCollection(apply(tenant(scope), changes)),
    termStatistics: (scope, terms, among) => termStatistics(tenant(scope), terms, among),
    candidates: (scope, query) => candidates(tenant(scope), query),
    revisions: (scope) => revisionPages(tenant(scope)),
    remove: (scope, revisions) => ignoreMissingCollection(remove(tenant(scope), revisions)),
    drop: (scope) => ignoreMissingCollection(drop(tenant(scope))),
    async check() {
      // The version needs no key, so the listing checks that.
      await Promise.all([assertSupportedVersion(client), client.getCollections()]).catch(
        (error: unknown) => Promise.reject(classifyError(error)),
      );
    },
    // The client has nothing to close: its idle connections do not keep the process alive.
    close: async () => {},
  };
}
