import type { Manifest } from '../../contract/agents/manifest.js';
import type { CustomTool } from '../../contract/custom-tools/definition.js';
import type { ToolDeclaration } from '../../contract/tools/declaration.js';
import { jsonSchemaOf, outputSchemaOf } from '../../contract/tools/json-schema.js';
import type { ListedTool } from '../../contract/tools/listing.js';
import type { BaseTool } from '../../domain/teams/manifest/base-tools.js';
import { hasStep } from '../../domain/teams/manifest/flows.js';
import { annotationsOf } from '../../domain/teams/manifest/annotations.js';
import { viewUri } from '../../domain/teams/manifest/views.js';

export function presentTool(tool: ToolDeclaration): ListedTool {
  const outputSchema = outputSchemaOf(tool);
  return {
    name: tool.name,
    title: tool.title,
    description: tool.description,
    inputSchema: jsonSchemaOf(tool.input),
    ...(outputSchema && { outputSchema }),
    annotations: {
      title: tool.title,
      readOnlyHint: tool.effect === 'reads',
      destructiveHint: tool.effect === 'destroys',
      openWorldHint: tool.reachesOutside ?? false,
    },
  };
}

/** `manifest` is left out for an owner's tool. */
export function presentCustomTool(
  tool: CustomTool,
  baseTools: BaseTool[],
  manifest?: Manifest,
): ListedTool {
  const { name, description, inputSchema, ui } = tool;
  const base =
    tool.result || hasStep(tool)
      ? undefined
      : baseTools.find((each) => each.name === tool.tool.name);
  const outputSchema = tool.outputSchema ?? base?.outputSchema;
  const view = manifest?.ui?.find((each) => each.name === ui?.resource);
  const visibility = ui?.visibility && { visibility: ui.visibility };
  return {
    name,
    description,
    inputSchema: { ...inputSchema },
    ...(outputSchema && { outputSchema: { ...outputSchema } }),
    annotations: annotationsOf(tool),
    ...(manifest &&
      view && { _meta: { ui: { resourceUri: viewUri(manifest, view), ...visibility } } }),
  };
}
