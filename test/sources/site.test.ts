import assert from 'node:assert/strict';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import iconv from 'iconv-lite';
import { pathOf } from '#dist/adapters/sources/web/page-paths.js';
import { faultOfPath } from '#dist/contract/tools/paths.js';
import { answer, links, page, redirect, sitemap, sitemapIndex, startSite } from './servers.js';
import { pathsOf, sourceOf, stubNetwork } from './support.js';

const HOST = 'https://docs.example';
const canonical = (url) => `<link rel="canonical" href="${url}">`;

describe('a site source', () => {
  let site;
  const open = (settings = {}, context = {}) =>
    sourceOf(
      { kind: 'site', settings: { url: `${HOST}/docs/`, requestsPerSecond: 50, ...settings } },
      { ...stubNetwork({ 'docs.example': site.origin }), ...context },
    );
  const route = (routes) => Object.assign(site.routes, routes);

  beforeEach(async () => {
    site = await startSite({
      '/docs/': page('Home', links('hub', '/blog/', 'logo.png', 'mailto:a@docs.example')),
      '/docs/hub': page('Hub', links('deep/leaf#top', './?utm_source=hub')),
      '/docs/deep/leaf': page('Leaf'),
    });
  });
  afterEach(() => site.close());

  it('follows links under its prefix, cites URLs, and then asks conditionally', async () => {
    const first = await open().list();
    assert.deepEqual(first.paths, ['deep/leaf.html', 'hub.html', 'index.html']);
    assert.deepEqual(site.asked(), ['/robots.txt', '/docs/', '/docs/hub', '/docs/deep/leaf']);
    site.requests.length = 0;
    assert.deepEqual(await open().list(first), first);
    assert.deepEqual(
      site.requests.map(({ response }) => response.statusCode),
      [404, 304, 304, 304],
    );
    const { origin, text } = await open().read(first.items.get('deep/leaf.html'));
    assert.deepEqual(origin, { url: `${HOST}/docs/deep/leaf` });
    assert.match(text, /About Leaf/);
    route({ '/docs/hub': page('Hub') });
    assert.deepEqual((await open().list(first)).paths, ['hub.html', 'index.html']);
  });

  it('reads an index of gzipped and plain sitemaps, and follows no link', async () => {
    route({
      '/sitemap.xml': `\n${sitemapIndex([`${HOST}/a.xml.gz`, `${HOST}/b.txt`])}`,
      '/a.xml.gz': gzipSync(sitemap([`${HOST}/docs/?a=1&b=2`, 'https://other.example/'])),
      '/b.txt': `${HOST}/docs/hub\r\n${HOST}/docs/gone\r\n${HOST}/blog/\r\n`,
      '/docs/?a=1&b=2': page('Query'),
    });
    const { paths, skipped, end } = await open({
      url: `${HOST}/sitemap.xml`,
      under: `${HOST}/docs`,
    }).list();
    assert.deepEqual(
      [paths, pathsOf(skipped), end.outcome],
      [['hub.html', 'index~a=1&b=2.html'], [`${HOST}/docs/gone`], 'complete'],
    );
  });

  const FAULTS = {
    'answers 500': answer(500),
    'answers 403': answer(403),
    hangs: () => {},
    'stops halfway': (response) =>
      response.writeHead(200, { 'content-type': 'text/html' }).write('<'),
    'is blank': answer(200, { 'content-type': 'text/html' }, '<div id="app"></div>'),
    'redirects to itself': redirect('/docs/hub'),
    'redirects to a sign-in page': redirect('https://sso.example/', 302),
  };
  for (const [fault, respond] of Object.entries(FAULTS)) {
    it(`keeps a page that ${fault}, and those that only it links to`, async () => {
      const first = await open().list();
      route({ '/docs/hub': respond });
      const { paths, failed, end } = await open({}, { timeoutMs: 500 }).list(first);
      assert.deepEqual(
        [paths, pathsOf(failed), end.outcome],
        [['deep/leaf.html', 'index.html'], ['hub.html'], 'complete'],
      );
    });
  }

  it('drops an unlinked page though another link is always refused', async () => {
    route({ '/docs/': page('Home', links('hub', 'staff')), '/docs/staff': answer(403) });
    const first = await open().list();
    route({ '/docs/hub': page('Hub') });
    assert.deepEqual((await open().list(first)).paths, ['hub.html', 'index.html']);
  });

  it('takes no sign-in page for a single URL, unless that always redirected', async () => {
    const single = sourceOf(
      { kind: 'url', settings: { url: `${HOST}/docs/hub` } },
      stubNetwork({ 'docs.example': site.origin }),
    );
    const first = await single.list();
    route({ '/docs/hub': redirect('/docs/', 302) });
    assert.match((await single.list(first)).end.reason, /redirects to .* for the moment/);
    const pointer = await single.list();
    route({ '/docs/hub': redirect('/docs/deep/leaf', 302) });
    assert.equal((await single.list(pointer)).end.outcome, 'complete');
  });

  it('is incomplete if its first page fails, or many in a row do', async () => {
    const names = Array.from({ length: 15 }, (_, at) => `page-${at}`);
    route({
      '/docs/': page('Home', links(...names)),
      '/robots.txt': answer(404),
      '*': answer(502),
    });
    assert.equal((await open().list()).end.code, 'SOURCE_UNAVAILABLE');
    assert.equal(site.requests.length, 12);
    for (const respond of [answer(404), answer(500), redirect('https://www.docs.example/')]) {
      route({ '/docs/': respond });
      assert.equal((await open().list()).end.outcome, 'incomplete');
    }
  });

  it('waits as long as a 429 asks, and gives up if that is too long', async () => {
    const hub = site.routes['/docs/hub'];
    route({
      '/docs/hub': (response) => {
        route({ '/docs/hub': hub });
        answer(429, { 'retry-after': '1' })(response);
      },
    });
    assert.equal((await open().list()).paths.length, 3);
    const [refused, retried] = site.requests.filter(({ url }) => url === '/docs/hub');
    assert.ok(retried.at - refused.at >= 990);
    route({ '/docs/hub': answer(429, { 'retry-after': '600' }) });
    const { paths, end } = await open().list();
    assert.deepEqual([paths, end.code], [['index.html'], 'SOURCE_UNAVAILABLE']);
  });

  it('obeys robots.txt, also after a redirect, and its delay and noindex', async () => {
    route({
      '/robots.txt':
        'User-agent: *\nDisallow: /\n\nUser-agent: stowage\nDisallow: /*/deep\nCrawl-delay: 0.1',
      '/docs/': page('Home', links('hub'), '<meta name="ROBOTS" content="NOINDEX, follow">'),
      '/docs/hub': page('Hub', links('moved')),
      '/docs/moved': redirect('deep/leaf'),
    });
    const started = Date.now();
    const { paths, skipped } = await open().list();
    assert.ok(Date.now() - started >= 195);
    assert.deepEqual(
      [paths, pathsOf(skipped)],
      [['hub.html'], [`${HOST}/docs/`, `${HOST}/docs/deep/leaf`]],
    );
    assert.deepEqual(site.asked(), ['/robots.txt', '/docs/', '/docs/hub', '/docs/moved']);
    for (const robots of [answer(500), 'User-agent: *\nDisallow: /']) {
      site.requests.length = 0;
      route({ '/robots.txt': robots });
      assert.equal((await open().list()).end.outcome, 'incomplete');
      assert.deepEqual(site.asked(), ['/robots.txt']);
    }
  });

  it('lists a page once, and distrusts a canonical URL that leads to another page', async () => {
    route({
      '/docs/': page('Home', links('print', 'old', 'alias', 'index.html', 'hub', 'wrong')),
      '/docs/print': page('Hub', '<p>For printing.</p>', canonical('hub')),
      '/docs/old': redirect('hub'),
      '/docs/deep/leaf': page('Leaf', undefined, canonical('leaf/')),
      '/docs/deep/leaf/': redirect('../leaf'),
      '/docs/alias': '<meta http-equiv="Refresh" content="0; url=hub">Moved',
      '/docs/wrong': page('Its own', undefined, canonical('/docs/')),
    });
    route({ '/docs/index.html': site.routes['/docs/'] });
    const first = await open().list();
    assert.deepEqual(first.paths, ['deep/leaf.html', 'hub.html', 'index.html', 'wrong.html']);
    assert.deepEqual([first.failed, await open().list(first)], [[], first]);
  });

  it('keeps a path with its URL when another would have it too', async () => {
    const first = await open().list();
    route({ '/docs/': page('Home', links('hub.html', 'hub')), '/docs/hub.html': page('Other') });
    const { items, paths } = await open().list(first);
    assert.deepEqual(items.get('hub.html'), first.items.get('hub.html'));
    assert.match(paths.join(), /hub~[0-9a-f]{8}\.html/);
  });

  it('is incomplete past its limit of pages, and not at it', async () => {
    const { paths, end } = await open({ maxPages: 2 }).list();
    assert.deepEqual([paths.length, end.code], [2, 'SOURCE_LIMIT']);
    assert.equal((await open({ maxPages: 3 }).list()).end.outcome, 'complete');
  });

  it('resumes from a cursor without asking for a page again', async () => {
    const names = Array.from({ length: 52 }, (_, at) => `${at}.txt`);
    route({ '/docs/': page('Home', links(...names)), '*': 'Text' });
    const { items, cursor } = await open().list(undefined, { stopsAtCursor: true });
    const rest = await open().list(undefined, { cursor });
    assert.deepEqual([items.size, rest.items.size, rest.end.outcome], [50, 3, 'complete']);
    assert.equal(site.asked().filter((url) => url.startsWith('/docs/')).length, 53);
  });

  it('reads the character set that a header or the page declares', async () => {
    const as = (type, text, encoding) =>
      answer(200, { 'content-type': type }, iconv.encode(text, encoding));
    route({
      '/docs/': page('Home', links('header', 'meta', 'wrong', 'plain')),
      '/docs/header': as('text/html; charset=koi8-r', page('Привет'), 'koi8-r'),
      '/docs/meta': as('text/html', page('Привет', '', '<meta charset="shift_jis">'), 'shift_jis'),
      '/docs/wrong': as('text/html; charset=iso-8859-1', page('Привет'), 'utf8'),
      '/docs/plain': as('text/plain; charset=windows-1251', 'Привет', 'cp1251'),
    });
    const [, ...texts] = await open().readAll([...(await open().list()).items.values()]);
    assert.deepEqual(
      texts.map(({ text }) => text.includes('Привет')),
      [true, true, true, true],
    );
  });

  it('gives any URL a valid path', () => {
    const segment = fc.oneof(
      fc.string({ unit: 'binary', maxLength: 300, size: 'max' }),
      fc.constantFrom('%2e%2e%2f', '%00', '%ff', '.', ' ', 'a.', '.html', '%5C', 'a:b', '?x=/../'),
    );
    const property = fc.property(fc.array(segment, { maxLength: 30, size: 'max' }), (segments) => {
      const path = pathOf(`${HOST}/${segments.join('/')}`, '/', 'text/html');
      assert.equal(faultOfPath(path), undefined, path);
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});
