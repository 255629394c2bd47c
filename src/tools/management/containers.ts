import { pageOf } from '../operations/paging.js';
import type {
  CONTAINER_ENDPOINTS,
  ContainerDetails,
} from '../../contract/management/containers.js';
import { containerUrls, listDirectory } from '../../domain/core/containers/containers.js';
import type { Store } from '../../domain/core/containers/store.js';
import type { Caller } from '../../domain/teams/access/caller.js';
import {
  createContainerFor,
  listUsableContainers,
  setContainerPaused,
  updateContainerSettings,
} from '../../domain/teams/management/containers.js';
import { reachableOrganizations } from '../../domain/teams/management/organizations.js';
import {
  anyAccount,
  assertAllowed,
  inOrganization,
  onContainer,
  RULES,
} from '../operations/access-rules.js';
import { operation, type Operations } from '../operations/operation.js';
import { presentContainer } from './present-container.js';

/** A container's admins may change these. The other settings are for its organization's admins. */
const OWN_SETTINGS = ['name', 'description', 'language'];

export function containerOperations({
  store,
  publicUrl,
}: {
  store: Store;
  publicUrl: string;
}): Operations<typeof CONTAINER_ENDPOINTS> {
  const { db } = store;
  const present = (caller: Caller): Promise<ContainerDetails> =>
    presentContainer(db, caller, publicUrl);

  return {
    listContainers: operation({
      access: anyAccount,
      async handle(args, principal) {
        const organizations = await reachableOrganizations(db, principal);
        const lists = organizations.map(({ id }) => listUsableContainers(db, principal, id, args));
        return Promise.all((await Promise.all(lists)).flat().map(present));
      },
    }),

    listOrganizationContainers: operation({
      access: inOrganization('member'),
      handle: async (args, { principal, organizationId }) =>
        Promise.all((await listUsableContainers(db, principal, organizationId, args)).map(present)),
    }),

    createContainer: operation({
      access: inOrganization('member'),
      handle: (args, member) => createContainerFor(store, member, args).then(present),
    }),

    getContainer: operation({
      access: onContainer(RULES.viewer, { includesTrash: true }),
      handle: (_, caller) => present(caller),
    }),

    updateContainer: operation({
      access: onContainer(RULES.adminOrManager),
      async handle(settings, caller) {
        for (const setting of Object.keys(settings)) {
          assertAllowed(caller, OWN_SETTINGS.includes(setting) ? RULES.admin : RULES.manager);
        }
        return present(await updateContainerSettings(store, caller, settings));
      },
    }),

    pauseContainer: operation({
      access: onContainer(RULES.manager),
      handle: (_, caller) => setContainerPaused(store, caller, true).then(present),
    }),

    resumeContainer: operation({
      access: onContainer(RULES.manager),
      handle: (_, caller) => setContainerPaused(store, caller, false).then(present),
    }),

    listDirectory: operation({
      access: anyAccount,
      async handle(args) {
        const { page, nextCursor } = await pageOf(args, (more) => listDirectory(db, more));
        const containers = page.map((each) => ({ ...each, ...containerUrls(publicUrl, each.id) }));
        return { containers, nextCursor };
      },
    }),
  };
}
