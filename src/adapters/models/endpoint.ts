import OpenAI, { APIConnectionError, APIError } from 'openai';
import { BadItemError, describeError, isOutageStatus } from '../../common/errors.js';
import { fetchForService } from '../http/proxy.js';
import { SECOND } from '../../common/time.js';
import { modelFault, modelOutage, ModelOverload } from './model-errors.js';
import { retryAfter } from '../http/retry-after.js';

const MAX_CAUSE_LENGTH = 400;

export interface EndpointAddress {
  /** The base URL, which usually ends in `/v1`. */
  url: string;
  apiKey?: string;
}

export interface RequestLimits {
  /** In milliseconds. */
  timeout: number;
  signal?: AbortSignal;
}

/**
 * A client for an OpenAI-compatible server. It honours `Retry-After`, but leaves retrying to the
 * caller.
 */
export class Endpoint {
  readonly url: string;
  readonly #client: OpenAI;
  readonly #apiKey: string | undefined;
  readonly #requests = new Set<AbortController>();
  #closed = false;
  /** The last `Retry-After`. Until then calls fail without a request. */
  #backoff = { until: 0, cause: '' };

  constructor(
    private readonly purpose: 'embedding' | 'reranking' | 'language model' | 'OCR' | 'speech',
    { url: given, apiKey }: EndpointAddress,
  ) {
    const url = URL.canParse(given) ? new URL(given) : undefined;
    if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search) {
      throw new Error(
        `The ${purpose} endpoint must be an http(s) URL with no login or query in it`,
      );
    }
    this.url = url.origin + url.pathname.replace(/\/+$/, '');
    this.#apiKey = apiKey;
    const headers = {
      // `fetch` sets the type of a form itself, with the boundary of its parts.
      ...(purpose !== 'speech' && { 'content-type': 'application/json' }),
      ...(apiKey && { authorization: `Bearer ${apiKey}` }),
    };
    const fetch = fetchForService(this.url);
    this.#client = new OpenAI({
      baseURL: this.url,
      // The client's own headers describe this machine and take in OPENAI_* variables that are
      // meant for another host, so they are replaced.
      apiKey: 'unused',
      fetch: (address, init) => fetch(address, { ...init, headers }),
      logLevel: 'off',
      maxRetries: 0,
    });
  }

  /**
   * Runs `send` under the limits, and classifies what it throws as an outage, a fault or a bad
   * item.
   */
  async request<Answer>(
    { timeout, signal }: RequestLimits,
    send: (client: OpenAI, options: { signal: AbortSignal }) => Promise<Answer>,
  ): Promise<Answer> {
    signal?.throwIfAborted();
    if (this.#closed) throw modelOutage(this.#describe('its client is closed'));
    const remainingMs = this.#backoff.until - Date.now();
    if (remainingMs > 0) throw modelOutage(this.#backoff.cause, Math.ceil(remainingMs / SECOND));
    // The client's own timeout ends with the headers; this one covers the body too.
    const request = new AbortController();
    const timer = setTimeout(() => request.abort(`no answer in ${timeout / 1000} s`), timeout);
    const abort = (): void => request.abort();
    signal?.addEventListener('abort', abort);
    this.#requests.add(request);
    try {
      return await send(this.#client, { signal: request.signal });
    } catch (error) {
      signal?.throwIfAborted();
      if (!request.signal.aborted) throw this.#classify(error);
      throw new ModelOverload('MODEL_UNAVAILABLE', {
        cause: this.#describe(request.signal.reason),
      });
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', abort);
      this.#requests.delete(request);
    }
  }

  close(): void {
    this.#closed = true;
    for (const request of this.#requests) request.abort();
  }

  #classify(error: unknown): Error {
    const cause = this.#describe(error);
    // A connection that breaks in the middle of an answer is a TypeError with a cause.
    const isBroken = error instanceof TypeError && error.cause !== undefined;
    if (error instanceof APIConnectionError || isBroken) return modelOutage(cause);
    if (!(error instanceof APIError)) return modelFault(cause);
    const { status, headers } = error as APIError<number, Headers>;
    if (!isOutageStatus(status)) return new BadItemError('MODEL_REFUSED', cause);
    const wait = retryAfter(headers);
    if (wait) this.#backoff = { until: Math.max(this.#backoff.until, Date.now() + wait), cause };
    const retryAfterSeconds = wait && Math.ceil(wait / SECOND);
    if ([408, 429, 504].includes(status)) {
      return new ModelOverload('MODEL_UNAVAILABLE', { cause, retryAfterSeconds });
    }
    return status === 500 && !wait ? modelFault(cause) : modelOutage(cause, retryAfterSeconds);
  }

  /** Describes a failure without the API key, which an endpoint may echo in its answer. */
  #describe(error: unknown): string {
    const described = describeError(error);
    const cause = this.#apiKey ? described.replaceAll(this.#apiKey, '[key]') : described;
    return `The ${this.purpose} endpoint ${this.url} failed: ${cause.slice(0, MAX_CAUSE_LENGTH)}`;
  }
}
