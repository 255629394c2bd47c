import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { appendFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { exportOf, importArchive, withSql } from '../support/lifecycle.js';
import { newPerson, PASSWORD, Person } from '../support/people.js';
import { diagnosis, fillSample } from '../support/sample-content.js';
import { Stowage } from '../support/stowage.js';
import { until } from '../support/until.js';

const MEGABYTE = 2 ** 20;

async function readiness(stowage) {
  const response = await fetch(`${stowage.url}/readyz`);
  return { code: response.status, ...(await response.json()) };
}

/** Needs the right to mount a small file system. */
describe('a full disk', () => {
  let stowage, owner, container, assertIntact, archive, large, filler, isMounted;
  const untilReady = () =>
    until('it is ready', async () => (await readiness(stowage)).code === 200);

  function fillDisk() {
    const write = () => {
      for (;;) appendFileSync(filler, Buffer.alloc(MEGABYTE));
    };
    // A server that noticed halfway would release its reserve to the filler.
    stowage.process.kill('SIGSTOP');
    assert.throws(write, { code: 'ENOSPC' });
    stowage.process.kill('SIGCONT');
  }

  before(async function () {
    stowage = new Stowage({}, {});
    const mount = ['-t', 'tmpfs', '-o', 'size=128m', 'tmpfs', stowage.data];
    isMounted = spawnSync('mount', mount).status === 0;
    if (!isMounted) this.skip();
    filler = join(stowage.data, 'filler');
    owner = await newPerson(await stowage.start());
    container = await withSql(owner, await owner.container());
    assertIntact = await fillSample(container);
    archive = await exportOf(owner, container);
    large = await container.ingest(
      'large.bin',
      Buffer.concat([Buffer.alloc(8), randomBytes(24 * MEGABYTE)]),
    );
    fillDisk();
  });
  after(async () => {
    await stowage.stop();
    if (isMounted) spawnSync('umount', ['--lazy', stowage.data]);
    await stowage.dispose();
  });

  it('refuses whatever adds content with 507, and says why', async () => {
    const answers = [
      await container.request('POST', '/tools/write', { content: 'One more.' }),
      await container.request('POST', '/entries', { entries: [{ content: 'One more.' }] }),
      await container.upload('small.txt', 'One more.'),
      await container.upload('large.bin', Buffer.alloc(20 * MEGABYTE)),
      await importArchive(owner, archive),
      await owner.request('POST', `/containers/${container.id}/copy`, {}),
      await owner.request('POST', `/containers/${container.id}/exports`),
    ];
    for (const [position, { status, body }] of answers.entries()) {
      assert.deepEqual([status, body.error?.code], [507, 'DISK_FULL'], `Request ${position}`);
      assert.match(body.error.message, /disk is full/);
    }
    const call = { name: 'wire_write', arguments: { content: 'One more.' } };
    assert.match(JSON.stringify(await container.rpc('tools/call', call)), /disk is full/);
  });

  it('is not ready, and both the probe and the doctor name the cause', async () => {
    assert.deepEqual(await readiness(stowage), {
      code: 503,
      status: 'unavailable',
      degraded: ['records'],
      causes: { records: 'DISK_FULL' },
    });
    assert.match(await diagnosis(stowage), /^records: .*disk is full.*room/);
  });

  it('still signs people in, reads and searches, also after a restart', async () => {
    await stowage.stop();
    await assertIntact(await stowage.start());
    await new Person(stowage).data('POST', '/auth/sign-in', {
      email: owner.email,
      password: PASSWORD,
    });
    assert.equal((await readiness(stowage)).code, 503);
  });

  it('lets a deletion make room, and then recovers by itself', async () => {
    await container.data('DELETE', `/files/${large.id}`);
    await untilReady();
    const id = await container.write('The heron came after the disk was full.');
    await container.settled();
    assert.equal((await container.search('wading bird'))[0].id, id);
  });

  it('loses nothing that it acknowledged while the disk filled', async () => {
    const written = await Promise.all(
      Array.from({ length: 4 }, async () => {
        for (const ids = []; ;) {
          const note = { content: `Note ${ids.length}`, metadata: { pad: 'x'.repeat(MEGABYTE) } };
          const { status, body } = await container.request('POST', '/tools/write', note);
          if (status === 507) return ids;
          ids.push(body.data.entryId);
        }
      }),
    );
    const ids = written.flat();
    assert.ok(ids.length > 0);
    rmSync(filler);
    await untilReady();
    const { indexing } = await container.settled();
    assert.equal(indexing.failed, 0);
    for (const id of ids) assert.match((await container.entry(id)).content, /^Note/);
    assert.equal(await diagnosis(stowage), '');
  });
});
