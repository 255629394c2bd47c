// The earlier entries of its scope that are near one just written, whether or not they are indexed yet.
import { LRUCache } from 'lru-cache';
import { getContainer } from '../../../core/containers/containers.js';
import type { Preview } from '../../../core/entries/previews.js';
import { getSearchState } from '../indexing/search-state.js';
import { comparedText } from '../ranking/shared-terms.js';
import { SIMILAR, type Neighbour } from '../ranking/similar.js';
import { documentTerms } from '../text/analyzer.js';
import { withSpacedNames } from '../text/camel-case.js';
import type { IndexDependencies } from './find-hits.js';
import { loadInOrder } from './hit-entries.js';
import { nearestEntries, storedVectors, type NearEntry } from './nearest-entries.js';
import { unindexedHits } from './query-index.js';
import { cosine, createBaselines } from './query-vector.js';
import { createUnindexedEntries, type UnindexedEntry } from './unindexed-entries.js';

const INDEX_HITS = 24;
/** Of the entries that await indexing, the newest and those with most words in common are embedded. */
const NEWEST_UNINDEXED = 4;
const MATCHING_UNINDEXED = 8;
const CACHED_VECTORS = 2000;

/** The revisions of those that are worth embedding before their job does. */
function shortlist(subject: Preview, unindexed: UnindexedEntry[]): number[] {
  const earlier = unindexed.filter(
    ({ revision, scope, created_at }) =>
      scope === subject.scope && revision < subject.revision && created_at <= subject.created_at,
  );
  const newest = earlier.toSorted((a, b) => b.revision - a.revision).slice(0, NEWEST_UNINDEXED);
  const matching = unindexedHits(earlier, documentTerms(comparedText(subject)))
    .sort((a, b) => b.score - a.score)
    .slice(0, MATCHING_UNINDEXED);
  return [...new Set([...newest, ...matching].map(({ revision }) => revision))];
}

/** `deadline` is when to stop waiting for the index to catch up. An entry may be listed twice. */
export function createWriteNeighbours(
  dependencies: IndexDependencies,
): (subject: Preview, deadline: number) => Promise<Neighbour[]> {
  const { db, models, catchUp } = dependencies;
  const unindexedEntries = createUnindexedEntries(db);
  const baselineOf = createBaselines(models);
  // In a run of writes, each finds the vectors of those before it here.
  const vectors = new LRUCache<string, Promise<Float32Array>>({ max: CACHED_VECTORS });

  function embed(model: string, entry: Preview): Promise<Float32Array> {
    const key = `${model} ${entry.container_id} ${entry.revision}`;
    let vector = vectors.get(key);
    if (!vector) {
      vector = models.embedQuery(model, withSpacedNames(comparedText(entry)), entry.container_id);
      vectors.set(key, vector);
      vector.catch(() => vectors.delete(key));
    }
    return vector;
  }

  return async (subject, deadline) => {
    const { container_id: containerId } = subject;
    const unindexed = await unindexedEntries(await getContainer(db, containerId), subject.scope);
    // In this order: a job that ends in between is then covered by the indexed revision.
    const { serving, indexedRevision } = await getSearchState(db, containerId);
    const model = serving?.model ?? models.embeddingModel;
    const [vector, baseline] = await Promise.all([embed(model, subject), baselineOf(model)]);
    const minCosine = baseline + (1 - baseline) * SIMILAR.minSimilarity;

    async function amongUnindexed(): Promise<NearEntry[]> {
      const revisions = shortlist(subject, unindexed);
      if (revisions.length === 0) return [];
      const stored = serving && (await storedVectors(db, serving, revisions));
      const entries = await loadInOrder(db, containerId, revisions);
      const scored = entries.map(async (entry) => {
        const other = stored?.get(entry.revision) ?? (await embed(model, entry));
        return { entry, cosine: cosine(vector, other) };
      });
      return (await Promise.all(scored)).filter((near) => near.cosine >= minCosine);
    }

    async function amongIndexed(): Promise<NearEntry[]> {
      if (!serving) return [];
      if (!(await catchUp(serving, indexedRevision, () => Date.now() < deadline))) {
        throw new Error('The search index is being rebuilt');
      }
      const filter = { scope: subject.scope, withoutShared: true, before: subject.created_at + 1 };
      return nearestEntries(dependencies, serving, {
        vector,
        filter,
        minCosine,
        limit: INDEX_HITS,
      });
    }

    const found = (await Promise.all([amongUnindexed(), amongIndexed()])).flat();
    return found.map((near) => ({
      entry: near.entry,
      similarity: (near.cosine - baseline) / (1 - baseline),
    }));
  };
}
