import type { Limits } from '../../common/limits.js';
import { TOOL_ENDPOINTS } from '../../contract/tools/endpoints.js';
import { writeTool } from '../../contract/tools/write.js';
import {
  declareConnectorObject,
  upsertRecords,
} from '../../domain/content/connectors/connectors.js';
import { changeContainer } from '../../domain/core/containers/change.js';
import type { Store } from '../../domain/core/containers/store.js';
import type { GateDependencies } from '../gate/gate.js';
import { defineHandler } from '../gate/handler.js';
import type { Operations } from '../operations/operation.js';
import { overRest } from './rest.js';
import { parseUpsert } from './upsert-arguments.js';
import { SHARED } from '../../domain/core/containers/scopes.js';

export interface ConnectorDependencies extends GateDependencies {
  store: Store;
  limits: Limits;
}

const policy = { permission: 'editor', credits: 0, followsTool: writeTool.name } as const;

export function connectorOperations({
  store,
  limits,
  ...gate
}: ConnectorDependencies): Operations<
  Pick<typeof TOOL_ENDPOINTS, 'declareObject' | 'upsertRecords'>
> {
  const declare = defineHandler(TOOL_ENDPOINTS.declareObject, {
    ...policy,
    name: 'declare_object',
    async run({ source, object, key, fields, geo }, { caller }) {
      const target = { source, object, scope: caller.scope ?? SHARED };
      const declaration = { key, fields, geo };
      const { name } = await changeContainer(store, caller.container.id, (change) =>
        declareConnectorObject(change, target, declaration, limits),
      );
      return { object: name, source, mode: 'declared' as const, ...declaration };
    },
  });

  const upsert = defineHandler(TOOL_ENDPOINTS.upsertRecords, {
    ...policy,
    name: 'upsert_records',
    parse: (sent, { caller }) => parseUpsert(caller.container.id, sent, undefined),
    run: ({ records, source, object }, { caller }) =>
      changeContainer(store, caller.container.id, (change) =>
        upsertRecords(change, { source, object, scope: caller.scope ?? SHARED }, records, limits),
      ),
  });

  return { declareObject: overRest(gate, declare), upsertRecords: overRest(gate, upsert) };
}
