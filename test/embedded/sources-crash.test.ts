import assert from 'node:assert/strict';
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { ScheduleNotFoundError } from '@temporalio/client';
import { serveOnLoopback } from '../support/loopback.js';
import { Person } from '../support/people.js';
import { pathsIn, resultOf, TestSource } from '../support/sources.js';
import { Stowage } from '../support/stowage.js';
import { temporalPid } from '../support/temporal.js';
import { until } from '../support/until.js';

const NAMES = Array.from({ length: 60 }, (_, n) => `note-${100 + n}.txt`);

describe('a source, when things are lost', () => {
  const site = { hangsAfter: Infinity, asked: [] };
  let stowage, web, container, source;

  function answer({ url }, response) {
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
    stowage = await Stowage.start({
      STOWAGE_OUTBOUND_OVERRIDES: `notes.example=${web.origin}`,
      // Half of it is less than the site, so the run must wait for its own files.
      STOWAGE_MAX_BACKLOG: '40',
    });
    container = await stowage.container();
  });
  after(() => Promise.all([stowage.dispose(), web.close()]));

  it("resumes a run after a kill and the loss of Temporal's database", async () => {
    site.hangsAfter = 55;
    const settings = { url: 'https://notes.example/sitemap.xml', requestsPerSecond: 50 };
    source = await TestSource.add(container, { kind: 'site', settings });
    await untilSchedule('exists', Boolean);
    await until('part of the site is stored', async () => {
      return site.asked.length > site.hangsAfter && (await source.get()).fileCount > 0;
    });
    const [{ lastRun }, storedBefore] = [await source.get(), await pathsIn(container)];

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
    await stowage.start();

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
