// A file's composite holds its source, tags and metadata. Chunks repeat the first two, for filters.
import type { Queryable } from '../../../adapters/database/database.js';
import type { EntryRow, FileRow } from '../../../adapters/database/tables.js';
import { indexBy } from '../../../common/collections.js';
import { entriesOf, fileSource } from '../../core/entries/entry-lookup.js';
import type { Change } from '../../core/containers/change.js';
import { type NewEntry, updateEntry } from '../../core/entries/entry-rows.js';
import { type TableOptions, tableOptionsOf } from '../../../contract/tools/table-options.js';
import type { FileAttributes } from '../../../contract/tools/upload-options.js';
import { type Locator, locatorOf } from '../../../contract/tools/locator.js';

export type Composite = Pick<EntryRow, 'id' | 'scope' | 'source' | 'tags' | 'created_at'>;

export function compositeOf(file: FileRow, attributes: FileAttributes): NewEntry {
  const { source, tags, metadata } = attributes;
  const { id: fileId, name: fileName, mime_type: mimeType, size } = file;
  return {
    id: file.entry_id,
    kind: 'composite',
    scope: file.scope,
    content: fileName,
    source: source || fileSource(fileName),
    tags: JSON.stringify(tags ?? []),
    properties: JSON.stringify({
      fileName,
      fileId,
      mimeType,
      size,
      metadata,
      ...tableOptionsOf(attributes),
    }),
    file_id: fileId,
    chunk_count: 0,
    total_chunks: 0,
    created_at: file.uploaded_at,
  };
}

/** The composites of these files, by id. A file that is being removed may have none. */
export async function compositesOf(
  db: Queryable,
  files: FileRow[],
): Promise<Map<string, Composite & Pick<EntryRow, 'properties'>>> {
  if (!files[0]) return new Map();
  const ids = files.map((file) => file.entry_id);
  const composites = await entriesOf(db, files[0].container_id)
    .select(['id', 'scope', 'source', 'tags', 'created_at', 'properties'])
    .where('id', 'in', ids)
    .execute();
  return indexBy(composites, ({ id }) => id);
}

/** The attributes that the uploader gave, without the defaults. */
export async function attributesOf(db: Queryable, file: FileRow): Promise<FileAttributes> {
  const composite = (await compositesOf(db, [file])).get(file.entry_id);
  return composite ? attributesIn(composite, file) : {};
}

/** The same, from the file's composite. */
export function attributesIn(
  { source, tags, properties }: Pick<EntryRow, 'source' | 'tags' | 'properties'>,
  file: FileRow,
): FileAttributes {
  const { metadata, ...stored } = JSON.parse(properties) as FileAttributes;
  return {
    ...(source !== fileSource(file.name) && { source }),
    ...(tags !== '[]' && { tags: JSON.parse(tags) as string[] }),
    ...(metadata && { metadata }),
    ...tableOptionsOf(stored),
  };
}

/** Brings a file's composite in line with its row, and adds these table options to it. */
export async function updateComposite(
  change: Change,
  file: FileRow,
  options?: TableOptions,
): Promise<void> {
  const attributes = { ...(await attributesOf(change.db, file)), ...options };
  const { properties } = compositeOf(file, attributes);
  await updateEntry(change, file.entry_id, { properties, file_id: file.id });
}

/** The columns that a chunk takes from its composite. It names its file if its source does not. */
export function chunkColumns(
  { id, scope, source, tags, created_at }: Composite,
  place: Locator & { fileName?: string; sectionHeader?: string },
): Pick<
  EntryRow,
  'kind' | 'parent_id' | 'scope' | 'source' | 'tags' | 'properties' | 'created_at'
> {
  const fileName = source === fileSource(place.fileName ?? '') ? undefined : place.fileName;
  const { sectionHeader } = place;
  const properties = JSON.stringify({ fileName, sectionHeader, ...locatorOf(place) });
  return { kind: 'chunk', parent_id: id, scope, source, tags, properties, created_at };
}
