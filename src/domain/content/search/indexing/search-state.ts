// Which models a container's embeddings come from, and how far its index has come. This state
// changes only under the container's lock.
import {
  sql,
  type Nullable,
  type RawBuilder,
  type SelectQueryBuilder,
  type UpdateQueryBuilder,
  type UpdateResult,
} from 'kysely';
import { LRUCache } from 'lru-cache';
import type { Queryable } from '../../../../adapters/database/database.js';
import { prepared } from '../../../../adapters/database/prepared.js';
import type { ContainerRow, SearchStateRow, Tables } from '../../../../adapters/database/tables.js';
import { containerNotFound, type Change } from '../../../core/containers/change.js';
import type { Counter } from '../../../core/containers/counters.js';

/** A container's embeddings by one model. */
export interface Generation {
  containerId: string;
  model: string;
  generation: number;
}

type LanguageColumns = Pick<ContainerRow, 'language' | 'detected_language'>;

/** Which models the container should have. It is `unknown` until its content has been judged. */
export function languageInEffect({
  language,
  detected_language: detected,
}: LanguageColumns): ContainerRow['detected_language'] {
  return language === 'auto' ? detected : language;
}

export interface SearchState {
  containerId: string;
  language: ContainerRow['detected_language'];
  /** The container's revision, read in the same statement. */
  revision: number;
  /** What searches use. Undefined until the first entry is embedded. */
  serving?: Generation;
  /** What a running reindex builds. */
  next?: Generation;
  /** The highest generation number so far. */
  lastGeneration: number;
  /** Models whose indexes are still to be dropped. */
  retiredModels: string[];
  /** The revision that jobs have indexed. An index that is behind it has lost data. */
  indexedRevision: number;
  /** The vectors of the serving generation. */
  vectorCount: number;
}

type Columns = Omit<SearchStateRow, 'container_id'>;
type JoinedRow = Nullable<Columns> & LanguageColumns & Pick<ContainerRow, 'id' | 'revision'>;

const EMPTY: Columns = {
  embedding_model: null,
  embedding_generation: 0,
  next_embedding_model: null,
  next_embedding_generation: 0,
  retired_models: '[]',
  indexed_revision: 0,
  vector_count: 0,
};

function containersWithState(db: Queryable): SelectQueryBuilder<Tables, 'containers', JoinedRow> {
  return db
    .selectFrom('containers')
    .leftJoin('search_states', 'container_id', 'id')
    .select(['id', 'revision', 'language', 'detected_language'])
    .select(Object.keys(EMPTY) as (keyof Columns)[]);
}

function toState(joined: JoinedRow): SearchState {
  const { id: containerId, revision } = joined;
  const row = joined.vector_count === null ? EMPTY : (joined as Columns);
  const generationOf = (model: string | null, generation: number): Generation | undefined =>
    model === null ? undefined : { containerId, model, generation };
  return {
    containerId,
    language: languageInEffect(joined),
    revision,
    serving: generationOf(row.embedding_model, row.embedding_generation),
    next: generationOf(row.next_embedding_model, row.next_embedding_generation),
    lastGeneration: row.next_embedding_generation,
    retiredModels: JSON.parse(row.retired_models) as string[],
    indexedRevision: row.indexed_revision,
    vectorCount: row.vector_count,
  };
}

const readRows = prepared((db, { id }: { id: string }) =>
  containersWithState(db).where('id', '=', id),
);

export async function getSearchState(db: Queryable, containerId: string): Promise<SearchState> {
  const [row] = await readRows(db, { id: containerId });
  if (!row) throw containerNotFound();
  return toState(row);
}

/** The state of every container, oldest first. */
export async function listSearchStates(db: Queryable): Promise<SearchState[]> {
  return (await containersWithState(db).orderBy('created_at').orderBy('id').execute()).map(toState);
}

/**
 * Returns a reader for searches. Each change to the state raises the container's revision, so it
 * queries only when that has moved.
 */
