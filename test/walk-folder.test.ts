import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { walkFolder } from '#dist/adapters/folders/walk-folder.js';
import { Tree } from './support/trees.js';

const pathsOf = (items) => items.map(({ path }) => path);

/** Root may read everything. */
async function asOrdinaryUser(work) {
  if (process.geteuid() !== 0) return work();
  process.seteuid('nobody');
  return work().finally(() => process.seteuid(0));
}

describe('walking a folder', () => {
  let tree;
  beforeEach(() => (tree = new Tree()));
  afterEach(() => tree.dispose());

  it('ignores what git does, with rules at every level and above the folder', async () => {
    const folders = ['', 'logs/', 'a/', 'a/logs/', 'a/logs/a/', 'a/[b]/'];
    for (const folder of folders)
      for (const name of ['x.md', 'y.log']) tree.write(folder + name, '.');
    const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' };
    execFileSync('git', ['init', '--quiet', tree.parent], { env });
    const pattern = fc.constantFrom(
      'logs/',
      'logs',
      '*.log',
      '/x.md',
      'a/*',
      '**/a/x.md',
      '\\[b]',
      'a/**',
    );
    const rules = fc.array(fc.tuple(fc.constantFrom('', '', '!'), pattern), { maxLength: 3 });
    const places = ['../', '', 'a/', 'a/logs/'];
    const property = fc.asyncProperty(fc.tuple(...places.map(() => rules)), async (files) => {
      for (const [at, lines] of files.entries())
        tree.write(`${places[at]}.gitignore`, lines.map((line) => line.join('')).join('\r\n'));
      const command = ['ls-files', '--others', '--exclude-standard'];
      const listed = execFileSync('git', command, { cwd: tree.root, env, encoding: 'utf8' });
      const { files: found } = await walkFolder(tree.root, { readsParentIgnores: true });
      assert.deepEqual(
        pathsOf(found),
        listed.split('\n').filter((path) => /\.(md|log)$/.test(path)),
      );
    });
    await fc.assert(property, { seed: 16, numRuns: Number(process.env.IGNORE_RUNS ?? 40) });
  });

  it('lists a folder that its repository ignores as a whole', async () => {
    mkdirSync(join(tree.parent, '.git'));
    tree.write('../.gitignore', '*');
    tree.write('a.md', '.');
    assert.deepEqual(pathsOf((await walkFolder(tree.root, { readsParentIgnores: true })).files), [
      'a.md',
    ]);
  });

  it('skips hidden files in silence, and empty files, links and pipes with a reason', async () => {
    for (const path of ['.env', '.git/config', 'cafe\u0301 "1".md', '../outside.md'])
      tree.write(path, '.');
    tree.write('empty.md', '');
    symlinkSync('../outside.md', tree.at('link.md'));
    symlinkSync('.', tree.at('loop'));
    execFileSync('mkfifo', [tree.at('pipe')]);
    const { files, skipped, failed } = await walkFolder(tree.root);
    assert.deepEqual([pathsOf(files), failed], [['caf\u00e9 "1".md'], []]);
    assert.deepEqual(pathsOf(skipped), ['empty.md', 'link.md', 'loop', 'pipe']);
  });

  it('names what it cannot read, also a folder whose rules it cannot', async function () {
    if (process.platform !== 'linux') this.skip();
    for (const path of [
      'a.md',
      'shut/b.md',
      'ruled/.gitignore',
      'ruled/key.pem',
      '\u00e9',
      'e\u0301',
    ])
      tree.write(path, '.');
    writeFileSync(Buffer.concat([Buffer.from(tree.at('latin')), Buffer.of(0xe9)]), '.');
    chmodSync(tree.parent, 0o755);
    for (const path of ['shut', 'ruled/.gitignore']) chmodSync(tree.at(path), 0);
    const { files, failed } = await asOrdinaryUser(() => walkFolder(tree.root));
    chmodSync(tree.at('shut'), 0o700);
    assert.deepEqual(pathsOf(files), ['a.md']);
    assert.deepEqual(pathsOf(failed), ['latin\ufffd', 'ruled', 'shut', '\u00e9']);
    assert.match(failed[2].reason, /permission denied/);
    await assert.rejects(walkFolder(tree.at('none')), /none: no such file/);
    await assert.rejects(walkFolder(tree.at('a.md')), /not a directory/);
  });
});
