import { StowageError } from '../../common/errors.js';
import type { APPLICATION_ENDPOINTS } from '../../contract/agents/application.js';
import { TRANSPORTS } from '../../contract/tools/declaration.js';
import { identifyCaller, type Caller } from '../../domain/teams/access/caller.js';
import { authenticateSignIn } from '../../domain/teams/oauth/sign-in-tokens.js';
import type { TrackAgentUse } from '../../domain/teams/agents/updates/track-use.js';
import type { Toolbox } from '../container/toolbox.js';
import { toolNotFound } from '../../domain/teams/management/tool-switches.js';
import {
  operation,
  rawOperation,
  type AccessRule,
  type Operations,
} from '../operations/operation.js';
import { limitCalls } from '../operations/rate-limits.js';
import { wrongCredential } from './access-rules.js';

/** These keep their status. Wire's protocol reports every other refusal as the tool's own. */
const SERVICE_REFUSALS = [
  'INSUFFICIENT_CREDITS',
  'RATE_LIMITED',
  'UNAVAILABLE',
  'CONTAINER_PAUSED',
];

export function applicationOperations({
  toolbox,
  trackAgentUse,
}: {
  toolbox: Toolbox;
  trackAgentUse: TrackAgentUse;
}): Operations<typeof APPLICATION_ENDPOINTS> {
  const signedInToAgent: AccessRule<Caller & { sub: string }> = {
    description: "the access token of a sign-in to an agent's application",
    leadsToGate: true,
    credentials: ['token'],
    async check(_, { token = '' }, dependencies) {
      const { db } = dependencies.store;
      const signIn = await authenticateSignIn(db, token);
      if (!signIn) throw wrongCredential(this);
      const { principal, sub } = signIn;
      await limitCalls(dependencies, principal);
      trackAgentUse(principal);
      return { ...(await identifyCaller(db, principal, principal.containerId!)), sub };
    },
  };

  // The application gets a tool that is on for either transport.
  return {
    getUserInfo: operation({ access: signedInToAgent, handle: async (_, { sub }) => ({ sub }) }),

    listApplicationTools: operation({
      access: signedInToAgent,
      async handle(_, caller, { reserve }) {
        const lists = TRANSPORTS.map((transport) =>
          toolbox.listCustom({ caller, transport, reserve }),
        );
        const byName = new Map((await Promise.all(lists)).flat().map((tool) => [tool.name, tool]));
        return { tools: [...byName.values()].map(({ _meta, ...tool }) => ({ ...tool, ..._meta })) };
      },
    }),

    callApplicationTool: rawOperation({
      access: signedInToAgent,
      async handle(caller, { params: { name }, reserve, readInput }) {
        try {
          for (const transport of TRANSPORTS) {
            const tool = await toolbox.findCustom({ caller, transport, reserve }, name);
            if (!tool) continue;
            const { data, view, resultIds } = await tool.run(readInput);
            return {
              ok: true,
              data,
              ...(resultIds.length > 0 && { resultIds }),
              ...(view && { _meta: { view } }),
            };
          }
          throw toolNotFound(name);
        } catch (error) {
          if (!(error instanceof StowageError) || SERVICE_REFUSALS.includes(error.code))
            throw error;
          throw new StowageError('TOOL_ERROR', error.message);
        }
      },
    }),
  };
}
