// For the commands that call a running server's container: write, search, upload and the like.
import { urlWithFormat } from '../client/client-setups.js';
import type { Client } from '../client/methods.js';
import { HOUR } from '../common/time.js';
import type { Permission } from '../contract/permissions.js';
import type { ResultFormat } from '../contract/tools/formats.js';
import { httpClient, inScope, reaching, type ContainerOptions, type Fetch } from './connection.js';
import { chooseContainer, isContainerId, pickLiveContainer } from './lookups.js';
import { givenServer, scopeOf, type RemoteServer } from './server-choice.js';

const TEMPORARY_KEY_LIFETIME = HOUR;

export interface ContainerConnection {
  client: Client;
  containerId: string;
  /** Posts a JSON-RPC message to the container's MCP endpoint. */
  postMcp(body: string, format?: ResultFormat): Promise<Response>;
}

function connectionTo(
  server: RemoteServer,
  containerId: string,
  fetch: Fetch,
): ContainerConnection {
  const headers = { 'x-api-key': server.key };
  return {
    client: httpClient(server, fetch),
    containerId,
    postMcp: (body, format) =>
      inScope(server.scope, fetch)(
        urlWithFormat(`${server.url}/container/${containerId}/mcp`, format),
        {
          method: 'POST',
          headers,
          body,
        },
      ),
  };
}

/** An id is not looked up, because a key below admin level may look nothing up. */
async function connectRemotely(
  server: RemoteServer,
  { container: wanted, scope: option }: ContainerOptions,
): Promise<ContainerConnection> {
  const scope = scopeOf(option, server);
  const containerId =
    server.containerId ??
    (isContainerId(wanted) ? wanted : (await chooseContainer(httpClient(server), wanted)).id);
  return connectionTo({ ...server, scope }, containerId, reaching(server.url));
}

/** Whoever can open the data folder may make a key. This one is renewed halfway through its life. */
async function connectLocally(
  { container: wanted, scope }: ContainerOptions,
  level: Permission,
): Promise<ContainerConnection> {
  const { issueTemporaryKey } = await import('../app/local/temporary-key.js');
  let renewAt = 0;
  function issue(idOrName: string | undefined): ReturnType<typeof issueTemporaryKey> {
    renewAt = Date.now() + TEMPORARY_KEY_LIFETIME / 2;
    const expiresAt = Date.now() + TEMPORARY_KEY_LIFETIME;
    return issueTemporaryKey((all) => pickLiveContainer(all, idOrName), { level, expiresAt });
  }
  const server = await issue(wanted);
  let { key } = server;
  // The server of a local data folder is on this machine, so no proxy applies.
  const fetch = reaching(server.url, globalThis.fetch);
  return connectionTo({ ...server, scope }, server.containerId, async (url, init) => {
    // By id, as the container's name may have passed to another.
    if (Date.now() > renewAt) ({ key } = await issue(server.containerId));
    const headers = new Headers(init.headers);
    headers.set('x-api-key', key);
    return fetch(url, { ...init, headers });
  });
}

/** `level` is that of the key on the server's machine. Remotely, the given key decides. */
export function connectToContainer(
  options: ContainerOptions,
  level: Permission = 'admin',
): Promise<ContainerConnection> {
  const server = givenServer(options);
  return server ? connectRemotely(server, options) : connectLocally(options, level);
}
