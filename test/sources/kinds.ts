// One real server for each kind of source, reached at `base`, which must lead to its `origin`.
//
// Each gives a `definition`, and functions that `write` files, take the server down, make it fail
// halfway through a listing, `recover` from either, and `close` it. If the rest can still be
// listed, `failHalfway` returns the paths that cannot.
import { randomUUID } from 'node:crypto';
import { existsSync, renameSync, rmSync, truncateSync } from 'node:fs';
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
} from './servers.js';
import { servers } from '../support/cluster.js';
import { serveOnLoopback } from '../support/loopback.js';

async function startWeb(kind, base, path) {
  const site = await startSite();
  const files = {};
  const encode = (path) => `/${path.split('/').map(encodeURIComponent).join('/')}`;
  return {
    definition: {
      kind,
      settings: { url: base + path, ...(kind === 'site' && { requestsPerSecond: 50 }) },
    },
    origin: site.origin,
    write(changes) {
      const present = Object.entries(Object.assign(files, changes)).filter(([, text]) => text);
      const urls = present.map(([path]) => base + encode(path));
      site.routes = {
        ...Object.fromEntries(present.map(([path, text]) => [encode(path), text])),
        '/sitemap.xml': sitemapIndex([`${base}/one.xml`, `${base}/two.xml`]),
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
    recover() {
      this.write({});
    },
    close: site.close,
  };
}

export const startUrlKind = (base) => startWeb('url', base, '/a.txt');
export const startSiteKind = (base) => startWeb('site', base, '/sitemap.xml');

export async function startGitKind(base, isPartial = true) {
  const server = await startGit({ isPartial });
  const write = (files) =>
    server.commit({
      'outside.txt': randomUUID(),
      ...Object.fromEntries(Object.entries(files).map(([path, it]) => [`docs/${path}`, it])),
    });
  return {
    definition: { kind: 'git', settings: { url: `${base}/repo`, folder: 'docs' } },
    origin: server.origin,
    write,
    goDown: () => (server.intercept = answer(503)),
    failHalfway() {
      write({});
      server.damage = (body) => body.subarray(0, body.length / 2);
    },
    recover: () => Object.assign(server, { intercept: undefined, damage: (body) => body }),
    close: server.close,
  };
}

export async function startFolderKind() {
  const root = temporaryFolder();
  const path = join(root, 'docs');
  return {
    definition: { kind: 'folder', settings: { path } },
    root,
    write: (files) => writeFiles(path, files),
    goDown: () => renameSync(path, join(root, 'unmounted')),
    failHalfway() {
      // An unreadable folder would not stop a test that runs as root. Rules too large to read do.
      writeFiles(path, { 'guide/.gitignore': '' });
      truncateSync(join(path, 'guide/.gitignore'), 2 ** 32);
      return ['guide'];
    },
    recover() {
      if (existsSync(path)) rmSync(join(path, 'guide/.gitignore'));
      else renameSync(join(root, 'unmounted'), path);
    },
    close: () => rmSync(root, { recursive: true }),
  };
}

/** Needs `servers.s3`. */
export async function startS3Kind(base) {
  const { S3_BUCKET: Bucket, AWS_ENDPOINT_URL_S3: endpoint, ...keys } = servers.s3.settings;
  const credentials = {
    accessKeyId: keys.AWS_ACCESS_KEY_ID,
    secretAccessKey: keys.AWS_SECRET_ACCESS_KEY,
  };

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
      settings: { bucket: Bucket, prefix, endpoint: base },
      credentials,
    },
    origin: proxy.origin,
    write,
    goDown: () => (failing = /./),
    async failHalfway() {
      await write(Object.fromEntries(Array.from({ length: 1000 }, (_, at) => [`n/${at}`, 'x'])));
      failing = /continuation-token/;
    },
    recover: () => (failing = /^$/),
    close: () => proxy.close().finally(() => s3.destroy()),
  };
}
