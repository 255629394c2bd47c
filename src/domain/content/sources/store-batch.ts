// Reads a batch of a source's items and stores them as files.
import { createHash } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { SourceChangeRow } from '../../../adapters/database/source-tables.js';
import { SourceError, type ItemContent } from '../../../adapters/sources/source.js';
import { isBlankFile } from '../../../common/blank-file.js';
import { StowageError } from '../../../common/errors.js';
import { MEGABYTE } from '../../../common/limits.js';
import { planSync } from '../../../common/sync-plan.js';
import type { FileOperation, FileOutcome } from '../ingestion/store-files.js';
import type { ActiveRun } from './active-run.js';
import { pendingChanges, settleChanges, type Settlement } from './source-changes.js';
import { versionStamperOf } from './source-settings.js';

export const FILES_PER_BATCH = 200;
/** No further item is read into a batch that holds this much. */
const BYTES_PER_BATCH = 64 * MEGABYTE;
const CONCURRENT_READS = 4;

type Read = (change: SourceChangeRow) => Promise<ItemContent>;

interface StagedItem extends Omit<ItemContent, 'body'> {
  change: SourceChangeRow;
  localPath: string;
  size: number;
  contentHash: string;
  isBlank: boolean;
}

/** How one change ended, with the error if it failed. */
export type ItemResult = Settlement & { error?: SourceError | StowageError };

function failure(path: string, error: SourceError | StowageError): ItemResult {
  return { path, action: 'failed', detail: error.message, error };
}

async function stageItem(
  change: SourceChangeRow,
  read: Read,
  localPath: string,
): Promise<StagedItem> {
  const { body, ...content } = await read(change);
  const [hash, file] = [createHash('sha256'), createWriteStream(localPath)];
  async function* hashing(chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
    for await (const chunk of chunks) {
      hash.update(chunk);
      yield chunk;
    }
  }
  await pipeline(body, hashing, file);
  return {
    ...content,
    change,
    localPath,
    size: file.bytesWritten,
    contentHash: hash.digest('hex'),
    isBlank: await isBlankFile(localPath, file.bytesWritten),
  };
}

async function stageItems(
  changes: SourceChangeRow[],
  read: Read,
  folder: string,
): Promise<{ staged: StagedItem[]; unread: ItemResult[] }> {
  const [staged, unread] = [[] as StagedItem[], [] as ItemResult[]];
  const queue = changes.entries();
  let room = BYTES_PER_BATCH;
  async function readOn(): Promise<void> {
    for (const [position, change] of queue) {
      if (room <= 0) return;
      try {
        const item = await stageItem(change, read, join(folder, `${position}`));
        staged.push(item);
        room -= item.size;
      } catch (error) {
        if (!(error instanceof SourceError)) throw error;
        unread.push(failure(change.path, error));
      }
    }
  }
  // All readers must have stopped before the folder is removed.
  const readers = await Promise.allSettled(Array.from({ length: CONCURRENT_READS }, readOn));
  for (const reader of readers) if (reader.status === 'rejected') throw reader.reason;
  return { staged, unread };
}

/** Maps each new item that has the bytes of a file which has left the source to that file's path. */
async function findRenames(
  { store, run }: ActiveRun,
  staged: StagedItem[],
): Promise<Map<StagedItem, string>> {
  const added = staged.filter(({ change }) => change.action === 'added');
  const hashes = added.map(({ contentHash }) => contentHash);
  const gone = await pendingChanges(store.db, run, 'removed')
    .where('content_hash', 'in', hashes)
    .execute();
  const { rename } = planSync({
    stored: gone.map(({ path, content_hash }) => ({ path, version: content_hash!, isOwned: true })),
    found: added.map((item) => ({ path: item.change.path, version: item.contentHash, item })),
    findsRenames: true,
  });
  return new Map(rename.map(({ from, to }) => [to.item, from]));
}

/** Puts the item at its path or, given `from`, moves the file that already has its bytes there. */
function operationFor({ source }: ActiveRun, item: StagedItem, from?: string): FileOperation {
  const target = {
    path: source.prefix + item.change.path,
    sourceVersion: versionStamperOf(source)(item.version),
    citation: item.origin,
  };
  if (from !== undefined) return { type: 'rename', from: source.prefix + from, ...target };
  const tags = JSON.parse(source.tags) as string[];
  const attributes = tags.length > 0 ? { tags } : undefined;
  return {
    type: 'put',
    ...target,
    localPath: item.localPath,
    statedType: item.mimeType,
    attributes,
  };
}

/** Judged by the plan, since an attempt that was killed may have stored the file already. */
function resultOfPut({ change, contentHash }: StagedItem, outcome: FileOutcome): ItemResult {
  const { path, action, content_hash: before } = change;
  if (outcome.result === 'refused') return failure(path, outcome.error);
  return contentHash === before ? { path } : { path, action };
}

/** A listing leaves out only items of no bytes. These turned out to be as empty. */
async function removeBlank(active: ActiveRun, blank: StagedItem[]): Promise<ItemResult[]> {
  const changes = blank.map(({ change }) => change);
  const outcomes = await active.apply(
    changes.map(({ path }) => ({ type: 'delete', path: active.source.prefix + path })),
  );
  return changes.map(({ path }, at) =>
    outcomes[at]!.result === 'deleted'
      ? { path, action: 'removed' }
      : { path, action: 'skipped', detail: 'It is empty' },
  );
}

async function storeStaged(active: ActiveRun, all: StagedItem[]): Promise<ItemResult[]> {
  const staged = all.filter(({ isBlank }) => !isBlank);
  const removed = await removeBlank(
    active,
    all.filter(({ isBlank }) => isBlank),
  );
  const renames = [...(await findRenames(active, staged))];
  const outcomes = await active.apply(
    renames.map(([item, from]) => operationFor(active, item, from)),
  );
  const renamed = new Map(renames.filter((_, at) => outcomes[at]!.result === 'renamed'));
  const puts = staged.filter((item) => !renamed.has(item));
  const stored = await active.apply(puts.map((item) => operationFor(active, item)));
  return [
    ...removed,
    ...[...renamed].flatMap(([{ change }, from]): ItemResult[] => [
      { path: change.path, action: 'renamed', detail: from },
      { path: from },
    ]),
    ...puts.map((item, at) => resultOfPut(item, stored[at]!)),
  ];
}

/**
 * Makes planned changes. An item that cannot be read or stored fails alone. Those that do not fit
 * into the batch or the backlog stay pending, and have no result.
 */
export async function storeBatch(
  active: ActiveRun,
  changes: SourceChangeRow[],
  read: Read,
): Promise<ItemResult[]> {
  const folder = await mkdtemp(join(active.scratchFolder, 'source-'));
  try {
    const { staged, unread } = await stageItems(changes, read, folder);
    const stored = await storeStaged(active, staged).catch((error: unknown) => {
      if (error instanceof StowageError && error.code === 'RATE_LIMITED') return [];
      throw error;
    });
    const results = [...unread, ...stored];
    await active.commit((change) => settleChanges(change, active.run, results));
    return results;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
