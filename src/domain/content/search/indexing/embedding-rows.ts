import { sql, type RawBuilder, type SelectQueryBuilder } from 'kysely';
import type { Queryable } from '../../../../adapters/database/database.js';
import type { Tables } from '../../../../adapters/database/tables.js';
import { groupBy, sumBy } from '../../../../common/collections.js';
import type { Change } from '../../../core/containers/change.js';
import { deleteCounted } from '../../../core/containers/storage.js';
import { entriesOf } from '../../../core/entries/entry-lookup.js';
import { partsBelow } from '../../../core/entries/hidden-entries.js';
import {
  addServingVectors,
  advanceIndexedRevision,
  subtractVectors,
  type Generation,
} from './search-state.js';
import { packVectors, unpackVectors } from './stored-vectors.js';

const MAX_AWAITED_CHUNKS = 2000;

export interface Embedded {
  entryRevision: number;
  vectors: Float32Array[];
  /** Why the model refused the entry. Keywords still find it. */
  error: string | null;
}

export function embeddingsOf(
  db: Queryable,
  { containerId, generation }: { containerId: string; generation: number | RawBuilder<number> },
): SelectQueryBuilder<Tables, 'embeddings', object> {
  return db
    .selectFrom('embeddings')
    .where('embeddings.container_id', '=', containerId)
    .where('embeddings.generation', '=', generation);
}

/**
 * These entries' embeddings in every generation. Callers filter by generation in memory: with that
 * condition or a join, PostgreSQL without statistics scans the whole generation.
 */
function embeddingsOfEntries(
  db: Queryable,
  containerId: string,
  entryRevisions: number[],
): SelectQueryBuilder<Tables, 'embeddings', { entry_revision: number; generation: number }> {
  return db
    .selectFrom('embeddings')
    .select(['entry_revision', 'generation'])
    .where('container_id', '=', containerId)
    .where('entry_revision', 'in', entryRevisions);
}

/** Whether each entry was embedded or refused, by revision. One not tried yet is absent. */
export async function embeddingStates(
  db: Queryable,
  { containerId, generation }: Generation,
  entryRevisions: number[],
): Promise<Map<number, 'embedded' | 'failed'>> {
  const rows = await embeddingsOfEntries(db, containerId, entryRevisions).select('error').execute();
  return new Map(
    rows
      .filter((row) => row.generation === generation)
      .map((row) => [row.entry_revision, row.error === null ? 'embedded' : 'failed']),
  );
}

/** By entry revision, the generation's vectors for these entries, if they have this size. */
export async function vectorsOfSize(
  db: Queryable,
  { containerId, generation }: Generation,
  entryRevisions: number[],
  size: number,
): Promise<Map<number, Float32Array[]>> {
  const rows = await embeddingsOfEntries(db, containerId, entryRevisions)
    .select(['vectors', 'pieces'])
    .execute();
  return new Map(
    rows
      .filter((row) => row.generation === generation && row.vectors?.length === row.pieces * size)
      .map((row) => [row.entry_revision, unpackVectors(row.vectors, row.pieces)]),
  );
}

/** Makes the index read these entries again, without embedding them again. */
export async function reindexEntries(change: Change, entryRevisions: number[]): Promise<void> {
  const { db, container } = change;
  for (const entryRevision of entryRevisions) {
    await db
      .updateTable('embeddings')
      .set({ revision: change.nextRevision() })
      .where('container_id', '=', container.id)
      .where('entry_revision', '=', entryRevision)
      .execute();
  }
  // No job follows, so the next search updates the index.
  if (entryRevisions.length > 0) await advanceIndexedRevision(change, container.revision);
}

/**
 * The same for all of a composite's chunks, whose positions lie below `positions`. The caller's job
 * updates the index.
 */
