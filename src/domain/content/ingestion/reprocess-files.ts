// Chooses the stored files that are read again.
import type { Queryable } from '../../../adapters/database/database.js';
import type { FileRow } from '../../../adapters/database/tables.js';
import { BadItemError, StowageError } from '../../../common/errors.js';
import { SECOND } from '../../../common/time.js';
import {
  MOST_REPROCESSED,
  type ReprocessedFile,
  type ReprocessRequest,
} from '../../../contract/tools/reprocess.js';
import { tableOptionsOf } from '../../../contract/tools/table-options.js';
import { isOwnedBy, type ScopedContainer } from '../../core/containers/scopes.js';
import { isOutdated } from '../extraction/reader-version.js';
import type { Recognizers } from '../extraction/recognition/engine.js';
import { filesOf, getOwnFile, hasPathPrefix, isBeingIngested } from '../files/file-rows.js';
import { type RereadDependencies, startRereading } from './start-rereading.js';

const FILES_PER_QUERY = 1000;
/** A call copies the files' bytes, so it returns a cursor once it has taken this long. */
const TIME_PER_CALL = 10 * SECOND;

async function* selectFiles(
  db: Queryable,
  { container, scope }: ScopedContainer,
  { select = ['outdated', 'failed'], pathPrefix, cursor = '' }: ReprocessRequest,
  recognizers: Recognizers,
): AsyncIterable<FileRow> {
  const isSelected = (file: FileRow): boolean =>
    select.some((wanted) =>
      wanted === 'outdated'
        ? file.status !== 'failed' && isOutdated(file.reader_version, recognizers)
        : wanted === file.status,
    );
  for (let after = cursor; ;) {
    const files = await filesOf(db, container.id)
      .selectAll()
      .where('id', '>', after)
      .$if(Boolean(pathPrefix), (query) => query.where(hasPathPrefix(pathPrefix!)))
      .orderBy('id')
      .limit(FILES_PER_QUERY)
      .execute();
    yield* files.filter(
      (file) => isOwnedBy(scope, file) && !isBeingIngested(file) && isSelected(file),
    );
    if (files.length < FILES_PER_QUERY) return;
    after = files.at(-1)!.id;
  }
}

/** In the order of their ids, as the cursor needs. One that is not the caller's refuses the call. */
async function namedFiles(
  db: Queryable,
  { container, scope }: ScopedContainer,
  { fileIds, cursor = '' }: ReprocessRequest,
): Promise<FileRow[]> {
  const ids = [...new Set(fileIds)].toSorted().filter((id) => id > cursor);
  const files: FileRow[] = [];
  for (const id of ids) files.push(await getOwnFile({ db, container }, scope, id));
  return files;
}

function assertConsistent(request: ReprocessRequest): void {
  const { fileIds, select, pathPrefix } = request;
  if (fileIds && (select ?? pathPrefix) !== undefined)
    throw new StowageError('BAD_REQUEST', 'Send either fileIds, or select and pathPrefix');
  if (!fileIds && Object.keys(tableOptionsOf(request)).length > 0)
    throw new StowageError('BAD_REQUEST', 'Table options apply to named files, so send fileIds');
}

/** What is wrong with one file does not stop the others. */
function asRefusal(error: unknown): Pick<ReprocessedFile, 'result' | 'error'> {
  const isOwnFault =
    error instanceof BadItemError ||
    (error instanceof StowageError && error.status < 500 && error.status !== 429);
  if (!isOwnFault) throw error;
  return { result: 'refused', error: error.message };
}

/** Starts a job for each of the next files that the request selects. */
export async function reprocessFiles(
  dependencies: RereadDependencies,
  caller: ScopedContainer,
  request: ReprocessRequest,
): Promise<{ files: ReprocessedFile[]; nextCursor: string | null }> {
  assertConsistent(request);
  const { store, recognizers } = dependencies;
  const deadline = Date.now() + TIME_PER_CALL;
  const selected = request.fileIds
    ? await namedFiles(store.db, caller, request)
    : selectFiles(store.db, caller, request, recognizers);
  const files: ReprocessedFile[] = [];
  for await (const file of selected) {
    const isFull = files.length === MOST_REPROCESSED || Date.now() > deadline;
    if (isFull && files.length > 0) return { files, nextCursor: files.at(-1)!.id };
    const outcome = request.dryRun
      ? { result: 'selected' as const }
      : await startRereading(dependencies, file, tableOptionsOf(request)).catch(asRefusal);
    files.push({ id: file.id, name: file.name, path: file.path ?? undefined, ...outcome });
  }
  return { files, nextCursor: null };
}
