import { setOwner } from '../../core/containers/updates.js';
import { endConnections } from '../agents/installs/connections.js';
import { StowageError } from '../../../common/errors.js';
import { suspendAllSources } from '../../content/sources/manage-sources.js';
import type { Change } from '../../core/containers/change.js';
import type { Owner } from '../../core/containers/containers.js';
import { unfinishedJobs } from '../../core/jobs/job-lookup.js';
import { recordEvent, type Actor } from '../../core/feed/feed.js';
import { assertBelowContainerLimit } from '../organizations/container-limit.js';
import { deleteAllWebhooks } from '../webhooks/manage-webhooks.js';
import { ACCESS_TABLES, deleteAllRows } from './container-tables.js';

/** Moves a container to another organization in one commit, and revokes all access to it. */
export async function moveContainer(change: Change, to: Owner, actor: Actor): Promise<void> {
  const { db, container } = change;
  if (to.organizationId === container.organization_id) {
    throw new StowageError('CONFLICT', 'The container is already in that organization');
  }
  const transfers = await unfinishedJobs(db, container.id, ['export', 'import', 'copy']);
  if (container.backlog > 0 || transfers.length > 0) {
    throw new StowageError(
      'CONFLICT',
      'The container is busy; move it once its workflows have ended',
    );
  }
  await endConnections(change, { containerId: container.id }, 'user_disconnected', actor);
  await assertBelowContainerLimit(change, to.organizationId);
  await suspendAllSources(change, actor);
  setOwner(change, to);
  await deleteAllWebhooks(change);
  for (const table of ACCESS_TABLES) await deleteAllRows(db, table, container.id);
  await recordEvent(change, container.id, { type: 'container.moved', actor });
}
