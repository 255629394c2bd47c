// What every kind of source promises, each against a real server.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { renameSync, rmSync, truncateSync } from 'node:fs';
import { request as httpRequest } from 'node:http';
import { join } from 'node:path';
import { DeleteObjectCommand, PutObjectCommand } from '@aws-sdk/client-s3';
import pLimit from 'p-limit';
import { createS3Client } from '#dist/adapters/bytes/s3-client.js';
import {
  answer,
  sitemap,
  sitemapIndex,
  startGit,
  startSite,
  temporaryFolder,
  writeFiles,
} from '../sources/servers.js';
import { pathsOf, sourceOf, stubNetwork } from '../sources/support.js';
import { servers } from '../support/cluster.js';
import { serveOnLoopback } from '../support/loopback.js';

const HOST = 'https://source.example';
const FILES = { 'guide/Café & 100% + more.txt': 'Second', 'a.txt': 'First', 'guide/b.md': 'Third' };

const contextOf = ({ origin }) => stubNetwork({ 'source.example': origin });

/**
 * `start` gives a `definition` and its `context`, and functions that `write` files, take the server
 * down, make it fail halfway through a listing, and `close` it. If the rest can still be listed,
 * `failHalfway` returns the paths that cannot.
 */
function sourceContract(start, { files = FILES as Record<string, string> } = {}) {
  const paths = Object.keys(files).toSorted();
  const isSingle = paths.length === 1;
  let server, source, first;

  beforeEach(async () => {
    server = await start();
    await server.write(files);
    source = sourceOf(server.definition, server.context);
    first = await source.list();
  });
  afterEach(() => server.close());

  it('lists each item, and reads it elsewhere with the listed version', async () => {
    assert.deepEqual([first.paths, first.failed, first.end.outcome], [paths, [], 'complete']);
    const items = [...first.items.values()];
    assert.deepEqual(
      (await source.readAll(items)).map(({ text, version }) => [text, version]),
      items.map(({ path, version }) => [files[path], version]),
    );
    const small = sourceOf(server.definition, { ...server.context, maxItemBytes: 3 });
    await assert.rejects(small.read(items[0]), { code: 'SOURCE_LIMIT' });
  });

  it('changes the version of an edited item, and of no other', async () => {
    await server.write({ 'a.txt': 'Edited' });
    // A read between two listings gives a version that matches its bytes.
    const early = await source.read(first.items.get('a.txt'));
    const { items } = await source.list(first);
    const changed = paths.filter(
      (path) => items.get(path).version !== first.items.get(path).version,
    );
    assert.deepEqual(changed, ['a.txt']);
    assert.equal(
      early.version,
      (early.text === 'Edited' ? items : first.items).get('a.txt').version,
    );
    assert.equal((await source.read(items.get('a.txt'))).text, 'Edited');
  });

  it('is incomplete while the source is down, and fails its reads', async () => {
    server.goDown();
    const { end } = await source.list(first);
    assert.equal(end.outcome, 'incomplete');
    assert.match(end.code, /^SOURCE_(UNAVAILABLE|NOT_FOUND)$/);
    await assert.rejects(source.read(first.items.get('a.txt')), { code: end.code });
  });

  it('does not take what it failed to list for gone', async () => {
    const unknown = await server.failHalfway();
    const { end, failed } = await source.list(first);
    if (unknown) assert.deepEqual(pathsOf(failed), unknown);
    else assert.equal(end.outcome, 'incomplete');
  });

  if (isSingle) return;

  it('leaves out what was removed, is hidden or is excluded', async () => {
    await server.write({ 'a.txt': undefined, '.secret/c.txt': 'Hidden', 'drafts/d.txt': 'Draft' });
    const { definition, context } = server;
    const settings = { ...definition.settings, include: ['*.txt'], exclude: ['drafts/'] };
    const { paths: listed, end } = await sourceOf({ ...definition, settings }, context).list();
    const visible = listed.filter((path) => !path.startsWith('_secret/'));
    assert.deepEqual([visible, end.outcome], [['guide/Café & 100% + more.txt'], 'complete']);
  });
}

async function startWeb(kind, url) {
  const site = await startSite();
  const files = {};
  const encode = (path) => `/${path.split('/').map(encodeURIComponent).join('/')}`;
  return {
    definition: { kind, settings: { url, ...(kind === 'site' && { requestsPerSecond: 50 }) } },
    context: contextOf(site),
    write(changes) {
      const present = Object.entries(Object.assign(files, changes)).filter(([, text]) => text);
      const urls = present.map(([path]) => HOST + encode(path));
      site.routes = {
        ...Object.fromEntries(present.map(([path, text]) => [encode(path), text])),
        '/sitemap.xml': sitemapIndex([`${HOST}/one.xml`, `${HOST}/two.xml`]),
        '/one.xml': sitemap(urls.slice(0, 1)),
        '/two.xml': sitemap(urls.slice(1)),
      };
    },
    goDown: () => (site.routes = { '*': answer(503) }),
    failHalfway() {
      site.routes['/two.xml'] = site.routes['/two.xml'].replace(/<\/url>.*/, '</url>');
      site.routes['/a.txt'] = (response) =>
        response.writeHead(200, { 'content-length': 99 }).write('Fi', () => response.destroy());
    },
    close: site.close,
  };
}

