import { createWriteStream } from 'node:fs';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { ZipFile } from 'yazl';
import type { Queryable } from '../../../../adapters/database/database.js';
import type { EntryRow, FileRow } from '../../../../adapters/database/tables.js';
import { groupBy, indexBy } from '../../../../common/collections.js';
import { jsonChunks } from '../../../../common/json/stream.js';
import { isLargeJson } from '../../../../common/json/stringify.js';
import { parseStoredObject } from '../../../../common/json/lazy.js';
import { isoTime } from '../../../../common/time.js';
import { getContainer } from '../../../core/containers/containers.js';
import { isBuiltInEdgeType, originOf } from '../../../core/entries/edges.js';
import { parentsOf, tagsOf } from '../../../core/entries/entry-lookup.js';
import { attributesOf } from '../../../content/files/file-entries.js';
import { oldestVersionFirst } from '../../../content/files/file-paths.js';
import { citationOf, listFiles, warningsOf } from '../../../content/files/file-rows.js';
import { claimsOf, isFolderOwner } from '../../../content/files/prefix-claims.js';
import { objectsOf } from '../../../content/objects/objects.js';
import { declarationOf, profilesOf } from '../../../content/objects/profiles.js';
import { describeSource, listSources } from '../../../content/sources/source-rows.js';
import { contentPages } from '../container-tables.js';
import type { ProgressOptions } from '../../../core/jobs/work-options.js';
import {
  CHUNKS,
  ENTRIES,
  FILE_ATTRIBUTES,
  LOOKUPS,
  MANIFEST,
  PROFILES,
  REVIEWS,
  SOURCES,
  type ArchivedChunk,
} from './format.js';
import { locatorOf } from '../../../../contract/tools/locator.js';
import { listScopes } from '../../usage/scope-counts.js';
import { occurredAtOf } from '../../../core/entries/local-time.js';

type Pages = AsyncIterable<object[]>;

const pathOf = (file: FileRow): string =>
  `files/${file.id}/${/^\.+$/.test(file.name) ? '_' : file.name}`;

/** Yields the entries that were written directly, each in the form of `wire_write`'s arguments. */
async function* writtenEntries(
  db: Queryable,
  containerId: string,
  objectNames: Map<string, string>,
): Pages {
  for await (const page of contentPages(db, 'entries', containerId)) {
    const written = page.filter(
      ({ kind, file_id }) => kind === 'note' || (kind === 'composite' && !file_id),
    );
    const ids = written.map((entry) => entry.id);
    const edges = await db
      .selectFrom('edges')
      .selectAll()
      .where('container_id', '=', containerId)
      .where('from_id', 'in', ids)
      .execute();
    const links = groupBy(
      edges.filter((edge) => !isBuiltInEdgeType(edge.type)),
      (edge) => edge.from_id,
    );
    const declared = groupBy(
      edges.filter((edge) => edge.type === 'supersedes' && originOf(edge) === 'declared'),
      (edge) => edge.from_id,
    );
    // Skip a long write whose chunks have all been deleted: it has no content left.
    yield written
      .filter((entry) => entry.content.trim() !== '')
      .map((entry) => ({
        id: entry.id,
        content:
          entry.content_type === 'application/json'
            ? parseStoredObject(entry.content)
            : entry.content,
        scope: entry.scope || undefined,
        source: entry.source,
        tags: tagsOf(entry),
        metadata: parseStoredObject(entry.properties),
        occurredAt: occurredAtOf(entry),
        object: entry.object_id === null ? undefined : objectNames.get(entry.object_id),
        fields: entry.fields === null ? undefined : parseStoredObject(entry.fields),
        supersedes: declared.get(entry.id)?.map((edge) => edge.to_id),
        links: links.get(entry.id)?.map(({ to_id, type, properties }) => ({
          to: to_id,
          type,
          properties: parseStoredObject(properties),
        })),
      }));
  }
}

async function* chunks(
  db: Queryable,
  containerId: string,
  completeFiles: Set<string>,
  sheetOf: (row: EntryRow) => string | undefined,
): Pages {
  for await (const page of contentPages(db, 'entries', containerId)) {
    const parents = await parentsOf(db, page);
    yield page.flatMap((entry): ArchivedChunk[] => {
      const parent = parents.get(entry.parent_id ?? '');
      if (
        entry.kind !== 'chunk' ||
        !parent ||
        (parent.file_id !== null && !completeFiles.has(parent.file_id))
      )
        return [];
      const { sectionHeader, ...place } = JSON.parse(entry.properties) as ArchivedChunk;
      const chunk = {
        id: entry.id,
        parentId: parent.id,
        position: entry.position!,
        totalChunks: parent.total_chunks!,
        content: entry.content,
        contentType: entry.content_type as ArchivedChunk['contentType'],
      };
      return [{ ...chunk, sectionHeader, ...locatorOf(place), sheet: sheetOf(entry) }];
    });
  }
}

async function* lookups(db: Queryable, containerId: string): Pages {
  for await (const page of contentPages(db, 'lookups', containerId)) {
    yield page.map(({ from_id, type, to_id }) => ({ from: from_id, type, to: to_id }));
  }
}

async function* reviews(db: Queryable, containerId: string): Pages {
  for await (const page of contentPages(db, 'edges', containerId)) {
    yield page
      .filter((edge) => isBuiltInEdgeType(edge.type) && originOf(edge) === 'confirmed')
      .map(({ from_id, type, to_id }) => ({ verdict: 'confirm', from: from_id, to: to_id, type }));
  }
  for await (const page of contentPages(db, 'rejected_edges', containerId)) {
    yield page.map(({ from_id, to_id }) => ({ verdict: 'reject', from: from_id, to: to_id }));
  }
}

