import { randomUUID } from 'node:crypto';
import type { Queryable } from '../../adapters/database/database.js';
import type { Caller } from '../../domain/teams/access/caller.js';
import {
  callAction,
  type ActionDependencies,
} from '../../domain/teams/agents/callbacks/call-action.js';
import { findManager, isManagedBy } from '../../domain/teams/agents/installs/container-managers.js';
import { isManagerConnected } from '../../domain/teams/agents/installs/managed.js';
import { transportsOf } from '../../domain/teams/manifest/base-tools.js';
import { hasStep } from '../../domain/teams/manifest/flows.js';
import { enterScope } from '../operations/scopes.js';
import { refuseStrayScope } from '../operations/stray-scopes.js';
import { declares } from '../../domain/teams/manifest/schema.js';
import { presentCustomTool } from '../presenters/tools.js';
import type { ListedTool } from '../../contract/tools/listing.js';
import { exposedName, findAgentTool } from '../../domain/teams/manifest/names.js';
import {
  runCustomTool,
  type CustomToolResult,
  type ToolRunner,
} from '../../domain/teams/manifest/run-tool.js';
import type { Manifest } from '../../contract/agents/manifest.js';
import type { CustomTool } from '../../contract/custom-tools/definition.js';
import {
  installedManifest,
  loadManifest,
  optionalManifest,
} from '../../domain/teams/agents/installs/manifests.js';
import { ownerToolsWithIds, ownerToolNames } from '../../domain/teams/custom-tools/owner-tools.js';
import { agentToolId } from '../../domain/teams/custom-tools/tool-ids.js';
import { toolError, type StowageError } from '../../common/errors.js';
import type { JsonObject } from '../../contract/json.js';
import { BASE_TOOLS } from '../presenters/base-tools.js';
import { findTool } from '../../contract/tools/catalog.js';
import { hasTool } from '../../domain/teams/management/tool-switches.js';
import { policyOf, type Call, type Policy } from '../gate/call.js';
import { isOffered, isSwitchedOn, passGate, type GateDependencies } from '../gate/gate.js';
import type { Handler, ReadArguments } from '../gate/handler.js';
import { resultIdsOf } from '../gate/metering.js';

export interface CustomToolDependencies extends GateDependencies, ActionDependencies {
  builtIn(name: string): Handler;
}

/** A custom tool as one caller knows it. */
interface ExposedTool {
  id: string;
  name: string;
  tool: CustomTool;
  /** Undefined for an owner's tool. */
  manifest?: Manifest;
}

const listings = new WeakMap<CustomTool, ListedTool>();

async function isManagersConnection(
  db: Queryable,
  { principal, container }: Caller,
): Promise<boolean> {
  return principal.kind === 'agent' && isManagedBy(db, container, principal.actor.id!);
}

/** An owner's hidden tool keeps its name, so that its callers never reach the agent's by accident. */
async function reservedNames(db: Queryable, caller: Caller): Promise<string[]> {
  return (await isManagersConnection(db, caller)) ? [] : ownerToolNames(db, caller.container);
}

/** A custom tool needs and costs what its base tool does, but does not follow that tool's switches. */
export function policyOfCustomTool({ id, name, tool }: ExposedTool): Policy {
  const { permission, credits, worksDespite, honoursScope } = policyOf(findTool(tool.tool.name)!);
  return {
    name,
    listedAs: id,
    isCustomTool: true,
    permission,
    credits,
    worksDespite,
    honoursScope,
    metricLabel: 'custom_tool',
  };
}

async function servedAmong(
  db: Queryable,
  call: Call,
  candidates: ExposedTool[],
): Promise<ExposedTool[]> {
  const { container, isVisitor } = call.caller;
  const on = candidates.filter(
    ({ tool, manifest }) =>
      !isVisitor &&
      (manifest ? transportsOf(tool).includes(call.transport) : isSwitchedOn(call, tool)) &&
      hasTool(container, findTool(tool.tool.name)!),
  );
  const local = on.filter(({ tool }) => !hasStep(tool));
  if (local.length === on.length) return on;
  return (await isManagerConnected(db, container)) ? on : local;
}

