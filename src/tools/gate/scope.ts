import { sha256 } from '../../common/ids.js';
import { enterScope, isScopeSent, scopeNotHonoured } from '../operations/scopes.js';
import type { Call, Policy } from './call.js';

/** Gives the call its scope: that of its credential or URL, or else its `scope` argument. */
export function settleScope(call: Call, policy: Policy, sent: unknown): Call {
  if (isScopeSent(sent) && !policy.honoursScope) throw scopeNotHonoured(policy.name);
  const caller = enterScope(call.caller, sent);
  if (caller.scope === undefined) return call;
  // Each scope has idempotency keys of its own. No header can hold a line break.
  const idempotencyKey = call.idempotencyKey && `${sha256(caller.scope)}\n${call.idempotencyKey}`;
  return { ...call, caller, idempotencyKey };
}