async function* fileAttributes(db: Queryable, files: FileRow[]): Pages {
  for (const file of files) yield [{ id: file.id, ...(await attributesOf(db, file)) }];
}

async function* asLines(containerId: string, pages: Pages | object[][]): AsyncIterable<string> {
  for await (const page of pages) {
    let lines = '';
    for (const item of page) {
      if (isLargeJson(item)) {
        yield lines;
        yield* jsonChunks(containerId, item);
        lines = '\n';
      } else {
        lines += `${JSON.stringify(item)}\n`;
      }
    }
    yield lines;
    await nextTurn();
  }
}

/** Writes a ZIP archive of everything in the snapshot that cannot be derived again. */
export async function writeArchive(
  { db, readFile }: { db: Queryable; readFile: (fileId: string) => Promise<Readable> },
  containerId: string,
  {
    path,
    snapshotAt,
    signal,
    onProgress,
  }: { path: string; snapshotAt: number } & Partial<ProgressOptions>,
): Promise<void> {
  const container = await getContainer(db, containerId);
  const stored = (await listFiles(db, containerId, {})).filter((file) => !file.is_reread);
  const files = oldestVersionFirst(stored.toReversed());
  const profiles = await profilesOf(db, containerId).selectAll().execute();
  const objects = await objectsOf(db, containerId).execute();
  const sources = await listSources(db, containerId);
  const objectNames = new Map(objects.map(({ id, name }) => [id, name]));
  const objectsById = indexBy(objects, (object) => object.id);
  const tablesByComposite = groupBy(profiles, (profile) => profile.composite_id);
  const tables = indexBy(profiles, (profile) => `${profile.composite_id} ${profile.object_id}`);
  const completeFiles = new Set(
    files.filter((file) => file.status === 'complete').map(({ id }) => id),
  );

  const { id, name, description, visibility, language } = container;
  const manifest = {
    version: (await listScopes(db, containerId, { limit: 1 })).length > 0 ? 2 : 1,
    exportedAt: isoTime(snapshotAt),
    container: {
      id,
      name,
      description,
      visibility,
      language,
      createdAt: isoTime(container.created_at),
    },
    claims: (await claimsOf(db, containerId).execute())
      .filter(({ owner }) => isFolderOwner(owner))
      .map((claim) => ({ ...claim, scope: claim.scope || undefined })),
    files: files.map((file) => ({
      id: file.id,
      name: file.name,
      scope: file.scope || undefined,
      size: file.size,
      mimeType: file.mime_type,
      uploadedBy: file.uploaded_by,
      uploadedAt: isoTime(file.uploaded_at),
      path: pathOf(file),
      filePath: file.path ?? undefined,
      citation: citationOf(file),
      storedBy: file.stored_by ?? undefined,
      replaces: file.replaces_id ?? undefined,
      entryId: file.entry_id,
      extraction: completeFiles.has(file.id)
        ? {
            totalChunks: file.stored_parts,
            warnings: warningsOf(file),
            readerVersion: file.reader_version ?? undefined,
            tables: (tablesByComposite.get(file.entry_id) ?? []).map(({ sheet, object_id }) => ({
              sheet,
              object: objectNames.get(object_id),
            })),
          }
        : undefined,
    })),
  };
  const declared = profiles
    .filter((profile) => profile.declaration !== null)
    .map((profile) => ({
      object: objectNames.get(profile.object_id),
      scope: objectsById.get(profile.object_id)!.scope || undefined,
      source: profile.source,
      ...declarationOf(profile),
    }));

  const zip = new ZipFile();
  const output = zip.outputStream as Readable;
  zip.on('error', (error: Error) => output.destroy(error));
  /** Adds a member whose content is opened only when the ZIP writer reaches it. */
  function add(member: string, open: () => Promise<Readable> | Readable): void {
    zip.addReadStreamLazy(member, { mtime: new Date(snapshotAt) }, (opened) => {
      Promise.resolve(open()).then(
        (stream) =>
          opened(
            null,
            stream.on('error', (error) => output.destroy(error)),
          ),
        (error: Error) => output.destroy(error),
      );
    });
  }
  const addLines = (member: string, pages: Pages | object[][]): void =>
    add(member, () => Readable.from(asLines(containerId, pages)));

  zip.addBuffer(Buffer.from(JSON.stringify(manifest, null, 2)), MANIFEST);
  addLines(ENTRIES, writtenEntries(db, containerId, objectNames));
  addLines(
    CHUNKS,
    chunks(
      db,
      containerId,
      completeFiles,
      (row) => tables.get(`${row.parent_id} ${row.object_id}`)?.sheet,
    ),
  );
  addLines(FILE_ATTRIBUTES, fileAttributes(db, files));
  addLines(PROFILES, [declared]);
  addLines(LOOKUPS, lookups(db, containerId));
  addLines(REVIEWS, reviews(db, containerId));
  addLines(SOURCES, [sources.map(describeSource)]);
  for (const file of files) {
    add(pathOf(file), () => readFile(file.id));
  }
  zip.end();
  const file = createWriteStream(path);
  file.on('drain', () => onProgress?.(file.bytesWritten, null));
  await pipeline(output, file, { signal });
}
