// What people do to containers. Each function is one transaction.
import type { Queryable } from '../../../adapters/database/database.js';
import type { ContainerRow } from '../../../adapters/database/tables.js';
import { changeContainer, type Change } from '../../core/containers/change.js';
import type { Owner } from '../../core/containers/containers.js';
import type { Store } from '../../core/containers/store.js';
import { callersInOrganization, identifyCaller, type Caller } from '../access/caller.js';
import type { Principal } from '../access/principal.js';
import { changeSettings } from '../lifecycle/container-settings.js';
import { setTrashed } from '../lifecycle/deadlines.js';
import { moveContainer } from '../lifecycle/move.js';
import { requestPurge } from '../lifecycle/purge.js';
import { setPaused } from '../lifecycle/pause.js';
import { addContainer } from '../organizations/container-limit.js';

/** The principal at each container of an organization that it has a level on. */
export async function listUsableContainers(
  db: Queryable,
  principal: Principal,
  organizationId: string,
  { trashed }: { trashed: boolean },
): Promise<Caller[]> {
  return (await callersInOrganization(db, principal, organizationId)).filter(
    ({ isVisitor, container }) => !isVisitor && trashed === (container.trashed_at !== null),
  );
}

/** Resolves to its creator as a caller of the new container. */
export function createContainerFor(
  store: Store,
  { principal, ...owner }: Owner & { principal: Principal },
  details: Partial<Pick<ContainerRow, 'name' | 'description' | 'language'>>,
): Promise<Caller> {
  return store.transaction(async (transaction) => {
    const creator = { ...owner, actor: principal.actor };
    const { id } = await addContainer(transaction, creator, details.name, details);
    return identifyCaller(transaction.db, principal, id);
  });
}

/** Changes the caller's container, and resolves to the caller with the changed one. */
export function changeAs(
  store: Store,
  caller: Caller,
  work: (change: Change) => Promise<unknown>,
): Promise<Caller> {
  return changeContainer(store, caller.container.id, async (change) => {
    await work(change);
    return { ...caller, container: change.container };
  });
}

export function updateContainerSettings(
  store: Store,
  caller: Caller,
  settings: Parameters<typeof changeSettings>[1],
): Promise<Caller> {
  return changeAs(store, caller, (change) =>
    changeSettings(change, settings, caller.principal.actor),
  );
}

export function setContainerPaused(
  store: Store,
  caller: Caller,
  isPaused: boolean,
): Promise<Caller> {
  return changeAs(store, caller, (change) => setPaused(change, isPaused, caller.principal.actor));
}

export function setContainerTrashed(
  store: Store,
  caller: Caller,
  isTrashed: boolean,
): Promise<Caller> {
  return changeAs(store, caller, (change) => setTrashed(change, isTrashed, caller.principal.actor));
}

/** Resolves to the caller as they then stand, in the other organization. */
export async function moveContainerTo(
  store: Store,
  { container, principal }: Caller,
  owner: Owner,
): Promise<Caller> {
  await changeContainer(store, container.id, (change) =>
    moveContainer(change, owner, principal.actor),
  );
  return identifyCaller(store.db, principal, container.id);
}

/** Resolves to the id of the workflow that purges it. */
export function deleteContainer(store: Store, containerId: string): Promise<string> {
  return changeContainer(store, containerId, requestPurge);
}
