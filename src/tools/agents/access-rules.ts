import type { AgentRow } from '../../adapters/database/agent-tables.js';
import { ignoreNotFound, StowageError } from '../../common/errors.js';
import { agentId } from '../../contract/agents/agent.js';
import { identifyCaller, type Caller } from '../../domain/teams/access/caller.js';
import type { Principal } from '../../domain/teams/access/principal.js';
import { agentNotFound, getAgent } from '../../domain/teams/agents/registry/registry.js';
import { anyAccount, requireKey, requireRole } from '../operations/access-rules.js';
import type { AccessRule } from '../operations/operation.js';
import { limitCalls } from '../operations/rate-limits.js';

export function wrongCredential({ description }: { description: string }): StowageError {
  return new StowageError('UNAUTHORIZED', `This needs ${description}`);
}

/** For paths with `:agentId`. To an outsider, the agent does not seem to exist. */
export const developer: AccessRule<AgentRow> = {
  description: "the owners of the agent's organization",
  credentials: anyAccount.credentials,
  async check(sent, request, dependencies) {
    const { db } = dependencies.store;
    const principal = await anyAccount.check(sent, request, dependencies);
    const agent = await getAgent(db, agentId.safeParse(request.params.agentId).data ?? '');
    const owner = await requireRole(db, principal, agent.organization_id, 'owner').catch(
      ignoreNotFound,
    );
    if (!owner) throw agentNotFound();
    return agent;
  },
};

export const connectionKey: AccessRule<Principal> = {
  description: "the key of an agent's connection",
  credentials: ['header'],
  async check(sent) {
    const principal = requireKey(sent);
    if (principal.kind !== 'agent') throw wrongCredential(this);
    return principal;
  },
};

/** Yields the connection as a caller of its container. */
export const connectedClient: AccessRule<Caller> = {
  ...connectionKey,
  async check(sent, request, dependencies) {
    const principal = await connectionKey.check(sent, request, dependencies);
    return identifyCaller(dependencies.store.db, principal, principal.containerId!);
  },
};

/** For an agent's MCP address, which has `:agentId`. */
export const clientOfAgent: AccessRule<Caller> = {
  ...connectedClient,
  leadsToGate: true,
  async check(sent, request, dependencies) {
    const caller = await connectedClient.check(sent, request, dependencies);
    await limitCalls(dependencies, caller.principal);
    if (caller.principal.actor.id === request.params.agentId) return caller;
    throw new StowageError('UNAUTHORIZED', 'The token was issued for a different agent');
  },
};

/** Yields the token unverified. The operation must verify it, together with the body. */
export function signedByAgent(key: string): AccessRule<string> {
  return {
    description: `a token signed with ${key}`,
    credentials: ['token'],
    async check(_, { token }) {
      if (token?.includes('.')) return token;
      throw new StowageError('UNAUTHORIZED', `Send ${this.description} as Authorization: Bearer`);
    },
  };
}
