// What no source may reach. Names are resolved and dialled by stubs that know only our own servers.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { parseOverrides } from '#dist/adapters/outbound/overrides.js';
import { checkSource } from '#dist/adapters/sources/open-source.js';
import { sourceDefinition } from '#dist/contract/source-kinds.js';
import {
  answer,
  page,
  redirect,
  sitemapIndex,
  startGit,
  startSite,
  temporaryFolder,
  writeFiles,
} from './servers.js';
import { pathsOf, sourceOf, stubNetwork } from './support.js';

const KEYS = { accessKeyId: 'SOURCEKEY', secretAccessKey: 'source-secret' };
const EMPTY_BUCKET = '<ListBucketResult><IsTruncated>false</IsTruncated></ListBucketResult>';
const PRIVATE = {
  'inner.example': ['10.0.0.7'],
  'mixed.example': ['198.20.0.1', '192.168.0.7'],
  'mapped.example': ['::ffff:127.0.0.1'],
};
const FORBIDDEN = [
  ...Object.keys(PRIVATE),
  ...'127.0.0.1 0x7f.1 [::1] 10.0.0.7 localhost denied.example stowage.example'.split(' '),
].map((host) => `https://${host}`);

const KINDS = {
  url: (origin) => ({ kind: 'url', settings: { url: `${origin}/a` } }),
  site: (origin) => ({ kind: 'site', settings: { url: `${origin}/`, requestsPerSecond: 50 } }),
  git: (origin) => ({ kind: 'git', settings: { url: `${origin}/repo` } }),
  s3: (endpoint) => ({ kind: 's3', settings: { bucket: 'docs', endpoint }, credentials: KEYS }),
};

