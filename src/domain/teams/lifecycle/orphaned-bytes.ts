// Collects stored bytes whose upload never committed. A missing row is no proof of that, since the
// database may have been restored from a backup. So each put is first recorded in `byte_puts`, and
// only bytes with such a row are collected.
import type { Logger } from 'pino';
import type { ByteKey, ByteStore } from '../../../adapters/bytes/byte-store.js';
import type { Queryable } from '../../../adapters/database/database.js';
import { HOUR } from '../../../common/time.js';
import type { Store } from '../../core/containers/store.js';

/** Younger bytes may belong to an upload that is about to commit. */
const ORPHAN_AGE = HOUR;
/** The keys that Stowage writes. Anything else in the store is left alone. */
const OWN_KEY = /^c_\w+\/(file|exp|imp)_\w+(\.partial)?$/;

type StoredBytes = ByteKey & { size: number; storedAt: number };

/** Wraps a byte store so that it records each put first, and refuses puts while the disk is full. */
export function trackPuts(store: Store, bytes: ByteStore): ByteStore {
  async function record(containerId: string, fileIds: string[]): Promise<void> {
    store.assertDiskSpace();
    const now = Date.now();
    await store.transaction(
      ({ db }) =>
        db
          .insertInto('byte_puts')
          .values(fileIds.map((id) => ({ container_id: containerId, id, started_at: now })))
          .onConflict((conflict) =>
            conflict.columns(['container_id', 'id']).doUpdateSet({ started_at: now }),
          )
          .execute(),
      { isSynced: false },
    );
  }

  return {
    ...bytes,
    async put(key, ...rest) {
      await record(key.containerId, [key.fileId]);
      await bytes.put(key, ...rest);
    },
    async putAll(containerId, files) {
      await record(
        containerId,
        files.map(({ fileId }) => fileId),
      );
      await bytes.putAll(containerId, files);
    },
  };
}

async function hasRow(
  db: Queryable,
  table: 'files' | 'archives' | 'byte_puts',
  { containerId, fileId }: ByteKey,
): Promise<boolean> {
  const row = await db
    .selectFrom(table)
    .select('id')
    .where('container_id', '=', containerId)
    .where('id', '=', fileId)
    .executeTakeFirst();
  return row !== undefined;
}

interface Inventory {
  /** How many of the stored files the database lists. */
  recorded: number;
  /** Left by a put whose commit never came. */
  abandoned: StoredBytes[];
  /** The database knows nothing of these. */
  unknown: StoredBytes[];
}

export async function inventoryBytes({
  store: { db },
  bytes,
}: {
  store: Store;
  bytes: ByteStore;
}): Promise<Inventory> {
  const inventory: Inventory = { recorded: 0, abandoned: [], unknown: [] };
  for await (const stored of bytes.list()) {
    const { containerId, fileId } = stored;
    if (!OWN_KEY.test(`${containerId}/${fileId}`)) continue;
    const whole = { containerId, fileId: fileId.replace('.partial', '') };
    if (await hasRow(db, fileId.startsWith('file_') ? 'files' : 'archives', stored)) {
      inventory.recorded += 1;
    } else {
      inventory[(await hasRow(db, 'byte_puts', whole)) ? 'abandoned' : 'unknown'].push(stored);
    }
  }
  return inventory;
}

/** Removes what crashes left between a put and its commit. */
export async function deleteOrphanedBytes(
  { store, bytes, log }: { store: Store; bytes: ByteStore; log: Logger },
  signal: AbortSignal,
): Promise<number> {
  const deadline = Date.now() - ORPHAN_AGE;
  const { recorded, abandoned, unknown } = await inventoryBytes({ store, bytes });
  if (unknown.length > 0) {
    const message = 'Stored files that the database does not know are kept: see `stowage doctor`';
    log.warn({ files: unknown.length }, message);
  }
  if (recorded === 0 && abandoned.length > 0) return 0;
  // Unknown bytes mean that the database has lost commits, so any earlier put may have committed too.
  const lostUntil = unknown.reduce((latest, { storedAt }) => Math.max(latest, storedAt), 0);
  const orphans = abandoned.filter(({ storedAt }) => storedAt > lostUntil && storedAt < deadline);
  for (const { containerId, fileId, size } of orphans) {
    signal.throwIfAborted();
    await bytes.remove({ containerId, fileId });
    log.warn({ containerId, fileId, size }, 'Removed the bytes of an upload that never committed');
  }
  // A put may take long, so its row outlives the deadline for its bytes.
  const finished = deadline - ORPHAN_AGE;
  await store.transaction(({ db }) =>
    db.deleteFrom('byte_puts').where('started_at', '<', finished).execute(),
  );
  return orphans.length;
}
