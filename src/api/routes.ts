// Pairs each endpoint of the contract with what serves it. The compiler refuses a missing one.
import type { Endpoint } from '../contract/endpoint.js';
import { ENDPOINTS, type Endpoints, type OperationName } from '../contract/endpoints.js';
import type { JsonObject } from '../contract/json.js';
import { CONTAINER, CONTAINER_API } from '../contract/paths.js';
import { agentOperations, type AgentDependencies } from '../tools/agents/operations.js';
import {
  containerCallOperations,
  type ContainerCallDependencies,
} from '../tools/container/operations.js';
import { customToolOperations } from '../tools/custom-tools/operations.js';
import {
  managementOperations,
  type ManagementDependencies,
} from '../tools/management/operations.js';
import { anyone } from '../tools/operations/access-rules.js';
import { operation } from '../tools/operations/operation.js';
import { eventStreamHandlers, type EventStreamDependencies } from './event-stream.js';
import { mcpHandlers, type McpDependencies } from './mcp/handlers.js';
import type { Handlers, Route } from './mount.js';
import { agentConsentHandlers } from './oauth/agents/consent.js';
import { mcpConsentHandlers } from './oauth/mcp/consent.js';
import type { OAuthProviders } from './oauth/providers.js';

type RouteDependencies = ContainerCallDependencies &
  EventStreamDependencies &
  McpDependencies &
  ManagementDependencies &
  AgentDependencies & { oauthProviders: OAuthProviders };

/** An endpoint's own path first, then its further ones. */
function routesOf(name: OperationName, handler: Route['handler']): Route[] {
  const endpoint: Endpoint = ENDPOINTS[name];
  const paths = [endpoint.path, ...(endpoint.aliases ?? [])];
  const routes = paths.map((path) => ({ ...endpoint, name, path, handler }));
  const { managementAccess: access } = handler;
  if (!access) return routes;
  const path = endpoint.path.replace(CONTAINER_API, CONTAINER);
  return [...routes, { ...endpoint, name, path, handler: { ...handler, access } }];
}

/** Every route of the API, in the order in which requests are matched. */
export function createRoutes(dependencies: RouteDependencies): Route[] {
  let document: Promise<JsonObject> | undefined;

  async function describeRoutes(): Promise<JsonObject> {
    const { openApiDocument } = await import('./openapi/document.js');
    return openApiDocument(routes, dependencies.publicUrl);
  }

  const handlers: Handlers<Endpoints> = {
    ...containerCallOperations(dependencies),
    ...eventStreamHandlers(dependencies),
    ...mcpHandlers(dependencies),
    ...managementOperations(dependencies),
    ...customToolOperations(dependencies),
    ...agentOperations(dependencies),
    ...mcpConsentHandlers(dependencies),
    ...agentConsentHandlers(dependencies),
    getOpenApiDocument: operation<Endpoints['getOpenApiDocument'], undefined>({
      access: anyone,
      handle: () => (document ??= describeRoutes()),
    }),
  };
  const routes = Object.entries(handlers).flatMap(([name, handler]) =>
    routesOf(name as OperationName, handler as Route['handler']),
  );
  return routes;
}
