import type { EdgeRow, FileRow } from '../../../../adapters/database/tables.js';
import { groupBy, indexBy } from '../../../../common/collections.js';
import type { Change } from '../../../core/containers/change.js';
import { assertEdges, rejectPairs } from '../../../core/entries/asserted-edges.js';
import {
  ASSERTED_PROPERTIES,
  findEnds,
  insertMissingEdges,
  newEdge,
} from '../../../core/entries/edges.js';
import { addEntries } from '../../../content/writes/entry-changes.js';
import type { EntryDraft } from '../../../content/writes/entry-draft.js';
import { entriesOf, FILE_NAME, fileSource } from '../../../core/entries/entry-lookup.js';
import { countChunks, type NewEntry } from '../../../core/entries/entry-rows.js';
import { storeDrafts } from '../../../content/writes/write-entries.js';
import { chunkColumns } from '../../../content/files/file-entries.js';
import { versionsAt } from '../../../content/files/file-paths.js';
import { findFile, updateFile } from '../../../content/files/file-rows.js';
import { insertFiles } from '../../../content/ingestion/add-versions.js';
import type { FileAttributes } from '../../../../contract/tools/upload-options.js';
import { ensureObject } from '../../../content/objects/objects.js';
import { ensureProfile, profilesOf } from '../../../content/objects/profiles.js';
import type { ArchivedChunk, ArchivedFile, ArchivedReview } from './format.js';
import { BadArchiveError } from './parse-lines.js';

async function assertNewIds(change: Change, ids: string[]): Promise<void> {
  const taken = new Set((await findEnds(change, ids)).keys());
  const repeated = ids.find((id) => taken.size === taken.add(id).size);
  if (repeated) throw new BadArchiveError(`it uses the id ${repeated} twice`);
}

/** Stores written entries. With `hasChunks`, the archive has the chunks of long ones, with their ids. */
export async function restoreEntries(
  change: Change,
  writes: EntryDraft[],
  { jobId, hasChunks }: { jobId: string; hasChunks: boolean },
): Promise<void> {
  const drafts = writes.map((write) => {
    const draft = { ...write, links: [] };
    if (!hasChunks || draft.chunks.length === 0) return draft;
    return { ...draft, chunks: [], entry: { ...draft.entry, chunk_count: 0 } };
  });
  await assertNewIds(
    change,
    drafts.map((draft) => draft.id),
  );
  await storeDrafts(change, drafts, jobId);
}

/** The restored file that this one is to replace once it is ingested. */
async function predecessorOf(
  change: Change,
  { path, scope, status }: FileRow,
  { replaces, extraction }: ArchivedFile,
): Promise<FileRow | undefined> {
  const named = replaces ? await findFile(change.db, change.container.id, replaces) : undefined;
  const mayReplace = named?.scope === scope && status === 'pending' && !extraction;
  const earlier = mayReplace && (named.path ?? path) === path ? named : undefined;
  const holder = path && (await versionsAt(change, scope, [path])).get(path)?.at(-1);
  if (holder && holder.id !== earlier?.id) throw new BadArchiveError(`it has ${path} twice`);
  return earlier;
}

export async function restoreFile(
  change: Change,
  file: FileRow,
  archived: ArchivedFile,
  attributes: FileAttributes,
): Promise<void> {
  await assertNewIds(change, [file.entry_id]);
  const earlier = await predecessorOf(change, file, archived);
  const { extraction } = archived;
  if (!extraction) {
    await insertFiles(change, [
      { file: { ...file, replaces_id: earlier?.id ?? null }, attributes },
    ]);
    return;
  }
  const { totalChunks: chunks, warnings, readerVersion, tables } = extraction;
  const counts = { stored_parts: chunks, total_parts: chunks, embedded_parts: chunks };
  const complete: FileRow = {
    ...file,
    ...counts,
    status: 'complete',
    warnings: JSON.stringify(warnings),
    reader_version: readerVersion ?? null,
  };
  await insertFiles(change, [{ file: complete, attributes }]);
  for (const { sheet, object: name } of tables) {
    const object = await ensureObject(change, name, file.scope);
    await ensureProfile(change, object, attributes.source || fileSource(file.name), {
      compositeId: file.entry_id,
      sheet,
    });
  }
}

/** Makes a restored file's tables visible. Call it once all their rows are stored. */
export async function showRestoredFile(change: Change, file: FileRow): Promise<void> {
  await updateFile(change, file, { is_extracted: 1 });
}

export async function restoreChunks(
  change: Change,
  chunks: ArchivedChunk[],
  jobId: string,
): Promise<void> {
  const { db, container } = change;
  const byParent = groupBy(chunks, (chunk) => chunk.parentId);
  const rows = await entriesOf(db, container.id)
    .select([
      'id',
      'kind',
      'scope',
      'source',
      'tags',
      'created_at',
      'utc_offset',
      FILE_NAME.as('fileName'),
    ])
    .where('id', 'in', [...byParent.keys()])
    .execute();
  const parents = indexBy(rows, (row) => row.id);
  const profiles = await profilesOf(db, container.id)
    .select(['composite_id', 'sheet', 'object_id'])
    .where('composite_id', 'in', [...byParent.keys()])
    .execute();
  const tables = indexBy(profiles, (profile) => `${profile.composite_id} ${profile.sheet}`);

  const entries = chunks.flatMap((chunk): NewEntry[] => {
    const parent = parents.get(chunk.parentId);
    if (!parent) throw new BadArchiveError(`the chunk ${chunk.id} belongs to nothing`);
    // So many of this write's chunks had been deleted that the rest was restored as a single note.
    if (parent.kind !== 'composite') return [];
    return [
      {
        id: chunk.id,
        ...chunkColumns(parent, { ...chunk, fileName: parent.fileName ?? undefined }),
        utc_offset: parent.utc_offset,
        content: chunk.content,
        content_type: chunk.contentType,
        object_id: tables.get(`${parent.id} ${chunk.sheet}`)?.object_id,
        position: chunk.position,
        job_id: jobId,
      },
    ];
  });
  await assertNewIds(
    change,
    entries.map((entry) => entry.id!),
  );
  await addEntries(change, entries);
  for (const [parentId, added] of groupBy(entries, (entry) => entry.parent_id!)) {
    await countChunks(change, parentId, added.length, byParent.get(parentId)![0]!.totalChunks);
  }
}

/** Stores the edges whose ends both exist. Derived targets, such as entities, are not in an archive. */
export async function restoreEdges(
  change: Change,
  edges: Pick<EdgeRow, 'from_id' | 'type' | 'to_id' | 'properties'>[],
): Promise<void> {
  const found = await findEnds(
    change,
    edges.flatMap((edge) => [edge.from_id, edge.to_id]),
  );
  const complete = edges.filter((edge) => found.has(edge.from_id) && found.has(edge.to_id));
  await insertMissingEdges(
    change,
    complete.map((edge) => newEdge(change, found.get(edge.from_id)!, edge)),
  );
}

export async function restoreReviews(change: Change, reviews: ArchivedReview[]): Promise<void> {
  const lines = reviews.map((review) => ({ ...review, from_id: review.from, to_id: review.to }));
  const properties = ASSERTED_PROPERTIES.confirmed;
  await assertEdges(
    change,
    lines.flatMap((line) => (line.verdict === 'confirm' ? { ...line, properties } : [])),
  );
  await rejectPairs(
    change,
    lines.filter((line) => line.verdict === 'reject'),
  );
}
