import type { z } from 'zod';
import { isJsonObject, type JsonObject } from '../../contract/json.js';
import type { ToolDeclaration } from '../../contract/tools/declaration.js';
import { filesListTool } from '../../contract/tools/files.js';
import { parseArguments, type Parsed } from '../operations/arguments.js';
import { hasScopeArgument } from '../operations/scopes.js';
import { policyOf, type Call, type Policy } from './call.js';
import { isListed, passGate, type GateDependencies } from './gate.js';

/** What runs behind the gate. */
export interface Handler<Result = unknown> {
  policy: Policy;
  /** Checks the arguments and does the work. Only for a call that has passed the gate. */
  run(sent: JsonObject, call: Call): Promise<Result>;
}

export interface Tool<Result = unknown> extends Handler<Result> {
  declaration: ToolDeclaration;
}

interface Schemas {
  input: z.ZodObject;
  output?: z.ZodType;
}

interface Implementation<Args, Result> {
  /** Replaces the check against `input`, for arguments that may be too large for the event loop. */
  parse?(sent: JsonObject, call: Call): Promise<Parsed<Args>>;
  run(args: Args, call: Call): Promise<Result>;
}

type ResultOf<Declared> = Declared extends { output: z.ZodType }
  ? z.input<Declared['output']>
  : unknown;

/** Implements a call, with its arguments and its result typed by the contract. */
export function defineHandler<
  Declared extends Schemas,
  Result extends ResultOf<Declared>,
  Args = z.output<Declared['input']>,
>(
  { input }: Declared,
  { parse, run, ...policy }: Policy & Implementation<Args, Result>,
): Handler<Result> {
  return {
    policy: { ...policy, honoursScope: hasScopeArgument(input) },
    async run(sent, call) {
      const { args, ignored } = parse
        ? await parse(sent, call)
        : (parseArguments(input, sent) as Parsed<Args>);
      const result = await run(args, call);
      if (!isJsonObject(result)) return result;
      if (!isListed(call.caller, { listedAs: filesListTool.name })) delete result.resource_link;
      // Unknown arguments are reported, so that nobody takes unfiltered rows for filtered ones.
      if (ignored.length === 0) return result;
      const ineffective = (result.ignoredArguments ?? []) as string[];
      return { ...result, ignoredArguments: [...ineffective, ...ignored] };
    },
  };
}

/** Implements a built-in tool, whose policy is part of its declaration. */
export function defineTool<
  Declared extends ToolDeclaration,
  Result extends ResultOf<Declared>,
  Args = z.output<Declared['input']>,
>(declaration: Declared, implementation: Implementation<Args, Result>): Tool<Result> {
  const handler = defineHandler(declaration, { ...policyOf(declaration), ...implementation });
  return { ...handler, declaration };
}

export type ReadArguments = () => JsonObject | Promise<JsonObject>;

/** Reads the arguments only after the gate's checks, so a refused upload is never received. */
export function callHandler<Result>(
  gate: GateDependencies,
  call: Call,
  handler: Handler<Result>,
  readArguments: ReadArguments,
): Promise<Result> {
  return passGate(gate, call, handler.policy, async (inScope) => {
    const sent = await readArguments();
    return handler.run(sent, inScope(sent.scope));
  });
}
