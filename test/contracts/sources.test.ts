// What every kind of source promises, each against a real server.
import assert from 'node:assert/strict';
import {
  startFolderKind,
  startGitKind,
  startS3Kind,
  startSiteKind,
  startUrlKind,
} from '../sources/kinds.js';
import { pathsOf, sourceOf, stubNetwork } from '../sources/support.js';
import { servers } from '../support/cluster.js';

const HOST = 'https://source.example';
const FILES = { 'guide/Café & 100% + more.txt': 'Second', 'a.txt': 'First', 'guide/b.md': 'Third' };

async function started(start) {
  const server = await start(HOST);
  const { origin, root } = server;
  const context = root ? { roots: [root] } : stubNetwork({ 'source.example': origin });
  return Object.assign(server, { context });
}

function sourceContract(start, { files = FILES as Record<string, string> } = {}) {
  const paths = Object.keys(files).toSorted();
  const isSingle = paths.length === 1;
  let server, source, first;

  beforeEach(async () => {
    server = await started(start);
    await server.write(files);
    source = sourceOf(server.definition, server.context);
    first = await source.list();
  });
  afterEach(() => server.close());

  it('lists each item, and reads it elsewhere with the listed version', async () => {
    assert.deepEqual([first.paths, first.failed, first.end.outcome], [paths, [], 'complete']);
    const items = [...first.items.values()];
    assert.deepEqual(
      (await source.readAll(items)).map(({ text, version }) => [text, version]),
      items.map(({ path, version }) => [files[path], version]),
    );
    const small = sourceOf(server.definition, { ...server.context, maxItemBytes: 3 });
    await assert.rejects(small.read(items[0]), { code: 'SOURCE_LIMIT' });
  });

  it('changes the version of an edited item, and of no other', async () => {
    await server.write({ 'a.txt': 'Edited' });
    // A read between two listings gives a version that matches its bytes.
    const early = await source.read(first.items.get('a.txt'));
    const { items } = await source.list(first);
    const changed = paths.filter(
      (path) => items.get(path).version !== first.items.get(path).version,
    );
    assert.deepEqual(changed, ['a.txt']);
    assert.equal(
      early.version,
      (early.text === 'Edited' ? items : first.items).get('a.txt').version,
    );
    assert.equal((await source.read(items.get('a.txt'))).text, 'Edited');
  });

  it('is incomplete while the source is down, and fails its reads', async () => {
    server.goDown();
    const { end } = await source.list(first);
    assert.equal(end.outcome, 'incomplete');
    assert.match(end.code, /^SOURCE_(UNAVAILABLE|NOT_FOUND)$/);
    await assert.rejects(source.read(first.items.get('a.txt')), { code: end.code });
  });

  it('does not take what it failed to list for gone', async () => {
    const unknown = await server.failHalfway();
    const { end, failed } = await source.list(first);
    if (unknown) assert.deepEqual(pathsOf(failed), unknown);
    else assert.equal(end.outcome, 'incomplete');
  });

  if (isSingle) return;

  it('leaves out what was removed, is hidden or is excluded', async () => {
    await server.write({ 'a.txt': undefined, '.secret/c.txt': 'Hidden', 'drafts/d.txt': 'Draft' });
    const { definition, context } = server;
    const settings = { ...definition.settings, include: ['*.txt'], exclude: ['drafts/'] };
    const { paths: listed, end } = await sourceOf({ ...definition, settings }, context).list();
    const visible = listed.filter((path) => !path.startsWith('_secret/'));
    assert.deepEqual([visible, end.outcome], [['guide/Café & 100% + more.txt'], 'complete']);
  });
}

describe('a url source', () => sourceContract(startUrlKind, { files: { 'a.txt': 'First' } }));

describe('a site source', () => sourceContract(startSiteKind));

for (const isPartial of [false, true]) {
  describe(`a git source whose server sends ${isPartial ? 'single files' : 'whole commits'}`, () => {
    sourceContract((base) => startGitKind(base, isPartial));
  });
}

describe('a folder source', () => sourceContract(startFolderKind));

if (servers.s3) {
  describe('an s3 source', () => {
    sourceContract(startS3Kind);

    it('resumes after a page, and names a wrong key', async () => {
      const server = await started(startS3Kind);
      await server.failHalfway();
      await server.write({ 'z.txt': 'Last' });
      server.recover();
      const source = sourceOf(server.definition, server.context);
      const { items, cursor } = await source.list(undefined, { stopsAtCursor: true });
      const rest = await source.list(undefined, { cursor });
      assert.deepEqual([items.size, rest.paths, rest.end.outcome], [1000, ['z.txt'], 'complete']);
      const credentials = { ...server.definition.credentials, secretAccessKey: 'x' };
      const wrong = { ...server.definition, credentials };
      assert.equal((await sourceOf(wrong, server.context).list()).end.code, 'SOURCE_REFUSED');
      await server.close();
    });
  });
}
