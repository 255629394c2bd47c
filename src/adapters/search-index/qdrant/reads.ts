import type { QdrantClient, Schemas } from '@qdrant/js-client-rest';
import pLimit from 'p-limit';
import { byRank, queryWeights, termId } from '../ranking.js';
import type {
  IndexCandidates,
  IndexHit,
  IndexQuery,
  ScopeFilter,
  TermStatistics,
} from '../search-index.js';
import { lacksDenseVectors, ignoreMissingCollection } from './collection.js';
import { documents, containingTerm, matching } from './filters.js';
import {
  DENSE,
  denseVector,
  isOutdated,
  type Marker,
  markerId,
  SPARSE,
  sparseVector,
} from './points.js';

const PAGE_SIZE = 1000;
const PARALLEL_COUNTS = 8;

/** One container's part of a collection. */
export interface Tenant {
  client: QdrantClient;
  collection: string;
  containerId: string;
}

export async function readMarker(tenant: Tenant): Promise<Marker | undefined> {
  const { client, collection, containerId } = tenant;
  const points = await ignoreMissingCollection(
    client.retrieve(collection, { ids: [markerId(containerId)] }),
  );
  return points?.[0]?.payload as Marker | undefined;
}

/** An outdated index counts as a lost one, so that it is rebuilt. */
export async function currentMarker(tenant: Tenant): Promise<Marker | undefined> {
  const marker = await readMarker(tenant);
  return marker && !isOutdated(marker) ? marker : undefined;
}

export async function termStatistics(
  tenant: Tenant,
  terms: string[],
  among: ScopeFilter = {},
): Promise<TermStatistics> {
  const { client, collection, containerId } = tenant;
  const filters = terms.map((term) => containingTerm(containerId, termId(term), among));
  const limit = pLimit(PARALLEL_COUNTS);
  const count = async (filter: Schemas['Filter']): Promise<number> =>
    (await ignoreMissingCollection(client.count(collection, { filter, exact: true })))?.count ?? 0;
  const counts = [documents(containerId, among), ...filters].map((filter) => limit(count, filter));
  const [all, ...frequencies] = await Promise.all(counts).finally(() => limit.clearQueue());
  return {
    documents: all!,
    frequencies: new Map(terms.map((term, at) => [term, frequencies[at]!])),
  };
}

export async function candidates(tenant: Tenant, query: IndexQuery): Promise<IndexCandidates> {
  const weights = queryWeights(query.terms);
  const [keyword, vector] = await Promise.all([
    weights.size > 0
      ? bestHits(tenant, query, { using: SPARSE, query: sparseVector(weights) })
      : [],
    query.vector
      ? bestHits(tenant, query, {
          using: DENSE,
          query: denseVector(query.vector),
          params: { exact: true },
        })
      : [],
  ]);
  return { keyword, vector };
}

export async function* revisionPages(tenant: Tenant): AsyncIterable<number[]> {
  const { client, collection, containerId } = tenant;
  const request = { filter: documents(containerId), limit: PAGE_SIZE, with_payload: ['revision'] };
  let offset: Schemas['ScrollRequest']['offset'];
  do {
    const page = await ignoreMissingCollection(client.scroll(collection, { ...request, offset }));
    if (page?.points.length) yield page.points.map(({ payload }) => payload!.revision as number);
    offset = page?.next_page_offset;
  } while (offset);
}

/**
 * Finds the best hit for each duplicate key. If duplicates and pieces use up a page, it queries
 * again without the keys that it has.
 */
async function bestHits(
  { client, collection, containerId }: Tenant,
  { filter, limit }: IndexQuery,
  search: Schemas['QueryRequest'],
): Promise<IndexHit[]> {
  const best = new Map<string, IndexHit>();
  while (best.size < limit) {
    const request = client.query(collection, {
      ...search,
      filter: matching(containerId, filter, [...best.keys()]),
      limit: limit * 2,
      with_payload: ['revision', 'duplicateKey'],
    });
    const answer = await ignoreMissingCollection(
      request.catch((error: unknown) => {
        if (!lacksDenseVectors(error)) throw error;
      }),
    );
    const points = answer?.points ?? [];
    for (const { score, payload } of points) {
      const { revision, duplicateKey } = payload as { revision: number; duplicateKey: string };
      const existing = best.get(duplicateKey);
      const hit = { revision, score };
      if (!existing || byRank(hit, existing) < 0) best.set(duplicateKey, hit);
    }
    if (points.length < limit * 2) break;
  }
  return [...best.values()].sort(byRank).slice(0, limit);
}
