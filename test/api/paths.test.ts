import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { exportOf, filled, importArchive } from '../support/lifecycle.js';
import { chunksUnder, idsOf, pathsOf, put, send, sendBatch } from '../support/paths.js';
import { newPerson } from '../support/people.js';
import { newContainer, sharedStowage } from '../support/stowage.js';

const listed = async (container, query = '') =>
  (await container.get(`/files${query}`)).map(({ path }) => path).sort();

describe('the path of a file', () => {
  let container;
  beforeEach(async () => (container = await newContainer({ enable: ['wire_files_upload'] })));

  it('is composed, shown wherever the file is cited, and names it', async () => {
    const path = 'café/menu.md';
    const file = await put(container, path.normalize('NFD'), '# Menu\n\nThe soup is leek.');
    assert.deepEqual([file.path, file.name, file.mimeType], [path, 'menu.md', 'text/markdown']);
    const [match] = await container.search('soup');
    assert.deepEqual([match.provenance.path, match.provenance.fileName], [path, 'menu.md']);
    assert.equal((await container.entry(match.id)).properties.path, path);
    assert.equal((await container.tool('explore')).composites[0].path, path);
    const search = { name: 'wire_search', arguments: { query: 'soup' } };
    const { result } = await container.rpc('tools/call', search);
    assert.match(result.content[0].text, /café\/menu\.md/);

    const again = await send(container, path, '# Menu\n\nThe soup is leek.');
    assert.deepEqual(
      [again.id, again.unchanged, again.processingStatus],
      [file.id, true, 'complete'],
    );
    const args = { name: 'x', path, content: '# Menu\n\nThe soup is leek.' };
    const upload = await container.rpc('tools/call', {
      name: 'wire_files_upload',
      arguments: args,
    });
    assert.equal(upload.result.structuredContent.status, 'unchanged');
    assert.deepEqual(await listed(container), [path]);
  });

  it('is refused with the rule that it breaks', async () => {
    for (const [path, rule] of [
      ['/etc/a.md', /relative/],
      ['C:/a.md', /relative/],
      ['a/../b.md', /"\.\."/],
      ['a//b.md', /empty/],
      ['docs/', /name/],
      ['a\\b.md', /"\/"/],
      ['a\u0007.md', /control/],
      [`${'a'.repeat(256)}/b.md`, /255/],
      [`${'é/'.repeat(400)}b.md`, /1024 bytes/],
    ]) {
      const { status, body } = await container.upload('a.md', 'Text', { fields: { path } });
      assert.equal(status, 400, path);
      assert.match(body.error.message, rule);
    }
    assert.deepEqual(await listed(container), []);
  });

  it('narrows a search and the list by prefix, however well other files match', async () => {
    const others = Array.from({ length: 150 }, (_, n) => [`docs-old/${n}.txt`, `Ferry times ${n}`]);
    await sendBatch(container, {
      ...Object.fromEntries(others),
      'docs/a.txt': 'The boat, or ferry, is mentioned in passing among many other words.',
      // A duplicate outside the prefix must not stand in for this one.
      'docs/b.txt': 'Tides are listed on the quay.',
      'zz/b.txt': 'Tides are listed on the quay.',
    });
    await container.write('Ferry times are posted daily');
    await container.settled();
    const found = await container.search('ferry times', { pathPrefix: 'docs/' });
    assert.equal(found[0].provenance.path, 'docs/a.txt');
    assert.deepEqual(pathsOf(await container.search('tides', { pathPrefix: 'docs/b' })), [
      'docs/b.txt',
    ]);
    assert.deepEqual(await container.search('ferry', { pathPrefix: 'Docs/' }), []);
    assert.deepEqual(await listed(container, '?pathPrefix=docs/'), ['docs/a.txt', 'docs/b.txt']);
    assert.deepEqual(await listed(container, '?pathPrefix=docs_'), []);
    assert.match((await container.search('posted daily', { pathPrefix: '' }))[0].content, /daily/);

    const words = ['search', 'tides', '--path-prefix', 'zz/', '--container', container.id];
    const printed = await (await sharedStowage()).cli(words);
    assert.match(printed.stdout, /zz\/b\.txt/);
    assert.doesNotMatch(printed.stdout, /docs/);
  });

  it('names one file in each scope, and goes with an erased scope', async () => {
    for (const scope of ['ada', 'bo'])
      await send(container, 'a.txt', `Tea for ${scope}`, { scope });
    await send(container, 'a.txt', 'Tea for all');
    await send(container, 'a.txt', 'Coffee for ada', { scope: 'ada' });
    await container.settled();
    const seenBy = async (scope) =>
      (await chunksUnder(container, 'a', { scope })).map(({ content }) => content).sort();
    assert.deepEqual(await seenBy('ada'), ['Coffee for ada', 'Tea for all']);

    await sendBatch(container, { 'a.txt': 'Milk for ada', 'b.txt': 'Rum' }, { scope: 'ada' });
    await container.data('DELETE', '/scopes/ada');
    await container.settled();
    assert.deepEqual(await seenBy(undefined), ['Tea for all', 'Tea for bo']);
    assert.deepEqual(await listed(container), ['a.txt', 'a.txt']);
  });

  it('carries over with `replaces`, which cannot take another path', async () => {
    const [a, b] = [
      await put(container, 'a.txt', 'Apples'),
      await put(container, 'b.txt', 'Beans'),
    ];
    const moved = await container.upload('x', 'Figs', { fields: { replaces: a.id, path: b.path } });
    assert.match(moved.body.error.message, /has the path a\.txt/);
    const next = await container.ingest('other.txt', 'Apricots', { fields: { replaces: a.id } });
    assert.deepEqual([next.path, next.name], ['a.txt', 'a.txt']);
  });

  it('takes a version that is only stored for download at once', async () => {
    await put(container, 'data', 'Words about herons');
    const binary = await put(container, 'data', Buffer.concat([Buffer.alloc(8), randomBytes(200)]));
    assert.deepEqual([binary.processingStatus, binary.replaces], ['skipped', undefined]);
    assert.deepEqual(idsOf(await container.get('/files')), [binary.id]);
    assert.deepEqual(await container.search('herons'), []);
  });

  it('stays through copy, export and import, with one version in use', async () => {
    const owner = await newPerson();
    const original = await owner.container();
    const good = await put(original, 'data/rates.json', '[{"rate": 1, "name": "harbour dues"}]');
    await put(original, 'data/rates.json', '[{"rate": ');

    const copy = await owner.data('POST', `/containers/${original.id}/copy`, {});
    const { body } = await importArchive(owner, await exportOf(owner, original));
    for (const filling of [copy, body.data]) {
      const other = await filled(owner, filling);
      const [found] = await other.search('harbour dues', { pathPrefix: 'data/' });
      assert.equal(found.provenance.sourceFileId, good.id);
      const same = await put(other, 'data/rates.json', '[{"rate": 1, "name": "harbour dues"}]');
      assert.deepEqual(idsOf(await other.get('/files')), [same.id]);
      assert.equal(same.id, good.id);
    }
  });
});
