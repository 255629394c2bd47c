import type { Provider } from 'oidc-provider';
import type { ProviderDependencies } from './provider/create-provider.js';
import { createMcpClients, type McpClients } from './provider/mcp-clients.js';

export interface OAuthProviders {
  mcp(): Promise<Provider>;
  agents(): Promise<Provider>;
  mcpClients: McpClients;
}

/** Many installations use only API keys, so each provider is loaded by its first request. */
export function createOAuthProviders(
  dependencies: Omit<ProviderDependencies, 'mcpClients'>,
): OAuthProviders {
  const mcpClients = createMcpClients(dependencies.store.db);

  function lazily(
    load: () => Promise<(dependencies: ProviderDependencies) => Provider>,
  ): () => Promise<Provider> {
    let provider: Promise<Provider> | undefined;
    async function open(): Promise<Provider> {
      try {
        return (await load())({ ...dependencies, mcpClients });
      } catch (error) {
        provider = undefined;
        throw error;
      }
    }
    return () => (provider ??= open());
  }

  return {
    mcp: lazily(async () => (await import('./mcp/provider.js')).createMcpProvider),
    agents: lazily(async () => (await import('./agents/provider.js')).createAgentProvider),
    mcpClients,
  };
}
