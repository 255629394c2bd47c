import { toolError } from '../../common/errors.js';
import { isoTime } from '../../common/time.js';
import type { ExploreResult } from '../../contract/tools/explore.js';
import { findFile } from '../../domain/content/files/file-rows.js';
import { getEntry, type Loader } from '../../domain/core/entries/entry-lookup.js';
import { lastPageOf, readDocument } from '../../domain/core/entries/read-document.js';

/** Reads the document that `id` names: itself, one of its chunks or parts, or its file. */
export async function readDocumentById(
  loader: Loader,
  containerId: string,
  id: string,
  request: Parameters<typeof readDocument>[2],
): Promise<ExploreResult['document']> {
  const { db } = loader;
  const named = await findFile(db, containerId, id);
  let entry = await getEntry(loader, containerId, named?.entry_id ?? id, id);
  while (entry.parent_id) entry = await getEntry(loader, containerId, entry.parent_id);

  const file = entry.file_id ? await findFile(db, containerId, entry.file_id) : undefined;
  if (file && file.status !== 'complete') {
    throw toolError(`The file has no text to read: its processing status is ${file.status}`);
  }
  const lastPage = await lastPageOf(db, entry);
  if (request.page !== undefined && request.page > (lastPage ?? 0)) {
    throw toolError(
      lastPage === undefined
        ? 'The document has no pages; read on with offset'
        : `page must be at most ${lastPage}`,
    );
  }
  return {
    id: entry.id,
    source: entry.source,
    occurredAt: isoTime(entry.created_at),
    fileName: file?.name,
    lastPage,
    ...(await readDocument(loader, entry, request)),
  };
}
