import type { Queryable } from '../../../../adapters/database/database.js';
import type {
  IndexFilter,
  IndexScope,
  SearchIndex,
} from '../../../../adapters/search-index/search-index.js';
import type { Preview } from '../../../core/entries/previews.js';
import { embeddingsOf } from '../indexing/embedding-rows.js';
import type { Generation } from '../indexing/search-state.js';
import { unpackVectors } from '../indexing/stored-vectors.js';
import { loadInOrder } from './hit-entries.js';
import { passesScope } from './search-filter.js';

export interface NearEntry {
  entry: Preview;
  cosine: number;
}

/** The vector of each entry's first piece, by revision. An entry that has none is left out. */
export async function storedVectors(
  db: Queryable,
  generation: Generation,
  revisions: number[],
): Promise<Map<number, Float32Array>> {
  const rows = await embeddingsOf(db, generation)
    .select(['entry_revision', 'vectors', 'pieces'])
    .where('entry_revision', 'in', revisions)
    .execute();
  return new Map(
    rows.flatMap(({ entry_revision: revision, vectors, pieces }) => {
      const [first] = unpackVectors(vectors, pieces);
      return first ? [[revision, first] as const] : [];
    }),
  );
}

/** The indexed entries that are nearest to the vector, nearest first, one for each duplicate group. */
export async function nearestEntries(
  { db, index }: { db: Queryable; index: SearchIndex },
  scope: IndexScope,
  {
    minCosine,
    ...query
  }: { vector: Float32Array; filter: IndexFilter; minCosine: number; limit: number },
): Promise<NearEntry[]> {
  const { vector: hits } = await index.candidates(scope, { ...query, terms: new Map() });
  const cosines = new Map(
    hits.filter((hit) => hit.score >= minCosine).map((hit) => [hit.revision, hit.score]),
  );
  const entries = await loadInOrder(db, scope.containerId, [...cosines.keys()]);
  return entries
    .filter((entry) => passesScope(entry, query.filter))
    .map((entry) => ({ entry, cosine: cosines.get(entry.revision)! }));
}
