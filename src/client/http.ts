import { isJsonObject, type JsonObject } from '../contract/json.js';
import { CONTAINER, CONTAINER_API } from '../contract/paths.js';
import { ApiError, readError } from './api-error.js';
import { encodeRequest, type Route } from './encode-request.js';
import { isRetryable, newIdempotencyKey, sleep } from './retries.js';

export interface ClientOptions {
  /** The server's origin. In a page that the server serves, it may be empty. */
  url: string;
  /** An API key or a token. Without one, the browser's session cookie signs the calls. */
  key?: string;
  fetch?: (url: string, init: RequestInit) => Promise<Response>;
  /** How often to repeat a call that the server answers with `Retry-After`. Default 0. */
  retries?: number;
}

export interface CallOptions extends Pick<ClientOptions, 'retries'> {
  signal?: AbortSignal;
  /** A write that is sent again with the same key is stored once. */
  idempotencyKey?: string;
}

/** Cookies do not count under `CONTAINER_API`, so those endpoints are also served under `CONTAINER`. */
export function forCookie(route: Route): Route {
  // The exception: under `CONTAINER`, this path is `listToolSwitches`, which has another result.
  if (route.path === `${CONTAINER_API}/tools`) return route;
  return { ...route, path: route.path.replace(CONTAINER_API, CONTAINER) };
}

const LARGEST_REDIRECTED_FILE = 64 * 1024 * 1024;

/** Node's fetch keeps a copy of the whole body in memory, unless it may not follow a redirect. */
function redirectMode(body: string | FormData | undefined): 'follow' | 'error' {
  const parts = body instanceof FormData ? body.getAll('file') : [];
  const isLarge = parts.some((part) => part instanceof Blob && part.size > LARGEST_REDIRECTED_FILE);
  return isLarge ? 'error' : 'follow';
}

async function readResult({ answers }: Route, response: Response): Promise<unknown> {
  if (answers === 'bytes' || answers === 'events') return response;
  const text = await response.text();
  try {
    const body: unknown = JSON.parse(text);
    if (answers) return body;
    if (isJsonObject(body) && body.success === true) return body.data;
  } catch {
    // Reported below, like JSON that is not an envelope.
  }
  const message = `The response from ${response.url} is not from Stowage's API`;
  throw new ApiError(response.status, 'UNEXPECTED_RESPONSE', message);
}

/** Calls one endpoint over HTTP, and resolves to its result. */
export async function callOverHttp(
  client: ClientOptions,
  route: Route,
  request: JsonObject,
  { signal, idempotencyKey, retries = client.retries ?? 0 }: CallOptions,
): Promise<unknown> {
  const { key, fetch = globalThis.fetch } = client;
  const { target, body } = encodeRequest(key ? route : forCookie(route), request);
  const url = client.url.replace(/\/+$/, '') + target;
  const headers = new Headers();
  if (key) headers.set('x-api-key', key);
  if (typeof body === 'string') headers.set('content-type', 'application/json');
  if (retries > 0) idempotencyKey ??= newIdempotencyKey();
  if (idempotencyKey) headers.set('idempotency-key', idempotencyKey);
  const init = {
    method: route.method.toUpperCase(),
    headers,
    body,
    signal,
    redirect: redirectMode(body),
  };

  for (let retried = 0; ; retried++) {
    try {
      const response = await fetch(url, init);
      if (!response.ok) throw await readError(response);
      return await readResult(route, response);
    } catch (error) {
      signal?.throwIfAborted();
      if (!(error instanceof ApiError)) {
        throw new ApiError(0, 'UNREACHABLE', 'The server cannot be reached', { cause: error });
      }
      if (retried >= retries || !isRetryable(route, error)) throw error;
      await sleep(error.retryAfterSeconds!, signal);
    }
  }
}
