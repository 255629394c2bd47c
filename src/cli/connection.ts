import { fetchForService } from '../adapters/http/proxy.js';
import { withCleanup } from '../app/cleanup.js';
import { ApiError } from '../client/api-error.js';
import { clientOverHttp, type Client } from '../client/methods.js';
import type { ClientOptions } from '../client/http.js';
import type { ContainerDetails } from '../contract/management/containers.js';
import { chooseContainer } from './lookups.js';
import type { OutputOptions } from './output.js';
import { ROUTES } from './routes.js';
import { chooseServer, type RemoteServer, type ServerOptions } from './server-choice.js';

const RETRIES = 4;

export type Fetch = NonNullable<ClientOptions['fetch']>;
export type CommandOptions = OutputOptions & ServerOptions;
export type ContainerOptions = CommandOptions & { container?: string; scope?: string };

export interface Connection {
  client: Client;
  /** Where this machine reaches the server, which need not be running if it is local. */
  url: string;
  /** Undefined when the operations run in this process, on the data folder. */
  remote?: RemoteServer;
}

/** Names the server in the error when it cannot be reached. */
export function reaching(serverUrl: string, fetch: Fetch = fetchForService(serverUrl)): Fetch {
  return (url, init) =>
    fetch(url, init).catch((error: Error) => {
      const message = `Cannot reach ${serverUrl} (is \`stowage serve\` running?)`;
      throw new ApiError(0, 'UNREACHABLE', message, { cause: error.cause ?? error });
    });
}

/** Puts the scope in each request's URL, where the server honours or refuses it. */
export function inScope(scope: string | undefined, fetch: Fetch): Fetch {
  if (scope === undefined) return fetch;
  return (address, init) => {
    const url = new URL(address);
    url.searchParams.set('scope', scope);
    return fetch(url.href, init);
  };
}

export function httpClient({ url, key, scope }: RemoteServer, fetch = reaching(url)): Client {
  return clientOverHttp(ROUTES, { url, key, fetch: inScope(scope, fetch), retries: RETRIES });
}

/** Runs the work with a client of the server or, without one, of this machine's data folder. */
export function withServer<Result>(
  remote: RemoteServer | undefined,
  work: (connection: Connection) => Promise<Result>,
): Promise<Result> {
  if (remote) return work({ client: httpClient(remote), url: remote.url, remote });
  return withCleanup(async (onStop) => {
    const { openLocalClient } = await import('../app/local/local-client.js');
    return work(await openLocalClient(onStop));
  });
}

/** For a management command. */
export async function withClient(
  options: ServerOptions,
  work: (connection: Connection) => Promise<void>,
): Promise<void> {
  return withServer(await chooseServer(options), work);
}

/** For a management command that acts on one container. */
export async function withContainer(
  options: ContainerOptions,
  work: (container: ContainerDetails, connection: Connection) => Promise<void>,
): Promise<void> {
  return withServer(await chooseServer(options, { takesContainer: true }), async (connection) => {
    const { client, remote } = connection;
    return work(await chooseContainer(client, options.container, remote?.containerId), connection);
  });
}
