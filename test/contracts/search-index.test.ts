import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import {
  copyFileSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { serialize } from 'node:v8';
import { crc32 } from 'node:zlib';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { QdrantClient } from '@qdrant/js-client-rest';
import { openEmbeddedIndex } from '#dist/adapters/search-index/embedded/embedded-index.js';
import { collectionName } from '#dist/adapters/search-index/qdrant/collection.js';
import { openQdrantIndex } from '#dist/adapters/search-index/qdrant/qdrant-index.js';
import { searchIndexContract } from './search-index-contract.js';
import {
  assertLikeNaiveSearch,
  batch,
  doc,
  newScope,
  query,
  range,
  stored,
  unit,
} from './search-index-support.js';

async function until(condition) {
  while (!(await condition())) await nextTurn();
}

describe('embedded search index', () => {
  let folder;
  beforeEach(() => (folder = mkdtempSync(join(tmpdir(), 'stowage-index-'))));
  afterEach(() => rmSync(folder, { recursive: true, force: true }));

  const open = (options) => openEmbeddedIndex(folder, options);
  const snapshots = () =>
    readdirSync(folder)
      .filter((name) => name.endsWith('.index'))
      .map((name) => join(folder, name));
  async function session(work) {
    const index = open();
    return work(index).finally(() => index.close());
  }
  const save = (scope) => session((index) => index.apply(scope, batch(0, 7, [doc(1, 'fig')])));
  const savedPosition = (scope) => session((index) => index.position(scope));

  describe('contract', () => {
    async function lose(index) {
      await index.close();
      rmSync(folder, { recursive: true });
      return open();
    }
    searchIndexContract({ open, lose, runs: 200 });
  });

  it('searches many segments exactly, before and after a restart and compaction', async () => {
    const scope = newScope();
    let documents = range(20_000).map((n) =>
      doc(n, `w${n % 7} w${n % 11} w${n % 501}`, {
        vectors: [unit(Math.sin(n), Math.cos(n * 3), Math.sin(n * 7))],
        duplicateKey: `key ${n % 15_000}`,
        tags: [`half ${n % 2}`, `few ${n % 300}`],
      }),
    );
    async function verify(index) {
      for (const tags of [[], ['half 1'], ['few 5']]) {
        const asked = query('w3 w400', { filter: { tags }, limit: 50 });
        assertLikeNaiveSearch(await index.candidates(scope, asked), documents, asked);
      }
      assert.equal((await stored(index, scope)).length, documents.length);
    }
    async function keepOnly(index, kept) {
      await index.remove(
        scope,
        range(20_000).filter((revision) => !kept(revision)),
      );
      documents = documents.filter(({ revision }) => kept(revision));
      await verify(index);
    }
    await session(async (index) => {
      await index.apply(scope, batch(0, 10_000, documents.slice(0, 10_000)));
      for (let after = 10_000; after < 20_000; after += 250) {
        await index.apply(scope, batch(after, after + 250, documents.slice(after, after + 250)));
      }
      await keepOnly(index, (revision) => revision % 10 !== 0);
    });
    const { size } = statSync(snapshots()[0]);
    await session(async (index) => {
      assert.equal(await index.position(scope), 20_000);
      await verify(index);
      await keepOnly(index, (revision) => revision % 7 === 3);
    });
    assert.ok(statSync(snapshots()[0]).size < size / 3);
  });

  it('reads a torn or damaged snapshot as position 0', async () => {
    const scope = newScope();
    await save(scope);
    const [path] = snapshots();
    const whole = readFileSync(path);
    for (let at = 0; at < whole.length; at += 7) {
      for (const bytes of [whole.subarray(0, at), whole.with(at, whole[at] ^ 0x41)]) {
        writeFileSync(path, bytes);
        assert.equal(await savedPosition(scope), 0);
      }
    }
    writeFileSync(path, whole);
    assert.equal(await savedPosition(scope), 7);
  });

  it('deletes a snapshot with the terms of an earlier release', async () => {
    const scope = newScope();
    await save(scope);
    const [path] = snapshots();
    const header = serialize({ version: 2, name: basename(path), position: 7, segments: 0 });
    const prefix = Buffer.from(Uint32Array.of(header.length, crc32(header)).buffer);
    writeFileSync(path, Buffer.concat([prefix, header]));
    assert.equal(await savedPosition(scope), 0);
    assert.deepEqual(snapshots(), []);
  });

  it("reads another container's snapshot as position 0", async () => {
    const scope = newScope();
    await save(scope);
    const [own] = snapshots();
    await save(newScope());
    copyFileSync(
      snapshots().find((path) => path !== own),
      own,
    );
    assert.equal(await savedPosition(scope), 0);
  });

  it('writes snapshots while it runs, and none of a dropped scope', async () => {
    const [index, scope] = [open({ sweepMs: 1 }), newScope()];
    await index.apply(scope, batch(0, 7, [doc(1, 'fig')]));
    await until(() => snapshots().length === 1);
    assert.equal(await savedPosition(scope), 7);
    await index.apply(scope, batch(7, 8, [doc(2, 'fig')]));
    await until(
      () => readdirSync(folder).length > 1 || savedPosition(scope).then((at) => at === 8),
    );
    await index.drop(scope);
    await index.close();
    assert.deepEqual(readdirSync(folder), []);
  });

  for (const [reason, options] of Object.entries({
    idle: { idleMs: 0 },
    'over its memory budget': { maxBytes: 0 },
  })) {
    it(`evicts containers when ${reason}, and loses nothing`, async () => {
      const index = open({ sweepMs: 1, ...options });
      const scopes = range(20).map(() => newScope());
      for (const revision of range(10)) {
        for (const scope of scopes) {
          await index.apply(scope, batch(revision - 1, revision, [doc(revision, 'fig')]));
          await nextTurn();
        }
      }
      for (const scope of scopes) assert.deepEqual(await stored(index, scope), range(10));
      // Each of these is saved by a later sweep, so one whole sweep has passed in the end.
      for (const extra of range(3)) {
        await index.apply(newScope(), batch(0, 1, [doc(1, 'fig')]));
        await until(() => snapshots().length === scopes.length + extra);
      }
      // Only a container that has left memory notices that its snapshot is gone.
      for (const path of snapshots()) rmSync(path);
      assert.equal(await index.position(scopes[0]), 0);
      await index.close();
    });
  }

  it('keeps serving, and reports it, when a snapshot cannot be written', async () => {
    const errors = [];
    const blocked = join(folder, 'file');
    writeFileSync(blocked, '');
    const index = openEmbeddedIndex(blocked, {
      sweepMs: 1,
      idleMs: 0,
      onError: (error) => errors.push(error),
    });
    const scope = newScope();
    await index.apply(scope, batch(0, 1, [doc(1, 'fig')]));
    await until(() => errors.length > 1);
    assert.deepEqual(await stored(index, scope), [1]);
    await assert.rejects(index.check());
    await index.close();
  });
});

describe('Qdrant search index', () => {
  it('opens without a server, and gives up on one that never answers', async () => {
    const silent = createServer().listen(0, '127.0.0.1');
    await once(silent, 'listening');
    const url = `http://127.0.0.1:${silent.address().port}`;
    const index = openQdrantIndex({ url, installationId: 'test', timeoutMs: 50 });
    const isOutage = ({ code, cause }) =>
      code === 'INDEX_UNAVAILABLE' && /Qdrant/.test(cause.message);
    await assert.rejects(index.check(), isOutage);
    await assert.rejects(index.position(newScope()), isOutage);
    await assert.rejects(index.apply(newScope(), batch(0, 1, [])), isOutage);
    await assert.rejects(index.candidates(newScope(), query('fig')), isOutage);
    silent.close();
  });

  const { QDRANT_URL: url, QDRANT_API_KEY: apiKey } = process.env;
  (url ? describe : describe.skip)('contract, on the server at QDRANT_URL', () => {
    const installationId = randomUUID();
    const open = () => openQdrantIndex({ url, apiKey, installationId, timeoutMs: 60_000 });
    let client;
    before(() => (client = new QdrantClient({ url, apiKey })));
    after(async () => {
      for (const { name } of (await client.getCollections()).collections) {
        if (name.includes(installationId)) await client.deleteCollection(name);
      }
    });
    async function lose(index, { model }) {
      await client.deleteCollection(collectionName(installationId, model));
      return index;
    }
    searchIndexContract({ open, lose, runs: 10 });

    it('shares its position with other processes, and stores no text', async () => {
      const scope = newScope('inspected');
      const labels = { source: 'zorblat', tags: ['zorblat'], duplicateKey: 'zorblat' };
      await open().apply(scope, batch(0, 3, [doc(1, 'zorblat', labels)]));
      assert.equal(await open().position(scope), 3);
      const { points } = await client.scroll(collectionName(installationId, scope.model));
      assert.equal(points.length, 2);
      assert.doesNotMatch(JSON.stringify(points), /zorblat/);
    });

    it('finds vectors under any filter after the server has optimised them', async () => {
      const [index, scope] = [open(), newScope('optimised')];
      const name = collectionName(installationId, scope.model);
      const documents = range(400).map((n) =>
        doc(n, '', { vectors: [unit(...range(64).map((at) => Math.sin(n * at)))], createdAt: n }),
      );
      await index.apply(scope, batch(0, 400, documents));
      await client.updateCollection(name, {
        optimizers_config: { indexing_threshold: 1 },
        hnsw_config: { full_scan_threshold: 10 },
      });
      await until(async () => (await client.getCollection(name)).status === 'green');
      for (const filter of [{}, { before: 200 }, { after: 200 }]) {
        const asked = query('', { vector: documents[0].vectors[0], filter });
        assertLikeNaiveSearch(await index.candidates(scope, asked), documents, asked);
      }
    });

    it('takes a batch of more than 32 MB', async () => {
      const [index, scope] = [open(), newScope('wide')];
      const vector = unit(...range(8192).map(() => -1));
      const vectors = range(850).map(() => vector);
      await index.apply(scope, batch(0, 1, [doc(1, 'fig', { vectors })]));
      assert.deepEqual([await index.position(scope), await stored(index, scope)], [1, [1]]);
    });
  });
});
