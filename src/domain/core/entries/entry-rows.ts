import type { SelectQueryBuilder } from 'kysely';
import type { EntryKind, EntryRow, Tables } from '../../../adapters/database/tables.js';
import { groupBy, toBatches } from '../../../common/collections.js';
import { sha256 } from '../../../common/ids.js';
import { SHARED } from '../containers/scopes.js';
import { entryIdSequence } from './entry-id-sequence.js';
import { offloadable } from '../../../common/offload.js';
import { expectRows, offloadingOf, type Change } from '../containers/change.js';
import { sizeOfRows } from '../containers/change-size.js';
import { countUpdate, deleteCounted } from '../containers/storage.js';
import { addToEntryCounts } from '../containers/updates.js';
import { ENTRY_SIZE, entriesOf, SEARCHABLE_KINDS, tagsForChunk } from './entry-lookup.js';

export type NewEntry = Pick<EntryRow, 'kind' | 'content' | 'source' | 'created_at'> &
  Partial<Omit<EntryRow, 'container_id' | 'revision' | 'duplicate_key'>>;

const TAG_BATCH_SIZE = 50;
/** 132 bits: a collision would let one delete take an unrelated entry along. */
const KEY_LENGTH = 22;

type Text = Pick<NewEntry, 'kind' | 'scope' | 'object_id' | 'fields' | 'content'>;

/** @offloaded */
export function duplicateKeysOf(entries: Text[]): (string | null)[] {
  return entries.map(({ kind, scope, object_id: objectId, fields, content }) => {
    if (!SEARCHABLE_KINDS.includes(kind)) return null;
    // Single spaces are not matched, which saves one replacement for each word.
    const collapsed = content.trim().replace(/\s{2,}|[^\S ]/g, ' ');
    // Equal entries of two scopes are not duplicates.
    const owner = (objectId ?? '') + (scope ? `\n${scope}` : '');
    return sha256(`${owner}\0${fields ?? ''}\0${collapsed}`).slice(0, KEY_LENGTH);
  });
}

const duplicateKeysInThread = offloadable(import.meta.url, duplicateKeysOf);

export function duplicateKeysFor(change: Change, entries: Text[]): Promise<(string | null)[]> {
  const texts = entries.map(({ kind, scope, object_id, fields, content }) => ({
    kind,
    scope,
    object_id,
    fields,
    content,
  }));
  return duplicateKeysInThread(offloadingOf(change), texts);
}

const HEAD_COLUMNS = [
  'entries.id',
  'entries.revision',
  'entries.kind',
  'entries.scope',
  'entries.parent_id',
  'entries.file_id',
  'entries.object_id',
  'entries.duplicate_key',
] as const;

/** An entry without its text: enough to delete it. */
export type EntryHead = Pick<
  EntryRow,
  'id' | 'revision' | 'kind' | 'scope' | 'parent_id' | 'file_id' | 'object_id' | 'duplicate_key'
> & { size: number };

export function entryHeads(change: Change): SelectQueryBuilder<Tables, 'entries', EntryHead> {
  return entriesOf(change.db, change.container.id).select([...HEAD_COLUMNS, ENTRY_SIZE.as('size')]);
}

/** Keeps the container's counters current, so that its status needs no scan. */
function countEntries(change: Change, entries: Pick<EntryRow, 'kind'>[], sign: 1 | -1): void {
  const count = (matches: (kind: EntryKind) => boolean): number =>
    sign * entries.filter(({ kind }) => matches(kind)).length;
  addToEntryCounts(change, {
    entry_count: count((kind) => kind !== 'part'),
    eligible_count: count((kind) => SEARCHABLE_KINDS.includes(kind)),
    composite_count: count((kind) => kind === 'composite'),
  });
}

/** Inserts rows, tags and counts. Notes and chunks go through `addEntries`. */
export async function insertRows(change: Change, entries: NewEntry[]): Promise<EntryRow[]> {
  const { container } = change;
  change.expect(sizeOfRows(entries), { isCountedLater: true });
  const keys = await duplicateKeysFor(change, entries);
  const nextId = entryIdSequence();
  const rows = entries.map((entry, at): EntryRow => ({
    container_id: container.id,
    id: entry.id ?? nextId(),
    revision: change.nextRevision(),
    kind: entry.kind,
    scope: entry.scope ?? SHARED,
    content: entry.content,
    content_type: entry.content_type ?? 'text/plain',
    source: entry.source,
    tags: entry.kind === 'chunk' ? tagsForChunk(entry.tags ?? '[]') : (entry.tags ?? '[]'),
    properties: entry.properties ?? '{}',
    object_id: entry.object_id ?? null,
    fields: entry.fields ?? null,
    parent_id: entry.parent_id ?? null,
    position: entry.position ?? null,
    chunk_count: entry.chunk_count ?? null,
    total_chunks: entry.total_chunks ?? null,
    file_id: entry.file_id ?? null,
    duplicate_key: keys[at]!,
    job_id: entry.job_id ?? null,
    created_at: entry.created_at,
    utc_offset: entry.utc_offset ?? 0,
  }));
  await change.insertMany('entries', rows);
  for (const notes of toBatches(
    rows.filter((row) => row.kind === 'note' && row.tags !== '[]'),
    TAG_BATCH_SIZE,
  ))
    await change.insertMany(
      'entry_tags',
      notes.flatMap(({ container_id, tags, created_at, revision }) =>
        [...new Set(JSON.parse(tags) as string[])].map((tag) => ({
          container_id,
          tag,
          created_at,
          revision,
        })),
      ),
    );
  countEntries(change, rows, 1);
  return rows;
}

/** Deletes rows, tags and counts. Notes and chunks go through `removeEntries`. */
export async function deleteRows(change: Change, entries: EntryHead[]): Promise<void> {
  const { db, container } = change;
  const revisions = entries.map((entry) => entry.revision);
  await expectRows(
    change,
    db
      .selectFrom('entry_tags')
      .where('container_id', '=', container.id)
      .where('revision', 'in', revisions),
  );
  await deleteCounted(
    change,
    'entries',
    db
      .deleteFrom('entries')
      .where('container_id', '=', container.id)
      .where('revision', 'in', revisions),
  );
  await deleteCounted(
    change,
    'entry_tags',
    db
      .deleteFrom('entry_tags')
      .where('container_id', '=', container.id)
      .where('revision', 'in', revisions),
  );
  countEntries(change, entries, -1);
  for (const [parentId, chunks] of groupBy(entries, (entry) =>
    entry.kind === 'chunk' ? entry.parent_id : null,
  )) {
    if (parentId !== null) await countChunks(change, parentId, -chunks.length);
  }
}

/**
 * Updates an entry's text or properties without giving it a new revision. Does nothing if it is
 * gone.
 */
export async function updateEntry(
  change: Change,
  id: string,
  values: Partial<Pick<EntryRow, 'content' | 'properties' | 'file_id'>>,
): Promise<void> {
  const { db, container } = change;
  const entry = await entriesOf(db, container.id)
    .selectAll()
    .where('id', '=', id)
    .executeTakeFirst();
  if (!entry) return;
  countUpdate(change, 'entries', entry, values);
  await db
    .updateTable('entries')
    .set(values)
    .where('container_id', '=', container.id)
    .where('id', '=', id)
    .execute();
}

export async function countChunks(
  change: Change,
  compositeId: string,
  added: number,
  total?: number,
): Promise<void> {
  await change.db
    .updateTable('entries')
    .set((column) => ({ chunk_count: column('chunk_count', '+', added), total_chunks: total }))
    .where('container_id', '=', change.container.id)
    .where('id', '=', compositeId)
    .execute();
}
