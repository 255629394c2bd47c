import { lacksSize } from '../../../../adapters/models/endpoint-model-id.js';
import type { Models } from '../../../../adapters/models/models.js';
import type { Queryable } from '../../../../adapters/database/database.js';
import type { ContainerRow } from '../../../../adapters/database/tables.js';
import type { SearchIndex } from '../../../../adapters/search-index/search-index.js';
import { outageOf, StowageError } from '../../../../common/errors.js';
import { SECOND } from '../../../../common/time.js';
import { cachedSearchStates, type Generation } from '../indexing/search-state.js';
import { queryIndex, type IndexQuery } from './query-index.js';
import type { Hits } from '../ranking/signals.js';
import type { CatchUp } from '../indexing/index-sync.js';
import type { QueryVector } from './query-vector.js';
import { createUnindexedEntries } from './unindexed-entries.js';

/** How long a search waits for the index to catch up with the database. */
const CATCH_UP_TIMEOUT = 20 * SECOND;

export interface IndexDependencies {
  db: Queryable;
  index: SearchIndex;
  catchUp: CatchUp;
  models: Models;
}

export interface Embedding {
  serving: Generation;
  /** The cosine that its model gives unrelated texts. */
  baseline: number;
}

interface HitsAndModel extends Hits {
  /** Absent if the search went without vectors. */
  embedding?: Embedding;
}

export type FindHits = (
  container: ContainerRow,
  query: Omit<IndexQuery, 'vector'>,
  embed: (model: string) => Promise<QueryVector | undefined>,
) => Promise<HitsAndModel>;

function unavailable(message: string, cause?: unknown): StowageError {
  return new StowageError('UNAVAILABLE', message, { cause, retryAfterSeconds: 2 });
}

function indexIsDown(cause: unknown): never {
  throw unavailable('The search index is unavailable; try again shortly', cause);
}

/** Queries the container's serving index, once it has caught up with the database. */
export function createHitFinder({ db, index, catchUp, models }: IndexDependencies): FindHits {
  const searchStateOf = cachedSearchStates(db);
  const unindexedEntries = createUnindexedEntries(db);

  return async (container, query, embed) => {
    const unindexed = await unindexedEntries(container, query.filter.scope);
    // In this order: a job that ends in between is then covered by the indexed revision.
    const { serving, indexedRevision } = await searchStateOf(container);
    let embedded = Promise.resolve(
      serving && models.canEmbed(serving.model) ? embed(serving.model) : undefined,
    );

    const deadline = Date.now() + CATCH_UP_TIMEOUT;
    const isCurrent =
      !serving ||
      (await catchUp(serving, indexedRevision, () => Date.now() < deadline).catch(indexIsDown));
    if (!isCurrent) throw unavailable('The search index is being rebuilt; try again shortly');

    const find = (vector: IndexQuery['vector']): Promise<Hits> =>
      queryIndex(index, serving, unindexed, { ...query, vector });
    const found = await find(embedded.then((result) => result?.vector))
      .catch((error: unknown) => {
        // If the model's id has no vector size, a mismatch shows only here. Retry with keywords
        // only.
        if (!serving || !lacksSize(serving.model) || outageOf(error)) throw error;
        embedded = Promise.resolve(undefined);
        return find(Promise.resolve(undefined));
      })
      .catch(indexIsDown);
    const result = await embedded;
    return {
      ...found,
      embedding: serving && result && { serving, baseline: result.baseline },
    };
  };
}
