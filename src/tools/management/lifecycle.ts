import type { ByteStore } from '../../adapters/bytes/byte-store.js';
import { StowageError } from '../../common/errors.js';
import type { Limits } from '../../common/limits.js';
import type { ContainerDetails } from '../../contract/management/containers.js';
import type { LIFECYCLE_ENDPOINTS } from '../../contract/management/lifecycle.js';
import { withScratchFile } from '../../domain/content/files/staging.js';
import { assertWithinStorage } from '../../domain/core/containers/storage.js';
import type { Store } from '../../domain/core/containers/store.js';
import { identifyCaller, type Caller } from '../../domain/teams/access/caller.js';
import type { Principal } from '../../domain/teams/access/principal.js';
import { beginCopy } from '../../domain/teams/lifecycle/copy.js';
import { beginImport } from '../../domain/teams/lifecycle/import.js';
import {
  deleteContainer,
  moveContainerTo,
  setContainerTrashed,
} from '../../domain/teams/management/containers.js';
import { inOrganization, onContainer, requireRole, RULES } from '../operations/access-rules.js';
import { operation, rawOperation, type Operations } from '../operations/operation.js';
import { scopeNotHonoured } from '../operations/scopes.js';
import { resemblesScope } from '../../contract/scope-spelling.js';
import { presentContainer } from './present-container.js';

interface Dependencies {
  store: Store;
  bytes: ByteStore;
  limits: Limits;
  publicUrl: string;
  scratchFolder: string;
}

export function lifecycleOperations({
  store,
  bytes,
  limits,
  publicUrl,
  scratchFolder,
}: Dependencies): Operations<typeof LIFECYCLE_ENDPOINTS> {
  const { db } = store;
  const present = (caller: Caller): Promise<ContainerDetails> =>
    presentContainer(db, caller, publicUrl);

  async function presentPending(
    principal: Principal,
    { containerId, workflowId }: { containerId: string; workflowId: string },
  ): Promise<ContainerDetails & { workflowId: string }> {
    return { ...(await present(await identifyCaller(db, principal, containerId))), workflowId };
  }

  return {
    trashContainer: operation({
      access: onContainer(RULES.adminOrManager, { includesTrash: true }),
      handle: (_, caller) => setContainerTrashed(store, caller, true).then(present),
    }),

    restoreContainer: operation({
      access: onContainer(RULES.adminOrManager, { includesTrash: true }),
      handle: (_, caller) => setContainerTrashed(store, caller, false).then(present),
    }),

    deleteContainer: operation({
      access: onContainer(RULES.manager, { includesTrash: true }),
      handle: async (_, { container }) => ({
        workflowId: await deleteContainer(store, container.id),
      }),
    }),

    moveContainer: operation({
      access: onContainer(RULES.manager),
      async handle({ organizationId }, caller) {
        const owner = await requireRole(db, caller.principal, organizationId, 'admin');
        return present(await moveContainerTo(store, caller, owner));
      },
    }),

    copyContainer: operation({
      access: onContainer(RULES.unrestrictedAdmin),
      async handle(args, { container, principal }) {
        const { name, organizationId = container.organization_id } = args;
        const owner = await requireRole(db, principal, organizationId, 'member');
        // A command on the data folder may have other settings than the server.
        if (principal.kind !== 'machine') assertWithinStorage(container, limits);
        const copy = await beginCopy(store, container, { ...owner, name, actor: principal.actor });
        return presentPending(principal, copy);
      },
    }),

    importContainer: rawOperation({
      access: inOrganization('member'),
      handle: ({ principal, ...owner }, request) =>
        withScratchFile(scratchFolder, async (path) => {
          const { file, ...fields } = await request.readUpload(path, limits.containerStorage);
          if (!file) {
            throw new StowageError(
              'BAD_REQUEST',
              'Send the archive in a multipart part named "file"',
            );
          }
          if (Object.keys({ ...request.query, ...fields }).some(resemblesScope))
            throw scopeNotHonoured();
          const importer = { ...owner, actor: principal.actor };
          const imported = await beginImport({ store, bytes, limits }, importer, file.localPath);
          const pending = await presentPending(principal, imported);
          const ignoredArguments = Object.keys(fields);
          return ignoredArguments.length > 0 ? { ...pending, ignoredArguments } : pending;
        }),
    }),
  };
}
