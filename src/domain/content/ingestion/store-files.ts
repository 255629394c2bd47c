// Stores a batch of changes to files, as a sync or a source makes them. One bad file fails alone.
import { readFile, stat } from 'node:fs/promises';
import pLimit from 'p-limit';
import type { FileRow } from '../../../adapters/database/tables.js';
import { StowageError } from '../../../common/errors.js';
import { sha256 } from '../../../common/ids.js';
import { MOST_BATCH_ITEMS } from '../../../contract/tools/batches.js';
import type { FileAttributes } from '../../../contract/tools/upload-options.js';
import { changeContainer, type Change } from '../../core/containers/change.js';
import { assertBacklogBelowLimit } from '../../core/containers/containers.js';
import { performOnce, type Idempotency } from '../../core/containers/idempotency.js';
import { SHARED } from '../../core/containers/scopes.js';
import { assertNotBeingErased } from '../../core/jobs/job-scopes.js';
import { storageUnavailable } from '../files/file-rows.js';
import { addVersions, type Added, type NewFile } from './add-versions.js';
import { removeObsoleteEntries } from './delete-file.js';
import { checkedPath, describeUpload, type Upload } from './describe-upload.js';
import { moveFiles, type Move, type MoveOutcome } from './move-files.js';
import type { UploadDependencies, Uploader } from './upload-file.js';

const PARALLEL_FILES = 16;
/** Opening a file costs more than reading this much, so such a file is read once and kept in memory. */
const KEPT_BYTES = 64 * 1024;

type Put = Upload & {
  type: 'put';
  attributes?: FileAttributes;
  /** A repeat with this key has the first outcome. A put with a path needs none. */
  idempotencyKey?: string;
};

export type FileOperation = Put | Move;
export type FileOutcome = Added | MoveOutcome;

interface StoreOptions {
  /** The sync or source at work. It deletes, renames and touches only what it has stored. */
  storedBy?: string;
  /** Runs first in each commit. What it throws ends the call. */
  guard?: (change: Change) => Promise<void>;
}

type Commit = <Result>(work: (change: Change) => Promise<Result>) => Promise<Result>;
type Outcomes = Map<FileOperation, FileOutcome>;
type Described = NewFile & { put: Put; content?: Buffer; idempotency?: Idempotency };

/** Rolls back a commit for the fault of one of its files. */
class RefusedFileError extends Error {
  constructor(override readonly cause: StowageError) {
    super(cause.message);
  }
}

function refusalOf(error: unknown): FileOutcome {
  if (error instanceof StowageError && error.status < 500) return { result: 'refused', error };
  throw error;
}

async function applyMoves(
  { store }: UploadDependencies,
  { container, scope = SHARED }: Uploader,
  moves: Move[],
  { commit, storedBy, outcomes }: { commit: Commit; storedBy: string | null; outcomes: Outcomes },
): Promise<void> {
  const checked = new Map<Move, Move>();
  for (const move of moves) {
    try {
      const from = move.type === 'rename' && { from: move.from.normalize() };
      checked.set({ ...move, ...from, path: checkedPath(move.path) }, move);
    } catch (error) {
      outcomes.set(move, refusalOf(error));
    }
  }
  if (checked.size === 0) return;
  const done = await commit((change) =>
    moveFiles(change, { scope, storedBy }, [...checked.keys()]),
  );
  for (const [move, outcome] of done.outcomes) outcomes.set(checked.get(move)!, outcome);
  const deletedIds = done.deleted.map(({ id }) => id);
  await removeObsoleteEntries(store, container.id, deletedIds);
}

function idempotencyOf(
  { idempotencyKey: key, attributes }: Put,
  file: FileRow,
): Idempotency | undefined {
  if (key === undefined) return undefined;
  const request = [file.name, file.path, file.replaces_id, file.content_hash, attributes];
  return { key, requestHash: sha256(JSON.stringify(request)) };
}

