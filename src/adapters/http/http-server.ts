import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { MEGABYTE } from '../../common/limits.js';
import { MINUTE, SECOND } from '../../common/time.js';

const DRAIN_TIME = 5 * SECOND;
/** Longer than the idle time of common proxies and clients, so that they close first. */
const KEEP_ALIVE = 65 * SECOND;

/** Node's own limit on receiving a request. Larger uploads get as long for each 50 MB. */
const TIME_TO_SEND = 5 * MINUTE;
const USUAL_UPLOAD = 50 * MEGABYTE;

export interface HttpServer {
  port: number;
  /** Until this is called, only `/healthz` succeeds. */
  serve(listener: RequestListener): void;
  /** Takes no new requests, and gives those under way a few seconds. */
  drain(): Promise<void>;
  /** Aborts when `drain` begins, for responses that would never end by themselves. */
  draining: AbortSignal;
}

const answerWhileStarting: RequestListener = (request, response) => {
  const error = { code: 'UNAVAILABLE', message: 'Stowage is starting' };
  const isAlive = request.url === '/healthz';
  response.writeHead(isAlive ? 200 : 503, { 'Content-Type': 'application/json', 'Retry-After': 1 });
  response.end(JSON.stringify(isAlive ? { status: 'alive' } : { success: false, error }));
};

/** Listens at once, so that a port conflict shows before any download or child process starts. */
export async function listen(
  host: string,
  port: number,
  { settings = 'STOWAGE', largestUpload = 0 } = {},
): Promise<HttpServer> {
  let listener = answerWhileStarting;
  const requestTimeout = TIME_TO_SEND * Math.max(1, Math.ceil(largestUpload / USUAL_UPLOAD));
  const server = createServer(
    { keepAliveTimeout: KEEP_ALIVE, requestTimeout },
    (request, response) => listener(request, response),
  );
  await once(server.listen(port, host), 'listening').catch((cause: unknown) => {
    throw new Error(
      `Cannot listen on ${host}:${port} (see ${settings}_HOST and ${settings}_PORT)`,
      {
        cause,
      },
    );
  });
  const draining = new AbortController();
  return {
    draining: draining.signal,
    port: (server.address() as AddressInfo).port,
    serve: (ready) => (listener = ready),
    async drain() {
      draining.abort();
      const closingIdle = setInterval(() => server.closeIdleConnections(), 50);
      const forceTimer = setTimeout(() => server.closeAllConnections(), DRAIN_TIME);
      await once(server.close(), 'close');
      clearInterval(closingIdle);
      clearTimeout(forceTimer);
    },
  };
}