/** The managing agent's tools or, without one, the owner's. With `wanted`, only the tool of that name. */
async function servedTools(db: Queryable, call: Call, wanted?: string): Promise<ExposedTool[]> {
  const { caller } = call;
  const manifest = await installedManifest(db, caller.container);
  if (!manifest) {
    const tools = await ownerToolsWithIds(db, caller.container);
    const matching = tools.filter(({ tool: { name } }) => name === (wanted ?? name));
    return servedAmong(
      db,
      call,
      matching.map(({ id, tool }) => ({ id, name: tool.name, tool })),
    );
  }
  const reserved = await reservedNames(db, caller);
  const tools = wanted === undefined ? manifest.tools : [findAgentTool(manifest, wanted, reserved)];
  const exposed = tools.flatMap((tool) => {
    const name = tool && exposedName(manifest, tool, reserved);
    return name ? { id: agentToolId(manifest, tool), name, tool, manifest } : [];
  });
  return servedAmong(db, call, exposed);
}

export async function findCustomTool(
  db: Queryable,
  call: Call,
  name: string,
): Promise<ExposedTool | undefined> {
  return (await servedTools(db, call, name))[0];
}

export async function listCustomTools(db: Queryable, call: Call): Promise<ListedTool[]> {
  return (await servedTools(db, call))
    .filter((exposed) => isOffered(call, policyOfCustomTool(exposed)))
    .map(({ name, tool, manifest }) => {
      if (!listings.has(tool)) listings.set(tool, presentCustomTool(tool, BASE_TOOLS, manifest));
      return { ...listings.get(tool)!, name };
    });
}

/** The error for a client that still calls a tool which the agent's last update removed. */
export async function retirementOf(
  db: Queryable,
  { caller }: Call,
  name: string,
): Promise<StowageError | undefined> {
  const manager = await findManager(db, caller.container);
  const previous = manager && (await optionalManifest(db, manager.previousManifestHash));
  if (!previous || caller.isVisitor) return undefined;
  const { app, tools } = await loadManifest(db, manager.manifestHash);
  const old = findAgentTool(previous, name, await reservedNames(db, caller));
  if (!old || tools.some((tool) => tool.name === old.name)) return undefined;
  return toolError(`${name} was retired in version ${app.version} of ${app.name}`);
}

async function agentRunner(
  dependencies: CustomToolDependencies,
  caller: Caller,
  manifest: Manifest,
): Promise<ToolRunner['agent']> {
  const { container, principal } = caller;
  const { db } = dependencies.store;
  const manager = await findManager(db, container);
  if (!manager) throw toolError(`${manifest.app.name} has been uninstalled`);
  const origin = {
    requestId: randomUUID(),
    manifestId: manifest.app.id,
    connection: {
      containerId: container.id,
      agentId: manager.agentId,
      ...((await isManagersConnection(db, caller)) && { id: principal.credentialId }),
    },
  };
  return { manifest, callAction: (request) => callAction(dependencies, origin, request) };
}

/** Separates `scope` from a tool's input, unless the tool has an argument of that name itself. */
function takeScope(tool: CustomTool, sent: JsonObject): { input: JsonObject; scope?: unknown } {
  for (const [name, value] of Object.entries(sent)) {
    if (name !== 'scope' && !declares(tool.inputSchema, name)) refuseStrayScope(name, value);
  }
  if (sent.scope === undefined || tool.inputSchema.properties?.scope) return { input: sent };
  const { scope, ...input } = sent;
  return { input, scope };
}

/** Runs a custom tool. It passes the gate once, however many steps it has. */
export async function callCustomTool(
  dependencies: CustomToolDependencies,
  call: Call,
  exposed: ExposedTool,
  readArguments: ReadArguments,
): Promise<CustomToolResult & { resultIds: string[] }> {
  const { tool, manifest } = exposed;
  let answer!: CustomToolResult;
  const result = await passGate(
    dependencies,
    call,
    policyOfCustomTool(exposed),
    async (inScope) => {
      const { input, scope } = takeScope(tool, await readArguments());
      const { caller } = inScope(scope);
      let baseResult: JsonObject | undefined;
      answer = await runCustomTool(tool, input, {
        async runBase(name, args) {
          // A scope that the tool's own arguments name must agree with the call's.
          const named = enterScope(caller, args.scope).scope;
          const base = { ...inScope(named), isFromCustomTool: true };
          return (baseResult = (await dependencies.builtIn(name).run(args, base)) as JsonObject);
        },
        agent: manifest && (await agentRunner(dependencies, call.caller, manifest)),
      });
      // The feed takes its ids from this: the mapped result may have none.
      return baseResult;
    },
  );
  return { ...answer, resultIds: resultIdsOf(result) };
}
