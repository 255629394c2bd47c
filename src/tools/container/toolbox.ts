import type { JsonObject } from '../../contract/json.js';
import { findToolByShortName, TOOLS } from '../../contract/tools/catalog.js';
import type { ListedTool } from '../../contract/tools/listing.js';
import { policyOf, type Call } from '../gate/call.js';
import { isOffered } from '../gate/gate.js';
import { callHandler, type ReadArguments, type Tool } from '../gate/handler.js';
import { presentTool } from '../presenters/tools.js';
import { indexBy } from '../../common/collections.js';
import { createClaimTool, type ClaimDependencies } from './claim.js';
import {
  callCustomTool,
  findCustomTool,
  listCustomTools,
  policyOfCustomTool,
  retirementOf,
  type CustomToolDependencies,
} from './custom-tools.js';
import { createDeleteTool } from './delete.js';
import { createExploreTool } from './explore.js';
import { createFilesDeleteTool, createFilesListTool } from './files.js';
import { createNavigateTool } from './navigate.js';
import { createQueryTool } from './query.js';
import { createSearchTool, type SearchDependencies } from './search.js';
import { createStatusTool, type StatusDependencies } from './status.js';
import { createFilesUploadTool, type UploadDependencies } from './uploads.js';
import { createWriteTool, type WriteDependencies } from './write.js';

export interface ToolResult {
  data: unknown;
  /** MCP's structured content must be an object, so a list goes under this key. */
  listKey?: string;
  /** Data that only the tool's view receives. */
  view?: JsonObject;
}

/** A built-in or custom tool, as one caller finds it under one name. */
interface ServedTool<Result = ToolResult> {
  /** If not, running it is refused. */
  isOffered: boolean;
  run(readArguments: ReadArguments): Promise<Result>;
}

/** Lists and finds the tools that a container serves to a caller. */
export interface Toolbox {
  list(call: Call): Promise<ListedTool[]>;
  /** Over REST, a name that no other tool has may be a built-in's without `wire_`. */
  find(call: Call, name: string): Promise<ServedTool | undefined>;
  listCustom(call: Call): Promise<ListedTool[]>;
  findCustom(
    call: Call,
    name: string,
  ): Promise<ServedTool<ToolResult & { resultIds: string[] }> | undefined>;
}

export type ToolboxDependencies = SearchDependencies &
  StatusDependencies &
  UploadDependencies &
  ClaimDependencies &
  WriteDependencies &
  Omit<CustomToolDependencies, 'builtIn'>;

function builtInTools(dependencies: ToolboxDependencies): Map<string, Tool> {
  const tools = [
    createExploreTool(dependencies),
    createSearchTool(dependencies),
    createNavigateTool(dependencies),
    createWriteTool(dependencies),
    createDeleteTool(dependencies),
    createStatusTool(dependencies),
    createFilesListTool(dependencies),
    createFilesUploadTool(dependencies),
    createFilesDeleteTool(dependencies),
    createClaimTool(dependencies),
    createQueryTool(dependencies),
  ];
  return indexBy(tools, (tool) => tool.declaration.name);
}

/** A caller that is bound to a scope has no use for the argument. */
function withoutScope(tool: ListedTool): ListedTool {
  const { scope: _, ...properties } = tool.inputSchema.properties as JsonObject;
  return { ...tool, inputSchema: { ...tool.inputSchema, properties } };
}

export function createToolbox(dependencies: ToolboxDependencies): Toolbox {
  const { store } = dependencies;
  const tools = builtInTools(dependencies);
  const builtIn = (name: string): Tool => tools.get(name)!;

  function serve(call: Call, tool: Tool): ServedTool {
    return {
      isOffered: isOffered(call, tool.policy),
      run: async (readArguments) => ({
        data: await callHandler(dependencies, call, tool, readArguments),
        listKey: tool.declaration.listKey,
      }),
    };
  }

  const toolbox: Toolbox = {
    async list(call) {
      const offered = TOOLS.filter((tool) => isOffered(call, policyOf(tool)));
      const listed = offered.map(presentTool);
      const builtIns = call.caller.scope === undefined ? listed : listed.map(withoutScope);
      return [...builtIns, ...(await toolbox.listCustom(call))];
    },

    async find(call, name) {
      if (tools.has(name)) return serve(call, builtIn(name));
      const custom = await toolbox.findCustom(call, name);
      if (custom) return custom;
      const short = call.transport === 'rest' && findToolByShortName(name);
      if (short) return serve(call, builtIn(short.name));
      const retirement = await retirementOf(store.db, call, name);
      return retirement && { isOffered: true, run: () => Promise.reject(retirement) };
    },

    listCustom: (call) => listCustomTools(store.db, call),

    async findCustom(call, name) {
      const tool = await findCustomTool(store.db, call, name);
      if (!tool) return undefined;
      return {
        isOffered: isOffered(call, policyOfCustomTool(tool)),
        run: (readArguments) =>
          callCustomTool({ ...dependencies, builtIn }, call, tool, readArguments),
      };
    },
  };
  return toolbox;
}
