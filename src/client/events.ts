import { createParser } from 'eventsource-parser';
import type { StreamMessage } from '../contract/events.js';
import { ApiError } from './api-error.js';
import type { Client, RequestFor } from './methods.js';
import { sleep } from './retries.js';

/** The server says something every 15 s, so a connection that is silent for this long is dead. */
const LONGEST_SILENCE_MS = 45_000;
const RETRY_SECONDS = { first: 0.25, longest: 15 };

export interface FollowOptions {
  /** Ends the iteration. */
  signal?: AbortSignal;
  /** Told each time the connection is lost, or cannot be made again. */
  onRetry?: (cause: unknown) => void;
}

async function* readMessages(response: Response): AsyncGenerator<StreamMessage> {
  const reader = response.body!.pipeThrough(new TextDecoderStream()).getReader();
  const cancel = (): Promise<void> => reader.cancel().catch(() => undefined);
  const parsed: StreamMessage[] = [];
  const parser = createParser({
    onEvent: ({ data }) => parsed.push(JSON.parse(data) as StreamMessage),
  });
  try {
    for (;;) {
      const timer = setTimeout(() => void cancel(), LONGEST_SILENCE_MS);
      const { done, value } = await reader.read().finally(() => clearTimeout(timer));
      if (done) return;
      parser.feed(value);
      yield* parsed.splice(0);
    }
  } finally {
    await cancel();
  }
}

function isRefusal(error: unknown): boolean {
  return (
    error instanceof ApiError && error.status >= 400 && error.status < 500 && error.status !== 429
  );
}

/**
 * Yields a container's events, and connects again from the last one whenever the stream ends. It
 * throws if the first connection fails, or once the server refuses, as after a key is revoked.
 */
export async function* followEvents(
  client: Pick<Client, 'streamEvents'>,
  request: RequestFor<'streamEvents'>,
  { signal, onRetry }: FollowOptions = {},
): AsyncGenerator<StreamMessage, void> {
  let { after } = request;
  let [hasConnected, delay] = [false, RETRY_SECONDS.first];
  while (!signal?.aborted) {
    let cause: unknown = new Error('The stream has ended');
    try {
      const response = await client.streamEvents({ ...request, after }, { signal, retries: 0 });
      hasConnected = true;
      for await (const message of readMessages(response)) {
        if ('id' in message) after = message.id;
        delay = RETRY_SECONDS.first;
        yield message;
      }
    } catch (error) {
      if (signal?.aborted) return;
      if (!hasConnected || isRefusal(error)) throw error;
      cause = error;
    }
    onRetry?.(cause);
    const asked = cause instanceof ApiError ? cause.retryAfterSeconds : undefined;
    // At random, so that the readers of a server that restarts do not all return at once.
    await sleep((asked ?? delay) * (1 + Math.random()), signal);
    delay = Math.min(2 * delay, RETRY_SECONDS.longest);
  }
}
