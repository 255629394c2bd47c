import assert from 'node:assert/strict';
import { readdirSync, rmSync } from 'node:fs';
import { request as httpRequest } from 'node:http';
import { join } from 'node:path';
import { ScheduleNotFoundError } from '@temporalio/client';
import * as kinds from '../sources/kinds.js';
import { servers } from '../support/cluster.js';
import { serveOnLoopback } from '../support/loopback.js';
import { Person } from '../support/people.js';
import { grant, pathsIn, resultOf, TestSource } from '../support/sources.js';
import { Stowage } from '../support/stowage.js';
import { temporalPid } from '../support/temporal.js';
import { until } from '../support/until.js';

const NAMES = Array.from({ length: 60 }, (_, n) => `note-${100 + n}.txt`);

const STARTERS = {
  url: kinds.startUrlKind,
  site: kinds.startSiteKind,
  git: kinds.startGitKind,
  folder: kinds.startFolderKind,
  ...(servers.s3 && { s3: kinds.startS3Kind }),
};
const FILES = { 'a.txt': 'The kiln fires on Monday.', 'guide/b.md': 'Clay.', 'z.txt': 'Slip.' };

describe('a source, when things are lost', () => {
  /** One of each kind, by its host. While `hanging` is a set, requests end there. */
  const remotes = new Map();
  let hanging;
  const forEachKind = (work) => Promise.all([...remotes.values()].map(work));

  const site = { hangsAfter: Infinity, asked: [] };
  let stowage, web, container, source;

  function relay(request, response) {
    const { url: path, method, headers } = request;
    if (hanging) return hanging.add(headers.host);
    const sent = httpRequest(remotes.get(headers.host).origin, { path, method, headers });
    sent.on('error', () => response.destroy());
    sent.on('response', (reply) => {
      reply.on('error', () => response.destroy());
      reply.pipe(response.writeHead(reply.statusCode, reply.headers));
    });
    return request.pipe(sent);
  }

  function answer(request, response) {
    const { url, headers } = request;
    if (remotes.has(headers.host)) return relay(request, response);
    if (url === '/away')
      return response.writeHead(302, { location: `${web.origin}/${NAMES[0]}` }).end();
    const name = url.slice(1);
    if (name === 'sitemap.xml') {
      const urls = NAMES.map((each) => `<url><loc>https://notes.example/${each}</loc></url>`);
      response.writeHead(200, { 'content-type': 'application/xml' });
      return response.end(
        `<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">${urls.join('')}</urlset>`,
      );
    }
    if (!NAMES.includes(name)) return response.writeHead(404).end();
    if (site.asked.push(name) > site.hangsAfter) return;
    response.writeHead(200, { 'content-type': 'text/plain' }).end(`This is ${name}.`);
  }

  async function untilSchedule(what, holds) {
    const handle = await source.schedule();
    await until(`the schedule ${what}`, async () => holds(await handle.describe()));
  }

  before(async () => {
    web = await serveOnLoopback(answer);
    for (const [kind, start] of Object.entries(STARTERS)) {
      remotes.set(
        `${kind}.example`,
        Object.assign(await start(`https://${kind}.example`), { kind }),
      );
    }
    const hosts = ['notes.example', ...remotes.keys()];
    stowage = await Stowage.start({
      STOWAGE_OUTBOUND_OVERRIDES: hosts.map((host) => `${host}=${web.origin}`).join(' '),
      // Half of it is less than the site, so the run must wait for its own files.
      STOWAGE_MAX_BACKLOG: '40',
    });
    container = await stowage.container();
  });
  after(() => Promise.all([stowage.dispose(), web.close(), forEachKind((it) => it.close())]));

  it('deletes nothing while it is down or lists half, whatever its kind', () =>
    forEachKind(async (remote) => {
      const { kind, definition, root } = remote;
      const own = await stowage.container();
      if (root) await grant(own, root);
      await remote.write(FILES);
      // The keys that fill the first page of a bucket's listing.
      if (kind === 's3') definition.settings.exclude = ['n/'];
      remote.source = await TestSource.add(own, { ...definition, prefix: 'docs' });
      const paths = (kind === 'url' ? ['a.txt'] : Object.keys(FILES)).map((it) => `docs/${it}`);
      const first = resultOf(await remote.source.lastRun());
      assert.deepEqual(first, { status: 'completed', added: paths.length }, kind);

      for (const fail of [remote.goDown, remote.failHalfway]) {
        await fail();
        const run = await remote.source.run();
        assert.ok(run.status === 'failed' || run.failed > 0, kind);
        assert.deepEqual([run.removed, run.held, await pathsIn(own)], [0, 0, paths], kind);
        await remote.recover();
      }
    }));

  it('follows no redirect to a private address', async () => {
    const settings = { url: 'https://notes.example/away' };
    const run = await (await TestSource.add(container, { kind: 'url', settings })).lastRun();
    assert.deepEqual([run.errorCode, site.asked], ['SOURCE_BLOCKED', []]);
  });

  it("resumes a run after a kill and the loss of Temporal's database", async () => {
    site.hangsAfter = 55;
    const settings = { url: 'https://notes.example/sitemap.xml', requestsPerSecond: 50 };
    source = await TestSource.add(container, { kind: 'site', settings });
    await untilSchedule('exists', Boolean);
    await until('part of the site is stored', async () => {
      return site.asked.length > site.hangsAfter && (await source.get()).fileCount > 0;
    });
    const [{ lastRun }, storedBefore] = [await source.get(), await pathsIn(container)];
    hanging = new Set();
    await forEachKind(async (remote) => {
      await remote.write({ 'a.txt': 'The kiln fires on Friday.', 'z.txt': undefined });
      if (!remote.root) remote.run = await remote.source.data('POST', '/run');
    });
    await until('each is being read', () => hanging.size === remotes.size - 1);
    // A folder cannot be made to hang, so its run starts last.
    const local = remotes.get('folder.example');
    local.run = await local.source.data('POST', '/run');

    if (stowage.env.TEMPORAL_ADDRESS) {
      await stowage.stop('SIGKILL');
      await (await source.schedule()).delete();
    } else {
      process.kill(temporalPid(stowage), 'SIGKILL');
      await stowage.stop('SIGKILL');
      const folder = join(stowage.data, 'temporal');
      for (const name of readdirSync(folder)) rmSync(join(folder, name), { recursive: true });
    }
    Object.assign(site, { hangsAfter: Infinity, asked: [] });
    hanging = undefined;
    await stowage.start();

    await forEachKind(async ({ kind, source: each, run }) => {
      const expected = { status: 'completed', changed: 1, ...(kind !== 'url' && { removed: 1 }) };
      assert.deepEqual(resultOf(await each.ended(run)), expected, kind);
      assert.match((await each.container.search('kiln'))[0].content, /Friday/, kind);
      await until(`${kind} has its schedule`, async () => (await each.schedule()).describe());
    });
    assert.deepEqual(resultOf(await source.ended(lastRun)), { status: 'completed', added: 60 });
    assert.deepEqual(
      await pathsIn(container),
      NAMES.map((name) => `notes.example/${name}`),
    );
    const readTwice = site.asked.filter((name) => storedBefore.includes(`notes.example/${name}`));
    assert.deepEqual(readTwice, []);
    assert.equal(
      (await container.search(NAMES[59]))[0].provenance.url,
      `https://notes.example/${NAMES[59]}`,
    );
  });

  it('has its schedule again, which follows the source and its container', async () => {
    await untilSchedule('is back', ({ spec }) => spec.intervals[0].every === 3_600_000);
    await source.data('PATCH', '', {
      intervalMinutes: 5,
      settings: { url: 'https://notes.example/sitemap.xml', requestsPerSecond: 50, maxPages: 2 },
    });
    await untilSchedule('changes', ({ spec }) => spec.intervals[0].every === 300_000);
    const handle = await source.schedule();
    const [next] = (await handle.describe()).info.nextActionTimes;
    assert.equal(next.toISOString(), (await source.get()).nextRunAt);

    await source.trigger();
    await until('it starts a run', async () => (await source.get()).lastRun.trigger === 'schedule');
    const cutShort = await source.lastRun();
    assert.deepEqual(
      [resultOf(cutShort), cutShort.errorCode],
      [{ status: 'completed' }, 'SOURCE_LIMIT'],
    );
    assert.equal((await pathsIn(container)).length, 60);

    const admin = new Person(stowage, { key: container.key });
    await admin.data('POST', `/containers/${container.id}/trash`);
    await untilSchedule('is paused', ({ state }) => state.paused);
    await admin.data('POST', `/containers/${container.id}/restore`);
    await source.data('DELETE', '?files=keep');
    await until('the schedule is gone', () =>
      handle.describe().then(
        () => false,
        (error) => error instanceof ScheduleNotFoundError,
      ),
    );
  });
});
