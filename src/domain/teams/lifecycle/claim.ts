import type { Queryable } from '../../../adapters/database/database.js';
import type { ContainerRow } from '../../../adapters/database/tables.js';
import { StowageError } from '../../../common/errors.js';
import { transferFiles } from '../../content/files/file-rows.js';
import { changeContainer, saveContainer } from '../../core/containers/change.js';
import type { Owner } from '../../core/containers/containers.js';
import type { Store } from '../../core/containers/store.js';
import { setExpiresAt, setOwner } from '../../core/containers/updates.js';
import { recordEvent, type Actor } from '../../core/feed/feed.js';
import { scheduleExpiry } from '../../core/jobs/expiry-timer.js';
import { transferKeys } from '../access/api-keys.js';
import { containerOfClaimLink, deleteClaimLinks } from '../access/ephemeral.js';
import { transferInstalls } from '../agents/installs/container-events.js';
import { containerOfInstallClaim } from '../agents/installs/install-claims.js';
import { deleteAnonymousOwner } from '../membership/delete-organization.js';
import { assertBelowContainerLimit } from '../organizations/container-limit.js';

export async function getClaimable(
  db: Queryable,
  token: string,
  signingSecret: string,
): Promise<ContainerRow> {
  const id =
    (await containerOfInstallClaim(db, token, signingSecret)) ??
    (await containerOfClaimLink(db, token));
  return db
    .selectFrom('containers')
    .selectAll()
    .where('id', '=', id ?? null)
    .where('expires_at', '>', Date.now())
    .executeTakeFirstOrThrow(
      () => new StowageError('NOT_FOUND', 'This claim link is unknown, used or expired'),
    );
}

/**
 * Makes an ephemeral container permanent under a new owner. Its content, keys and address stay the
 * same.
 */
export async function claimContainer(
  { store, signingSecret }: { store: Store; signingSecret: string },
  token: string,
  to: Owner,
  actor: Actor,
): Promise<string> {
  const { id } = await getClaimable(store.db, token, signingSecret);
  return changeContainer(store, id, async (change) => {
    // Again under the lock: someone else may have been first.
    const before = await getClaimable(change.db, token, signingSecret);
    await assertBelowContainerLimit(change, to.organizationId);
    setOwner(change, to);
    setExpiresAt(change, null);
    await saveContainer(change);
    await transferInstalls(change, to.userId);
    await transferKeys(change, to);
    await transferFiles(change, to.userId);
    await deleteClaimLinks(change);
    await scheduleExpiry(change);
    await deleteAnonymousOwner(change, before);
    await recordEvent(change, id, { type: 'container.claimed', actor });
    return id;
  });
}
