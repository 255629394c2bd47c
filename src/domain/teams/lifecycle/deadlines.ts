import type { JobRow } from '../../../adapters/database/tables.js';
import { cancelAllRuns } from '../../content/sources/manage-sources.js';
import type { Change } from '../../core/containers/change.js';
import type { Store } from '../../core/containers/store.js';
import { setTrashedAt } from '../../core/containers/updates.js';
import { deadlineOf, scheduleExpiry } from '../../core/jobs/expiry-timer.js';
import { changeForJob } from '../../core/jobs/job-runs.js';
import { recordEvent, type Actor } from '../../core/feed/feed.js';
import { beginPurge } from './purge.js';

/** Begins the purge if the container's deadline has passed. `moved`: it no longer has this deadline. */
export function expireContainer(store: Store, job: JobRow): Promise<'expired' | 'early' | 'moved'> {
  return changeForJob(store, job, async (change, current) => {
    const deadline = deadlineOf(change.container);
    if (deadline > Date.now()) return deadline === current.due_at ? 'early' : 'moved';
    await beginPurge(change);
    return 'expired';
  });
}

export async function setTrashed(change: Change, isTrashed: boolean, actor: Actor): Promise<void> {
  const { container } = change;
  if (isTrashed === (container.trashed_at !== null)) return;
  setTrashedAt(change, isTrashed ? Date.now() : null);
  await scheduleExpiry(change);
  if (isTrashed) await cancelAllRuns(change);
  const type = isTrashed ? 'container.trashed' : 'container.restored';
  await recordEvent(change, container.id, { type, actor });
}
