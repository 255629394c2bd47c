import { toolError } from '../../common/errors.js';
import type { ExploreResult } from '../../contract/tools/explore.js';
import type { Locator } from '../../contract/tools/locator.js';
import { findFile } from '../../domain/content/files/file-rows.js';
import { getEntry, type Loader } from '../../domain/core/entries/entry-lookup.js';
import { lastPlaceOf, readDocument } from '../../domain/core/entries/read-document.js';
import { occurredAtOf } from '../../domain/core/entries/local-time.js';

type ReadRequest = Parameters<typeof readDocument>[2];

/** Refuses a place that the document does not have. `last` is that of its last chunk. */
function checkPlace(request: ReadRequest, last: Locator | undefined): void {
  if (request.innerFile !== undefined && !last) {
    throw toolError('The document has no such innerFile. Give it as a match shows it');
  }
  const isOwn = last?.innerFile === request.innerFile;
  for (const [name, unit, end] of [
    ['page', 'pages', last?.page],
    ['line', 'lines', last?.endLine],
    ['seconds', 'times', last?.endSeconds],
  ] as const) {
    const wanted = request[name];
    if (wanted === undefined) continue;
    if (!isOwn) throw toolError(`The document holds several files, so ${name} needs innerFile`);
    if (end === undefined) throw toolError(`The document has no ${unit}; read on with offset`);
    if (wanted > end) throw toolError(`${name} must be at most ${end}`);
  }
}

/** Reads the document that `id` names: itself, one of its chunks or parts, or its file. */
export async function readDocumentById(
  loader: Loader,
  containerId: string,
  id: string,
  request: ReadRequest & { key?: string },
): Promise<ExploreResult['document']> {
  const { db } = loader;
  const named = await findFile(db, containerId, id);
  let entry = await getEntry(loader, containerId, named?.entry_id ?? id, { id, key: request.key });
  while (entry.parent_id) entry = await getEntry(loader, containerId, entry.parent_id);

  const file = entry.file_id ? await findFile(db, containerId, entry.file_id) : undefined;
  if (file && file.status !== 'complete') {
    throw toolError(`The file has no text to read: its processing status is ${file.status}`);
  }
  const last = await lastPlaceOf(db, entry, request.innerFile);
  const lastPage = last?.innerFile === request.innerFile ? last?.page : undefined;
  checkPlace(request, last);
  return {
    id: entry.id,
    source: entry.source,
    occurredAt: occurredAtOf(entry),
    fileName: file?.name,
    path: file?.path ?? undefined,
    lastPage,
    ...(await readDocument(loader, entry, request)),
  };
}
