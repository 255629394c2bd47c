import assert from 'node:assert/strict';
import { readFileSync, statSync } from 'node:fs';
import { relative } from 'node:path';
import { sql } from 'kysely';
import { listTables } from '#dist/adapters/database/introspection.js';
import { pathsUnder } from '../support/folders.js';
import { exportOf, withOutsideStores, withSql } from '../support/lifecycle.js';
import { newPerson } from '../support/people.js';
import { rowsOf } from '../support/sql.js';
import { until } from '../support/until.js';

/** What the docs promise. */
const STATED_TIME = 120_000;

/** The files that hold the stem in any letter case, in one or two bytes a letter. */
function filesWith(server, stem) {
  const pattern = new RegExp([...stem].join('\\0?'), 'i');
  return pathsUnder(server.data)
    .filter(
      (path) =>
        pattern.test(path) ||
        (statSync(path).isFile() && pattern.test(readFileSync(path, 'latin1'))),
    )
    .map((path) => relative(server.data, path));
}

function tablesWith(server, stem) {
  return server.withStore(async (store) => {
    const holding = [];
    for (const table of store.kind === 'postgres' ? await listTables(store) : []) {
      const found = sql`select 1 from ${sql.id(table)} t where t::text ilike ${`%${stem}%`}`;
      if ((await found.execute(store.db)).rows.length > 0) holding.push(table);
    }
    return holding;
  });
}

async function assertErased(server, stem) {
  await until(
    'it is erased',
    async () => {
      assert.deepEqual([...filesWith(server, stem), ...(await tablesWith(server, stem))], []);
      return true;
    },
    STATED_TIME,
  ).catch((error) => assert.fail(error.cause));
}

describe('what is deleted', () => {
  let owner, server;
  before(async () => ({ server } = owner = await newPerson()));

  /** Puts the word wherever a user's text can go, among entries that stay. */
  async function fill(word) {
    const container = await withSql(owner, await owner.container());
    const once = (key) => ({ 'idempotency-key': key });
    const labels = { tags: [word], source: word, metadata: { [word]: word } };
    const kept = Array.from({ length: 60 }, (_, n) => ({ content: { n }, object: 'stock' }));
    const marked = [
      { content: `Anna ${word} met Ben Okafor in Lisbon.`, ...labels },
      { content: { [word]: word }, object: word, ...labels },
      { content: { n: word }, object: 'stock' },
    ];
    const entries = [...marked, ...kept];
    const { entryIds } = await container.data('POST', '/entries', { entries }, once('write'));
    const files = await Promise.all([
      container.ingest(`${word}.csv`, `${word},size\n${word},1\n`, { headers: once('upload') }),
      container.ingest(`${word}.json`, `{"a": ${word}`),
    ]);
    assert.deepEqual(
      files.map((file) => file.processingStatus),
      ['complete', 'failed'],
    );
    await container.settled();
    assert.equal((await rowsOf(container, `select ${word} from ${word}`)).length > 0, true);
    await exportOf(owner, container);
    // A deletion has the index's snapshot written, with the word in it.
    await container.tool('delete', { entryId: entryIds.at(-1) });
    if (!server.env.QDRANT_URL) {
      const isInSnapshot = () => filesWith(server, word).some((path) => path.startsWith('index'));
      await until('the snapshot is written', isInSnapshot);
    }
    return { container, files, entryIds: entryIds.slice(0, marked.length) };
  }

  it('leaves the data folder, whatever it was and whatever was made of it', async () => {
    const { container, files, entryIds } = await fill('Zorvakling');
    await container.analyze({}, 300_000);
    assert.match(JSON.stringify((await container.tool('explore')).entities), /Zorvakling/);
    assert.match((await container.search('zorvakling'))[0].content, /Zorvakling/);

    for (const entryId of entryIds) await container.tool('delete', { entryId });
    for (const { id } of files) await container.data('DELETE', `/files/${id}`);
    const [{ id }] = await owner.get(`/containers/${container.id}/exports`);
    await owner.data('DELETE', `/containers/${container.id}/exports/${id}`);

    await assertErased(server, 'zorvak');
    assert.deepEqual(await rowsOf(container, 'select count(*) as n from stock'), [[59]]);
    assert.ok((await container.search('n 7')).length > 0);
  });

  it('leaves it with a container that is destroyed', async () => {
    const { container } = await fill('Quembrixes');
    await owner.data('PATCH', `/containers/${container.id}`, { name: 'Quembrixes' });
    await owner.data('DELETE', `/containers/${container.id}`);
    await assertErased(server, 'quembrix');
  });

  it('leaves it with a scope that is erased, and so does the name of the scope', async () => {
    const word = 'Drumvalix';
    const container = await withSql(owner, await owner.container());
    await container.write('Shared stock', { object: 'stock', fields: { n: 1 } });
    const keys = `/containers/${container.id}/keys`;
    const key = await owner.data('POST', keys, { name: 'app', scope: word });
    const own = container.withKey(key.secret);
    const note = { content: `Anna ${word} met Ben Okafor in Lisbon.`, tags: [word], key: word };
    const entries = [note, { content: { n: word }, object: 'stock' }];
    await own.data('POST', '/entries', { entries }, { 'idempotency-key': 'first' });
    const fields = [{ name: word, type: 'text' }];
    await own.data('PUT', `/sources/${word}/objects/${word}s`, { key: word, fields });
    await own.ingest(`${word}.csv`, `${word},size\n${word},1\n`);
    await own.ingest(`${word}.json`, `{"a": ${word}`);
    await container.analyze({}, 300_000);
    assert.match(JSON.stringify((await own.tool('explore')).entities), new RegExp(word));
    for (const each of [own, container]) {
      assert.deepEqual(await rowsOf(each, 'select n from stock order by _rowid_'), [[1], [word]]);
    }
    await owner.data('DELETE', `${keys}/${key.id}`);

    const { workflowId } = await container.data('DELETE', `/scopes/${word}`);
    assert.equal((await container.ended(workflowId)).status, 'completed');
    await assertErased(server, 'drumval');
    assert.deepEqual(await rowsOf(container, 'select n from stock'), [[1]]);
  });

  it('includes an export, by REST or at the command line', async () => {
    const container = await owner.container();
    const path = `/containers/${container.id}/exports`;
    await exportOf(owner, container);
    await container.write('A change, so that the next export is another.');
    await exportOf(owner, container);
    const [second, first] = await server.json('container', 'exports', '-c', container.id);

    await owner.data('DELETE', `${path}/${first.id}`);
    assert.equal((await owner.request('GET', `${path}/${first.id}/download`)).status, 404);
    assert.equal((await owner.request('DELETE', `${path}/${first.id}`)).status, 404);
    await server.json('container', 'exports', 'delete', second.id, '-c', container.id);
    assert.deepEqual(await owner.get(path), []);
    await withOutsideStores(server, async ({ bytes }) => {
      for await (const { fileId } of bytes.list(container.id)) assert.fail(`${fileId} is left`);
    });
    assert.equal((await owner.data('POST', path)).reused, false);
  });
});