export async function reindexChunks(
  change: Change,
  compositeId: string,
  positions: number,
): Promise<void> {
  const { db, container } = change;
  change.expect({ rows: positions, bytes: 0 });
  const parts = await partsBelow(db, container.id, [compositeId]).execute();
  await reindexEntries(
    change,
    parts.map(({ revision }) => revision),
  );
  const entries = entriesOf(db, container.id);
  const position = entries
    .select('position')
    .where('entries.revision', '=', sql.ref<number>('embeddings.entry_revision'));
  await db
    .updateTable('embeddings')
    .set({ revision: sql`${position} + ${container.revision + 1}` })
    .where('embeddings.container_id', '=', container.id)
    .where(
      'entry_revision',
      'in',
      entries.select('entries.revision').where('parent_id', '=', compositeId),
    )
    .execute();
  for (let taken = 0; taken < positions; taken++) change.nextRevision();
  // Searches wait for a few, so that they never filter by what a chunk no longer has.
  if (positions <= MAX_AWAITED_CHUNKS) await advanceIndexedRevision(change, container.revision);
}

/**
 * Stores embeddings, replacing failures. It skips entries that were deleted, rewritten or embedded
 * in the meantime. With `onlyIfServing` it saves nothing, and resolves to false, if another
 * generation serves by now.
 */
export async function saveEmbeddings(
  change: Change,
  target: Generation,
  embedded: Embedded[],
  { onlyIfServing = false } = {},
): Promise<boolean> {
  const { db, container } = change;
  const revisions = embedded.map((item) => item.entryRevision);
  const rows = await db
    .selectFrom('entries')
    .select('revision')
    .where('container_id', '=', container.id)
    .where('revision', 'in', revisions)
    .execute();
  const present = new Set(rows.map((row) => row.revision));
  const states = await embeddingStates(db, target, revisions);
  const wanted = embedded.filter(
    ({ entryRevision }) => present.has(entryRevision) && states.get(entryRevision) !== 'embedded',
  );
  const vectorCount = sumBy(wanted, (item) => item.vectors.length);
  if (!(await addServingVectors(change, target, vectorCount)) && onlyIfServing) return false;
  const failed = revisions.filter((revision) => states.get(revision) === 'failed');
  if (failed.length > 0) {
    await db
      .deleteFrom('embeddings')
      .where('container_id', '=', container.id)
      .where('generation', '=', target.generation)
      .where('error', 'is not', null)
      .where('entry_revision', 'in', failed)
      .execute();
  }
  await change.insertMany(
    'embeddings',
    wanted.map(({ entryRevision, vectors, error }) => ({
      container_id: container.id,
      generation: target.generation,
      entry_revision: entryRevision,
      revision: change.nextRevision(),
      pieces: vectors.length,
      vectors: packVectors(vectors),
      error,
    })),
  );
  return true;
}

export async function deleteEmbeddings(change: Change, entryRevisions: number[]): Promise<void> {
  const { db, container } = change;
  const deleted = await deleteCounted(
    change,
    'embeddings',
    db
      .deleteFrom('embeddings')
      .where('container_id', '=', container.id)
      .where('entry_revision', 'in', entryRevisions)
      .returning(['generation', 'pieces']),
  );
  for (const [generation, rows] of groupBy(deleted, (row) => row.generation)) {
    await subtractVectors(
      change,
      generation,
      sumBy(rows, (row) => row.pieces),
    );
  }
}

const EMBEDDINGS_DELETED_PER_COMMIT = 2000;

/** Deletes one batch of a retired generation's embeddings, and resolves to how many those were. */
export async function deleteRetiredEmbeddings(change: Change, generation: number): Promise<number> {
  const { db, container } = change;
  const batch = embeddingsOf(db, { containerId: container.id, generation })
    .select('revision')
    .limit(EMBEDDINGS_DELETED_PER_COMMIT);
  const deleted = await deleteCounted(
    change,
    'embeddings',
    db
      .deleteFrom('embeddings')
      .where('container_id', '=', container.id)
      .where('generation', '=', generation)
      .where('revision', 'in', batch),
  );
  return deleted.length;
}
