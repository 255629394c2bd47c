import type { FileRow } from '../../../adapters/database/tables.js';
import { sleep } from '../../../common/time.js';
import { visibleTo, type ScopedContainer } from '../../core/containers/scopes.js';
import type { Store } from '../../core/containers/store.js';
import { filesOf, isBeingIngested } from './file-rows.js';

/** A job that ends in this process is noticed at once. */
const POLL_INTERVAL_MS = 200;

/**
 * Waits until none of these files is being ingested, or the deadline passes. Resolves to those that
 * still exist. It watches files and not jobs, since a file can move to another job.
 */
export async function awaitFiles(
  store: Store,
  { container, scope }: ScopedContainer,
  ids: string[],
  deadline: number,
): Promise<FileRow[]> {
  if (ids.length === 0) return [];
  const visible = filesOf(store.db, container.id).where('id', 'in', ids).where(visibleTo(scope));
  let ended = new AbortController();
  const onEnded = (job: { container_id: string }): void => {
    if (job.container_id === container.id) ended.abort();
  };
  store.events.on('jobEnded', onEnded);
  try {
    while (Date.now() < deadline) {
      ended = new AbortController();
      if (!(await visible.select('status').execute()).some(isBeingIngested)) break;
      await sleep(POLL_INTERVAL_MS, ended.signal);
    }
    return await visible.selectAll().orderBy('id').execute();
  } finally {
    store.events.off('jobEnded', onEnded);
  }
}
