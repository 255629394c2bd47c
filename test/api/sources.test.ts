import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { hostedAgents } from '../support/agent-host.js';
import { exportOf, filled, importArchive } from '../support/lifecycle.js';
import { newPerson } from '../support/people.js';
import { grant, newTree, pathsIn, resultOf, TestSource, writeTree } from '../support/sources.js';
import { newContainer } from '../support/stowage.js';
import { until } from '../support/until.js';

const TOKEN = 'Bearer quince-7731';
const NOTES = { 'kiln.md': 'The kiln fires on Monday.', 'clay.md': 'Clay comes from Devon.' };

/** A file on the shared server's one outside host. `answer` may be replaced. */
function newPage() {
  const name = randomUUID();
  const page = {
    url: `https://shelf.example/${name}/hours.json`,
    seen: [],
    answer: () => [200, { opens: 9 }],
  };
  hostedAgents.set(name, ({ headers }) => (page.seen.push(headers.authorization), page.answer()));
  return page;
}

function addPage(container, { url }, options = {}) {
  const credentials = { authorization: TOKEN };
  return TestSource.add(container, { kind: 'url', settings: { url }, credentials, ...options });
}

function assertRefused({ status, body }, expected, message) {
  assert.equal(status, expected, JSON.stringify(body));
  assert.match(body.error.message, message);
}

