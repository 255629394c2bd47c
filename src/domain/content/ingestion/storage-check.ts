import { sizeOfRow } from '../../../adapters/database/row-sizes.js';
import type { EntryRow, FileRow } from '../../../adapters/database/tables.js';
import { sumBy } from '../../../common/collections.js';
import { BadItemError } from '../../../common/errors.js';
import type { Limits } from '../../../common/limits.js';
import type { Change } from '../../core/containers/change.js';
import { isOverStorage, storageExceeded } from '../../core/containers/storage.js';
import { sizeOfKeptChunks } from '../../core/entries/kept-chunks.js';
import { writtenSize } from '../writes/written-size.js';
import { filesOf, findFile, isBeingIngested } from '../files/file-rows.js';

export function doesNotFit(limits: Limits): BadItemError {
  return new BadItemError(
    'CONTAINER_FULL',
    `The entries of this file do not fit. ${storageExceeded(limits).message}, and retry its workflow.`,
  );
}

/** What one change has stored for a file. */
export interface Addition {
  entries: EntryRow[];
  /** Whether it has noted more chunks to take over from the old version. */
  keepsChunks?: boolean;
  /** The container's `stored_bytes` before they were added. */
  storedBefore: number;
}

/** Throws unless the container has room for what the file has stored so far. */
type StorageCheck = (change: Change, file: FileRow, addition?: Addition) => Promise<void>;

interface Usage {
  /**
   * The sizes of the old version and of this one. Measuring reads all their rows, so it is done
   * once.
   */
  sizes?: { old: number; own: number };
  /** What this version takes over from the old one, and so is not freed. */
  kept?: number;
  /**
   * Bytes that will be freed with the old version, mostly duplicate groups that pair the two
   * versions.
   */
  shared: number;
}

async function sizeOfFile(change: Change, file: FileRow): Promise<number> {
  return sizeOfRow('files', file) + (await writtenSize(change, [file.entry_id]));
}

/**
 * The old version, if this file may count on its space. Only one replacement may, whether or not it
 * failed.
 */
async function soleReplaced({ db }: Change, file: FileRow): Promise<FileRow | undefined> {
  const replaced = file.replaces_id && (await findFile(db, file.container_id, file.replaces_id));
  if (!replaced || replaced.replaces_id !== null || isBeingIngested(replaced)) return undefined;
  const otherReplacement = await filesOf(db, file.container_id)
    .select('id')
    .where('replaces_id', '=', replaced.id)
    .where('id', '<>', file.id)
    .executeTakeFirst();
  return otherReplacement ? undefined : replaced;
}

/**
 * Creates the check for one upload, or one run of an extraction. A replacement fits if, once the
 * old version is gone, the container is within its limit or at least smaller than before.
 */
export function createStorageCheck(
  limits: Limits,
  refusal: (limits: Limits) => Error,
): StorageCheck {
  let committed: Usage = { shared: 0 };
  return async (
    change,
    file,
    { entries, storedBefore, keepsChunks } = {
      entries: [],
      storedBefore: change.container.stored_bytes,
    },
  ) => {
    const { container } = change;
    const added = sumBy(entries, (entry) => sizeOfRow('entries', entry));
    const usage: Usage = {
      sizes: committed.sizes && { ...committed.sizes, own: committed.sizes.own + added },
      kept: keepsChunks ? undefined : committed.kept,
      shared: committed.shared + container.stored_bytes - storedBefore - added,
    };
    change.afterCommit(() => (committed = usage));
    if (!isOverStorage(container, limits)) return;
    const replaced = await soleReplaced(change, file);
    if (!replaced) throw refusal(limits);
    usage.sizes ??= {
      old: await sizeOfFile(change, replaced),
      own: await sizeOfFile(change, file),
    };
    usage.kept ??= await sizeOfKeptChunks(change, file.entry_id);
    const [old, own] = [usage.sizes.old - usage.kept, usage.sizes.own];
    const afterwards = container.stored_bytes - old - usage.shared;
    if (afterwards > limits.containerStorage && own >= old) throw refusal(limits);
  };
}
