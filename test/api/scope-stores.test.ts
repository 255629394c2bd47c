// Keys, files, SQL, jobs, counts, erasure and archives under scopes.
import assert from 'node:assert/strict';
import { mkdtempSync, readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { changeContainer } from '#dist/domain/core/containers/change.js';
import { addToJob, updateJob } from '#dist/domain/core/jobs/job-queue.js';
import { getJob } from '#dist/domain/core/jobs/job-lookup.js';
import { withArchive } from '#dist/domain/teams/lifecycle/archive/read-archive.js';
import { limitsOf, readSettings } from '#dist/app/settings.js';
import {
  exportOf,
  filled,
  importArchive,
  withOutsideStores,
  withSql,
} from '../support/lifecycle.js';
import { newPerson, Person } from '../support/people.js';
import { rowsOf, writeRecords } from '../support/sql.js';
import { document } from '../support/texts.js';
import { until } from '../support/until.js';

const orders = (...totals) => `item,total\n${totals.map((total) => `tea,${total}\n`).join('')}`;
const statusOf = async (client, ...request) => (await client.request(...request)).status;

describe('scopes', () => {
  let owner, server, all, ada, bo, folder;
  const inScope = (container, scope) => owner.keyFor(container, { scope });

  before(async () => {
    ({ server } = owner = await newPerson());
    folder = mkdtempSync(join(tmpdir(), 'stowage-test-'));
  });
  after(() => rmSync(folder, { recursive: true }));
  beforeEach(async () => {
    all = await withSql(owner, await owner.container());
    await owner.data('PATCH', `/containers/${all.id}`, { analysis: { cadence: 'manual' } });
    [ada, bo] = [await inScope(all, 'ada'), await inScope(all, 'bo')];
  });

  describe('of keys', () => {
    it('are listed, and cannot be left', async () => {
      const keys = await owner.get(`/containers/${all.id}/keys`);
      assert.deepEqual(keys.map(({ scope }) => scope).toSorted(), ['ada', 'bo', null]);
      assert.equal((await all.entry(await ada.write('Tea at four.'))).scope, 'ada');
      assert.equal(
        await statusOf(ada, 'POST', '/tools/search', { query: 'tea', scope: 'bo' }),
        403,
      );
      assert.equal(await statusOf(ada, 'GET', '/files?scope=bo'), 403);
      assert.equal((await ada.upload('a.txt', 'tea', { fields: { scope: 'bo' } })).status, 403);
    });

    it('bind an account key in every container, and are refused where they would not bind', async () => {
      const request = { name: 'app', level: 'admin', scope: 'ada' };
      const { secret } = await owner.data('POST', `/orgs/${owner.org.id}/keys`, request);
      await bo.write('Coffee at five.');
      assert.equal((await all.withKey(secret).get('/status')).entries, 0);
      const manager = new Person(server, { key: secret });
      assert.equal(
        await statusOf(manager, 'POST', `/containers/${all.id}/keys`, { name: 'x' }),
        403,
      );
      const blank = { name: 'app', scope: '' };
      assert.equal(await statusOf(owner, 'POST', `/containers/${all.id}/keys`, blank), 400);
      assert.notEqual(
        (await server.cli(['key', 'create', '--operator', '--scope', 'ada'])).code,
        0,
      );
    });
  });

  describe('of files', () => {
    it('give each its own files and tables of the same name', async () => {
      const [first, second] = await Promise.all([
        ada.ingest('orders.csv', orders(1, 2)),
        all.ingest('orders.csv', orders(10, 20), { fields: { scope: 'bo' } }),
      ]);
      assert.deepEqual(
        [first.scope, first.warnings, second.scope, second.warnings],
        ['ada', undefined, 'bo', undefined],
      );
      const sum = 'select sum(total) from orders';
      assert.deepEqual([await rowsOf(ada, sum), await rowsOf(bo, sum)], [[[3]], [[30]]]);
      const byScope = 'select _scope, sum(total) from orders group by 1';
      assert.deepEqual(await rowsOf(all, byScope), [
        ['ada', 3],
        ['bo', 30],
      ]);
      assert.deepEqual(await rowsOf(all, "select present, seen from fields where name = 'total'"), [
        [4, 4],
      ]);

      // A new version stays in its scope, whoever uploads it.
      const third = await all.ingest('orders.csv', orders(5), { fields: { replaces: first.id } });
      assert.equal(third.scope, 'ada');
      assert.deepEqual(await rowsOf(all, byScope), [
        ['ada', 5],
        ['bo', 30],
      ]);
      await bo.data('DELETE', `/files/${second.id}`);
      assert.deepEqual(await rowsOf(all, byScope), [['ada', 5]]);
      assert.match(await bo.toolError('query', { sql: sum }), /no such table: orders/);
    });

    it("let a scope read a shared file, and neither change it nor reach another's", async () => {
      const [shared, other] = [
        await all.ingest('orders.csv', orders(1)),
        await bo.ingest('b.txt', 'Coffee'),
      ];
      assert.deepEqual(
        (await ada.get('/files')).map(({ id }) => id),
        [shared.id],
      );
      assert.equal((await ada.request('GET', `/files/${shared.id}/download`)).body, orders(1));
      for (const [{ id }, status] of [
        [shared, 403],
        [other, 404],
      ]) {
        assert.equal(await statusOf(ada, 'DELETE', `/files/${id}`), status);
        assert.equal(await statusOf(all, 'DELETE', `/files/${id}`, { scope: 'ada' }), status);
        assert.equal(
          (await ada.upload('c.txt', 'Tea', { fields: { replaces: id } })).status,
          status,
        );
      }
      // Under the shared table's name, its rows would be summed with the shared ones.
      assert.match((await ada.ingest('orders.csv', orders(7))).warnings[0], /are in orders_2/);
    });
  });

  describe('in SQL', () => {
    const databases = () => {
      const path = join(server.data, 'sql', all.id);
      return readdirSync(path)
        .filter((name) => name.endsWith('.db'))
        .map((name) => join(path, name));
    };

    it('join own and shared records, and follow changes to both', async () => {
      await writeRecords(all, 'prices', [{ item: 'tea', price: 2, day: '2026-01-01' }]);
      await writeRecords(all, 'stock', [{ item: 'tea', count: 100 }]);
      const [own] = await writeRecords(ada, 'Stock', [{ item: 'tea', count: 3, _scope: 'mine' }]);
      await writeRecords(bo, 'stock', [{ item: 'tea', count: 'many', secret: 1 }]);
      const value =
        'select stock._scope, count * price from stock join prices using (item) order by 2';
      assert.deepEqual(await rowsOf(ada, value), [
        ['ada', 6],
        [null, 200],
      ]);
      assert.deepEqual(
        await rowsOf(ada, 'select object, group_concat(distinct name) from fields group by 1'),
        [
          ['prices', 'item,price,day'],
          ['stock', 'item,count,_scope_2'],
        ],
      );
      assert.match(await ada.toolError('query', { sql: 'select sum(item) from prices' }), /tea/);
      assert.deepEqual(await rowsOf(ada, "select count(*) from prices where price > '10'"), [[0]]);

      await writeRecords(all, 'stock', [{ item: 'tea', count: 50 }]);
      await ada.tool('delete', { entryId: own });
      assert.deepEqual(await rowsOf(ada, value), [
        [null, 100],
        [null, 200],
      ]);
    });

    it('open files that hold nothing of another scope, and copy no shared table needlessly', async () => {
      await writeRecords(all, 'prices', [{ item: 'Sharedword' }]);
      await writeRecords(bo, 'stock', [{ item: 'Boword' }]);
      await writeRecords(ada, 'stock', [{ item: 'Adaword' }]);
      await rowsOf(ada, 'select * from stock, prices');
      await rowsOf(await inScope(all, 'cy'), 'select * from prices');
      const words = () =>
        databases().map((path) =>
          readFileSync(path, 'latin1')
            .match(/(Shared|Ada|Bo)word/g)
            .join(),
        );
      assert.deepEqual(words().toSorted(), ['Adaword', 'Sharedword']);
      for (const table of [
        'sqlite_master',
        'temp.sqlite_master',
        '_tables',
        'pragma_database_list',
      ]) {
        assert.match(
          await ada.toolError('query', { sql: `select * from ${table}` }),
          /Only objects|only table-valued/,
        );
      }

      // An idle scope's database is dropped at the next upkeep, which a deletion starts.
      for (const path of databases()) utimesSync(path, 0, 0);
      await all.tool('delete', { entryId: await all.write('Gone') });
      await until('the idle database is dropped', () => databases().length === 1);
      assert.deepEqual(await rowsOf(ada, 'select item from stock'), [['Adaword']]);
    });

    it('keep connectors apart, under a declaration that is made once', async () => {
      const path = '/sources/crm/objects/people';
      const fields = [
        { name: 'id', type: 'text' },
        { name: 'boss', type: 'text', lookup: 'people' },
      ];
      await all.data('PUT', path, { key: 'id', fields });
      const upsert = (client, ...records) => client.data('POST', `${path}/records`, { records });
      const other = await upsert(bo, { id: 'a' }, { id: 'b' });
      const own = await upsert(ada, { id: 'a', boss: 'b', age: 3 }, { id: 'c', boss: 'chief' });
      assert.deepEqual([own.created, own.unknownFields], [2, ['age']]);
      assert.notEqual(own.entryIds[0], other.entryIds[0]);
      assert.equal((await upsert(ada, { id: 'c', boss: 'chief' })).unchanged, 1);
      assert.equal(await statusOf(all, 'PUT', path, { key: 'boss', fields }), 409);

      const chief = await upsert(all, { id: 'chief' });
      const bossesOf = async (entryId) =>
        (await all.tool('navigate', { entryId })).linked.map(({ id }) => id);
      assert.deepEqual(await Promise.all(own.entryIds.map(bossesOf)), [[], chief.entryIds]);
      const { columns } = await ada.tool('query', { sql: 'select * from people' });
      assert.deepEqual(columns, ['_entry_id', '_source', '_scope', 'id', 'boss']);
    });

    it('each have the limit on objects to themselves', async () => {
      const entries = Array.from({ length: 200 }, (_, n) => ({ content: { n }, object: `o${n}` }));
      await ada.data('POST', '/entries', { entries });
      assert.match(
        await ada.toolError('write', { content: { n: 1 }, object: 'more' }),
        /A scope holds at most 200/,
      );
      await bo.write({ n: 1 }, { object: 'more' });
    });
  });

  describe('of jobs and counts', () => {
    it('show each scope only its part of a shared batch', async () => {
      const entries = ['ada', 'bo', undefined].map((scope) => ({ content: 'Tea at four.', scope }));
      const { entryIds, workflowId } = await all.data('POST', '/entries', { entries });
      assert.deepEqual((await ada.ended(workflowId)).entryIds, [entryIds[0]]);
      assert.equal((await all.ended(workflowId)).entryIds.length, 3);
      assert.deepEqual((await ada.get(`/workflows?entryId=${entryIds[1]}`)).workflows, []);
      assert.equal(
        await statusOf(await inScope(all, 'cy'), 'GET', `/workflows/${workflowId}`),
        404,
      );
      const nothing = await ada.tool('delete', { key: 'unknown' });
      assert.equal((await ada.ended(nothing.workflowId)).status, 'completed');

      const { entries: count, vectors } = await ada.get('/status');
      assert.deepEqual([count, vectors], [2, 1]);
      const { events } = await owner.get(`/containers/${all.id}/activity?scope=ada`);
      assert.deepEqual(
        events.map(({ tool }) => tool),
        ['wire_status', 'wire_delete'],
      );
    });

    it("leave other scopes' backlog and failures out of the status", async () => {
      await bo.ingest('broken.pdf', '%PDF-1.7');
      await all.settled();
      const subjects = [
        { scope: 'ada', entryId: 'a' },
        { scope: 'bo', entryId: 'b' },
        { scope: 'bo', entryId: 'c' },
      ];
      await server.withStore((store) =>
        changeContainer(store, all.id, (change) =>
          addToJob(change, {
            type: 'delete',
            entryIds: ['a', 'b', 'c', 'shared'],
            subjects,
            dueAt: Date.now() + 3_600_000,
          }),
        ),
      );
      const indexing = [];
      for (const client of [ada, bo, all]) {
        const { pending, failed } = (await client.get('/status')).indexing;
        indexing.push([pending, failed]);
      }
      assert.deepEqual(indexing, [
        [2, 0],
        [3, 1],
        [4, 1],
      ]);
    });
  });

  describe('when erased', () => {
    /** Commits an erasure whose workflow is not due, as a crash right after the commit leaves it. */
    const beginErasure = (scope) =>
      server.withStore((store) =>
        changeContainer(store, all.id, async (change) => {
          const id = await addToJob(change, {
            type: 'erase_scope',
            subjectId: scope,
            subjects: [{ scope }],
          });
          const stopped = { state: 'failed', finished_at: Date.now() };
          await updateJob(change, await getJob(change.db, all.id, id), stopped);
          return id;
        }),
      );

    it('are gone by the answer, with a file that was still being read', async () => {
      await Promise.all([
        ada.write(document(30)),
        bo.write('Coffee at five.'),
        all.write('Water.'),
      ]);
      const { body } = await ada.upload('orders.csv', orders(...Array(300).keys()));
      assert.deepEqual((await all.get('/scopes?limit=1')).nextCursor, 'ada');
      assert.deepEqual(await all.get('/scopes?cursor=ada'), {
        scopes: [{ scope: 'bo', entries: 1, files: 0 }],
        nextCursor: null,
      });

      const { workflowId } = await all.data('DELETE', '/scopes/ada');
      assert.equal((await ada.ended(workflowId)).status, 'completed');
      assert.ok((await all.ended(body.data.workflowId)).finishedAt);
      assert.deepEqual(
        (await all.get('/scopes')).scopes.map(({ scope }) => scope),
        ['bo'],
      );
      assert.equal((await all.settled()).entries, 2);
      await withOutsideStores(server, async ({ bytes }) => {
        for await (const { fileId } of bytes.list(all.id)) assert.fail(`${fileId} is left`);
      });
      const { events } = await owner.get(`/containers/${all.id}/activity?scope=ada`);
      assert.ok(events.every(({ type }) => type === 'scope.erased'));
      await ada.write('Tea again.');
    });

    it('refuse writes until the workflow has emptied them, which it does by itself', async () => {
      const entries = Array.from({ length: 600 }, (_, n) => ({ content: { n }, object: 'stock' }));
      await ada.data('POST', '/entries', { entries });
      const workflowId = await beginErasure('ada');
      assert.equal(await statusOf(ada, 'POST', '/tools/write', { content: 'Tea' }), 409);
      assert.equal((await ada.upload('a.txt', 'Tea')).status, 409);
      await bo.write('Coffee at five.');

      await all.data('POST', `/workflows/${workflowId}/retry`);
      assert.equal((await ada.ended(workflowId)).status, 'completed');
      assert.deepEqual(
        [(await ada.get('/status')).entries, await rowsOf(all, 'select * from fields')],
        [0, []],
      );
      await ada.write('Tea again.');
    });

    it('need the right to delete both entries and files', async () => {
      const listed = await owner.keyFor(all, { tools: ['wire_delete'] });
      assert.equal(await statusOf(listed, 'DELETE', '/scopes/ada'), 403);
      assert.equal(await statusOf(all, 'DELETE', '/scopes/%20'), 400);
    });
  });

  it('are kept by copies and archives', async () => {
    const versionOf = async (archive) => {
      const path = join(folder, 'export.zip');
      writeFileSync(path, archive);
      return withArchive(
        path,
        limitsOf(readSettings(server.env)),
        async ({ manifest }) => manifest.version,
      );
    };
    await writeRecords(all, 'stock', [{ n: 1 }]);
    assert.equal(await versionOf(await exportOf(owner, all)), 1);
    await ada.write(document(30), { key: 'diary' });
    await writeRecords(ada, 'stock', [{ n: 2 }]);
    await bo.data('PUT', '/sources/crm/objects/people', {
      key: 'id',
      fields: [{ name: 'id', type: 'text' }],
    });
    await Promise.all([ada.ingest('orders.csv', orders(1)), bo.ingest('orders.csv', orders(20))]);
    await all.settled();

    async function contentsOf(container) {
      const seen = [await container.get('/scopes')];
      for (const scope of ['ada', 'bo', 'cy']) {
        const query = async (sql) =>
          (await container.request('POST', '/tools/query', { sql, scope })).body;
        const { entries, composites } = await container.tool('explore', { scope });
        seen.push(
          [...entries, ...(composites ?? [])].map(({ id }) => id).toSorted(),
          (await container.get(`/files?scope=${scope}`)).map((file) => [file.id, file.scope]),
          (await container.search('tea', { scope, limit: 100 })).map(({ id }) => id).toSorted(),
          await query('select * from fields order by 1, 2, 3'),
          await query('select * from orders, stock order by n'),
        );
      }
      return [
        ...seen,
        (await container.tool('explore', { mode: 'get', key: 'diary', scope: 'ada' })).entry.id,
      ];
    }
    const archive = await exportOf(owner, all);
    assert.equal(await versionOf(archive), 2);
    const expected = await contentsOf(all);
    const started = [
      (await importArchive(owner, archive)).body.data,
      await owner.data('POST', `/containers/${all.id}/copy`),
    ];
    for (const each of started)
      assert.deepEqual(await contentsOf(await filled(owner, each)), expected);
  });

  it('work at the command line', async () => {
    const run = (...parameters) => server.json(...parameters, '-c', all.id);
    const path = join(folder, 'orders.csv');
    writeFileSync(path, orders(1));
    const [{ apiKey }, shared] = await Promise.all([
      run('key', 'create', '--scope', 'cy'),
      all.ingest('orders.csv', orders(9)),
    ]);
    // The shared file has the same name, and is not the scope's to replace.
    const [file] = await run('upload', path, '--scope', 'cy', '--replace');
    assert.deepEqual(
      (await all.withKey(apiKey).get('/files')).map(({ id }) => id),
      [file.id, shared.id],
    );
    await ada.write({ total: 5 }, { object: 'orders_2' });
    const [result, scopes, unconfirmed] = await Promise.all([
      run('query', 'select total from orders_2', '--scope', 'cy'),
      run('scope', 'list'),
      server.cli(['scope', 'erase', 'cy', '-c', all.id]),
    ]);
    assert.deepEqual([result.rows, scopes[1]], [[[1]], { scope: 'cy', entries: 1, files: 1 }]);
    assert.match(unconfirmed.stderr, /Add --yes/);
    await run('scope', 'erase', 'cy', '--yes');
    assert.deepEqual(
      (await all.get('/files')).map(({ id }) => id),
      [shared.id],
    );
  });
});
