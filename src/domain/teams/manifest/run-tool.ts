import { isTooDeep } from '../../../common/json/parse.js';
import { isJsonObject, type JsonObject } from '../../../contract/json.js';
import { MEGABYTE } from '../../../common/limits.js';
import { writes } from './base-tools.js';
import type {
  BaseToolName,
  CustomTool,
  Phase,
  Step,
} from '../../../contract/custom-tools/definition.js';
import { jsonBytes } from './canonical.js';
import { checkValue } from './check-value.js';
import { actionOf, valuesSentBy } from './flows.js';
import { installerOf } from './names.js';
import { describeProblems } from './problems.js';
import { applyDefaults } from './schema.js';
import type { Schema } from '../../../contract/custom-tools/json-schema.js';
import { isFrom, lookUp, referencesIn, renderTemplate, type Sources } from './template.js';
import { CustomToolError, type CustomToolErrorCode, type FailureDetails } from './tool-error.js';
import type { Action, Manifest } from '../../../contract/agents/manifest.js';

const LARGEST_ARGUMENTS = 4 * MEGABYTE;
const LARGEST_BODY = 256 * 1024;
const MOST_SUBSTITUTED = 8 * MEGABYTE;

export interface ActionRequest {
  action: Action;
  phase: Phase;
  /** Serialized once: hash and send these bytes. */
  body: Buffer;
}

export interface ToolRunner {
  runBase(name: BaseToolName, args: JsonObject): Promise<JsonObject>;
  /** Left out for an owner's tool. */
  agent?: { manifest: Manifest; callAction(request: ActionRequest): Promise<JsonObject> };
}

export interface CustomToolResult {
  data: JsonObject;
  /** The mapped `_meta`: for the view only, never part of the content. */
  view?: JsonObject;
}

type Charge = (characters: number) => void;

function requireValid(
  schema: Schema,
  value: unknown,
  path: string,
  code: CustomToolErrorCode,
  details?: FailureDetails,
): void {
  const problems = checkValue(schema, value, path);
  if (problems.length === 0) return;
  const subject = details?.action ? `The action ${details.action}: ` : '';
  throw new CustomToolError(code, subject + describeProblems(problems), details);
}

function readInput(schema: Schema, args: unknown): JsonObject {
  if (!isJsonObject(args)) throw new CustomToolError('INVALID_INPUT', 'input must be an object');
  if (jsonBytes(args) > LARGEST_ARGUMENTS)
    throw new CustomToolError('INVALID_INPUT', 'input must be at most 4 MiB');
  const input = applyDefaults(schema, args);
  requireValid(schema, input, 'input', 'INVALID_INPUT');
  return input;
}

function substitutionLimit(): Charge {
  let left = MOST_SUBSTITUTED;
  return (characters) => {
    if ((left -= characters) >= 0) return;
    throw new CustomToolError(
      'MAPPING_FAILED',
      `The templates take in over ${MOST_SUBSTITUTED} characters`,
    );
  };
}

async function runStep(
  step: Step,
  phase: Phase,
  sources: Sources,
  charge: Charge,
  { agent }: ToolRunner,
): Promise<JsonObject> {
  if (!agent) throw new Error("Only an agent's tool can have a step");
  const action = actionOf(step, agent.manifest.actions);
  const details = { action: action.name, phase };
  // The template sees the values that consent named, and no others.
  const consented = new Map(valuesSentBy(step).map((name) => [name, lookUp(sources, name)]));
  const request = renderTemplate(step.args, (name) => consented.get(name), charge);
  const body = Buffer.from(JSON.stringify(request));
  if (body.length > LARGEST_BODY) {
    throw new CustomToolError(
      'MAPPING_FAILED',
      `The request to ${action.name} is over 256 KiB`,
      details,
    );
  }
  requireValid(action.input, request, 'request', 'MAPPING_FAILED', details);

  const answer = await agent.callAction({ action, phase, body });
  if (isTooDeep(answer)) {
    throw new CustomToolError(
      'ACTION_INVALID_RESPONSE',
      `The answer of ${action.name} is nested too deeply`,
      details,
    );
  }
  const output = applyDefaults(action.output, answer);
  requireValid(action.output, output, 'answer', 'ACTION_INVALID_RESPONSE', details);
  return output;
}

/** Without its value, a template's scope would be no scope, or one that all such calls share. */
function requireScope({ tool }: CustomTool, sources: Sources): void {
  for (const reference of referencesIn(tool.args.scope)) {
    const value = lookUp(sources, reference) ?? '';
    if (typeof value !== 'string' || value.trim() !== '') continue;
    throw new CustomToolError(
      isFrom('input', reference) ? 'INVALID_INPUT' : 'MAPPING_FAILED',
      `${reference} gives the scope, so it must not be missing or blank`,
    );
  }
}

function markCommitted(error: unknown, { entryId }: JsonObject): void {
  if (!(error instanceof CustomToolError)) return;
  Object.assign(error.details, { committed: true, entryId });
  error.message += `. The change to entry ${String(entryId)} was already made; do not repeat the call`;
}

/** Validates the arguments, then runs `before`, the base tool, `after` and the result mapping. */
export async function runCustomTool(
  tool: CustomTool,
  args: unknown,
  runner: ToolRunner,
): Promise<CustomToolResult> {
  const sources: Sources = { input: readInput(tool.inputSchema, args) };
  const charge = substitutionLimit();
  const render = (template: JsonObject): JsonObject =>
    renderTemplate(template, (name) => lookUp(sources, name), charge);

  if (tool.before) sources.before = await runStep(tool.before, 'before', sources, charge, runner);
  const base = tool.tool.name;
  requireScope(tool, sources);
  const baseArgs = render(tool.tool.args);
  if (runner.agent && base === 'wire_write') baseArgs.source = installerOf(runner.agent.manifest);
  const baseResult = await runner.runBase(base, baseArgs);
  sources.tool = baseResult;

  try {
    if (tool.after) sources.after = await runStep(tool.after, 'after', sources, charge, runner);
    const { _meta: view, ...mapped } = tool.result ? render(tool.result) : {};
    const data = tool.result ? mapped : baseResult;
    // A base result can hold undefined members, which no client sees.
    if (tool.outputSchema)
      requireValid(tool.outputSchema, JSON.parse(JSON.stringify(data)), 'result', 'INVALID_OUTPUT');
    return isJsonObject(view) ? { data, view } : { data };
  } catch (error) {
    if (writes(base)) markCommitted(error, baseResult);
    throw error;
  }
}
