import type { Transaction } from '../../../adapters/database/database.js';
import type { JobRow } from '../../../adapters/database/tables.js';
import { changeContainer, type Change } from '../../core/containers/change.js';
import {
  createContainer,
  type ContainerOptions,
  type Owner,
} from '../../core/containers/containers.js';
import type { Store } from '../../core/containers/store.js';
import { setPausedAt } from '../../core/containers/updates.js';
import { updateJob } from '../../core/jobs/job-queue.js';
import { CONTENT_STORED } from '../../core/jobs/job-types.js';
import { SYSTEM } from '../../core/feed/feed.js';
import type { ByteStore } from '../../../adapters/bytes/byte-store.js';
import type { Limits } from '../../../common/limits.js';
import { assertBelowContainerLimit } from '../organizations/container-limit.js';
import { setPaused } from './pause.js';

/** What a copy or an import needs. */
export interface TransferDependencies {
  store: Store;
  bytes: ByteStore;
  limits: Limits;
  scratchFolder: string;
}

export interface StartedTransfer {
  containerId: string;
  workflowId: string;
}

/** Creates the container of a copy or an import. It stays paused until all its content is stored. */
export function createPausedContainer(
  store: Store,
  owner: Owner,
  details: ContainerOptions & { name: string },
  addJob: (change: Change) => Promise<string>,
): Promise<StartedTransfer> {
  async function create(transaction: Transaction): Promise<string> {
    store.assertDiskSpace();
    await assertBelowContainerLimit(transaction, owner.organizationId);
    return (await createContainer(transaction, owner, details.name, details)).id;
  }
  return changeContainer(store, create, async (change) => {
    setPausedAt(change, Date.now());
    return { containerId: change.container.id, workflowId: await addJob(change) };
  });
}

/** Resumes the container once all its content is stored. The job then embeds and indexes it. */
export async function openContainer(change: Change, job: JobRow): Promise<void> {
  const range = { first_revision: 0, last_revision: change.container.revision };
  await updateJob(change, job, { ...range, cursor: CONTENT_STORED });
  await setPaused(change, false, SYSTEM);
}
