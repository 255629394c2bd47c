import type { z } from 'zod';
import type { Permission } from '../permissions.js';

export const TRANSPORTS = ['mcp', 'rest'] as const;
export type Transport = (typeof TRANSPORTS)[number];

/** A built-in tool. MCP, REST, OpenAPI, the client and docs/tools.md derive from this. */
export interface ToolDeclaration {
  name: string;
  title: string;
  description: string;
  effect: 'reads' | 'adds' | 'destroys';
  /** An argument can make it call another server. */
  reachesOutside?: boolean;
  permission: Permission;
  credits: number;
  onByDefault: readonly Transport[];
  /** Served even when the container is paused, or out of credits. */
  worksDespite?: readonly ('pause' | 'credits')[];
  /** Its type in the activity feed. Default: `tool.called`. */
  event?: string;
  /** Only an ephemeral container has it. */
  endsWithClaim?: boolean;
  input: z.ZodObject;
  /** Where a custom tool's arguments are stricter than `input`. */
  inCustomTools?: { requires: readonly string[]; lacks?: readonly string[] };
  output: z.ZodType;
  /** The result keys that tool lists mark as required, where Wire's protocol names fewer than `output`. */
  publishedRequired?: readonly string[];
  /** MCP's structured content must be an object, so a result that is a list goes under this key. */
  listKey?: string;
}

/** Keeps the literal name, and the types of the schemas. */
export function declareTool<const Tool extends ToolDeclaration>(tool: Tool): Tool {
  return tool;
}
