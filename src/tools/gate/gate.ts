// Every call to a container passes here, on every transport.
import { StowageError } from '../../common/errors.js';
import { findTool } from '../../contract/tools/catalog.js';
import { assertNotPaused } from '../../domain/core/containers/containers.js';
import { hasPermission, hasSession, type Caller } from '../../domain/teams/access/caller.js';
import { alreadyClaimed } from '../../domain/teams/access/ephemeral.js';
import type { Meter } from '../../domain/teams/usage/meter.js';
import { observed, type Observer } from './observer.js';
import {
  hasTool,
  isServed,
  toolNotFound,
  type Switched,
} from '../../domain/teams/management/tool-switches.js';
import type { Call, Policy } from './call.js';
import { metered, type Run } from './metering.js';

export interface GateDependencies {
  meter: Meter;
  observer?: Observer;
}

/** The switches govern MCP and REST. They do not bind a member at the dashboard. */
export function isSwitchedOn({ caller, transport }: Call, tool: Switched): boolean {
  return (hasSession(caller) && !caller.isVisitor) || isServed(caller.container, tool, transport);
}

/** Whether the caller's tool list, if it has one, allows the call. */
export function isListed(
  { tools }: Caller,
  { followsTool, listedAs = followsTool }: Pick<Policy, 'followsTool' | 'listedAs'>,
): boolean {
  return tools === undefined || (listedAs !== undefined && tools.includes(listedAs));
}

function refusalOf(call: Call, policy: Policy): StowageError | undefined {
  const { caller } = call;
  const { permission, followsTool } = policy;
  // Only a tool's name is one that the caller knows.
  const name = policy.isCustomTool || policy.name === followsTool ? policy.name : 'This call';
  const tool = followsTool === undefined ? undefined : findTool(followsTool);
  if (tool && !hasTool(caller.container, tool)) return alreadyClaimed();
  if (tool && !isSwitchedOn(call, tool)) return toolNotFound(tool.name);
  if (!hasPermission(caller, permission)) {
    return new StowageError('FORBIDDEN', `${name} needs ${permission} permission`);
  }
  if (caller.scope !== undefined && !policy.honoursScope) {
    return new StowageError('FORBIDDEN', `${name} works on the whole container, so not in a scope`);
  }
  if (isListed(caller, policy)) return undefined;
  if (policy.isOpenToAgents && caller.principal.kind === 'agent') return undefined;
  const reason = caller.isVisitor ? 'is closed to visitors' : 'is outside your list of tools';
  return new StowageError('FORBIDDEN', `${name} ${reason}`);
}

export function assertOffered(call: Call, policy: Policy): void {
  const refusal = refusalOf(call, policy);
  if (refusal) throw refusal;
}

function admit(meter: Meter, call: Call, policy: Policy): void {
  const { caller } = call;
  assertOffered(call, policy);
  const onlyReads = hasSession(caller) && !caller.isVisitor && policy.permission === 'viewer';
  if (!onlyReads && !policy.worksDespite?.includes('pause')) assertNotPaused(caller.container);
  if (!policy.worksDespite?.includes('credits')) {
    meter.assertAffordable(caller.balance, policy.credits);
  }
}

/** Whether the caller may make the call, apart from a pause and credits. */
export function isOffered(call: Call, policy: Policy): boolean {
  return refusalOf(call, policy) === undefined;
}

/** Checks switches, permission, scope, pause and credits, then runs the call and records it. */
export async function passGate<Result>(
  { meter, observer }: GateDependencies,
  call: Call,
  policy: Policy,
  run: Run<Result>,
): Promise<Result> {
  admit(meter, call, policy);
  const startedAt = performance.now();
  const answer = metered(meter, call, policy, run);
  const labels = { operation: policy.metricLabel ?? policy.name, transport: call.transport };
  return observed(observer, labels, startedAt, answer);
}