describe('the addresses that a source reaches', () => {
  let site, other, context;
  const hostsDialled = () => [...new Set(context.dialled.map(({ hostname }) => hostname))];
  const endOf = async (definition) => (await sourceOf(definition, context).list()).end;

  beforeEach(async () => {
    [site, other] = await Promise.all([startSite(), startSite()]);
    const servers = { 'a.example': site.origin, 'b.example': other.origin };
    context = stubNetwork(servers, { ...PRIVATE });
  });
  afterEach(() => Promise.all([site.close(), other.close()]));

  for (const [kind, at] of Object.entries(KINDS)) {
    it(`are never private, for ${kind}`, async () => {
      for (const origin of FORBIDDEN) {
        assert.equal((await endOf(at(origin))).code, 'SOURCE_BLOCKED', origin);
      }
      assert.deepEqual(context.dialled, []);
      await assert.rejects(checkSource(sourceDefinition.parse(at('https://10.0.0.7')), context), {
        code: 'SOURCE_BLOCKED',
      });
    });

    it(`are never private after a redirect, for ${kind}`, async () => {
      for (const target of [...FORBIDDEN, 'file:///nothing']) {
        site.routes['*'] = redirect(target, 307);
        const { code } = await endOf(at('https://a.example'));
        assert.equal(code, kind === 's3' ? 'SOURCE_INVALID' : 'SOURCE_BLOCKED', target);
      }
      assert.deepEqual(hostsDialled(), ['a.example']);
    });
  }

  it('are never private for a sitemap, a link or a page that redirects', async () => {
    site.routes['/sitemap.xml'] = sitemapIndex(['https://inner.example/sitemap.xml']);
    const settings = { url: 'https://a.example/sitemap.xml', requestsPerSecond: 50 };
    assert.equal((await endOf({ kind: 'site', settings })).code, 'SOURCE_BLOCKED');
    site.routes['/'] = page('Home', '<a href="https://inner.example/">In</a><a href="/b">B</a>');
    site.routes['/b'] = redirect('https://inner.example/');
    assert.equal((await endOf(KINDS.site('https://a.example'))).outcome, 'complete');
    assert.deepEqual(hostsDialled(), ['a.example']);
  });

  it('are checked again when a name changes its address', async () => {
    site.routes['/robots.txt'] = (response) => {
      context.addresses['a.example'] = ['10.0.0.7'];
      response.writeHead(404, { connection: 'close' }).end();
    };
    assert.equal((await endOf(KINDS.site('https://a.example'))).code, 'SOURCE_BLOCKED');
    assert.deepEqual(
      context.dialled.map(({ addresses }) => addresses),
      [['198.20.0.1']],
    );
  });

  it('include a private host that the operator names', async () => {
    const { outbound } = (context = stubNetwork({ '127.0.0.1': site.origin }, PRIVATE));
    outbound.overrides = parseOverrides(`inner.example=${site.origin}`);
    site.routes['/a'] = page('Wiki');
    assert.equal((await endOf(KINDS.url('https://inner.example'))).outcome, 'complete');
    assert.equal(site.requests[0].headers.host, 'inner.example');
    assert.equal((await endOf(KINDS.url(site.origin))).code, 'SOURCE_BLOCKED');
  });

  it('get credentials only at their own origin, and only over HTTPS', async () => {
    const credentials = { authorization: 'Bearer secret' };
    const definition = { ...KINDS.url('https://a.example'), credentials };
    site.routes = { '/a': redirect('/b'), '/b': redirect('https://a.example:8443/c') };
    site.routes['/c'] = redirect('https://user:password@b.example/d');
    other.routes['/d'] = page('Moved');
    assert.equal((await endOf(definition)).outcome, 'complete');
    assert.deepEqual(
      [...site.requests, ...other.requests].map(({ headers }) => headers.authorization),
      ['Bearer secret', 'Bearer secret', undefined, undefined],
    );
    site.routes['/a'] = redirect('http://b.example/d');
    assert.equal((await endOf(definition)).code, 'SOURCE_BLOCKED');
    assert.equal((await endOf(KINDS.url('http://a.example'))).outcome, 'complete');
    assert.equal((await endOf(KINDS.git('http://a.example'))).code, 'SOURCE_BLOCKED');
  });

  it("get no token when a repository has moved to another's host", async () => {
    const git = await startGit();
    git.commit({ 'a.txt': 'First' });
    context = stubNetwork({ 'a.example': site.origin, 'b.example': git.origin });
    site.routes['*'] = (response, { url }) => redirect(`https://b.example${url}`)(response);
    const definition = { ...KINDS.git('https://a.example'), credentials: { token: 'secret' } };
    assert.equal((await endOf(definition)).outcome, 'complete');
    assert.deepEqual(
      [...site.requests, ...git.requests].map(({ headers }) => headers.authorization),
      [`Basic ${btoa('x-access-token:secret')}`, undefined, undefined],
    );
    await git.close();
  });

  it("owe nothing to the server's own S3 settings", async () => {
    const before = { ...process.env };
    Object.assign(process.env, {
      AWS_ACCESS_KEY_ID: 'SERVERKEY',
      AWS_SECRET_ACCESS_KEY: 'server-secret',
      AWS_SESSION_TOKEN: 'SERVERTOKEN',
      AWS_ENDPOINT_URL: other.origin,
      AWS_ENDPOINT_URL_S3: other.origin,
      AWS_REGION: 'eu-north-1',
      AWS_USE_FIPS_ENDPOINT: 'true',
    });
    try {
      context = stubNetwork({ 'docs.s3.us-east-1.amazonaws.com': site.origin });
      site.routes['*'] = answer(200, {}, EMPTY_BUCKET);
      assert.equal((await endOf(KINDS.s3(undefined))).outcome, 'complete');
    } finally {
      for (const name of Object.keys(process.env)) if (!(name in before)) delete process.env[name];
      Object.assign(process.env, before);
    }
    const [{ headers }] = site.requests;
    assert.match(headers.authorization, /Credential=SOURCEKEY\/\d+\/us-east-1\//);
    assert.doesNotMatch(JSON.stringify(headers), /SERVER/);
    assert.deepEqual(other.requests, []);
    for (const credentials of [undefined, { ...KEYS, accessKeyId: '' }]) {
      assert.ok(!sourceDefinition.safeParse({ ...KINDS.s3(undefined), credentials }).success);
    }
  });

  it("do not pass off another server's page as an empty bucket or repository", async () => {
    for (const body of ['', page('Sign in')]) {
      site.routes['*'] = answer(200, {}, body);
      for (const at of [KINDS.s3, KINDS.git]) {
        assert.equal((await endOf(at('https://a.example'))).outcome, 'incomplete');
      }
    }
  });

  it('are limited in what their answers unpack to', async () => {
    const packed = gzipSync(Buffer.alloc(20_000_000, ' '));
    for (const type of ['text/html', 'text/plain']) {
      site.routes['/a'] = answer(200, { 'content-type': type, 'content-encoding': 'gzip' }, packed);
      assert.equal((await endOf(KINDS.url('https://a.example'))).code, 'SOURCE_LIMIT');
    }
    site.routes['/sitemap.xml.gz'] = Buffer.concat([packed, packed, packed]);
    const settings = { url: 'https://a.example/sitemap.xml.gz' };
    assert.equal((await endOf({ kind: 'site', settings })).code, 'SOURCE_LIMIT');
  });
});

describe('the files that a folder source reaches', () => {
  let base;
  const at = (path) => join(base, path);
  const sourceAt = (path, roots = [at('root')]) =>
    sourceOf({ kind: 'folder', settings: { path } }, { roots });

  beforeEach(() => {
    base = temporaryFolder();
    writeFiles(base, { 'root/docs/sub/a.txt': 'Granted', 'root-not/sub/a.txt': 'Outside' });
  });
  afterEach(() => rmSync(base, { recursive: true }));

  it('are under a granted root, whatever the path is written as', async () => {
    symlinkSync(at('root-not'), at('root/link'));
    const paths = [
      at('root-not'),
      `${base}/root/../root-not`,
      at('root/link'),
      base,
      at('no'),
      '.',
    ];
    for (const path of paths) {
      assert.equal((await sourceAt(path).list()).end.code, 'SOURCE_BLOCKED', path);
    }
    assert.equal((await sourceAt(at('root'), []).list()).end.code, 'SOURCE_BLOCKED');
    const item = { path: '../root-not/sub/a.txt', version: '' };
    await assert.rejects(sourceAt(at('root')).read(item), { code: 'SOURCE_BLOCKED' });
    // The operator's own link is followed.
    symlinkSync(at('root'), at('mount'));
    assert.deepEqual((await sourceAt(at('mount/docs'), [at('mount')]).list()).paths, ['sub/a.txt']);
  });

  it('are not behind links', async () => {
    symlinkSync(at('root-not'), at('root/docs/folder'));
    symlinkSync(at('root-not/sub/a.txt'), at('root/docs/file.txt'));
    const { paths, skipped } = await sourceAt(at('root/docs')).list();
    assert.deepEqual([paths, pathsOf(skipped)], [['sub/a.txt'], ['file.txt', 'folder']]);
  });

  for (const swapped of ['/sub/a.txt', '/sub', '']) {
    it(`are not behind a link that replaces docs${swapped} after the listing`, async () => {
      const source = sourceAt(at('root/docs'));
      const { items } = await source.list();
      renameSync(at(`root/docs${swapped}`), at('moved'));
      symlinkSync(at(`root-not${swapped}`), at(`root/docs${swapped}`));
      await assert.rejects(source.read(items.get('sub/a.txt')), { code: 'SOURCE_BLOCKED' });
    });
  }

  it('are regular files, so that a pipe holds up nothing', async () => {
    const source = sourceAt(at('root/docs'));
    const { items } = await source.list();
    rmSync(at('root/docs/sub/a.txt'));
    execFileSync('mkfifo', [at('root/docs/sub/a.txt')]);
    await assert.rejects(source.read(items.get('sub/a.txt')), /not a regular file/);
  });
});
