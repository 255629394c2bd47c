import type { ByteStore } from '../../adapters/bytes/byte-store.js';
import { StowageError } from '../../common/errors.js';
import { deleteTool } from '../../contract/tools/delete.js';
import { TOOL_ENDPOINTS } from '../../contract/tools/endpoints.js';
import { filesDeleteTool } from '../../contract/tools/files.js';
import type { Store } from '../../domain/core/containers/store.js';
import { requestErasure } from '../../domain/teams/lifecycle/erase-scope.js';
import { listScopes, summarizeScope } from '../../domain/teams/usage/scope-counts.js';
import { policyOf } from '../gate/call.js';
import { isOffered, type GateDependencies } from '../gate/gate.js';
import { defineHandler } from '../gate/handler.js';
import type { Operations } from '../operations/operation.js';
import { overRest } from './rest.js';

export function scopeOperations({
  store,
  bytes,
  ...gate
}: GateDependencies & { store: Store; bytes: ByteStore }): Operations<
  Pick<typeof TOOL_ENDPOINTS, 'listScopes' | 'eraseScope'>
> {
  const list = defineHandler(TOOL_ENDPOINTS.listScopes, {
    name: 'list_scopes',
    permission: 'viewer',
    credits: 0,
    async run({ cursor, limit }, { caller }) {
      const found = await listScopes(store.db, caller.container.id, { cursor, limit: limit + 1 });
      const scopes = found.slice(0, limit);
      return { scopes, nextCursor: found.length > limit ? scopes.at(-1)!.scope : null };
    },
  });

  const erase = defineHandler(TOOL_ENDPOINTS.eraseScope, {
    name: 'erase_scope',
    permission: 'editor',
    credits: 0,
    event: 'scope.erased',
    followsTool: deleteTool.name,
    worksDespite: ['credits'],
    async run({ scope }, call) {
      if (!isOffered(call, policyOf(filesDeleteTool))) {
        throw new StowageError('FORBIDDEN', `Erasing a scope also needs ${filesDeleteTool.name}`);
      }
      // Events that are still buffered would otherwise arrive after the others are deleted.
      await gate.meter.flush();
      const found = await summarizeScope(store.db, call.caller.container.id, scope);
      const workflowId = await requestErasure({ store, bytes }, call.caller.container.id, scope);
      return { ...found, workflowId };
    },
  });

  return { listScopes: overRest(gate, list), eraseScope: overRest(gate, erase) };
}
