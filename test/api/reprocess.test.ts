import assert from 'node:assert/strict';
import { buildZip } from '../extraction/fixtures.js';
import { rowsOf } from '../support/sql.js';
import { newContainer } from '../support/stowage.js';

describe('reading files again', () => {
  let container;
  beforeEach(async () => (container = await newContainer({ enable: ['wire_query'] })));

  const reprocess = async (request = {}) =>
    (await container.data('POST', '/files/reprocess', request)).files;
  const cli = (...parameters) =>
    container.server.json('reprocess', '-c', container.id, ...parameters);

  /** Makes a row what an earlier release would have left. */
  const rewrite = (id, values) =>
    container.server.withStore((store) =>
      store.transaction(({ db }) =>
        db.updateTable('files').set(values).where('id', '=', id).execute(),
      ),
    );

  it('takes new table options, and keeps the id, path, attributes and bytes', async () => {
    const csv = 'item;day;price\nkiln;03/04/2026;1.250\nwheel;05/06/2026;2.500\n';
    const fields = { path: 'shop/prices.csv', tags: '["shop"]', dateOrder: 'day-first' };
    const before = await container.ingest('prices.csv', csv, { fields });
    const totals = () => rowsOf(container, 'select sum(price), min(day) from prices');
    await assert.rejects(totals(), /may separate thousands or decimals/);

    const [outcome] = await cli(before.id, '--decimal-mark', 'comma');
    assert.deepEqual([outcome.id, outcome.result], [before.id, 'complete']);
    assert.deepEqual(await totals(), [[3750, '2026-04-03']]);
    await container.settled();
    const after = await container.get(`/files/${before.id}`);
    for (const key of ['path', 'tags', 'uploadedAt', 'readerVersion', 'dateOrder'])
      assert.deepEqual(after[key], before[key], key);
    assert.equal((await container.get('/files')).length, 1);
    assert.equal((await container.request('GET', `/files/${before.id}/download`)).body, csv);
    assert.equal((await container.entry(after.entryId)).properties.fileId, before.id);
    assert.equal((await container.get(`/workflows/${outcome.workflowId}`)).fileId, before.id);
  });

  it('selects what an earlier version read or skipped, and search never misses it', async () => {
    const current = await container.ingest('new.txt', 'The wheel is new.');
    const old = await container.ingest('old.md', '# Kiln\n\nThe kiln fires on Tuesdays.');
    const blob = await container.ingest('blob.bin', Buffer.from([0, 1, 2, 255, 0, 0, 254]));
    assert.deepEqual(await reprocess(), []);
    for (const { id } of [old, blob]) await rewrite(id, { reader_version: null });
    const [{ id: chunkId }] = await container.search('kiln', { source: 'file:old.md' });

    const outcomes = (files) => files.map(({ id, result }) => [id, result]);
    assert.deepEqual(outcomes(await reprocess({ dryRun: true })), [
      [old.id, 'selected'],
      [blob.id, 'selected'],
    ]);
    const started = await reprocess();
    assert.deepEqual(outcomes(started), [
      [old.id, 'started'],
      [blob.id, 'unreadable'],
    ]);
    for (let job; !job?.finishedAt;) {
      job = await container.get(`/workflows/${started[0].workflowId}`);
      const matches = await container.search('kiln', { source: 'file:old.md' });
      assert.deepEqual(
        matches.map(({ id }) => id),
        [chunkId],
      );
    }
    assert.equal((await container.get(`/files/${old.id}`)).readerVersion, current.readerVersion);
    assert.deepEqual(await reprocess(), []);
  });

  it('reads a failed file in place, and retires its old workflow', async () => {
    const failed = await container.ingest('broken.zip', buildZip({ 'a.txt': 'A' }).subarray(0, 40));
    assert.equal(failed.processingStatus, 'failed');
    const { code, stdout } = await container.server.cli(['reprocess', '-c', container.id]);
    assert.equal(code, 1);
    assert.match(stdout, new RegExp(`broken.zip +failed +${failed.id}`));
    assert.equal((await container.get('/files')).length, 1);
    const retried = await container.request('POST', `/workflows/${failed.workflowId}/retry`);
    assert.equal(retried.status, 409);
  });

  it('keeps the old entries if the new reading fails', async () => {
    const file = await container.ingest('stock.txt', '{ the kiln is in stock');
    await rewrite(file.id, { name: 'stock.json' });
    const [{ workflowId }] = await reprocess({ fileIds: [file.id] });
    assert.equal((await container.ended(workflowId)).errorCode, 'FILE_UNREADABLE');
    await container.settled();
    const [kept, ...others] = await container.get('/files');
    assert.deepEqual([kept.id, kept.processingStatus, others], [file.id, 'complete', []]);
    assert.match(kept.warnings[0], /^Reading it again failed, so it keeps its earlier entries/);
    assert.equal((await container.search('kiln')).length, 1);
  });

  it('does not bring back a file that is deleted meanwhile', async () => {
    const file = await container.ingest('gone.txt', 'The kiln is sold.');
    await reprocess({ fileIds: [file.id] });
    await container.data('DELETE', `/files/${file.id}`);
    await container.settled();
    assert.deepEqual([await container.get('/files'), await container.search('kiln')], [[], []]);
  });

  it("refuses table options for unnamed files, and another scope's file", async () => {
    const file = await container.ingest('own.txt', 'Mine.', { fields: { scope: 'ada' } });
    const statusOf = async (body) =>
      (await container.request('POST', '/files/reprocess', body)).status;
    assert.equal(await statusOf({ headerRow: 2 }), 400);
    assert.equal(await statusOf({ fileIds: [file.id], scope: 'bo' }), 404);
    assert.deepEqual(await reprocess({ select: ['complete'], scope: 'bo' }), []);
  });
});
