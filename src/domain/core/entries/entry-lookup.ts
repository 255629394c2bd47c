import { sql, type RawBuilder, type SelectQueryBuilder } from 'kysely';
import type { Queryable } from '../../../adapters/database/database.js';
import type { EntryKind, EntryRow, FileRow, Tables } from '../../../adapters/database/tables.js';
import { indexBy, sumBy, takeWithin } from '../../../common/collections.js';
import { toolError } from '../../../common/errors.js';
import { inTimeSlices } from '../../../common/event-loop.js';
import { MAX_LIST_BYTES, MEGABYTE, type Reserve } from '../../../common/limits.js';
import type { JsonObject } from '../../../contract/json.js';
import { visibleTo, type Scope } from '../containers/scopes.js';
import { describeMissingKey } from './entry-keys.js';

export const SEARCHABLE_KINDS: EntryKind[] = ['note', 'chunk'];
/** The kinds that have an embedding and a document in the index. */
export const INDEXED_KINDS: EntryKind[] = [...SEARCHABLE_KINDS, 'part'];

const MAX_REPEATED_TAGS_LENGTH = 200;

/**
 * The tags that a chunk stores. It stores '' for a long list, which is then read from its
 * composite.
 */
export function tagsForChunk(tags: string): string {
  return tags.length > MAX_REPEATED_TAGS_LENGTH ? '' : tags;
}

function ofTags(read: (tags: string) => string): RawBuilder<never> {
  return sql.raw(`case when octet_length(entries.tags) > 0 then ${read('entries.tags')} else
    (select ${read('composite.tags')} from entries as composite
      where composite.container_id = entries.container_id and composite.id = entries.parent_id) end`);
}

/** An entry's tags, wherever they are stored. */
export const ENTRY_TAGS: RawBuilder<string> = ofTags((tags) => tags);

/**
 * The bytes of an entry's content, fields, metadata and tags. Both databases know them without
 * reading the values.
 */
export const ENTRY_SIZE = sql<number>`octet_length(entries.content) + coalesce(octet_length(entries.fields), 0)
  + octet_length(entries.properties) + ${ofTags((tags) => `octet_length(${tags})`)}`;

/** All columns but those that can be long. */
export const SHORT_COLUMNS = [
  'container_id',
  'id',
  'revision',
  'kind',
  'scope',
  'content_type',
  'source',
  'object_id',
  'parent_id',
  'position',
  'chunk_count',
  'total_chunks',
  'file_id',
  'duplicate_key',
  'job_id',
  'created_at',
  'utc_offset',
] as const;

/**
 * Starts a query on one container's entries. Every such query begins here, so none omits the
 * container.
 */
export function entriesOf(
  db: Queryable,
  containerId: string,
): SelectQueryBuilder<Tables, 'entries', object> {
  return db.selectFrom('entries').where('entries.container_id', '=', containerId);
}

/** Loads rows by revision, in batches small enough not to block the event loop. */
export function loadInBatches<Row>(
  containerId: string,
  sized: { revision: number; size: number }[],
  load: (revisions: number[]) => Promise<Row[]>,
): Promise<Row[]> {
  return inTimeSlices(
    containerId,
    sized,
    { budget: MEGABYTE, sizeOf: ({ size }) => size },
    (some) => load(some.map(({ revision }) => revision)),
  );
}

/** Whether any entry of the container has a scope. */
export async function hasScopes(db: Queryable, containerId: string): Promise<boolean> {
  const scoped = await entriesOf(db, containerId)
    .select('scope')
    // Spelled as in the partial index, so that it is used.
    .where(sql<boolean>`scope <> ''`)
    .limit(1)
    .execute();
  return scoped.length > 0;
}

/** What loading entries for a response needs: the database, a way to reserve memory, and its scope. */
export interface Loader {
  db: Queryable;
  reserve: Reserve;
  scope: Scope;
}

/**
 * An entry of another scope gets the same error as one that does not exist. `namedAs` is what the
 * caller sent, where that was a key or a file's id.
 */
export async function getEntry(
  loader: Loader,
  containerId: string,
  id: string,
  namedAs: { id?: string; key?: string } = { id },
): Promise<EntryRow> {
  const found = await entriesOf(loader.db, containerId)
    .select(['revision', ENTRY_SIZE.as('size')])
    .where('id', '=', id.toLowerCase())
    .where(visibleTo(loader.scope))
    .execute();
  const [entry] = await loadFullEntries(loader, containerId, found);
  if (entry) return entry;
  // It was rewritten between the two reads.
  if (found.length > 0) return getEntry(loader, containerId, id, namedAs);
  if (namedAs.key !== undefined) throw toolError(describeMissingKey(namedAs.key, loader.scope));
  throw toolError(`Entry ${namedAs.id} not found in this container`);
}