describe('a source', () => {
  it('keeps the files under its prefix equal to what it lists', async () => {
    const container = await newContainer();
    await container.ingest('mine.md', 'Uploaded by a person.', {
      fields: { path: 'docs/mine.md' },
    });
    const files = {
      ...NOTES,
      'a/glaze.md': 'Celadon needs iron.',
      'a/old.md': 'Gone soon.',
      'same.md': 'Same.',
    };
    const { source, root, first } = await TestSource.ofFolder(container, files, {
      tags: ['pottery'],
    });
    assert.deepEqual(resultOf(first), { status: 'completed', added: 5 });
    const [glaze] = await container.search('celadon', { tags: ['pottery'] });
    assert.equal(glaze.provenance.path, 'docs/a/glaze.md');
    assert.deepEqual(resultOf(await source.run()), { status: 'completed' });

    writeTree(root, {
      'kiln.md': 'The kiln fires on Friday.',
      'a/old.md': '\n',
      'new.md': 'Slip.',
      'same.md': 'Same.',
    });
    renameSync(join(root, 'a/glaze.md'), join(root, 'glazes.md'));
    assert.deepEqual((await source.run()).changes, [
      { path: 'docs/new.md', action: 'added' },
      { path: 'docs/kiln.md', action: 'changed' },
      { path: 'docs/glazes.md', action: 'renamed', from: 'docs/a/glaze.md' },
      { path: 'docs/a/old.md', action: 'removed' },
    ]);
    const names = ['clay', 'glazes', 'kiln', 'mine', 'new', 'same'];
    assert.deepEqual(
      await pathsIn(container),
      names.map((name) => `docs/${name}.md`),
    );
    assert.equal((await container.search('celadon'))[0].id, glaze.id);
    assert.match((await container.search('kiln fires'))[0].content, /Friday/);

    const { status, fileCount, nextRunAt, createdAt } = await source.get();
    assert.deepEqual([status, fileCount], ['active', 5]);
    assert.equal(Math.round((Date.parse(nextRunAt) - Date.parse(createdAt)) / 60_000), 60);
  });

  it('fails a bad item alone, and tries it again', async () => {
    const container = await newContainer();
    const files = {
      ...NOTES,
      'scan.pdf': '%PDF-1.7 broken',
      'back\\slash.md': 'No path has that.',
    };
    const { source, root, first } = await TestSource.ofFolder(container, files);
    assert.deepEqual(resultOf(first), { status: 'completed', added: 2, failed: 2 });
    assert.match(first.changes[0].reason, /must separate folders/);
    assert.deepEqual([first.changes[1].path, first.changes[1].action], ['docs/scan.pdf', 'failed']);
    assert.match(first.changes[1].reason, /PDF/);
    assert.deepEqual(resultOf(await source.run()), { status: 'completed', failed: 2 });
    writeTree(root, { 'scan.pdf': null, 'back\\slash.md': null });
    assert.deepEqual(resultOf(await source.run()), { status: 'completed', removed: 1 });
  });

  it('holds the removal of more than half until an admin approves it', async () => {
    const container = await newContainer();
    const { source, root } = await TestSource.ofFolder(container, {
      ...NOTES,
      'back.md': 'Comes back.',
    });
    assertRefused(await source.request('POST', '/approve', {}), 409, /No removals/);
    const fresh = Object.fromEntries([1, 2, 3, 4].map((n) => [`${n}.md`, `Number ${n}.`]));
    writeTree(root, { 'kiln.md': null, 'clay.md': null, 'back.md': null, ...fresh });
    const first = await source.run();
    assert.deepEqual(resultOf(first), { status: 'held', added: 4, held: 3 });
    // Three of seven are less than half, but they are still the same three of three.
    const second = await source.run();
    assert.deepEqual(resultOf(second), { status: 'held', held: 3 });
    assert.deepEqual((await source.get()).heldRemovals, {
      workflowId: second.workflowId,
      count: 3,
    });
    assert.equal((await pathsIn(container)).length, 7);
    assertRefused(await source.request('POST', '/approve', first), 409, /now holds/);

    writeTree(root, { 'back.md': 'Comes back.' });
    const approved = await source.ended(await source.data('POST', '/approve', second));
    assert.deepEqual(resultOf(approved), { status: 'completed', removed: 2 });
    const { status, heldRemovals, fileCount } = await source.get();
    assert.deepEqual([status, heldRemovals, fileCount], ['active', null, 5]);
  });

  it('deletes nothing while it is down, and tells only admins where it is', async () => {
    const owner = await newPerson();
    const [container, page] = [await owner.container(), newPage()];
    const source = await addPage(container, page);
    assert.deepEqual(resultOf(await source.lastRun()), { status: 'completed', added: 1 });
    assert.deepEqual(page.seen, [TOKEN]);
    assert.equal((await container.search('opens'))[0].provenance.url, page.url);

    page.answer = () => [403, {}];
    const run = await source.run();
    assert.deepEqual([resultOf(run), run.errorCode], [{ status: 'failed' }, 'SOURCE_REFUSED']);
    assert.match(run.error, /shelf\.example.*403/);
    assert.deepEqual(
      [(await source.get()).status, (await pathsIn(container)).length],
      ['failed', 1],
    );
    const viewer = await owner.keyFor(container, { level: 'viewer' });
    const job = await viewer.get(`/workflows/${run.workflowId}`);
    assert.deepEqual([job.status, job.errorCode], ['failed', 'SOURCE_REFUSED']);
    assertRefused(
      await container.request('POST', `/workflows/${run.workflowId}/retry`),
      409,
      /run the source again/,
    );

    const { events } = await owner.get(`/containers/${container.id}/activity`);
    assert.deepEqual(
      events.filter(({ type }) => type.startsWith('source.')).map(({ summary }) => summary),
      ['failed', 'completed, 1 added', `url ${source.id}`],
    );
    assert.doesNotMatch(JSON.stringify([job, events]), /shelf/);
  });

  it('follows its one page to a new address without approval', async () => {
    const container = await newContainer();
    const source = await addPage(container, newPage(), { prefix: 'shop' });
    await source.lastRun();
    const moved = newPage();
    moved.answer = () => [200, { opens: 10 }];
    await source.data('PATCH', '', { settings: { url: moved.url.replace('hours', 'times') } });
    await until('it has moved', async () => (await source.run()).status === 'completed');
    assert.deepEqual(await pathsIn(container), ['shop/times.json']);
  });

  it('never overlaps itself, and stops when it is cancelled or paused', async () => {
    const [container, page] = [await newContainer(), newPage()];
    page.answer = () => new Promise(() => {});
    const source = await addPage(container, page);
    await until('it is reading', () => page.seen.length === 1);
    const { lastRun } = await source.get();
    const again = await Promise.all([1, 2].map(() => source.data('POST', '/run')));
    assert.deepEqual(again, [lastRun, lastRun]);
    await container.data('POST', `/workflows/${lastRun.workflowId}/cancel`);
    assert.equal((await source.ended(lastRun)).status, 'cancelled');

    await source.data('POST', '/run');
    const paused = await source.data('POST', '/pause');
    assert.deepEqual(
      [paused.status, paused.lastRun.status, paused.nextRunAt],
      ['paused', 'cancelled', null],
    );
    assertRefused(await source.request('POST', '/run'), 409, /paused/);
    page.answer = () => [200, { opens: 10 }];
    await source.data('POST', '/resume', {});
    assert.deepEqual(resultOf(await source.lastRun()), { status: 'completed', added: 1 });
  });

  it('keeps its credentials to itself, and to the host that they were given for', async () => {
    const [container, page] = [await newContainer(), newPage()];
    const source = await addPage(container, page, { paused: true });
    const stored = await container.server.withStore(({ db }) =>
      Promise.all(
        ['sources', 'secrets', 'activity'].map((table) =>
          db.selectFrom(table).selectAll().execute(),
        ),
      ),
    );
    assert.equal((await source.get()).hasCredentials, true);
    assert.doesNotMatch(
      JSON.stringify([stored, await source.get(), container.server.log]),
      /quince/,
    );

    const elsewhere = { settings: { url: 'https://other.example/hours.json' } };
    assertRefused(
      await source.request('PATCH', '', elsewhere),
      400,
      /credentials must be given again/,
    );
    const nearby = newPage();
    await source.data('PATCH', '', { settings: { url: nearby.url }, intervalMinutes: null });
    await source.data('POST', '/resume', {});
    await source.lastRun();
    await source.data('PATCH', '', { credentials: null });
    await source.run();
    assert.deepEqual([page.seen, nearby.seen], [[], [TOKEN, undefined]]);
    assert.equal((await source.get()).nextRunAt, null);
  });

  it('is refused with a clear cause if it could never be read', async () => {
    const [container, root] = [await newContainer(), newTree(NOTES)];
    await grant(container, join(root, 'sub'));
    const url = (address) => ({ kind: 'url', settings: { url: address } });
    for (const [request, status, message] of [
      [{ kind: 'ftp', settings: {} }, 400, /kind/],
      [{ kind: 'git', settings: { url: 'https://a.example/x', maxPages: 3 } }, 400, /maxPages/],
      [{ kind: 's3', settings: { bucket: 'notes' } }, 400, /credentials is required/],
      [url('https://user:secret@a.example/'), 400, /give them as credentials/],
      [url(container.server.url), 400, /not allowed/],
      [{ ...url('https://a.example/'), prefix: '../up' }, 400, /prefix/],
      [{ ...url('https://a.example/'), intervalMinutes: 0 }, 400, /intervalMinutes/],
      [{ kind: 'folder', settings: { path: root } }, 403, /granted/],
      [{ kind: 'folder', settings: { path: `${root}/sub/..` } }, 403, /granted/],
      [{ kind: 'folder', settings: { path: `${root}/subway` } }, 403, /granted/],
    ]) {
      assertRefused(
        await container.request('POST', '/sources', { ...request, paused: true }),
        status,
        message,
      );
    }
    assert.deepEqual(await container.get('/sources'), []);
  });

  it('gives up its prefix only to a take-over, and is removed with or without its files', async () => {
    const container = await newContainer();
    const { source, root } = await TestSource.ofFolder(container, NOTES);
    const rival = {
      kind: 'folder',
      settings: { path: root, exclude: ['clay.md'] },
      prefix: 'docs',
    };
    assertRefused(await container.request('POST', '/sources', rival), 409, new RegExp(source.id));
    const second = await TestSource.add(container, { ...rival, takeOver: true });
    assert.deepEqual(resultOf(await second.lastRun()), { status: 'completed', removed: 1 });
    assert.deepEqual(
      (await source.get()).needs.map(({ what }) => what),
      ['prefix'],
    );
    assertRefused(await source.request('POST', '/run'), 409, /taken over/);

    assertRefused(await second.request('DELETE'), 400, /files/);
    await container.ended((await second.data('DELETE', '?files=keep')).workflowId);
    assert.deepEqual(await pathsIn(container), ['docs/kiln.md']);
    await source.data('POST', '/resume', {});
    assert.deepEqual(resultOf(await source.lastRun()), { status: 'completed', added: 1 });
    await container.ingest('mine.md', 'Uploaded by a person.', {
      fields: { path: 'docs/mine.md' },
    });
    await container.ended((await source.data('DELETE', '?files=delete')).workflowId);
    assert.deepEqual(await pathsIn(container), ['docs/mine.md']);
    await assertNoRows(container);
  });

  it('stores into a scope, and is erased with it', async () => {
    const container = await newContainer();
    await TestSource.ofFolder(container, NOTES, { scope: 'ada' });
    assert.equal(
      (await container.search('kiln', { scope: 'ada' }))[0].provenance.path,
      'docs/kiln.md',
    );
    assert.deepEqual(await container.search('kiln', { scope: 'bob' }), []);
    await container.ended((await container.data('DELETE', '/scopes/ada')).workflowId);
    assert.deepEqual(await pathsIn(container), []);
    await assertNoRows(container);
  });

  it('arrives paused in a copy, an import or another organization, and says what it needs', async () => {
    const owner = await newPerson();
    const [container, page] = [await owner.container(), newPage()];
    const { source, root } = await TestSource.ofFolder(container, {
      ...NOTES,
      'old.md': 'Gone soon.',
    });
    await (await addPage(container, page)).lastRun();
    const imported = await filled(
      owner,
      (await importArchive(owner, await exportOf(owner, container))).body.data,
    );
    const copy = await filled(owner, await owner.data('POST', `/containers/${container.id}/copy`));
    const { id: organizationId } = await owner.data('POST', '/orgs', { name: 'Other' });
    await container.settled();
    await owner.data('POST', `/containers/${container.id}/move`, { organizationId });
    const moved = await owner.keyFor(container, { level: 'admin' });

    writeTree(root, { 'old.md': null });
    for (const each of [imported, copy, moved]) {
      const sources = await each.get('/sources');
      const states = sources.map(({ kind, status, needs, hasCredentials }) => [
        kind,
        status,
        needs.map(({ what }) => what),
        hasCredentials,
      ]);
      assert.deepEqual(states.sort(), [
        ['folder', 'paused', ['folder'], false],
        ['url', 'paused', ['credentials'], false],
      ]);
      const arrived = new TestSource(each, source.id);
      assertRefused(await arrived.request('POST', '/resume', {}), 409, /not granted/);
      await grant(each, root);
      await arrived.data('POST', '/resume', {});
      assert.deepEqual(resultOf(await arrived.lastRun()), { status: 'completed', removed: 1 });
    }
  });

  it('is managed from the command line, and stops when its grant is revoked', async () => {
    const container = await newContainer();
    const root = newTree(NOTES);
    const cli = (...words) => container.server.cli(['source', ...words, '-c', container.id]);
    const remotely = (...words) =>
      container.server.cli(['source', ...words, '--url', container.url, '--key', container.key]);
    assert.match((await remotely('grant', root)).stderr, /only for the operator/);
    assert.equal((await cli('grant', root)).stdout.trim(), root);
    const added = await remotely('add', 'folder', root, '--prefix', 'notes', '--every', '6h');
    assert.match(
      added.stdout,
      /folder +active +2 +6h[^]*completed: 2 added, 0 changed, 0 removed, 0 failed/,
    );

    writeTree(root, { 'kiln.md': null, 'clay.md': null, 'new.md': 'Slip.' });
    const held = await remotely('run', 'notes');
    assert.equal(held.code, 1);
    const [, command] = /held +notes\/clay.md[^]*stowage source (approve .*)/.exec(held.stdout);
    assert.equal(JSON.parse((await remotely(...command.split(' '), '--json')).stdout).removed, 2);

    await cli('revoke', root);
    assert.match(
      (await remotely('show', 'notes')).stdout,
      /blocked[^]*not granted[^]*completed[^]*held/,
    );
    assert.match(
      (await remotely('remove', 'notes')).stderr,
      /1 files: --keep-files or --delete-files/,
    );
    assert.match((await remotely('remove', 'notes', '--delete-files')).stdout, /files are deleted/);
    assert.deepEqual(await pathsIn(container), []);
  });
});

function assertNoRows({ server, id }) {
  return server.withStore(async ({ db }) => {
    for (const table of [
      'sources',
      'source_items',
      'source_runs',
      'source_changes',
      'prefix_claims',
    ]) {
      const rows = await db.selectFrom(table).selectAll().where('container_id', '=', id).execute();
      assert.deepEqual(rows, [], table);
    }
  });
}
