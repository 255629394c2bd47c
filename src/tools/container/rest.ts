// Serves calls to a container as operations, and so over REST.
import { StowageError } from '../../common/errors.js';
import type { Endpoint, ResultOf } from '../../contract/endpoint.js';
import type { Caller } from '../../domain/teams/access/caller.js';
import type { Call } from '../gate/call.js';
import type { GateDependencies } from '../gate/gate.js';
import { callHandler, type Handler } from '../gate/handler.js';
import { containerClient, onContainer, RULES } from '../operations/access-rules.js';
import {
  rawOperation,
  type Guards,
  type Operation,
  type OperationRequest,
} from '../operations/operation.js';

const LONGEST_IDEMPOTENCY_KEY = 255;

/** Each call is served twice: to keys, and under the management API, where the cookie counts. */
export const CONTAINER_GUARDS: Guards<Caller> = {
  access: containerClient,
  managementAccess: { ...onContainer(RULES.visitor), leadsToGate: true },
};

export function restCall(
  caller: Caller,
  { idempotencyKey, reserve }: OperationRequest<unknown>,
): Call {
  if (idempotencyKey && idempotencyKey.length > LONGEST_IDEMPOTENCY_KEY) {
    const message = `Idempotency-Key has at most ${LONGEST_IDEMPOTENCY_KEY} characters`;
    throw new StowageError('BAD_REQUEST', message);
  }
  return { caller, transport: 'rest', idempotencyKey, reserve };
}

/** The handler's arguments are the path's parameters, and the JSON body or else the query. */
export function overRest<Served extends Endpoint>(
  gate: GateDependencies,
  handler: Handler<ResultOf<NoInfer<Served>>>,
): Operation<Served> {
  return rawOperation<Endpoint, Caller>({
    ...CONTAINER_GUARDS,
    handle: (caller, request) =>
      callHandler(gate, restCall(caller, request), handler, async () => {
        const { containerId: _, ...named } = request.params as Record<string, string>;
        const sent = await request.readInput();
        // Spreading would parse a large body, which is otherwise handed to a thread as text.
        return Object.keys(named).length === 0 ? sent : { ...sent, ...named };
      }),
  }) as Operation<Served>;
}
