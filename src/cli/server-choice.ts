// Decides whether a command works on this machine's data folder or on a server that it is given.
import { describeStrayScope, resemblesScope } from '../contract/scope-spelling.js';

export interface ServerOptions {
  url?: string;
  key?: string;
}

export interface RemoteServer {
  /** What the API's paths are appended to. */
  url: string;
  key: string;
  /** If a container's URL was given. */
  containerId?: string;
  /** If the URL had one. */
  scope?: string;
}

const CONTAINER_URL = /^(.+?)\/(?:container|api\/v1\/containers)\/([^/]+)(?:\/mcp)?$/;

/** The rest of the query is dropped, so the server cannot refuse a slip in it. */
function scopeIn(query: URLSearchParams): string | undefined {
  const stray = [...query.keys()].find((name) => name !== 'scope' && resemblesScope(name));
  if (stray) throw new Error(describeStrayScope(`?${stray}=`));
  const [scope, ...others] = new Set(query.getAll('scope'));
  if (others.length > 0) throw new Error('The URL has more than one scope');
  return scope;
}

function parseUrl(given: string): Omit<RemoteServer, 'key'> {
  if (!/^https?:\/\//i.test(given) || !URL.canParse(given)) {
    throw new Error(`${given} is not an http or https URL`);
  }
  const trimmed = given.replace(/\?.*/s, '').replace(/\/+$/, '');
  const [, url = trimmed.replace(/\/api\/v1$/, ''), containerId] =
    CONTAINER_URL.exec(trimmed) ?? [];
  return { url, containerId, scope: scopeIn(new URL(given).searchParams) };
}

/** The command's scope, which the option and the URL must agree on. */
export function scopeOf(option: string | undefined, server?: RemoteServer): string | undefined {
  const scope = option ?? server?.scope;
  if (scope === (server?.scope ?? scope)) return scope;
  throw new Error('--scope differs from the scope in the URL');
}

/** The server that the options name, if they name one. */
export function givenServer({ url, key }: ServerOptions): RemoteServer | undefined {
  if (!url) return undefined;
  if (!key) throw new Error('--url needs a key: pass --key or set STOWAGE_API_KEY');
  return { ...parseUrl(url), key };
}

/**
 * The server for a management command, or undefined for the data folder.
 *
 * Scripts set STOWAGE_URL for `write` and `search`, and expect their management commands to act on
 * the data folder all the same. So where this machine has an installation, the variable alone never
 * sends such a command to another.
 */
export async function chooseServer(
  options: ServerOptions,
  { takesContainer = false } = {},
): Promise<RemoteServer | undefined> {
  const { STOWAGE_URL: url, STOWAGE_API_KEY: key } = process.env;
  if (options.url || options.key) {
    const server = givenServer({ url: options.url || url, key: options.key || key });
    if (server) return server;
    throw new Error('--key needs a server: pass --url or set STOWAGE_URL');
  }
  if (!url || !key) return undefined;

  const server = { ...parseUrl(url), key };
  const { findInstallation } = await import('../app/data-folder/find-installation.js');
  const here = findInstallation();
  if (here?.isServedAt(server.url)) return undefined;
  if (server.containerId && (here || !takesContainer)) {
    console.error("stowage: using this machine's data folder, not STOWAGE_URL; see --url");
    return undefined;
  }
  if (!here) return server;
  throw new Error(
    `STOWAGE_URL names ${server.url}, but ${here.folder} holds an installation too. Pass ` +
      `--url ${server.url} for that server, or unset STOWAGE_URL for this one.`,
  );
}
