// The one way in which sources make requests: within the address policy, and within limits.
import type { Socket } from 'node:net';
import type { Readable } from 'node:stream';
import { Agent, type Dispatcher } from 'undici';
import { SECOND, withTimeout } from '../../common/time.js';
import { VERSION } from '../../common/version.js';
import { decodedBody } from '../outbound/decoded-body.js';
import { BlockedError, checkUrl, resolveTarget } from '../outbound/destination.js';
import { limitSize } from './limits.js';
import { blockedError, SourceError, type SourceContext, type SourceErrorCode } from './source.js';

/** The name that robots.txt knows us by. */
export const ROBOT_NAME = 'Stowage';
export const MAX_REDIRECTS = 10;
const DEFAULT_TIMEOUT = 30 * SECOND;
/** A server that sends a byte now and then gets this many timeouts for a whole response. */
const TIMEOUTS_PER_RESPONSE = 20;

export interface SourceRequest {
  method?: 'GET' | 'POST';
  headers?: Record<string, string>;
  body?: string;
}

export interface SourceResponse {
  url: string;
  status: number;
  headers: Headers;
  /** Where it redirects to, if it does. */
  location?: string;
  /** The limit counts bytes after decompression. */
  stream(maxBytes: number): Readable;
  discard(): void;
}

interface ClientOptions {
  /** Only for requests without credentials. */
  allowsHttp?: boolean;
  /** Sent to this origin and no other. */
  authorization?: { origin: string; value: string };
}

function codeOfStatus(status: number): SourceErrorCode {
  if (status === 404 || status === 410) return 'SOURCE_NOT_FOUND';
  if (status === 401 || status === 403) return 'SOURCE_REFUSED';
  return status >= 500 || status === 408 || status === 429
    ? 'SOURCE_UNAVAILABLE'
    : 'SOURCE_INVALID';
}

/** A URL for a message. Its query may hold a signature. */
export function describeUrl(url: string): string {
  return url.split('?')[0]!.slice(0, 300);
}

export function statusError(subject: string, status: number, detail?: string): SourceError {
  const message = `${describeUrl(subject)} answered ${status}${detail ? ` (${detail})` : ''}.`;
  return new SourceError(codeOfStatus(status), message);
}

export function assertOk(response: SourceResponse): SourceResponse {
  if (response.status === 200) return response;
  response.discard();
  throw statusError(response.url, response.status);
}

/** Resolves a link, and drops its fragment and any credentials in it. */
export function resolveUrl(link: string, base?: string): string | undefined {
  const url = URL.parse(link, base);
  return url ? Object.assign(url, { hash: '', username: '', password: '' }).href : undefined;
}

function headersOf(response: Dispatcher.ResponseData): Headers {
  const entries = Object.entries(response.headers);
  return new Headers(entries.map(([name, value]) => [name, [value].flat().join(', ')]));
}

export class SourceClient {
  readonly #agent: Agent;
  readonly #timeoutMs: number;

  constructor(
    private readonly context: SourceContext,
    private readonly options: ClientOptions = {},
  ) {
    const timeout = (this.#timeoutMs = context.timeoutMs ?? DEFAULT_TIMEOUT);
    const { outbound } = context;
    // Each new connection looks its host up, and is checked, again.
    const dial = async (origin: string): Promise<Socket> => {
      const { target } = await withTimeout(timeout, resolveTarget(outbound, new URL(origin)));
      return outbound.network.dial(target, AbortSignal.timeout(timeout));
    };
    this.#agent = new Agent({
      headersTimeout: timeout,
      bodyTimeout: timeout,
      connect: ({ protocol, host }, connected) =>
        void dial(`${protocol}//${host}`).then(
          (socket) => connected(null, socket),
          (error: Error) => connected(error, null),
        ),
    });
  }

  /** Sends one request, and follows no redirect. */
  async send(url: string, request: SourceRequest = {}): Promise<SourceResponse> {
    const { allowsHttp = false, authorization } = this.options;
    const deadline = AbortSignal.timeout(TIMEOUTS_PER_RESPONSE * this.#timeoutMs);
    const toError = (cause: unknown): unknown => this.#errorOf(url, cause, deadline);
    try {
      checkUrl(this.context.outbound, url, { allowsHttp });
      const { origin, pathname, search } = new URL(url);
      const response = await this.#agent.request({
        origin,
        path: pathname + search,
        method: request.method ?? 'GET',
        headers: {
          'user-agent': `${ROBOT_NAME}/${VERSION}`,
          ...request.headers,
          ...(authorization?.origin === origin && { authorization: authorization.value }),
        },
        body: request.body,
        signal: AbortSignal.any([this.context.signal, deadline]),
      });
      // A body can fail before it is read. Its reader learns of that from the stream's state.
      response.body.on('error', () => {});
      const { statusCode: status } = response;
      const headers = headersOf(response);
      const target = [301, 302, 303, 307, 308].includes(status) && headers.get('location');
      return {
        url,
        status,
        headers,
        // Servers send UTF-8 here, and headers are read as Latin-1.
        location: target ? resolveUrl(Buffer.from(target, 'latin1').toString(), url) : undefined,
        stream: (maxBytes) => limitSize(decodedBody(response), maxBytes, describeUrl(url), toError),
        discard: () => void response.body.dump().catch(() => {}),
      };
    } catch (cause) {
      throw toError(cause);
    }
  }

  close(): Promise<void> {
    return this.#agent.destroy();
  }

  #errorOf(url: string, cause: unknown, deadline: AbortSignal): unknown {
    const { signal } = this.context;
    if (signal.aborted) return signal.reason;
    if (cause instanceof BlockedError) return blockedError(describeUrl(url), cause);
    const { code, name } = cause as NodeJS.ErrnoException;
    const isLate = deadline.aborted || /timeout|AbortError/i.test(`${code} ${name}`);
    const fault = isLate
      ? 'did not answer in time'
      : code === 'UND_ERR_SOCKET' || code === 'ECONNRESET'
        ? 'closed the connection'
        : `could not be read (${code ?? name})`;
    return new SourceError('SOURCE_UNAVAILABLE', `${describeUrl(url)} ${fault}.`, { cause });
  }
}

export function isPermanentRedirect(status: number): boolean {
  return status === 301 || status === 308;
}

/** Follows redirects by sending again, so that each step passes the same checks as the first. */
export async function followRedirects(
  url: string,
  send: (url: string) => Promise<SourceResponse>,
): Promise<SourceResponse> {
  let next = url;
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const response = await send(next);
    if (!response.location) return response;
    response.discard();
    next = response.location;
  }
  throw new SourceError('SOURCE_INVALID', `${describeUrl(url)} redirects too often.`);
}