export function cachedSearchStates(
  db: Queryable,
): (container: ContainerRow) => Promise<SearchState> {
  const cache = new LRUCache<string, SearchState>({ max: 10_000 });
  return async ({ id, revision, backlog }) => {
    const cached = cache.get(id);
    // With a backlog, a job may have ended since the container's row was read.
    if (cached?.revision === revision && backlog === 0) return cached;
    const state = await getSearchState(db, id);
    cache.set(id, state);
    return state;
  };
}

/** A subquery for the number of the serving generation. */
export function servingGenerationOf(containerId: string): RawBuilder<number> {
  return sql`(select embedding_generation from search_states where container_id = ${containerId})`;
}

function update({
  db,
  container,
}: Change): UpdateQueryBuilder<Tables, 'search_states', 'search_states', UpdateResult> {
  return db.updateTable('search_states').where('container_id', '=', container.id);
}

/**
 * Counts new vectors if they belong to the serving generation, and resolves to whether they do. The
 * first ones of a container decide its model.
 */
export async function addServingVectors(
  { db, container }: Change,
  { model, generation }: Generation,
  count: number,
): Promise<boolean> {
  const first = { embedding_model: model, embedding_generation: generation, vector_count: count };
  const counted = await db
    .insertInto('search_states')
    .values({ container_id: container.id, ...EMPTY, ...first })
    .onConflict((conflict) =>
      conflict
        .column('container_id')
        .doUpdateSet((eb) => ({ vector_count: eb('search_states.vector_count', '+', count) }))
        .where('search_states.embedding_model', '=', model)
        .where('search_states.embedding_generation', '=', generation),
    )
    .returning('container_id')
    .execute();
  return counted.length > 0;
}

/** Takes deleted vectors off the count, if they belonged to the serving generation. */
export async function subtractVectors(
  change: Change,
  generation: number,
  count: number,
): Promise<void> {
  await update(change)
    .set((eb) => ({ vector_count: eb('vector_count', '-', count) }))
    .where('embedding_generation', '=', generation)
    .execute();
}

/** From now on a search waits until the index has reached this revision. It never moves back. */
export async function advanceIndexedRevision(change: Change, revision: number): Promise<void> {
  await update(change)
    .set({ indexed_revision: revision })
    .where('indexed_revision', '<', revision)
    .execute();
}

function withRetired({ retiredModels }: SearchState, retired: Generation | undefined): string {
  return JSON.stringify([...new Set([...retiredModels, ...(retired ? [retired.model] : [])])]);
}

/** Abandons the generation that a reindex was building, and starts one with this model, if any. */
export async function startNextGeneration(
  change: Change,
  state: SearchState,
  model: string | null,
): Promise<void> {
  await update(change)
    .set({
      retired_models: withRetired(state, state.next),
      next_embedding_model: model,
      next_embedding_generation: state.lastGeneration + 1,
    })
    .execute();
}

/** Makes a finished reindex serve, and retires the generation that served until now. */
export async function switchGeneration(
  change: Change,
  state: SearchState,
  next: Generation,
  vectorCount: number,
): Promise<void> {
  await update(change)
    .set({
      retired_models: withRetired(state, state.serving),
      embedding_model: next.model,
      embedding_generation: next.generation,
      next_embedding_model: null,
      indexed_revision: change.container.revision,
      vector_count: vectorCount,
    })
    .execute();
}

export async function clearRetiredModels(change: Change): Promise<void> {
  await update(change).set({ retired_models: '[]' }).execute();
}

/** For a new container that holds a copy of the original's serving embeddings. */
export async function copySearchState(
  change: Change,
  { serving, vectorCount }: SearchState,
): Promise<void> {
  if (!serving) return;
  const { id, revision } = change.container;
  await change.insertMany('search_states', [
    {
      container_id: id,
      ...EMPTY,
      embedding_model: serving.model,
      embedding_generation: serving.generation,
      next_embedding_generation: serving.generation,
      indexed_revision: revision,
      vector_count: vectorCount,
    },
  ]);
}

export const VECTOR_COUNT: Counter = {
  name: 'vector_count',
  stored: sql`select vector_count from search_states where container_id = containers.id`,
  actual: sql`select sum(pieces) from embeddings where container_id = containers.id
    and generation = (select embedding_generation from search_states where container_id = containers.id)`,
  async set(change, count) {
    await update(change).set({ vector_count: count }).execute();
  },
};
