import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { EventSourceParserStream } from 'eventsource-parser/stream';
import { Webhook } from 'standardwebhooks';
import { createClient, followEvents } from '#dist/client/index.js';
import { changeContainer } from '#dist/domain/core/containers/change.js';
import { emitEvent } from '#dist/domain/core/events/event-log.js';
import { hostedAgents } from './agent-host.js';
import { Person } from './people.js';
import { until } from './until.js';

const COUNTS = { added: 0, changed: 0, renamed: 0, removed: 0, failed: 0 };

/** The event of a source's run. Its `added` numbers it. */
export function syncEvent(added, scope?) {
  const run = { sourceId: 'src_test', workflowId: null, status: 'completed', errorCode: null };
  return { type: 'source.synced', scope, data: { ...run, ...COUNTS, added } };
}

/** Emits numbered events from this process, as another worker would. */
export function emit(container, numbers, scope?) {
  return container.server.withStore((store) =>
    changeContainer(store, container.id, async (change) => {
      for (const number of numbers) await emitEvent(change, syncEvent(number, scope));
    }),
  );
}

export const upTo = (count) => Array.from({ length: count }, (_, number) => number);

/** A webhook with its receiver, which answers with what `answer` resolves to. */
export async function newWebhook(container, settings = {}) {
  const path = randomUUID();
  const admin = () => new Person(container.server, { key: container.key });
  const base = `/containers/${container.id}/webhooks`;
  const url = `https://shelf.example/${path}`;
  const made = await admin().data('POST', base, { url, ...settings });
  const hook = {
    ...made,
    requests: [],
    answer: (_event): number | Promise<number> => 200,
    call: (method, below = '', body?) => admin().data(method, `${base}/${made.id}${below}`, body),
    current: async () => (await admin().get(base)).find(({ id }) => id === made.id),
    deliveries: async (query = '') =>
      (await hook.call('GET', `/deliveries?limit=100${query}`)).deliveries,
    /** Each request so far, as the Standard Webhooks library verifies it. */
    events: (secret = made.secret) =>
      hook.requests.map(({ raw, headers }) => new Webhook(secret).verify(raw, headers)),
    received: (count) => until(`${count} requests arrive`, () => hook.requests.length >= count),
  };
  hostedAgents.set(path, async (request) => {
    hook.requests.push(request);
    return [await hook.answer(JSON.parse(request.raw)), {}];
  });
  return hook;
}

/** A stream as it comes over the wire. */
export async function openStream(container, query = '', headers = {}) {
  const response = await fetch(`${container.url}/events${query}`, {
    headers: { 'x-api-key': container.key, ...headers },
  });
  assert.equal(response.status, 200);
  assert.match(response.headers.get('content-type'), /^text\/event-stream/);
  const reader = response.body
    .pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream())
    .getReader();
  const stream = {
    lastEventId: undefined,
    close: () => reader.cancel(),
    /** Undefined once the server has ended it. */
    async next() {
      const { value } = await reader.read();
      if (!value) return undefined;
      const message = JSON.parse(value.data);
      assert.deepEqual([value.event, value.id], [message.type, message.id]);
      stream.lastEventId = value.id ?? stream.lastEventId;
      return message;
    },
    /** The messages up to the first that passes the test, without heartbeats. */
    async through(isLast) {
      const messages = [];
      for (;;) {
        const message = await stream.next();
        assert.ok(message, 'The stream has ended');
        if (message.type === 'stream.position') continue;
        messages.push(message);
        if (isLast(message)) return messages;
      }
    },
  };
  return stream;
}

export const workflowIdsOf = (events) => events.map(({ data }) => data.workflowId).sort();

/** Collects the ends of workflows with the client, which connects again by itself. */
export async function follow(container) {
  const client = createClient({ url: container.server.url, key: container.key });
  const closing = new AbortController();
  const request = { containerId: container.id, types: ['workflow.completed', 'workflow.failed'] };
  const messages = followEvents(client, request, { signal: closing.signal });
  await messages.next();
  const events = [];
  const reading = (async () => {
    for await (const message of messages) {
      if (message.type !== 'stream.position') events.push(message);
    }
  })();
  function close() {
    closing.abort();
    return reading;
  }
  return { events, close };
}