/** Commits the files together. If one is refused, it commits each half by itself. */
async function commitFiles(
  files: Described[],
  add: (files: Described[]) => Promise<Added[]>,
  outcomes: Outcomes,
): Promise<void> {
  try {
    const added = await add(files);
    for (const [at, { put }] of files.entries()) outcomes.set(put, added[at]!);
  } catch (error) {
    if (!(error instanceof RefusedFileError)) throw error;
    if (files.length === 1) return void outcomes.set(files[0]!.put, refusalOf(error.cause));
    const half = Math.ceil(files.length / 2);
    await commitFiles(files.slice(0, half), add, outcomes);
    await commitFiles(files.slice(half), add, outcomes);
  }
}

/** Stores the bytes, then the rows. A crash in between leaves bytes for garbage collection. */
async function applyPuts(
  { bytes, limits }: UploadDependencies,
  { container: { id: containerId }, scope, userId }: Uploader,
  puts: Put[],
  { commit, storedBy, outcomes }: { commit: Commit; storedBy: string | null; outcomes: Outcomes },
): Promise<void> {
  const limit = pLimit(PARALLEL_FILES);
  async function describe(put: Put): Promise<Described> {
    const { size } = await stat(put.localPath);
    const content = size <= KEPT_BYTES ? await readFile(put.localPath) : undefined;
    const file = await describeUpload(containerId, userId, put, content);
    return {
      put,
      content,
      file: { ...file, stored_by: storedBy },
      attributes: put.attributes ?? {},
      idempotency: idempotencyOf(put, file),
    };
  }
  const described = await limit.map(puts, (put) =>
    describe(put).catch((error: unknown) => void outcomes.set(put, refusalOf(error))),
  );
  const files = described.filter((each) => each !== undefined);
  if (files.length === 0) return;
  await bytes
    .putAll(
      containerId,
      files.map(({ file, put, content }) => ({
        fileId: file.id,
        localPath: put.localPath,
        content,
      })),
    )
    .catch(storageUnavailable);

  const add = (some: Described[]): Promise<Added[]> =>
    commit((change) => {
      assertBacklogBelowLimit(change.container, limits);
      return performOnce(change, some, (fresh) => addVersions(change, scope, fresh, limits)).catch(
        (error: unknown) => {
          throw error instanceof StowageError && error.status < 500 && error.status !== 429
            ? new RefusedFileError(error)
            : error;
        },
      );
    });
  const removeUnused = (): Promise<unknown> => {
    const isUsed = ({ put, file }: Described): boolean =>
      (outcomes.get(put) as { file?: FileRow } | undefined)?.file?.id === file.id;
    const unused = files.filter((each) => !isUsed(each));
    return limit.map(unused, ({ file }) => bytes.remove({ containerId, fileId: file.id }));
  };
  try {
    await commitFiles(files, add, outcomes);
  } catch (error) {
    // After any other error the commit may have happened, so the bytes must stay.
    if (error instanceof StowageError) await removeUnused();
    throw error;
  }
  await removeUnused();
}

/**
 * Applies the deletions, then all renames at once, then the touches and the puts. Resolves to the
 * outcome of each operation, in the order given. Small files share the jobs that ingest them.
 */
export async function storeFiles(
  dependencies: UploadDependencies,
  uploader: Uploader,
  operations: FileOperation[],
  { storedBy, guard }: StoreOptions = {},
): Promise<FileOutcome[]> {
  if (operations.length > MOST_BATCH_ITEMS) {
    throw new StowageError('BAD_REQUEST', `A batch has at most ${MOST_BATCH_ITEMS} files`);
  }
  const commit: Commit = (work) =>
    changeContainer(dependencies.store, uploader.container.id, async (change) => {
      await guard?.(change);
      await assertNotBeingErased(change, [uploader.scope ?? SHARED]);
      return work(change);
    });
  const context = { commit, storedBy: storedBy ?? null, outcomes: new Map() as Outcomes };
  const moves = operations.filter((operation) => operation.type !== 'put');
  const puts = operations.filter((operation) => operation.type === 'put');
  await applyMoves(dependencies, uploader, moves, context);
  await applyPuts(dependencies, uploader, puts, context);
  return operations.map((operation) => context.outcomes.get(operation)!);
}
