import { z } from 'zod';
import type { SourceRow } from '../../adapters/database/source-tables.js';
import type { Outbound } from '../../adapters/outbound/post.js';
import { SECOND } from '../../common/time.js';
import {
  definitionSchemaOf,
  type Source,
  type SOURCE_ENDPOINTS,
  type SourceUpdate,
} from '../../contract/management/sources.js';
import { sourceDefinition, type SourceDefinition } from '../../contract/source-kinds.js';
import { checkDefinition } from '../../domain/content/sources/check-definition.js';
import {
  grantFolder,
  listGrantedFolders,
  revokeFolder,
} from '../../domain/content/sources/folder-grants.js';
import {
  approveRemovals,
  createSource,
  deleteSource,
  pauseSource,
  resumeSource,
  runSource,
  updateSource,
  type SourceEdit,
} from '../../domain/content/sources/manage-sources.js';
import { listChanges } from '../../domain/content/sources/source-changes.js';
import { getSource, listSources } from '../../domain/content/sources/source-rows.js';
import { getRun, listRuns } from '../../domain/content/sources/source-runs.js';
import { targetOf } from '../../domain/content/sources/source-settings.js';
import { changeContainer } from '../../domain/core/containers/change.js';
import type { Store } from '../../domain/core/containers/store.js';
import { awaitJob } from '../../domain/core/jobs/job-lookup.js';
import type { Secrets } from '../../domain/core/secrets/secrets.js';
import type { Caller } from '../../domain/teams/access/caller.js';
import { CONTAINER_ADMINS, withOperatorKey } from '../operations/access-rules.js';
import { operation, type Operations } from '../operations/operation.js';
import { parseOrRefuse } from '../operations/run-operation.js';
import { presentChange, presentRun, presentSource } from './present-source.js';

export interface SourceDependencies {
  store: Store;
  secrets: Secrets;
  outbound: Outbound;
}

/** The source as the update would leave it, with only those credentials that the update gives. */
function definitionAfter(source: SourceRow, update: SourceUpdate): SourceDefinition {
  const { kind, settings } = targetOf(source);
  const { shape } = definitionSchemaOf(kind);
  const isKept = update.credentials === undefined;
  const { credentials, ...target } = parseOrRefuse(
    z.object({ ...shape, credentials: isKept ? z.undefined().optional() : shape.credentials }),
    { kind, settings: update.settings ?? settings, credentials: update.credentials ?? undefined },
  );
  const kept = source.uses_credentials ? {} : undefined;
  return { ...target, credentials: isKept ? kept : credentials } as SourceDefinition;
}

export function sourceOperations({
  store,
  secrets,
  outbound,
}: SourceDependencies): Operations<typeof SOURCE_ENDPOINTS> {
  const { db } = store;

  function edit<Result>(
    { container, principal: { actor } }: Caller,
    sourceId: string,
    work: (edited: SourceEdit) => Promise<Result>,
  ): Promise<Result> {
    return changeContainer(store, container.id, async (change) =>
      work({ change, actor, source: await getSource(change.db, container.id, sourceId) }),
    );
  }

  async function show({ container }: Caller, sourceId: string): Promise<Source> {
    return presentSource(db, container, await getSource(db, container.id, sourceId));
  }

  async function foldersOf(containerId: string): Promise<{ folders: string[] }> {
    return { folders: await listGrantedFolders(db, containerId) };
  }

  return {
    createSource: operation({
      ...CONTAINER_ADMINS,
      async handle(request, { container, principal }) {
        const definition = parseOrRefuse(sourceDefinition, request);
        await checkDefinition(db, outbound, container.id, definition);
        const source = await changeContainer(store, container.id, (change) =>
          createSource(change, secrets, definition, request, principal),
        );
        return presentSource(db, container, source);
      },
    }),

    listSources: operation({
      ...CONTAINER_ADMINS,
      async handle(_, { container }) {
        const sources = await listSources(db, container.id);
        return Promise.all(sources.map((source) => presentSource(db, container, source)));
      },
    }),

    getSource: operation({
      ...CONTAINER_ADMINS,
      handle: (_, caller, { params }) => show(caller, params.sourceId),
    }),

    updateSource: operation({
      ...CONTAINER_ADMINS,
      async handle(update, caller, { params }) {
        const containerId = caller.container.id;
        const definition = definitionAfter(
          await getSource(db, containerId, params.sourceId),
          update,
        );
        if (update.settings ?? update.credentials) {
          await checkDefinition(db, outbound, containerId, definition);
        }
        const { credentials, ...target } = definition;
        await edit(caller, params.sourceId, (edited) =>
          updateSource(edited, secrets, {
            // Credentials go with the address that their sender saw, whatever another has set since.
            target: (update.settings ?? update.credentials) ? target : undefined,
            credentials: update.credentials && credentials,
            intervalMinutes: update.intervalMinutes,
          }),
        );
        return show(caller, params.sourceId);
      },
    }),

    deleteSource: operation({
      ...CONTAINER_ADMINS,
      handle: async ({ files }, caller, { params }) => ({
        workflowId: await edit(caller, params.sourceId, (edited) =>
          deleteSource(edited, { keepsFiles: files === 'keep' }),
        ),
      }),
    }),

    runSource: operation({
      ...CONTAINER_ADMINS,
      handle: async (_, caller, { params }) =>
        presentRun(db, await edit(caller, params.sourceId, runSource)),
    }),

    pauseSource: operation({
      ...CONTAINER_ADMINS,
      async handle(_, caller, { params }) {
        await edit(caller, params.sourceId, pauseSource);
        return show(caller, params.sourceId);
      },
    }),

    resumeSource: operation({
      ...CONTAINER_ADMINS,
      async handle(options, caller, { params }) {
        await edit(caller, params.sourceId, (edited) => resumeSource(edited, options));
        return show(caller, params.sourceId);
      },
    }),

    approveSourceRemovals: operation({
      ...CONTAINER_ADMINS,
      handle: async ({ workflowId }, caller, { params }) =>
        presentRun(
          db,
          await edit(caller, params.sourceId, (edited) => approveRemovals(edited, workflowId)),
        ),
    }),

    listSourceRuns: operation({
      ...CONTAINER_ADMINS,
      async handle(_, { container }, { params }) {
        const runs = await listRuns(db, await getSource(db, container.id, params.sourceId));
        return Promise.all(runs.map((run) => presentRun(db, run)));
      },
    }),

    getSourceRun: operation({
      ...CONTAINER_ADMINS,
      async handle({ wait }, { container }, { params }) {
        const source = await getSource(db, container.id, params.sourceId);
        const { id } = await getRun(db, source, params.workflowId);
        await awaitJob(store, container.id, id, Date.now() + wait * SECOND);
        const run = await getRun(db, source, id);
        const changes = (await listChanges(db, run)).map((row) => presentChange(source, row));
        return { ...(await presentRun(db, run)), changes };
      },
    }),

    listSourceFolders: operation({
      ...CONTAINER_ADMINS,
      handle: (_, { container }) => foldersOf(container.id),
    }),

    grantSourceFolder: operation({
      access: withOperatorKey,
      async handle({ containerId, path }, { actor }) {
        await changeContainer(store, containerId, (change) => grantFolder(change, path, actor));
        return foldersOf(containerId);
      },
    }),

    revokeSourceFolder: operation({
      access: withOperatorKey,
      async handle({ containerId, path }, { actor }) {
        await changeContainer(store, containerId, (change) => revokeFolder(change, path, actor));
        return foldersOf(containerId);
      },
    }),
  };
}
