import assert from 'node:assert/strict';
import { renameSync } from 'node:fs';
import { newContainer } from '../support/stowage.js';
import { remotely, startSync, storedTexts, sync, Tree } from '../support/trees.js';
import { until } from '../support/until.js';

describe('stowage sync', () => {
  let container, tree;
  beforeEach(async () => {
    container = await newContainer();
    tree = new Tree({ 'a.md': 'Apples', 'b.md': 'Beans', 'sub/index.md': 'Carrots' });
  });
  afterEach(() => tree.dispose());

  const holds = (texts) =>
    until('the container equals the tree', async () => {
      assert.deepEqual(await storedTexts(container), texts);
      return true;
    });

  it('adds, replaces, renames and deletes its own files, and names each failure', async () => {
    const odd = {
      '.gitignore': '*.log',
      'x.log': 'No',
      'empty.md': '\r\n',
      'bad.pdf': '%PDF-1.7',
      'a\\b.md': 'Slash',
    };
    for (const [path, text] of Object.entries(odd)) tree.write(path, text);
    await container.upload('mine.md', 'By hand', { fields: { path: 'docs/mine.md' } });
    const first = await sync(container, tree.root);
    assert.deepEqual(
      [first.code, first.added],
      [1, ['docs/a.md', 'docs/b.md', 'docs/sub/index.md']],
    );
    assert.deepEqual(first.skipped, [{ path: 'docs/empty.md', reason: 'It is empty' }]);
    assert.match(JSON.stringify(first.failed), /a\\\\b.md.*separate folders.*bad.pdf.*PDF/);
    const [carrots] = await container.search('carrots');

    tree.write('a.md', 'Apricots');
    tree.move('sub/index.md', 'roots.md');
    for (const path of ['b.md', 'bad.pdf', 'a\\b.md']) tree.remove(path);
    const { stdout } = await container.server.cli([
      'sync',
      tree.root,
      '--dry-run',
      '-c',
      container.id,
    ]);
    assert.match(
      stdout,
      /renamed +docs\/sub\/index.md -> docs\/roots.md\n[^]*1 changed, 1 renamed, 2 removed/,
    );
    const second = await sync(container, tree.root);
    assert.deepEqual(
      [second.code, second.changed, second.removed],
      [0, ['docs/a.md'], ['docs/b.md', 'docs/bad.pdf']],
    );
    assert.deepEqual(await storedTexts(container), {
      'docs/a.md': 'Apricots',
      'docs/roots.md': 'Carrots',
      'docs/mine.md': 'By hand',
    });
    const [moved] = await container.search('carrots');
    assert.deepEqual([moved.id, moved.provenance.path], [carrots.id, 'docs/roots.md']);
  });

  it('deletes nothing for a missing folder, and takes over or removes most only when told', async () => {
    await sync(container, tree.root, '--scope', 'ann');
    const before = await storedTexts(container);
    const other = `${tree.parent}/other`;
    renameSync(tree.root, other);
    const again = (folder, ...options) => sync(container, folder, '--scope', 'ann', ...options);
    assert.match((await again(tree.root, '--yes')).errors, /Cannot read the folder/);
    assert.match(
      (await again(other, '--prefix', 'docs/sub')).errors,
      /docs\/ from .*docs on .*--take-over/s,
    );
    const options = ['--prefix', 'docs', '--take-over'];
    assert.match(
      (await again(`${other}/sub`, ...options)).errors,
      /remove 2 of the 3 files.*--yes/,
    );
    assert.deepEqual(await storedTexts(container), before);

    assert.equal((await again(`${other}/sub`, ...options, '--yes')).code, 0);
    const files = await container.get('/files');
    assert.deepEqual(
      files.map(({ path, scope }) => [path, scope]),
      [['docs/index.md', 'ann']],
    );
  });

  it("follows editors' saves and new folders, and outlasts a folder that vanishes", async () => {
    const watch = startSync(container.server, tree.root, ['--watch', ...remotely(container)]);
    try {
      await until('the first sync ends', () => watch.reports.length > 0);
      tree.write('.a.md.tmp', 'Apricots');
      tree.move('.a.md.tmp', 'a.md');
      tree.write('new/deep/d.md', 'Dates');
      const texts = {
        'docs/a.md': 'Apricots',
        'docs/b.md': 'Beans',
        'docs/sub/index.md': 'Carrots',
        'docs/new/deep/d.md': 'Dates',
      };
      await holds(texts);

      renameSync(tree.root, `${tree.root}-away`);
      await until(
        'it misses the folder',
        () => watch.errors.includes('Cannot read the folder'),
        30_000,
      );
      renameSync(`${tree.root}-away`, tree.root);
      await until('it finds the folder', () => watch.errors.includes('Syncing again'));
      for (const path of ['b.md', 'sub', 'new']) tree.remove(path);
      await until('it holds the removals', () => watch.reports.at(-1).held?.length === 3, 30_000);
      assert.deepEqual(await storedTexts(container), texts);
    } finally {
      watch.child.kill();
    }
  });

  it('shares its batches with upload, which gives paths only with --prefix', async () => {
    const upload = (...options) =>
      container.server.json('upload', tree.root, ...remotely(container), ...options);
    const plain = await upload();
    assert.deepEqual(
      plain.map(({ storedPath }) => storedPath),
      [undefined, undefined, undefined],
    );
    assert.equal(new Set(plain.map(({ workflowId }) => workflowId)).size, 1);
    assert.equal((await upload('--prefix', 'docs')).at(-1).storedPath, 'docs/sub/index.md');
  });
});
