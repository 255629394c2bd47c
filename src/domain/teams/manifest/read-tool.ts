import { z } from 'zod';
import { isJsonObject, type JsonObject } from '../../../contract/json.js';
import { writes, type BaseTool } from './base-tools.js';
import {
  BASE_TOOL_NAMES,
  type CustomTool,
  type Phase,
} from '../../../contract/custom-tools/definition.js';
import { jsonBytes } from './canonical.js';
import { readObjectSchema } from './check-schema.js';
import { checkTemplate, resolveReference, type Scope } from './check-template.js';
import {
  anyObject,
  callableName,
  flag,
  listOf,
  prose,
  readFields,
  switchFields,
} from './fields.js';
import { at, type Report } from './problems.js';
import type { Schema } from '../../../contract/custom-tools/json-schema.js';
import { checkFit } from './template-fit.js';
import { referencesIn, type Source } from './template.js';
import type { Action } from '../../../contract/agents/manifest.js';

const LARGEST_DEFINITION = 64 * 1024;
const MOST_REFERENCES = 128;
const LONGEST_EXPOSED_NAME = 64;
const AUDIENCES = ['model', 'app'] as const;

/** What a tool's definition is checked against: the valid sections of its manifest. */
interface ToolContext {
  baseTools: BaseTool[];
  manifestId: string | undefined;
  actions: Partial<Action>[];
  viewNames: (string | undefined)[];
}

const args = anyObject.default(() => ({}));
const step = z.strictObject({ action: z.string(), args }).optional();

const OWNER_FIELDS = {
  name: callableName.refine(
    (name) => !BASE_TOOL_NAMES.some((base) => base === `wire_${name}`),
    'is the short name of a built-in tool',
  ),
  description: prose(8000),
  inputSchema: anyObject,
  tool: z.strictObject({ name: z.enum(BASE_TOOL_NAMES), args }),
  result: anyObject.optional(),
  outputSchema: anyObject.optional(),
};

const DEFINITION_FIELDS = { ...OWNER_FIELDS, before: step, after: step };

const AGENT_FIELDS = {
  ...DEFINITION_FIELDS,
  ...switchFields,
  annotations: z
    .strictObject({
      title: prose(120).optional(),
      readOnlyHint: flag,
      destructiveHint: flag,
      openWorldHint: flag,
    })
    .optional(),
  ui: z
    .strictObject({
      resource: z.string(),
      visibility: listOf(z.enum(AUDIENCES), 1000, 1)
        .transform((list) => AUDIENCES.filter((audience) => list.includes(audience)))
        .optional(),
    })
    .optional(),
};

function checkDefinition(
  tool: Partial<CustomTool>,
  { baseTools, actions }: Pick<ToolContext, 'baseTools' | 'actions'>,
  path: string,
  report: Report,
): void {
  const { inputSchema, tool: mapping, before, after, result, outputSchema } = tool;
  const definition = Object.fromEntries(
    Object.entries(tool).filter(([key]) => key in DEFINITION_FIELDS),
  );
  if (jsonBytes(definition) > LARGEST_DEFINITION)
    return report.add(path, 'must be at most 64 KiB as JSON');
  if (referencesIn([before?.args, mapping?.args, after?.args, result]).length > MOST_REFERENCES) {
    return report.add(path, `must have at most ${MOST_REFERENCES} references in its templates`);
  }
  readObjectSchema(outputSchema as JsonObject | undefined, at(path, 'outputSchema'), report);
  const input = readObjectSchema(
    inputSchema as JsonObject | undefined,
    at(path, 'inputSchema'),
    report,
  );

  // Each stage may use what the stages before it gave.
  const scope = new Map<Source, Schema | undefined>([['input', input]]) satisfies Scope;
  function checkArgs(stage: Phase | 'tool', target: Schema | undefined): void {
    const [template, where] = [tool[stage]?.args ?? {}, at(path, stage, 'args')];
    checkTemplate(template, scope, where, report);
    if (target) checkFit(template, target, scope, where, report);
  }
  function checkStep(phase: Phase): void {
    const action = actions.find((each) => each.name === tool[phase]?.action);
    if (!action) report.add(at(path, phase, 'action'), "must name one of this manifest's actions");
    checkArgs(phase, action?.input);
    scope.set(phase, action?.output);
  }

  if (before) checkStep('before');
  const base = baseTools.find((each) => each.name === mapping?.name);
  if (mapping && !base) report.add(at(path, 'tool', 'name'), 'is not available on this server');
  checkArgs('tool', base?.inputSchema);
  for (const reference of referencesIn(mapping?.args.scope)) {
    const resolved = resolveReference(reference, scope);
    if (typeof resolved === 'string' || resolved.isAlwaysPresent) continue;
    report.add(
      at(path, 'tool', 'args', 'scope'),
      `{{${reference}}} must be required or have a default, or a call without it would leave the scope`,
    );
  }
  scope.set('tool', undefined);
  if (after) checkStep('after');
  checkTemplate(result, scope, at(path, 'result'), report);
  if (result?._meta !== undefined && !isJsonObject(result._meta)) {
    report.add(at(path, 'result', '_meta'), 'must be an object');
  }
}

function checkAnnotations(
  { tool, before, after, annotations = {} }: Partial<CustomTool>,
  path: string,
  report: Report,
): void {
  const understated = {
    readOnlyHint: annotations.readOnlyHint && tool && writes(tool.name),
    destructiveHint: annotations.destructiveHint === false && tool?.name === 'wire_delete',
    openWorldHint: annotations.openWorldHint === false && (before ?? after),
  };
  for (const [hint, isWrong] of Object.entries(understated)) {
    if (isWrong) report.add(at(path, 'annotations', hint), 'understates what this tool does');
  }
}

export function readOwnerTool(
  value: unknown,
  baseTools: BaseTool[],
  report: Report,
): Partial<CustomTool> {
  const tool = readFields(OWNER_FIELDS, value, '', report);
  checkDefinition(tool, { baseTools, actions: [] }, '', report);
  return tool;
}

export function readAgentTool(
  value: unknown,
  context: ToolContext,
  path: string,
  report: Report,
): Partial<CustomTool> {
  const tool = readFields(AGENT_FIELDS, value, path, report);
  checkDefinition(tool, context, path, report);
  checkAnnotations(tool, path, report);
  if (
    tool.name &&
    context.manifestId &&
    `${context.manifestId}_${tool.name}`.length > LONGEST_EXPOSED_NAME
  ) {
    report.add(
      at(path, 'name'),
      `must fit in ${LONGEST_EXPOSED_NAME} characters after "${context.manifestId}_"`,
    );
  }
  if (tool.tool?.args.source !== undefined) {
    report.add(at(path, 'tool', 'args', 'source'), "is set by the service, to the agent's id");
  }
  if (tool.ui && !context.viewNames.includes(tool.ui.resource)) {
    report.add(at(path, 'ui', 'resource'), "must name one of this manifest's views");
  }
  if (tool.tool?.name === 'wire_claim' && (tool.before ?? tool.after ?? tool.ui)) {
    report.add(path, 'wraps wire_claim, so it cannot have before, after or ui');
  }
  return tool;
}
