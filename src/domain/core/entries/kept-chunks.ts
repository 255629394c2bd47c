// A new version of a file does not store again a chunk whose text the version in use has. It notes
// the chunk's new place, and takes the row over at the switch, with its id, vector and analysis.
import { sql, type SelectQueryBuilder } from 'kysely';
import { sumOfSizes } from '../../../adapters/database/row-sizes.js';
import type { EntryRow, Tables } from '../../../adapters/database/tables.js';
import type { KeptChunkRow } from '../../../adapters/database/version-tables.js';
import { groupBy } from '../../../common/collections.js';
import type { Change } from '../containers/change.js';
import { countResized } from '../containers/storage.js';
import { entriesOf, tagsForChunk } from './entry-lookup.js';
import { countChunks, duplicateKeysFor, type NewEntry } from './entry-rows.js';

/** One commit moves or relabels a file's chunks, so it takes on no more than this many. */
export const MAX_MOVED_CHUNKS = 100_000;
/** Bounds what one batch reads of a table whose rows repeat. */
const MAX_CANDIDATES = 5000;

type Labels = Pick<EntryRow, 'id' | 'source' | 'tags'>;
type ChunkProperties = Record<'sectionHeader' | 'innerFile' | 'chunkSummary', string | undefined>;

function keptBy(
  { db, container }: Change,
  compositeId: string,
): SelectQueryBuilder<Tables, 'kept_chunks', object> {
  return db
    .selectFrom('kept_chunks')
    .where('kept_chunks.container_id', '=', container.id)
    .where('composite_id', '=', compositeId);
}

/** Chunks that one statement finds by their ids. */
function keptEntries(change: Change, compositeId: string): ReturnType<typeof entriesOf> {
  const ids = keptBy(change, compositeId).select('entry_id');
  return entriesOf(change.db, change.container.id).where('id', 'in', ids);
}

/** Spelled so that neither database reads all the composite's chunks to find a few. */
function isChunkOf(compositeId: string): ReturnType<typeof sql<boolean>> {
  return sql<boolean>`parent_id || '' = ${compositeId}`;
}

/**
 * Notes which of a new version's chunks the composite `earlierId` has already, and resolves to
 * those. The others must be stored.
 */
export async function keepChunks(
  change: Change,
  earlierId: string,
  chunks: NewEntry[],
): Promise<Set<NewEntry>> {
  const wanted = chunks.filter((chunk) => chunk.position! < MAX_MOVED_CHUNKS);
  if (!wanted[0]) return new Set();
  const compositeId = wanted[0].parent_id!;
  const claim = keptBy(change, compositeId)
    .select('entry_id')
    .where('entry_id', '=', sql.ref<string>('entries.id'));
  const candidates = await entriesOf(change.db, change.container.id)
    .select(['id', 'position', 'properties', 'object_id', 'content_type', 'content'])
    .where('duplicate_key', 'in', [...new Set(await duplicateKeysFor(change, wanted))])
    .where(isChunkOf(earlierId))
    .where(({ not, exists }) => not(exists(claim)))
    .limit(MAX_CANDIDATES)
    .execute();
  const textOf = (chunk: Pick<NewEntry, 'object_id' | 'content_type' | 'content'>): string =>
    `${chunk.object_id ?? ''} ${chunk.content_type} ${chunk.content}`;
  const twins = groupBy(
    candidates.toSorted((a, b) => b.position! - a.position!),
    textOf,
  );

  const kept = new Map<NewEntry, KeptChunkRow>();
  for (const chunk of wanted) {
    const twin = twins.get(textOf(chunk))?.pop();
    if (!twin) continue;
    const before = JSON.parse(twin.properties) as ChunkProperties;
    const after = JSON.parse(chunk.properties!) as ChunkProperties;
    const hasSameContext =
      before.sectionHeader === after.sectionHeader && before.innerFile === after.innerFile;
    kept.set(chunk, {
      container_id: change.container.id,
      composite_id: compositeId,
      entry_id: twin.id,
      position: chunk.position!,
      properties: JSON.stringify({ ...after, chunkSummary: before.chunkSummary }),
      has_new_context: hasSameContext ? 0 : 1,
    });
  }
  await change.insertMany('kept_chunks', [...kept.values()]);
  return new Set(kept.keys());
}

/** The stored bytes of the chunks that a new version will take over. */
export async function sizeOfKeptChunks(change: Change, compositeId: string): Promise<number> {
  const { size } = await keptEntries(change, compositeId)
    .select(sumOfSizes('entries').as('size'))
    .executeTakeFirstOrThrow();
  return size;
}

export async function deleteKeptChunks(
  { db, container }: Change,
  compositeIds: string[],
): Promise<void> {
  await db
    .deleteFrom('kept_chunks')
    .where('container_id', '=', container.id)
    .where('composite_id', 'in', compositeIds)
    .execute();
}

export interface MovedChunks {
  count: number;
  /** The revisions of those whose heading has changed. */
  withNewContext: number[];
}

/**
 * Gives a composite the chunks that it has noted. Resolves to undefined, and does nothing, if the
 * composite `earlierId` no longer has them all.
 */
export async function takeOverChunks(
  change: Change,
  { id: compositeId, source, tags }: Labels,
  earlierId: string | undefined,
): Promise<MovedChunks | undefined> {
  const { db, container } = change;
  const noted = keptBy(change, compositeId);
  const entries = keptEntries(change, compositeId);
  const { count } = await noted
    .select(({ fn }) => fn.countAll<number>().as('count'))
    .executeTakeFirstOrThrow();
  if (count === 0) return { count, withNewContext: [] };
  change.expect({ rows: count, bytes: 0 });
  const { present } = await entries
    .select(({ fn }) => fn.countAll<number>().as('present'))
    .where(isChunkOf(earlierId ?? ''))
    .executeTakeFirstOrThrow();
  if (present < count) return undefined;

  const own = noted.where('entry_id', '=', sql.ref<string>('entries.id'));
  await countResized(change, entries, () =>
    db
      .updateTable('entries')
      .set({
        parent_id: compositeId,
        source,
        tags: tagsForChunk(tags),
        position: own.select('kept_chunks.position'),
        properties: own.select('kept_chunks.properties'),
      })
      .where('entries.container_id', '=', container.id)
      .where('id', 'in', noted.select('entry_id'))
      .execute(),
  );
  const withNewContext = await entriesOf(db, container.id)
    .select('revision')
    .where('id', 'in', noted.select('entry_id').where('has_new_context', '=', 1))
    .execute();
  await countChunks(change, compositeId, count);
  await deleteKeptChunks(change, [compositeId]);
  return { count, withNewContext: withNewContext.map(({ revision }) => revision) };
}

/** Gives a renamed file's composite and chunks their new source and the file's new name. */
export async function relabelChunks(
  change: Change,
  { id, source }: Pick<Labels, 'id' | 'source'>,
  names: { from: string; to: string },
): Promise<void> {
  const { db, container } = change;
  // `properties` is JSON text in both databases, so this finds the key with exactly this value.
  const pairOf = (fileName: string): string => JSON.stringify({ fileName }).slice(1, -1);
  const entries = entriesOf(db, container.id);
  const update = db.updateTable('entries').where('container_id', '=', container.id);
  await countResized(change, entries.where('parent_id', '=', id), () =>
    update
      .set({
        source,
        properties: sql`replace(properties, ${pairOf(names.from)}, ${pairOf(names.to)})`,
      })
      .where('parent_id', '=', id)
      .execute(),
  );
  await countResized(change, entries.where('id', '=', id), () =>
    update.set({ source }).where('id', '=', id).execute(),
  );
}