/** Loads entries with all their columns, after reserving memory for them. */
export async function loadFullEntries(
  { db, reserve }: Loader,
  containerId: string,
  sized: { revision: number; size: number }[],
): Promise<EntryRow[]> {
  await reserve(sumBy(sized, ({ size }) => size));
  return loadInBatches(containerId, sized, (revisions) =>
    entriesOf(db, containerId)
      .select([...SHORT_COLUMNS, ENTRY_TAGS.as('tags'), 'properties', 'fields', 'content'])
      .where('revision', 'in', revisions)
      .execute(),
  );
}

export interface EntryList {
  entries: EntryRow[];
  /** Whether some were left out because the result was full. */
  isTruncated: boolean;
}

/** Loads entries in the given order until the result is full. The rest are never read. */
export async function entriesThatFit(
  loader: Loader,
  containerId: string,
  revisions: number[],
): Promise<EntryList> {
  const inOrder = <Row extends { revision: number }>(rows: Row[]): Row[] => {
    const byRevision = indexBy(rows, (row) => row.revision);
    return revisions.flatMap((revision) => byRevision.get(revision) ?? []);
  };
  const sizes = await entriesOf(loader.db, containerId)
    .select(['revision', ENTRY_SIZE.as('size')])
    .where('revision', 'in', revisions)
    .execute();
  const fitting = takeWithin(inOrder(sizes), MAX_LIST_BYTES);
  const entries = inOrder(await loadFullEntries(loader, containerId, fitting));
  return { entries, isTruncated: fitting.length < sizes.length };
}

export async function chunkCountOf(
  db: Queryable,
  containerId: string,
  id: string,
): Promise<number> {
  const entry = await entriesOf(db, containerId)
    .select('chunk_count')
    .where('id', '=', id)
    .executeTakeFirst();
  return entry?.chunk_count ?? 0;
}

export type Parent = Pick<EntryRow, 'id' | 'file_id' | 'chunk_count' | 'total_chunks'> & {
  [Column in 'name' | 'path' | 'citation']: FileRow[Column] | null;
};

/** The composites of these chunks, by id and without their text, with what cites their files. */
export async function parentsOf(db: Queryable, entries: EntryRow[]): Promise<Map<string, Parent>> {
  const ids = [...new Set(entries.flatMap((entry) => entry.parent_id ?? []))];
  if (!entries[0] || ids.length === 0) return new Map();
  const parents = await entriesOf(db, entries[0].container_id)
    .leftJoin('files', (join) =>
      join
        .onRef('files.container_id', '=', 'entries.container_id')
        .onRef('files.id', '=', 'entries.file_id'),
    )
    .select(['entries.id', 'file_id', 'chunk_count', 'total_chunks', 'name', 'path', 'citation'])
    .where('entries.id', 'in', ids)
    .execute();
  return indexBy(parents, (parent) => parent.id);
}

/** For a file's composite, the file's name. Null for any other entry, whose text is not read. */
export const FILE_NAME = sql<
  string | null
>`case when entries.file_id is not null then entries.content end`;

const FILE_SOURCE_PREFIX = 'file:';

export function fileSource(fileName: string): string {
  return FILE_SOURCE_PREFIX + fileName;
}

export function fileNameOf(source: string): string {
  return source.slice(FILE_SOURCE_PREFIX.length);
}

export function tagsOf(entry: Pick<EntryRow, 'tags'>): string[] {
  return JSON.parse(entry.tags) as string[];
}

/** The metadata of the files among these composites, by the composite's id. */
export async function fileMetadataOf(
  db: Queryable,
  containerId: string,
  parents: Parent[],
): Promise<Map<string, JsonObject | undefined>> {
  const ids = parents.filter((parent) => parent.file_id !== null).map(({ id }) => id);
  if (ids.length === 0) return new Map();
  const rows = await entriesOf(db, containerId)
    .select(['id', 'properties'])
    .where('id', 'in', ids)
    .execute();
  return new Map(
    rows.map(({ id, properties }) => [
      id,
      (JSON.parse(properties) as { metadata?: JsonObject }).metadata,
    ]),
  );
}
