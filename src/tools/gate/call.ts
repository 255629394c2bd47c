import type { Reserve } from '../../common/limits.js';
import type { Permission } from '../../contract/permissions.js';
import type { ToolDeclaration, Transport } from '../../contract/tools/declaration.js';
import type { ResultFormat } from '../../contract/tools/formats.js';
import type { Caller } from '../../domain/teams/access/caller.js';
import { hasScopeArgument } from '../operations/scopes.js';

/** One call to a container, on any transport. */
export interface Call {
  caller: Caller;
  transport: Transport;
  idempotencyKey?: string;
  /** The form in which the caller gets the result. Default: JSON. */
  format?: ResultFormat;
  /** Set while a custom tool runs its base tool. */
  isFromCustomTool?: boolean;
  /** Asked before anything large is loaded for the answer. */
  reserve: Reserve;
}

/** Who may make a call, what it costs, and how it is recorded. */
export interface Policy {
  name: string;
  permission: Permission;
  credits: number;
  /** Follows from the input's schema. Otherwise a call with a scope is refused. */
  honoursScope?: boolean;
  /** Served only while this tool is on for the transport. */
  followsTool?: string;
  /** What a caller's tool list must name. Default: `followsTool`. Without either, no list allows it. */
  listedAs?: string;
  isCustomTool?: boolean;
  /** Open to an agent's connection, whatever its manifest lists. */
  isOpenToAgents?: boolean;
  /** Served even when the container is paused, or out of credits. */
  worksDespite?: ToolDeclaration['worksDespite'];
  /** Its type in the activity feed. Default: `tool.called`. */
  event?: string;
  /** Its label in the metrics, where the set of labels must stay small. Default: `name`. */
  metricLabel?: string;
}

/** A built-in tool follows its own switches. */
export function policyOf(tool: ToolDeclaration): Policy {
  const { name, permission, credits, worksDespite, event } = tool;
  const honoursScope = hasScopeArgument(tool.input);
  return { name, permission, credits, worksDespite, event, honoursScope, followsTool: name };
}
