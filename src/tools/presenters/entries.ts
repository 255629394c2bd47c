import type { Queryable } from '../../adapters/database/database.js';
import type { EntryRow } from '../../adapters/database/tables.js';
import { parseStoredObject } from '../../common/json/lazy.js';
import { mergeObjects } from '../../common/json/stringify.js';
import type { JsonObject } from '../../contract/json.js';
import type { Entry } from '../../contract/tools/entries.js';
import type { Match } from '../../contract/tools/search.js';
import { recordDetails } from '../../domain/content/objects/record-details.js';
import { SHARED } from '../../domain/core/containers/scopes.js';
import {
  fileMetadataOf,
  parentsOf,
  tagsOf,
  type Parent,
} from '../../domain/core/entries/entry-lookup.js';
import { occurredAtOf, type Timed } from '../../domain/core/entries/local-time.js';
import { originOf } from './files.js';

type ChunkPosition = Omit<Match['provenance'], 'source' | 'ingestedAt' | 'tags' | 'contentType'>;

/** Where a chunk stands in its document. Empty for any other entry. */
export function chunkPosition(entry: EntryRow, parents: Map<string, Parent>): ChunkPosition {
  const parent = entry.parent_id === null ? undefined : parents.get(entry.parent_id);
  if (!parent) return {};
  return {
    ...(parent.file_id && { sourceFileId: parent.file_id }),
    chunkIndex: entry.position!,
    totalChunks: parent.total_chunks!,
    ...(JSON.parse(entry.properties) as ChunkPosition),
    ...(parent.name && { fileName: parent.name }),
    ...originOf(parent),
  };
}

/** Empty for a shared entry. */
export function scopeOf({ scope }: Pick<EntryRow, 'scope'>): Pick<Entry, 'scope'> {
  return scope === SHARED ? {} : { scope };
}

/** Empty for an entry that was written in UTC. */
export function zonedTimeOf(entry: Timed): Pick<Entry, 'occurredAt'> {
  return entry.utc_offset === 0 ? {} : { occurredAt: occurredAtOf(entry) };
}

export function compositeTypeOf(composite: Pick<EntryRow, 'file_id'>): 'file' | 'write' {
  return composite.file_id === null ? 'write' : 'file';
}

function propertiesOf(entry: EntryRow, parents: Map<string, Parent>): JsonObject {
  if (entry.kind === 'chunk') return { ...chunkPosition(entry, parents) };
  const stored = parseStoredObject(entry.properties);
  if (entry.kind === 'note') return stored;
  const system = { _type: `_${entry.kind}` };
  if (entry.kind === 'part') {
    const { parent_id: entryId, position: index, total_chunks: count } = entry;
    return { ...system, entryId, index, count };
  }
  if (entry.kind !== 'composite') return { ...stored, ...system };
  const counted = { chunkCount: entry.chunk_count };
  const typed = { ...system, _compositeType: compositeTypeOf(entry) };
  if (entry.file_id === null) return mergeObjects(counted, stored, typed);
  // A file's metadata is stored under one key, apart from the facts about the file.
  const { metadata, ...ofFile } = stored;
  return { ...(metadata as JsonObject | undefined), ...counted, ...ofFile, ...typed };
}

export async function presentEntries(db: Queryable, entries: EntryRow[]): Promise<Entry[]> {
  const parents = await parentsOf(db, entries);
  const metadata = await fileMetadataOf(db, entries[0]?.container_id ?? '', [...parents.values()]);
  const records = await recordDetails(db, entries);
  const recordKeys = (entry: EntryRow): JsonObject | undefined => {
    const record = records.get(entry.id);
    return record && { _object: record.object, _fields: record.values };
  };
  return entries.map((entry) => ({
    id: entry.id,
    content: entry.content,
    contentType: entry.content_type,
    source: entry.source,
    ...scopeOf(entry),
    tags: tagsOf(entry),
    properties: mergeObjects(
      metadata.get(entry.parent_id ?? ''),
      propertiesOf(entry, parents),
      recordKeys(entry),
    ),
    createdAt: entry.created_at,
    ...zonedTimeOf(entry),
  }));
}

export async function presentEntry(db: Queryable, entry: EntryRow): Promise<Entry> {
  return (await presentEntries(db, [entry]))[0]!;
}
