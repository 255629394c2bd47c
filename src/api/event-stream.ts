// Serves a container's events as server-sent events.
import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import type { Logger } from 'pino';
import { StowageError } from '../common/errors.js';
import { withTimeout } from '../common/time.js';
import { EVENT_ENDPOINTS, type StreamMessage } from '../contract/events.js';
import type { Store } from '../domain/core/containers/store.js';
import { identifyCaller, type Caller } from '../domain/teams/access/caller.js';
import { createPositions } from '../tools/container/event-positions.js';
import { followEvents } from '../tools/container/events.js';
import { CONTAINER_GUARDS, restCall } from '../tools/container/rest.js';
import type { Policy } from '../tools/gate/call.js';
import { isOffered, passGate, type GateDependencies } from '../tools/gate/gate.js';
import type { OperationRequest } from '../tools/operations/operation.js';
import { readArguments } from '../tools/operations/run-operation.js';
import { httpHandler, type Handlers } from './mount.js';
import { LONGEST_STALL } from './request-memory.js';

/** In one process. A reader is a credential in one scope. */
const MAX_STREAMS = { server: 1000, container: 200, reader: 20 };

const POLICY: Policy = {
  name: 'stream_events',
  permission: 'viewer',
  credits: 0,
  honoursScope: true,
  worksDespite: ['pause'],
};

const HEADERS = {
  'Content-Type': 'text/event-stream',
  'Cache-Control': 'no-store, no-transform',
  // Otherwise nginx holds messages back until its buffer is full.
  'X-Accel-Buffering': 'no',
};

export interface EventStreamDependencies extends GateDependencies {
  store: Store;
  installation: { signingSecret: string };
  log: Logger;
  /** Aborts when the server begins to stop. */
  draining: AbortSignal;
}

type OpenStream = Record<keyof typeof MAX_STREAMS, string> & { end(): void };

function format(message: StreamMessage): string {
  const id = 'id' in message ? `id: ${message.id}\n` : '';
  return `${id}event: ${message.type}\ndata: ${JSON.stringify(message)}\n\n`;
}

/** Writes only as fast as the reader reads, and gives up on one that has stopped. */
async function send(
  response: ServerResponse,
  messages: AsyncIterable<StreamMessage>,
  signal: AbortSignal,
): Promise<void> {
  for await (const message of messages) {
    if (signal.aborted) return;
    if (response.write(format(message))) continue;
    await withTimeout(LONGEST_STALL, once(response, 'drain', { signal }));
  }
}

/** The caller as of now. It makes the checks of a new call, without counting as one. */
async function reauthorize(
  store: Store,
  before: Caller,
  request: OperationRequest,
): Promise<Caller> {
  const credential = before.principal.kind === 'session' ? 'cookie' : 'header';
  const principal = await request.authenticate({ credentials: [credential] });
  const caller = principal && {
    ...(await identifyCaller(store.db, principal, before.container.id)),
    scope: before.scope,
  };
  if (caller && isOffered(restCall(caller, request), POLICY)) return caller;
  throw new StowageError('FORBIDDEN', 'The access of this stream has ended');
}

export function eventStreamHandlers(
  dependencies: EventStreamDependencies,
): Handlers<typeof EVENT_ENDPOINTS> {
  const { store, log, draining } = dependencies;
  const source = { store, positions: createPositions(dependencies.installation.signingSecret) };
  const streams = new Set<OpenStream>();
  draining.addEventListener('abort', () => streams.forEach((stream) => stream.end()));

  function admit(stream: OpenStream): void {
    if (draining.aborted) {
      throw new StowageError('UNAVAILABLE', 'Stowage is stopping', { retryAfterSeconds: 1 });
    }
    for (const [kind, most] of Object.entries(MAX_STREAMS) as [
      keyof typeof MAX_STREAMS,
      number,
    ][]) {
      if ([...streams].filter((other) => other[kind] === stream[kind]).length < most) continue;
      const whose = kind === 'reader' ? 'credential' : kind;
      const message = `This ${whose} has ${most} event streams open, which is the limit`;
      throw new StowageError('RATE_LIMITED', message, { retryAfterSeconds: 10 });
    }
    streams.add(stream);
  }

  return {
    streamEvents: httpHandler<typeof EVENT_ENDPOINTS.streamEvents, Caller>({
      ...CONTAINER_GUARDS,
      async respond(context, caller, request) {
        // A browser that reconnects sends the first URL again, so the header is the newer.
        const after = context.get('last-event-id') || context.query.after;
        const readInput = async (): Promise<typeof context.query> => ({ ...context.query, after });
        const options = await passGate(dependencies, restCall(caller, request), POLICY, () =>
          readArguments(EVENT_ENDPOINTS.streamEvents, { ...request, readInput }),
        );
        const { res: response } = context;
        const ending = new AbortController();
        const stream: OpenStream = {
          server: '',
          container: caller.container.id,
          reader: JSON.stringify([caller.principal.credentialId, caller.scope]),
          end: () => ending.abort(),
        };
        admit(stream);
        response.once('close', () => stream.end());
        if (response.closed || context.method === 'HEAD') stream.end();

        const current = (): Promise<Caller> => reauthorize(store, caller, request);
        context.respond = false;
        // The headers go out with the first message, so whoever has them has a position too.
        context.status = 200;
        context.set(HEADERS);
        // However it ends, the reader connects again, and is then told of any refusal.
        void send(response, followEvents(source, current, options, ending.signal), ending.signal)
          .catch((err: unknown) => log.debug({ err }, 'An event stream was ended'))
          .finally(() => {
            streams.delete(stream);
            if (response.writableNeedDrain) response.destroy();
            else response.end();
          });
      },
    }),
  };
}