describe('a url source', () => {
  sourceContract(() => startWeb('url', `${HOST}/a.txt`), { files: { 'a.txt': 'First' } });
});

describe('a site source', () => {
  sourceContract(() => startWeb('site', `${HOST}/sitemap.xml`));
});

for (const isPartial of [false, true]) {
  describe(`a git source whose server sends ${isPartial ? 'single files' : 'whole commits'}`, () => {
    sourceContract(async () => {
      const server = await startGit({ isPartial });
      const write = (files) =>
        server.commit({
          'outside.txt': randomUUID(),
          ...Object.fromEntries(Object.entries(files).map(([path, it]) => [`docs/${path}`, it])),
        });
      return {
        definition: { kind: 'git', settings: { url: `${HOST}/repo`, folder: 'docs' } },
        context: contextOf(server),
        write,
        goDown: () => (server.intercept = answer(503)),
        failHalfway() {
          write({});
          server.damage = (body) => body.subarray(0, body.length / 2);
        },
        close: server.close,
      };
    });
  });
}

describe('a folder source', () => {
  sourceContract(async () => {
    const root = temporaryFolder();
    const path = join(root, 'docs');
    return {
      definition: { kind: 'folder', settings: { path } },
      context: { roots: [root] },
      write: (files) => writeFiles(path, files),
      goDown: () => renameSync(path, join(root, 'unmounted')),
      failHalfway() {
        // An unreadable folder would not stop a test that runs as root. Rules too large to read do.
        writeFiles(path, { 'guide/.gitignore': '' });
        truncateSync(join(path, 'guide/.gitignore'), 2 ** 32);
        return ['guide'];
      },
      close: () => rmSync(root, { recursive: true }),
    };
  });
});

if (servers.s3) {
  describe('an s3 source', () => {
    const { S3_BUCKET: Bucket, AWS_ENDPOINT_URL_S3: endpoint, ...keys } = servers.s3.settings;
    const credentials = {
      accessKeyId: keys.AWS_ACCESS_KEY_ID,
      secretAccessKey: keys.AWS_SECRET_ACCESS_KEY,
    };

    async function startS3() {
      const s3 = createS3Client({ endpoint, credentials: { ...credentials } });
      const prefix = `sources/${randomUUID()}`;
      let failing = /^$/;
      const proxy = await serveOnLoopback((request, response) => {
        const { url, headers } = request;
        if (failing.test(url)) return answer(503)(response);
        return httpRequest(endpoint, { path: url, headers }, (reply) =>
          reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
        ).end();
      });
      const write = (files) =>
        pLimit(16).map(Object.entries<string>(files), ([path, Body]) => {
          const object = { Bucket, Key: `${prefix}/${path}` };
          return Body
            ? s3.send(new PutObjectCommand({ ...object, Body }))
            : s3.send(new DeleteObjectCommand(object));
        });
      return {
        definition: {
          kind: 's3',
          settings: { bucket: Bucket, prefix, endpoint: HOST },
          credentials,
        },
        context: contextOf(proxy),
        write,
        goDown: () => (failing = /./),
        async failHalfway() {
          await write(
            Object.fromEntries(Array.from({ length: 1000 }, (_, at) => [`n/${at}`, 'x'])),
          );
          failing = /continuation-token/;
        },
        recover: () => (failing = /^$/),
        close: () => proxy.close().finally(() => s3.destroy()),
      };
    }

    sourceContract(startS3);

    it('resumes after a page, and names a wrong key', async () => {
      const server = await startS3();
      await server.failHalfway();
      await server.write({ 'z.txt': 'Last' });
      server.recover();
      const source = sourceOf(server.definition, server.context);
      const { items, cursor } = await source.list(undefined, { stopsAtCursor: true });
      const rest = await source.list(undefined, { cursor });
      assert.deepEqual([items.size, rest.paths, rest.end.outcome], [1000, ['z.txt'], 'complete']);
      const wrong = { ...server.definition, credentials: { ...credentials, secretAccessKey: 'x' } };
      assert.equal((await sourceOf(wrong, server.context).list()).end.code, 'SOURCE_REFUSED');
      await server.close();
    });
  });
}
