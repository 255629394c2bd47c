// Cancelling and retrying jobs.
import { permits } from '../access/permissions.js';
import type { JobRow } from '../../../adapters/database/tables.js';
import type { Permission } from '../../../contract/permissions.js';
import { ignoreNotFound, StowageError } from '../../../common/errors.js';
import { changeContainer, type Change } from '../../core/containers/change.js';
import type { Store } from '../../core/containers/store.js';
import { removeEntriesOfJob } from '../../content/ingestion/delete-file.js';
import { restartIngestion } from '../../content/ingestion/ingestion-outcomes.js';
import { getJob } from '../../core/jobs/job-lookup.js';
import { reopenJob, updateJob } from '../../core/jobs/job-queue.js';
import {
  JOB_TYPES,
  STOPPED_STATES,
  UNFINISHED_STATES,
  UNSTOPPABLE_TYPES,
} from '../../core/jobs/job-types.js';
import { stopJob } from './job-outcomes.js';

/** Returns the error for cancelling the job with this permission, or undefined if that is allowed. */
export function cancelRefusal(job: JobRow, permission: Permission): StowageError | undefined {
  const { cancelledBy } = JOB_TYPES[job.type];
  if (cancelledBy === null) {
    const message =
      job.type === 'expire'
        ? 'An expiry cannot be cancelled; restore or claim the container instead'
        : 'A write or a delete has been acknowledged, so it cannot be cancelled';
    return new StowageError('CONFLICT', message);
  }
  if (!permits(permission, cancelledBy)) {
    const message = `Cancelling a workflow of type ${job.type} needs ${cancelledBy} permission`;
    return new StowageError('FORBIDDEN', message);
  }
  if (UNFINISHED_STATES.includes(job.state)) return undefined;
  return new StowageError('CONFLICT', `Workflow ${job.id} has already ended`);
}

export async function cancelJob(
  store: Store,
  containerId: string,
  id: string,
  permission: Permission,
): Promise<JobRow> {
  const cancelled = await changeContainer(store, containerId, async (change) => {
    const job = await getJob(change.db, containerId, id);
    const refusal = cancelRefusal(job, permission);
    if (refusal) throw refusal;
    const cause = `${job.type === 'ingest_file' ? 'Its ingestion' : 'The job'} was cancelled before it finished`;
    await stopJob(change, job, 'cancelled', { code: 'CANCELLED', cause });
    return job;
  });
  if (cancelled.type === 'ingest_file') await removeEntriesOfJob(store, cancelled);
  return cancelled;
}

async function restart(change: Change, job: JobRow): Promise<void> {
  if (job.type === 'sync_source') {
    throw new StowageError('CONFLICT', "A source's run is not retried; run the source again");
  }
  if (job.type === 'ingest_file') await restartIngestion(change, job);
  if (job.type === 'summarize') await updateJob(change, job, { cursor: null });
  await reopenJob(change, job);
}

export function retryJob(store: Store, containerId: string, id: string): Promise<JobRow> {
  return changeContainer(store, containerId, async (change) => {
    const job = await getJob(change.db, containerId, id);
    if (!STOPPED_STATES.includes(job.state)) {
      throw new StowageError('CONFLICT', 'Only a failed or cancelled workflow can be retried');
    }
    await restart(change, job);
    return getJob(change.db, containerId, id);
  });
}

/**
 * Gives another run to each write or delete that stopped before its steps had run. A restart or an
 * upgrade may have fixed the cause, and a failed purge has no API through which to retry it.
 */
export async function retryUnstoppableJobs(store: Store): Promise<number> {
  const stopped = await store.db
    .selectFrom('jobs')
    .select(['id', 'container_id'])
    .where('state', 'in', STOPPED_STATES)
    .where('type', 'in', UNSTOPPABLE_TYPES)
    .where('error', 'is not', null)
    .execute();
  for (const { id, container_id: containerId } of stopped) {
    await changeContainer(store, containerId, async (change) => {
      const job = await getJob(change.db, containerId, id);
      if (STOPPED_STATES.includes(job.state)) await restart(change, job);
    }).catch(ignoreNotFound);
  }
  return stopped.length;
}
