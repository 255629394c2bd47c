import type { Queryable } from '../../adapters/database/database.js';
import type { ContainerRow } from '../../adapters/database/tables.js';
import type { Models } from '../../adapters/models/models.js';
import type { Limits } from '../../common/limits.js';
import { TOOLS } from '../../contract/tools/catalog.js';
import { TRANSPORTS } from '../../contract/tools/declaration.js';
import { statusTool, type Status } from '../../contract/tools/status.js';
import { getAnalysisState } from '../../domain/content/analysis/analysis-state.js';
import { listEntityTypes } from '../../domain/content/analysis/entities/list-entities.js';
import { analysisStatus } from '../../domain/content/analysis/passes.js';
import { countFiles } from '../../domain/content/files/file-rows.js';
import { indexingStatus } from '../../domain/content/search/indexing/indexing-status.js';
import { getSearchState } from '../../domain/content/search/indexing/search-state.js';
import type { Store } from '../../domain/core/containers/store.js';
import { seesCauses } from '../../domain/teams/access/caller.js';
import { isManagerConnected } from '../../domain/teams/agents/installs/managed.js';
import { installedManifest } from '../../domain/teams/agents/installs/manifests.js';
import { ownerTools } from '../../domain/teams/custom-tools/owner-tools.js';
import { hasTool, isServed, type Switched } from '../../domain/teams/management/tool-switches.js';
import { isOn } from '../../domain/teams/manifest/base-tools.js';
import { hasStep } from '../../domain/teams/manifest/flows.js';
import { analysisBlocker } from '../../domain/teams/usage/analysis-charges.js';
import type { Meter } from '../../domain/teams/usage/meter.js';
import { defineTool, type Tool } from '../gate/handler.js';
import { presentStatus } from '../presenters/status.js';
import { countInScope, type ContentCounts } from '../../domain/teams/usage/scope-counts.js';

export interface StatusDependencies {
  store: Store;
  meter: Pick<Meter, 'floor'>;
  limits: Limits;
  models: Pick<Models, 'mismatchOf'>;
}

/** Counts the built-in and custom tools that are served on some transport, whoever asks. */
async function countTools(db: Queryable, container: ContainerRow): Promise<number> {
  const isActive = (tool: Switched): boolean =>
    TRANSPORTS.some((transport) => isServed(container, tool, transport));
  const manifest = await installedManifest(db, container);
  const isConnected = await isManagerConnected(db, container);
  const custom = manifest
    ? manifest.tools.filter((tool) => isOn(tool) && (isConnected || !hasStep(tool)))
    : (await ownerTools(db, container)).filter(isActive);
  const bases = TOOLS.filter((tool) => hasTool(container, tool)).map(({ name }) => name);
  const usable = custom.filter(({ tool }) => bases.includes(tool.name));
  return TOOLS.filter(isActive).length + usable.length;
}

export function createStatusTool({
  store,
  meter,
  limits,
  models,
}: StatusDependencies): Tool<Status> {
  return defineTool(statusTool, {
    async run(_, { caller }) {
      const { db } = store;
      const { container, balance, scope } = caller;
      const analysis = await getAnalysisState(db, container.id);
      const search = await getSearchState(db, container.id);
      const content: ContentCounts =
        scope === undefined
          ? {
              entries: container.entry_count,
              composites: container.composite_count,
              analyzed: analysis.analyzedCount,
              unanalyzed: analysis.pendingCount,
              vectors: search.vectorCount,
              bytes: container.stored_bytes,
            }
          : await countInScope(db, container, scope, analysis);
      const blocker = analysisBlocker(container, analysis, { balance, floor: meter.floor, limits });
      // A pass over other scopes' entries is none of this scope's business.
      const pass =
        scope !== undefined && content.unanalyzed === 0
          ? { inProgress: false, failure: null }
          : await analysisStatus(db, container, analysis, blocker);
      const status = {
        container,
        files: await countFiles(db, caller),
        counts: {
          ...content,
          tools: await countTools(db, container),
          entityTypes: (await listEntityTypes(db, container.id, scope)).length,
        },
        analysis: { ...analysis, ...pass },
        indexing: await indexingStatus(db, caller, search, models),
        storageLimit: limits.containerStorage,
      };
      return presentStatus(status, seesCauses(caller));
    },
  });
}
