import { fileURLToPath } from 'node:url';
import {
  CLIENT_NAMES,
  clientSetups,
  type ClientId,
  type Reachable,
} from '../../client/client-setups.js';
import type { ResultFormat } from '../../contract/tools/formats.js';
import { withServer, type ContainerOptions } from '../connection.js';
import { chooseContainer } from '../lookups.js';
import { print } from '../output.js';
import { givenServer, scopeOf } from '../server-choice.js';

const PROGRAM = {
  node: process.execPath,
  script: fileURLToPath(new URL('../../../bin/stowage.js', import.meta.url)),
};

const FORMAT_ADVICE =
  'For results as short text, which costs a model far fewer tokens than JSON, run this with --format compact.';

/**
 * A container's URL comes with the key to use. Any other key may reach further than the client
 * should, so the client gets a new one that is named after it.
 */
async function targetOf(
  clientId: ClientId,
  options: ContainerOptions,
): Promise<Reachable & { key: string }> {
  const server = givenServer(options);
  const scope = scopeOf(options.scope, server);
  if (server?.containerId) {
    if (scope !== undefined) {
      throw new Error("A scope needs a key of its own: give the server's URL, not the container's");
    }
    const restUrl = `${server.url}/container/${server.containerId}`;
    return { name: '', restUrl, mcpUrl: `${restUrl}/mcp`, key: server.key };
  }
  return withServer(server && { ...server, scope: undefined }, async ({ client }) => {
    const { id, name, restUrl, mcpUrl } = await chooseContainer(client, options.container);
    const request = { containerId: id, name: CLIENT_NAMES[clientId], scope };
    return { name, restUrl, mcpUrl, key: (await client.createContainerKey(request)).secret };
  });
}

export async function connectCommand(
  clientId: ClientId,
  options: ContainerOptions & { name?: string; format?: ResultFormat },
): Promise<void> {
  const { key, ...target } = await targetOf(clientId, options);
  const container = { ...target, name: options.name ?? target.name, clientFormat: options.format };
  const advice = clientId !== 'curl' && !options.format && FORMAT_ADVICE;
  print(options, clientSetups(container, key, PROGRAM)[clientId], ({ label, text, note }) =>
    [`${label}:`, text, note, advice].filter(Boolean).join('\n\n'),
  );
}
