import { once } from 'node:events';
import { addAbortSignal } from 'node:stream';
import { Client, type Dispatcher } from 'undici';
import { decodedBody } from './decoded-body.js';
import { BlockedError, checkUrl, resolveTarget, type Outbound } from './destination.js';

export type { Outbound };

interface OutboundRequest {
  url: string;
  headers: Record<string, string>;
  /** JSON, sent byte for byte. */
  body: Buffer;
  /** From the name lookup to the last byte. */
  timeoutMs: number;
  /** Counted after decompression. With 0, only the status is awaited. */
  maxResponseBytes: number;
}

export type OutboundResult =
  /** `body` is undefined when the response was longer than allowed. */
  | { outcome: 'answered'; status: number; body: Buffer | undefined }
  | { outcome: 'blocked'; reason: string }
  | { outcome: 'timeout' }
  /** `cause` can name addresses, so it is for the log only. */
  | { outcome: 'failed'; cause: unknown };

async function readResponse(
  response: Dispatcher.ResponseData,
  limit: number,
  signal: AbortSignal,
): Promise<Buffer | undefined> {
  const stream = decodedBody(response);
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of addAbortSignal(signal, stream) as AsyncIterable<Buffer>) {
    if ((size += chunk.length) > limit) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

async function exchange(
  outbound: Outbound,
  request: OutboundRequest,
  signal: AbortSignal,
): Promise<OutboundResult> {
  const url = new URL(request.url);
  checkUrl(outbound, request.url);
  const { origin, target } = await resolveTarget(outbound, url);
  signal.throwIfAborted();
  const client = new Client(origin, {
    connect: (_options, connected) =>
      void outbound.network.dial(target, signal).then(
        (socket) => connected(null, socket),
        (error: Error) => connected(error, null),
      ),
  });
  try {
    const response = await client.request({
      method: 'POST',
      path: url.pathname + url.search,
      headers: { ...request.headers, 'Content-Type': 'application/json' },
      body: request.body,
      signal,
    });
    // Closing the client fails a body that was left unread.
    response.body.on('error', () => {});
    const { maxResponseBytes: limit } = request;
    const body = limit > 0 ? await readResponse(response, limit, signal) : undefined;
    return { outcome: 'answered', status: response.statusCode, body };
  } finally {
    await client.destroy();
  }
}

/** Sends one POST, if the address policy allows it. Follows no redirect and never throws. */
export async function post(outbound: Outbound, request: OutboundRequest): Promise<OutboundResult> {
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), request.timeoutMs);
  try {
    // A name lookup cannot be cancelled, so the deadline races it.
    return await Promise.race([
      once(deadline.signal, 'abort').then(() => ({ outcome: 'timeout' }) as const),
      exchange(outbound, request, deadline.signal),
    ]);
  } catch (cause) {
    if (cause instanceof BlockedError) return { outcome: 'blocked', reason: cause.message };
    return deadline.signal.aborted ? { outcome: 'timeout' } : { outcome: 'failed', cause };
  } finally {
    clearTimeout(timer);
  }
}
