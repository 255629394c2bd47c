// What is sent to Qdrant, recorded by a stub. The contract suite checks results, on a real server.
import assert from 'node:assert/strict';
import { text } from 'node:stream/consumers';
import { openQdrantIndex } from '#dist/adapters/search-index/qdrant/qdrant-index.js';
import { describeError, OutageError } from '#dist/common/errors.js';
import { batch, doc, newScope } from './contracts/search-index-support.js';
import { serveOnLoopback } from './support/loopback.js';

/** A server that is empty at first, and keeps only the marker. */
async function withStub(version, use, marker?) {
  const writes = [];
  let hasVectors = false;
  function answer(method, url, body) {
    const path = url.pathname.replace(/^\/collections\/[^/]+/, '');
    if (url.pathname === '/') return { version };
    if (path === '/exists') return { result: { exists: true } };
    if (method === 'GET') return { result: { collections: [], payload_schema: {} } };
    if (method === 'POST' && path === '/points') return { result: marker ?? [] };
    writes.push({ path, ...Object.fromEntries(url.searchParams) });
    hasVectors ||= path.startsWith('/vectors');
    if (body.update_mode) marker = body.points;
    else if (body.points && !hasVectors) return { status: { error: 'Not existing vector name' } };
    return { result: { status: 'completed' } };
  }
  const { origin, close } = await serveOnLoopback(async (request, response) => {
    const body = JSON.parse((await text(request)) || '{}');
    const answered = answer(request.method, new URL(request.url, origin), body);
    response.writeHead(answered.status ? 400 : 200).end(JSON.stringify(answered));
  });
  await use(openQdrantIndex({ url: origin, installationId: 'test' }), writes).finally(close);
}

const firstBatch = () => batch(0, 2, [doc(1, 'fig', { vectors: [new Float32Array([1, 0])] })]);

describe('requests to Qdrant', () => {
  it('wait for every write, in one order on all replicas', () =>
    withStub('1.18.0', async (index, writes) => {
      const scope = newScope();
      await index.apply(scope, firstBatch());
      await index.remove(scope, [1]);
      await index.drop(scope);
      assert.deepEqual(
        new Set(writes.map(({ path }) => path.replace(/^(\/vectors)\/.*/, '$1'))),
        new Set(['/index', '/points', '/vectors', '/points/delete', '/points/payload']),
      );
      assert.deepEqual(
        writes.filter(({ wait, ordering }) => wait !== 'true' || ordering !== 'strong'),
        [],
      );
    }));

  it('replace the points that an earlier release wrote', () =>
    withStub(
      '1.18.0',
      async (index, writes) => {
        const scope = newScope();
        assert.equal(await index.position(scope), 0);
        await index.apply(scope, batch(7, 9, [doc(8, 'fig')]));
        assert.deepEqual(writes, []);
        await index.apply(scope, firstBatch());
        assert.equal(writes[0].path, '/points/delete');
        assert.equal(writes.at(-1).path, '/points/payload');
      },
      [{ payload: { position: 7, epoch: 'earlier' } }],
    ));

  it('pass the check on a recent server', async () => {
    for (const version of ['1.18.0', '1.19.1-dev', '1.100.0', '2.0.0']) {
      await withStub(version, (index) => assert.doesNotReject(index.check()));
    }
  });

  it('name a server that is too old, and write nothing to it', async () => {
    for (const version of ['1.17.1', '1.9.7', undefined]) {
      await withStub(version, async (index, writes) => {
        const isExplained = (error) =>
          error instanceof OutageError &&
          new RegExp(`1.18 or later.* ${version ?? 'unknown'}$`).test(describeError(error));
        await assert.rejects(index.check(), isExplained);
        await assert.rejects(index.apply(newScope(), firstBatch()), isExplained);
        assert.deepEqual(writes, []);
      });
    }
  });

  it("bring no connection pool that this Node's fetch might reject", async () => {
    const { fetch } = globalThis;
    const dispatchers = [];
    globalThis.fetch = (url, init) => (dispatchers.push(init.dispatcher), fetch(url, init));
    await withStub('1.18.0', (index) => index.check()).finally(() => (globalThis.fetch = fetch));
    assert.deepEqual(new Set(dispatchers), new Set([undefined]));
  });
});
