import { sha256 } from '../../common/ids.js';
import { enterScope, scopeNotHonoured } from '../operations/scopes.js';
import type { Call, Policy } from './call.js';

/** Each scope has idempotency keys of its own. No header can hold a line break. */
export function idempotencyKeyIn(scope: string, key: string | undefined): string | undefined {
  return key && `${sha256(scope)}\n${key}`;
}

/** Gives the call its scope: that of its credential or URL, or else its `scope` argument. */
export function settleScope(call: Call, policy: Policy, argument: unknown): Call {
  // A model in strict mode sends null for each argument that it leaves out.
  const sent = call.transport === 'mcp' ? (argument ?? undefined) : argument;
  if (sent !== undefined && !policy.honoursScope) throw scopeNotHonoured();
  const caller = enterScope(call.caller, sent);
  if (caller.scope === undefined) return call;
  return { ...call, caller, idempotencyKey: idempotencyKeyIn(caller.scope, call.idempotencyKey) };
}
