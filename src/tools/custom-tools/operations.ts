import { BASE_TOOLS } from '../presenters/base-tools.js';
import type {
  CUSTOM_TOOL_ENDPOINTS,
  ListedCustomTool,
} from '../../contract/custom-tools/endpoints.js';
import type { Store } from '../../domain/core/containers/store.js';
import type { Caller } from '../../domain/teams/access/caller.js';
import { customToolNotFound } from '../../domain/teams/custom-tools/owner-tools.js';
import { editOwnerTools } from '../../domain/teams/management/custom-tools.js';
import { invalidDocument } from '../../domain/teams/manifest/problems.js';
import { validateOwnerTool } from '../../domain/teams/manifest/validate.js';
import { CONTAINER_ADMINS, onContainer, RULES } from '../operations/access-rules.js';
import { operation, rawOperation, type Operations } from '../operations/operation.js';
import { presentCustomTools, presentOwnerTool } from './present-custom-tools.js';

const reading = { ...CONTAINER_ADMINS, managementAccess: onContainer(RULES.viewer) };

export function customToolOperations({
  store,
}: {
  store: Store;
}): Operations<typeof CUSTOM_TOOL_ENDPOINTS> {
  /** The document has a validator of its own, which reports every problem with its path. */
  async function save(
    caller: Caller,
    document: unknown,
    replaces?: string,
  ): Promise<ListedCustomTool> {
    const validation = validateOwnerTool(document, BASE_TOOLS);
    if (!validation.ok) throw invalidDocument('INVALID_TOOL', validation.errors);
    const { tool } = validation;
    const { container } = await editOwnerTools(store, caller, { replaces, tool });
    return presentOwnerTool(container, tool);
  }

  return {
    listCustomTools: operation({
      ...reading,
      handle: (_, { container }) => presentCustomTools(store.db, container),
    }),

    getCustomTool: operation({
      ...reading,
      async handle({ toolName }, { container }) {
        const tools = await presentCustomTools(store.db, container);
        const tool = tools.find(({ exposedAs }) => exposedAs === toolName);
        if (!tool) throw customToolNotFound(toolName);
        return tool;
      },
    }),

    createCustomTool: rawOperation({
      ...CONTAINER_ADMINS,
      handle: async (caller, request) => save(caller, await request.readDocument()),
    }),

    replaceCustomTool: rawOperation({
      ...CONTAINER_ADMINS,
      handle: async (caller, request) =>
        save(caller, await request.readDocument(), request.params.toolName),
    }),

    deleteCustomTool: operation({
      ...CONTAINER_ADMINS,
      async handle({ toolName }, caller) {
        await editOwnerTools(store, caller, { replaces: toolName });
        return {};
      },
    }),
  };
}
