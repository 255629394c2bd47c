import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { openAsBlob } from 'node:fs';
import { createClient, sendBatch } from '#dist/client/index.js';
import { exportOf, filled, importArchive } from '../support/lifecycle.js';
import { newPerson } from '../support/people.js';
import { newContainer } from '../support/stowage.js';
import { storedTexts, Tree } from '../support/trees.js';

const results = (outcomes) => outcomes.map(({ result, error }) => error?.code ?? result);

/** The typed client, with the container's id filled in. */
function callsTo(container, shared = {}) {
  const client = createClient({ url: container.server.url, key: container.key });
  const call = (name, request, options?) =>
    client[name]({ containerId: container.id, ...shared, ...request }, options);
  const put = (texts, request = {}) =>
    call('storeFiles', {
      file: Object.values(texts).map((text) => new File([text], 'name')),
      files: Object.keys(texts).map((path) => ({ path })),
      wait: true,
      ...request,
    });
  return { call, put };
}

describe('a batch of files', () => {
  it('is stored, renamed and deleted in one request, in which a bad file fails alone', async () => {
    const container = await newContainer();
    const { call, put } = callsTo(container);
    const large = 'x'.repeat(25 * 1024 * 1024 + 1);
    const texts = {
      'a.md': 'Apples',
      'e.md': '',
      'l.md': large,
      '../up.md': 'Up',
      'b.md': 'Beans',
      'c.pdf': '%PDF-1.7',
    };
    const { files } = await put(texts, { tags: ['batch'] });
    assert.deepEqual(results(files), [
      'added',
      'BAD_REQUEST',
      'PAYLOAD_TOO_LARGE',
      'BAD_REQUEST',
      'added',
      'added',
    ]);
    assert.deepEqual(
      files.flatMap(({ file }) => file?.processingStatus ?? []),
      ['complete', 'complete', 'failed'],
    );
    assert.equal(
      (await container.search('apples', { tags: ['batch'] }))[0].provenance.path,
      'a.md',
    );

    const renames = [
      { from: 'b.md', to: 'd/b.md' },
      { from: 'none.md', to: 'n.md' },
    ];
    const second = await put({ 'a.md': 'Apricots' }, { renames, deletions: ['c.pdf', 'none.md'] });
    assert.deepEqual(Object.values(second).map(results), [
      ['changed'],
      ['renamed', 'NOT_FOUND'],
      ['deleted', 'absent'],
    ]);
    assert.deepEqual(await storedTexts(container), { 'a.md': 'Apricots', 'd/b.md': 'Beans' });
    const [listed] = (await call('listPaths', { prefix: 'd' })).files;
    assert.equal(listed.sha256, createHash('sha256').update('Beans').digest('hex'));
    await assert.rejects(put({ 'a.md': 'A' }, { files: [] }), /one item for each/);
  });

  it("renames onto no file that stays, and leaves a synced folder's files alone", async () => {
    const container = await newContainer();
    const { call, put } = callsTo(container);
    const sync = { prefix: 'synced/', folderId: 'folder' };
    await call('claimPrefix', { ...sync, label: 'A folder' });
    await put({ 'synced/s.md': 'Sage' }, { sync });
    await put({ 'a.md': 'Apples', 'b.md': 'Beans', 'c.md': 'Corn', 'd.md': 'Dill' });
    const renames = ['a b', 'b synced/s', 'c d', 'd c', 'synced/s s']
      .map((pair) => pair.split(' '))
      .map(([from, to]) => ({ from: `${from}.md`, to: `${to}.md` }));
    const answer = await put({}, { renames, deletions: ['synced/s.md'] });
    assert.deepEqual(Object.values(answer).map(results), [
      [],
      ['CONFLICT', 'CONFLICT', 'renamed', 'renamed', 'CONFLICT'],
      ['CONFLICT'],
    ]);
    assert.deepEqual(await storedTexts(container), {
      'a.md': 'Apples',
      'b.md': 'Beans',
      'c.md': 'Dill',
      'd.md': 'Corn',
      'synced/s.md': 'Sage',
    });
  });

  it('is stored once if it is repeated with its key, though it has no paths', async () => {
    const container = await newContainer();
    const file = [new File(['One'], 'a.md'), new File(['Two'], 'a.md')];
    const send = () => callsTo(container).call('storeFiles', { file }, { idempotencyKey: 'k' });
    const ids = async () => (await send()).files.map((outcome) => outcome.file.id);
    assert.deepEqual(await ids(), await ids());
    assert.equal((await container.get('/files')).length, 2);
  });

  it('refuses a streamed file that is edited on its way, and stores none of it', async () => {
    const container = await newContainer();
    const tree = new Tree({ 'a.md': 'Apples' });
    async function open() {
      const bytes = await openAsBlob(tree.at('a.md'));
      tree.write('a.md', 'Apricots');
      return new File([bytes], 'a.md');
    }
    const client = createClient({ url: container.server.url, key: container.key });
    const [{ error }] = await sendBatch(client, { containerId: container.id }, [
      { size: 6, open },
    ]).finally(() => tree.dispose());
    assert.match(error.message, /changed while/);
    assert.deepEqual(await container.get('/files'), []);
  });

  it('deletes only for a caller who may', async () => {
    const person = await newPerson();
    const container = await person.container();
    await callsTo(container).put({ 'a.md': 'Apples' }, { wait: 0 });
    const uploader = await person.keyFor(container, {
      level: 'editor',
      tools: ['wire_files_upload'],
    });
    await assert.rejects(callsTo(uploader).put({}, { deletions: ['a.md'] }), { status: 403 });
  });

  it('keeps claims, listings and waits within a scope, and erases them with it', async () => {
    const container = await newContainer();
    const [ann, bob] = ['ann', 'bob'].map((scope) => callsTo(container, { scope }));
    const sync = { prefix: 'docs', folderId: 'one' };
    await assert.rejects(ann.put({ 'docs/a.md': 'Ann' }, { sync }), { status: 409 });
    for (const each of [ann, bob]) await each.call('claimPrefix', { ...sync, label: 'One' });
    await assert.rejects(ann.put({ 'docs2/a.md': 'Ann' }, { sync }), /starts with "docs\/"/);
    const {
      files: [{ file }],
    } = await ann.put({ 'docs/a.md': 'Ann' }, { sync, wait: 0 });
    assert.deepEqual(await bob.call('awaitFiles', { fileIds: [file.id] }), { files: [] });
    assert.deepEqual((await bob.call('listPaths', sync)).files, []);

    await bob.call('claimPrefix', { prefix: '/', folderId: 'two', label: 'Two', takeOver: true });
    assert.equal((await ann.call('listPaths', sync)).files[0].isSynced, true);
    await container.ended((await container.data('DELETE', '/scopes/ann')).workflowId);
    assert.equal((await ann.call('listPaths', sync)).isClaimed, false);
  });

  it('keeps its claim through a copy, and through an export', async () => {
    const person = await newPerson();
    const container = await person.container();
    const sync = { prefix: 'docs', folderId: 'one' };
    await callsTo(container).call('claimPrefix', { ...sync, label: 'One' });
    await callsTo(container).put({ 'docs/a.md': 'Apples' }, { sync });
    const archive = await exportOf(person, container);
    const started = await Promise.all([
      person.data('POST', `/containers/${container.id}/copy`, {}),
      importArchive(person, archive).then(({ body }) => body.data),
    ]);
    for (const each of started) {
      const { isClaimed, files } = await callsTo(await filled(person, each)).call(
        'listPaths',
        sync,
      );
      assert.deepEqual([isClaimed, files[0].isSynced], [true, true]);
    }
  });
});

describe('an upload with wait', () => {
  it('is answered once it is searchable, or with the cause of its failure', async () => {
    const container = await newContainer();
    const { body } = await container.upload('a.md', 'Quinces', { fields: { wait: 'true' } });
    assert.deepEqual([body.data.processingStatus, body.data.chunkCount], ['complete', 1]);
    const failed = await container.tool('files_upload', {
      name: 'b.pdf',
      content: '%PDF-1.7',
      wait: 60,
    });
    assert.equal(failed.status, 'failed');
    assert.match(failed.error, /PDF/);
  });
});
