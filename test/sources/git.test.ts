import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { answer, startGit } from './servers.js';
import { pathsOf, sourceOf, stubNetwork } from './support.js';

describe('a git source', () => {
  let server;
  const open = (settings = {}, credentials?) =>
    sourceOf(
      { kind: 'git', settings: { url: 'https://git.example/repo', ...settings }, credentials },
      stubNetwork({ 'git.example': server.origin, 'github.com': server.origin }),
    );
  afterEach(() => server.close());

  it('downloads only the files of its folder, and asks once about an unchanged branch', async () => {
    server = await startGit({ isPartial: true });
    const files = { 'docs/a b.md': 'First', 'docs/c.md': 'Second' };
    const commit = server.commit({ ...files, 'video.bin': randomBytes(500_000) });
    const source = open({ url: 'https://github.com/repo', folder: '/docs/' });
    const listing = await source.list();
    const [{ origin }] = await source.readAll([...listing.items.values()]);
    assert.deepEqual(origin, {
      commit,
      url: `https://github.com/repo/blob/${commit}/docs/a%20b.md`,
    });
    assert.equal(server.requests.length, 4);
    assert.ok(server.sentBytes < 10_000);
    assert.deepEqual((await source.list(listing)).end, { outcome: 'unchanged' });
    assert.equal(server.requests.length, 5);
  });

  it('downloads a commit once where the server sends no single files', async () => {
    server = await startGit();
    server.commit({ 'a.md': 'First', 'b.md': 'Second' });
    for (const item of (await open().list()).items.values()) await open().read(item);
    assert.equal(server.requests.filter(({ method }) => method === 'POST').length, 1);
  });

  it('says that it reads no links, submodules or files in LFS', async () => {
    server = await startGit();
    symlinkSync('a.md', join(server.folder, 'link.md'));
    const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${'0'.repeat(64)}\nsize 9\n`;
    const commit = server.commit({ 'a.md': 'First', 'empty.md': '', 'large.pdf': pointer });
    server.git('update-index', '--add', '--cacheinfo', `160000,${commit},vendor`);
    server.git('commit', '-qm', 'Add a submodule');
    const { paths, items, skipped } = await open().list();
    assert.deepEqual(
      [paths, pathsOf(skipped)],
      [
        ['a.md', 'large.pdf'],
        ['link.md', 'vendor'],
      ],
    );
    await assert.rejects(open().read(items.get('large.pdf')), /Git LFS/);
  });

  it('reads a branch or a tag, and takes a missing one or a missing folder for a fault', async () => {
    server = await startGit({ isPartial: true });
    const commit = server.commit({ 'old.md': 'First' });
    server.git('tag', '-am', 'Release', 'v1');
    server.git('branch', 'release/1');
    server.commit({ 'new.md': 'Second' });
    for (const branch of ['v1', 'release/1']) {
      const { paths, end } = await open({ branch }).list();
      assert.deepEqual([paths, end.revision], [['old.md'], commit]);
    }
    for (const settings of [{ branch: 'none' }, { folder: 'none' }, { folder: 'old.md' }]) {
      assert.equal((await open(settings).list()).end.code, 'SOURCE_NOT_FOUND');
    }
  });

  it('reads the newest version of a file whose commit was rewritten', async () => {
    server = await startGit({ isPartial: true });
    server.commit({ 'a.md': 'Withdrawn' });
    const { items } = await open().list();
    server.git('update-ref', '-d', 'HEAD');
    const commit = server.commit({ 'a.md': 'Rewritten' });
    server.git('reflog', 'expire', '--expire=now', '--all');
    server.git('prune');
    const { text, origin } = await open().read(items.get('a.md'));
    assert.deepEqual([text, origin.commit], ['Rewritten', commit]);
  });

  it('sends its token with every request, and says when it is refused', async () => {
    server = await startGit();
    server.commit({ 'a.md': 'Private' });
    server.intercept = (response, { headers }) =>
      headers.authorization !== `Basic ${btoa('deploy:secret')}` && answer(401)(response);
    assert.deepEqual((await open({}, { username: 'deploy', token: 'secret' }).list()).paths, [
      'a.md',
    ]);
    assert.equal((await open({}, { token: 'wrong' }).list()).end.code, 'SOURCE_REFUSED');
  });
});
