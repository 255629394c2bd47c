import assert from 'node:assert/strict';
import { connect } from 'node:net';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { openSource } from '#dist/adapters/sources/open-source.js';
import { sourceDefinition } from '#dist/contract/source-kinds.js';

/** Only ever handed to the stub dialer. */
const PUBLIC = '198.20.0.1';

/**
 * A resolver and a dialer that know only the test's own servers. A name in `servers` looks public
 * and leads to that origin on loopback; one in `addresses` resolves to those.
 */
export function stubNetwork(servers: Record<string, string>, addresses = {}) {
  const dialled = [];
  const network = {
    resolve: async (hostname) => addresses[hostname] ?? (servers[hostname] ? [PUBLIC] : []),
    async dial(target) {
      dialled.push(target);
      const socket = connect(Number(new URL(servers[target.hostname]).port), '127.0.0.1');
      await once(socket, 'connect');
      return socket;
    },
  };
  const policy = { ownHost: 'stowage.example', deniedHosts: ['denied.example'] };
  return { dialled, addresses, outbound: { policy, overrides: new Map(), network } };
}

/** Each use opens the source anew, as an activity on another machine would. */
export function sourceOf(definition, context) {
  async function use(work) {
    const source = await openSource(sourceDefinition.parse(definition), {
      roots: [],
      maxItemBytes: 100_000,
      containerId: 'c_1',
      signal: new AbortController().signal,
      ...context,
    });
    return work(source).finally(() => source.close());
  }

  /** `previous` is an earlier result of this. With `stopsAtCursor`, it ends as if killed there. */
  const list = (previous?, { cursor, stopsAtCursor }: { cursor?; stopsAtCursor? } = {}) =>
    use(async (source) => {
      const all = { items: new Map(), failed: [], skipped: [], end: undefined, cursor: undefined };
      const request = { known: previous?.items, revision: previous?.end?.revision, cursor };
      for await (const page of source.list(request)) {
        assert.equal(all.end, undefined, 'a page follows the end');
        for (const { content, ...item } of page.items) {
          assert.ok(!all.items.has(item.path), `${item.path} is listed twice`);
          if (content) assert.equal(content.version, item.version);
          all.items.set(item.path, item);
        }
        all.failed.push(...page.failed);
        all.skipped.push(...page.skipped);
        Object.assign(all, { end: page.end, cursor: page.cursor });
        if (stopsAtCursor && page.cursor) break;
      }
      return { ...all, paths: [...all.items.keys()].toSorted() };
    });

  const readAll = (items) =>
    use(async (source) => {
      await source.prefetch?.(items);
      return Promise.all(
        items.map(async (item) => {
          const { body, ...rest } = await source.read(item);
          return { ...rest, text: await text(body) };
        }),
      );
    });

  return { list, readAll, read: async (item) => (await readAll([item]))[0] };
}

export function pathsOf(problems) {
  return problems.map(({ path }) => path).toSorted();
}
