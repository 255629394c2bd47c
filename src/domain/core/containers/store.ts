import { EventEmitter } from 'node:events';
import type { Database } from '../../../adapters/database/database.js';
import type { JobRow } from '../../../adapters/database/tables.js';
import { OutageError } from '../../../common/errors.js';
import { createBulkPacing, type BulkPacing } from './bulk-pacing.js';

/** Notifications within one process, sent after the commit. Other processes find out by polling. */
export type StoreEvents = EventEmitter<{
  jobReleased: [JobRow];
  jobEnded: [JobRow];
  eventEmitted: [containerId: string];
  deliveryAttempted: [];
  contentDeleted: [containerId: string];
}>;

/** The database, with what changes to containers share within one process. */
export interface Store extends Database {
  readonly events: StoreEvents;
  readonly pacing: BulkPacing;
  /** Refuses to add content while the disk is full. Deleting and signing in go on. */
  assertDiskSpace(): void;
}

/** `checkDisk` says whether the database's disk is full, and frees its reserve if so. */
export function createStore(database: Database, checkDisk = (): boolean => false): Store {
  const events: StoreEvents = new EventEmitter();
  return {
    ...database,
    events: events.setMaxListeners(0),
    pacing: createBulkPacing(database.kind === 'sqlite'),
    async transaction(work, options) {
      checkDisk();
      return database.transaction(work, options);
    },
    assertDiskSpace() {
      if (checkDisk()) throw new OutageError('DISK_FULL');
    },
  };
}
