import type { Endpoint } from '../../contract/endpoint.js';
import { BUILT_IN_TOOL_ENDPOINTS, TOOL_ENDPOINTS } from '../../contract/tools/endpoints.js';
import type { RereadDependencies } from '../../domain/content/ingestion/start-rereading.js';
import type { WriteQueue } from '../../domain/content/writes/write-queue.js';
import { assertNotPaused } from '../../domain/core/containers/containers.js';
import type { Caller } from '../../domain/teams/access/caller.js';
import { toolNotFound } from '../../domain/teams/management/tool-switches.js';
import { containerClient } from '../operations/access-rules.js';
import {
  operation,
  rawOperation,
  type Operation,
  type OperationRequest,
  type Operations,
} from '../operations/operation.js';
import { createAnalyze } from './analysis.js';
import { batchOperations } from './batches.js';
import { createClaimTool, type ClaimDependencies } from './claim.js';
import { connectorOperations } from './connectors.js';
import { downloadOperation, type DownloadDependencies } from './downloads.js';
import { createFileLookup, createFilesDeleteTool, createFilesListTool } from './files.js';
import { createReprocess } from './reprocess.js';
import { CONTAINER_GUARDS, overRest, restCall } from './rest.js';
import { scopeOperations } from './scopes.js';
import { createStatusTool, type StatusDependencies } from './status.js';
import type { Toolbox } from './toolbox.js';
import { uploadOperation, type UploadDependencies } from './uploads.js';
import { workflowOperations } from './workflows.js';
import { createBatchWrite, createEdgeReview } from './write.js';

export type ContainerCallDependencies = StatusDependencies &
  UploadDependencies &
  DownloadDependencies &
  RereadDependencies &
  ClaimDependencies & { write: WriteQueue; toolbox: Toolbox };

type ToolOperations = Operations<
  typeof BUILT_IN_TOOL_ENDPOINTS & Pick<typeof TOOL_ENDPOINTS, 'listTools' | 'callTool'>
>;

function toolOperations(toolbox: Toolbox): ToolOperations {
  function calling(nameOf: (request: OperationRequest) => string): Operation<Endpoint> {
    return rawOperation<Endpoint, Caller>({
      ...CONTAINER_GUARDS,
      async handle(caller, request) {
        const name = nameOf(request);
        const tool = await toolbox.find(restCall(caller, request), name);
        if (!tool) throw toolNotFound(name);
        return (await tool.run(request.readInput)).data;
      },
    });
  }

  const builtIn = Object.entries(BUILT_IN_TOOL_ENDPOINTS).map(([name, { toolName }]) => [
    name,
    calling(() => toolName),
  ]);
  return {
    ...(Object.fromEntries(builtIn) as Operations<typeof BUILT_IN_TOOL_ENDPOINTS>),
    callTool: calling(({ params }) => params.toolName!),
    listTools: operation({
      access: containerClient,
      async handle(_, caller, request) {
        assertNotPaused(caller.container);
        return { tools: await toolbox.list(restCall(caller, request)) };
      },
    }),
  };
}

/** Every REST call under a container. */
export function containerCallOperations(
  dependencies: ContainerCallDependencies,
): Operations<typeof TOOL_ENDPOINTS> {
  const claim = createClaimTool(dependencies);
  return {
    ...toolOperations(dependencies.toolbox),
    getStatus: overRest(dependencies, createStatusTool(dependencies)),
    createClaimLink: overRest(dependencies, {
      ...claim,
      policy: { ...claim.policy, isOpenToAgents: true },
    }),
    writeEntries: overRest(dependencies, createBatchWrite(dependencies)),
    reviewEdge: overRest(dependencies, createEdgeReview(dependencies)),
    analyze: overRest(dependencies, createAnalyze(dependencies)),
    listFiles: overRest(dependencies, createFilesListTool(dependencies)),
    uploadFile: uploadOperation(dependencies),
    reprocessFiles: overRest(dependencies, createReprocess(dependencies)),
    ...batchOperations(dependencies),
    getFile: overRest(dependencies, createFileLookup(dependencies)),
    downloadFile: downloadOperation(dependencies),
    deleteFile: overRest(dependencies, createFilesDeleteTool(dependencies)),
    ...connectorOperations(dependencies),
    ...scopeOperations(dependencies),
    ...workflowOperations(dependencies),
  };
}
