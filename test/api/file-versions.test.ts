// The embedding endpoint counts what is embedded, and can hold a version back.
import assert from 'node:assert/strict';
import { checkVersions } from '#dist/app/maintenance/container-checks.js';
import { wrongCounters } from '#dist/app/maintenance/counters.js';
import { changeContainer } from '#dist/domain/core/containers/change.js';
import { startEmbeddingEndpoint } from '../support/embedding-endpoint.js';
import { exportOf, filled, importArchive } from '../support/lifecycle.js';
import { chunksUnder, idsOf, pathsOf, put, send, sendBatch } from '../support/paths.js';
import { newPerson } from '../support/people.js';
import { rowsOf } from '../support/sql.js';
import { Stowage } from '../support/stowage.js';
import { document } from '../support/texts.js';
import { until } from '../support/until.js';

const table = (...rows) => ['item,amount', ...rows].join('\n');
const handbook = (word) =>
  `${document(20)}\n\n# Mascot\n\nThe mascot is a ${word}. ${document(1, word)}`;

describe('versions of a file', () => {
  let endpoint, stowage, container, embedded, release;

  /** Holds the embedding of texts with this word, and resolves once one has arrived. */
  function hold(word) {
    const after = new Promise((resolve) => (release = resolve));
    return new Promise((arrived) =>
      endpoint.answerWith((inputs) => {
        if (!inputs.some((text) => text.includes(word) && text.includes('\n'))) return undefined;
        arrived(undefined);
        return { after };
      }),
    );
  }

  const mascots = async (where = container) =>
    (await where.search('what is the mascot', { limit: 50 })).flatMap(
      ({ content }) => /mascot is a (\w+)/.exec(content)?.[1] ?? [],
    );

  before(async () => {
    endpoint = await startEmbeddingEndpoint();
    stowage = await Stowage.start({
      STOWAGE_EMBEDDING_URL: endpoint.url,
      STOWAGE_EMBEDDING_MODEL: 'hashed-words',
    });
  });
  beforeEach(async () => {
    embedded = [];
    // A chunk is embedded below its file's name, which tells it from a query.
    endpoint.answerWith(
      (inputs) => void embedded.push(...inputs.filter((text) => text.includes('\n'))),
    );
    container = await stowage.container({
      enable: ['wire_query'],
      analysis: { cadence: 'manual' },
    });
  });
  afterEach(async () => {
    release?.();
    await container.settled();
    await stowage.withStore(async ({ db }) => {
      assert.deepEqual(await wrongCounters(db, container.id), []);
      for (const name of ['kept_chunks', 'hidden_ranges']) {
        const rows = db.selectFrom(name).selectAll().where('container_id', '=', container.id);
        assert.deepEqual(await rows.execute(), [], name);
      }
    });
  });
  after(() => Promise.all([stowage.dispose(), endpoint.close()]));

  it('embeds only what an edit changed, and the rest keeps its ids at new places', async () => {
    const text = document(1200);
    await put(container, 'book.txt', text);
    const before = await chunksUnder(container, 'book');
    embedded = [];
    const edited = text.replace('Paragraph 7 of', `${'A new line.\n'.repeat(40)}Paragraph 7 of`);
    const file = await put(container, 'book.txt', edited);

    const after = await chunksUnder(container, 'book');
    assert.ok(embedded.length >= 1 && embedded.length <= 3, `${embedded.length} were embedded`);
    assert.equal(
      after
        .map(({ content }) => content)
        .join(' ')
        .replace(/\s+/g, ' '),
      edited.replace(/\s+/g, ' '),
    );
    assert.deepEqual(idsOf(after).slice(-200), idsOf(before).slice(-200));
    assert.equal(after.at(-1).provenance.startLine, before.at(-1).provenance.startLine + 40);
    assert.deepEqual(
      new Set(after.map(({ provenance }) => provenance.sourceFileId)),
      new Set([file.id]),
    );
    assert.deepEqual(
      [file.chunkCount, after[0].provenance.totalChunks],
      [after.length, after.length],
    );
    assert.deepEqual(idsOf(await container.get('/files')), [file.id]);
  });

  it("keeps an unchanged chunk's entities and the links to it", async () => {
    const text = (end) =>
      `# Crew\n\nMaria Lindqvist sails from Bergen. ${document(1)}\n\n# End\n\n${document(1, end)}`;
    await put(container, 'crew.md', text('first'));
    const [{ id }] = await chunksUnder(container, 'crew');
    await container.write('See the crew list', { links: [{ to: id, type: 'cites' }] });
    await container.settled();
    await container.analyze();
    const edges = async () =>
      (await chunksUnder(container, 'crew'))[0]._meta.wire.navigate.relationshipTypes;
    const before = await edges();
    assert.ok(before.mentions > 0 && before.cites === 1, JSON.stringify(before));
    await put(container, 'crew.md', text('second'));
    assert.deepEqual(await edges(), before);
  });

  it('gives kept chunks the tags and metadata of the new version', async () => {
    const labels = (year) => ({ tags: year, metadata: JSON.stringify({ year }) });
    const count = async (year) => [
      (await container.search('harbour', { tags: [year] })).length,
      (await container.search('harbour', { filters: [{ field: 'year', value: year }] })).length,
    ];
    await put(container, 'a.txt', document(1), labels('old'));
    assert.deepEqual(await count('old'), [1, 1]);
    await put(container, 'a.txt', document(1), labels('new'));
    assert.deepEqual(
      [await count('old'), await count('new'), embedded.length],
      [[0, 0], [1, 1], 1],
    );
  });

  it("keeps a table's name and rows, and shows SQL the old ones until the switch", async () => {
    await put(container, 'q/sales.csv', table('nets,1', 'ropes,2', 'ropes,2', 'oars,4'));
    const before = await chunksUnder(container, 'q/');
    const arrived = hold('anchors');
    await send(container, 'q/sales.csv', table('anchors,8', 'nets,1', 'ropes,2', 'oars,4'));
    await arrived;
    assert.deepEqual(await rowsOf(container, 'select sum(amount) from sales'), [[9]]);
    assert.deepEqual(idsOf(await chunksUnder(container, 'q/')), idsOf(before));
    release();
    await container.settled();
    assert.deepEqual(await rowsOf(container, 'select item, amount from sales order by 2'), [
      ['nets', 1],
      ['ropes', 2],
      ['oars', 4],
      ['anchors', 8],
    ]);
    assert.deepEqual(
      idsOf(await chunksUnder(container, 'q/')).slice(1),
      idsOf(before).toSpliced(2, 1),
    );
    assert.deepEqual(await rowsOf(container, "select present from fields where name = 'item'"), [
      [4],
    ]);
  });

  it('keeps the old version if the new one fails, until a later one succeeds', async () => {
    const good = await put(container, 'rates.json', '[{"name": "harbour dues"}]');
    const broken = await put(container, 'rates.json', '[{"name": ');
    assert.deepEqual([broken.processingStatus, broken.replaces], ['failed', good.id]);
    assert.equal((await container.search('harbour dues'))[0].provenance.sourceFileId, good.id);
    const fixed = await put(container, 'rates.json', '[{"name": "pilot fees"}]');
    assert.deepEqual(idsOf(await container.get('/files')), [fixed.id]);
    assert.deepEqual(await rowsOf(container, 'select name from rates'), [['pilot fees']]);
  });

  it('lets a later version overtake one that is still being embedded', async () => {
    await put(container, 'a.md', handbook('heron'));
    const arrived = hold('walrus');
    const slow = await send(container, 'a.md', handbook('walrus'));
    await arrived;
    // It has nothing to embed, so it need not wait for the endpoint.
    const last = await send(container, 'a.md', handbook('heron'));
    await container.ended(last.workflowId);
    release();
    await container.settled();
    assert.equal((await container.ended(slow.workflowId)).status, 'cancelled');
    assert.deepEqual(
      [await mascots(), idsOf(await container.get('/files'))],
      [['heron'], [last.id]],
    );
  });

  it('reads a version again if a chunk that it was to keep has gone', async () => {
    await put(container, 'a.md', handbook('heron'));
    const before = await chunksUnder(container, 'a');
    const arrived = hold('walrus');
    await send(container, 'a.md', handbook('walrus'));
    await arrived;
    await container.tool('delete', { entryId: before[1].id });
    release();
    await container.settled();
    const text = (await chunksUnder(container, 'a')).map(({ content }) => content).join('\n\n');
    assert.equal(text, handbook('walrus'));
  });

  it('shows each search one version while several are in flight, also across a kill', async () => {
    await put(container, 'a.md', handbook('v0'));
    const seen = new Set();
    async function watch(work) {
      let isDone = false;
      const searching = async () => {
        for (let last = false; !last;) {
          last = isDone;
          const found = await mascots();
          assert.equal(found.length, 1, `a search found ${found.join() || 'nothing'}`);
          seen.add(found[0]);
        }
      };
      await Promise.all([searching(), searching(), work().finally(() => (isDone = true))]);
    }
    await watch(async () => {
      for (let version = 1; version <= 9; version++) {
        const { workflowId } = await send(container, 'a.md', handbook(`v${version}`));
        if (version % 3 === 0) await container.ended(workflowId);
      }
    });
    const arrived = hold('v10');
    await send(container, 'a.md', handbook('v10'));
    await arrived;
    await stowage.stop('SIGKILL');
    await stowage.start();
    assert.deepEqual(await mascots(), ['v9']);
    release();
    await watch(() => container.settled());
    assert.ok(['v0', 'v3', 'v6', 'v10'].every((version) => seen.has(version)));
    assert.equal((await container.get('/files')).length, 1);
  });

  it('finishes in a copy and an import that caught it in flight', async () => {
    const owner = await newPerson(stowage);
    container = await owner.container();
    await put(container, 'a.md', handbook('heron'));
    const before = await chunksUnder(container, 'a');
    const arrived = hold('walrus');
    const { id } = await send(container, 'a.md', handbook('walrus'));
    await arrived;
    const copy = await owner.data('POST', `/containers/${container.id}/copy`, {});
    const archive = await exportOf(owner, container);
    await until('the copy has both versions', async () => {
      return (await owner.get(`/containers/${copy.id}`)).pausedAt === null;
    });
    release();
    for (const filling of [copy, (await importArchive(owner, archive)).body.data]) {
      const other = await filled(owner, filling);
      assert.deepEqual(
        [await mascots(other), idsOf(await other.get('/files'))],
        [['walrus'], [id]],
      );
      const after = await chunksUnder(other, 'a');
      assert.deepEqual([after.length, after[0].id], [before.length, before[0].id]);
    }
  });

  it('takes the place of a file that is deleted meanwhile', async () => {
    const old = await put(container, 'a.md', handbook('heron'));
    const arrived = hold('walrus');
    await send(container, 'a.md', handbook('walrus'));
    await arrived;
    await container.data('DELETE', `/files/${old.id}`);
    release();
    await container.settled();
    const text = (await chunksUnder(container, 'a')).map(({ content }) => content).join('\n\n');
    assert.equal(text, handbook('walrus'));
  });

  it('has the doctor name a path with two files in use', async () => {
    await sendBatch(container, { 'a.txt': 'Herons nest', 'b.txt': 'Seals bask' });
    await container.settled();
    await stowage.withStore(async (store) => {
      assert.deepEqual(await checkVersions({ store }, container), []);
      await changeContainer(store, container.id, ({ db }) =>
        db
          .updateTable('files')
          .where('container_id', '=', container.id)
          .set({ path: 'a.txt' })
          .execute(),
      );
      assert.match((await checkVersions({ store }, container))[0].message, /share their path/);
    });
  });

  it('renames without embedding, and a table keeps its name', async () => {
    const files = {
      'a/one.txt': 'Herons nest',
      'a/two.txt': 'Seals bask',
      'a/sales.csv': table('nets,1'),
    };
    await sendBatch(container, files);
    await container.settled();
    const before = await chunksUnder(container, 'a/');
    assert.deepEqual(await rowsOf(container, 'select _source from sales'), [['file:sales.csv']]);
    embedded = [];
    const renames = [
      { from: 'a/one.txt', to: 'a/two.txt' },
      { from: 'a/two.txt', to: 'b/pinnipeds.txt' },
      { from: 'a/sales.csv', to: 'b/takings.csv' },
      { from: 'a/none.txt', to: 'b/none.txt' },
    ];
    const outcomes = await sendBatch(container, {}, { renames });
    assert.deepEqual(
      outcomes.renames.map(({ result }) => result),
      ['renamed', 'renamed', 'renamed', 'refused'],
    );
    const [seals] = await container.search('pinnipeds', { source: 'file:pinnipeds.txt' });
    assert.deepEqual([seals.content, seals.provenance.path], ['Seals bask', 'b/pinnipeds.txt']);
    await container.settled();
    const after = await chunksUnder(container, undefined, { mode: 'list' });
    assert.deepEqual(pathsOf(after), ['a/two.txt', 'b/pinnipeds.txt', 'b/takings.csv']);
    assert.deepEqual([idsOf(after).sort(), embedded], [idsOf(before).sort(), []]);
    assert.deepEqual(await rowsOf(container, 'select _source, amount from sales'), [
      ['file:takings.csv', 1],
    ]);
  });

  describe('in a batch', () => {
    const notes = (word) =>
      Object.fromEntries(
        Array.from({ length: 40 }, (_, n) => [`n/${n}.md`, `Note ${n} on ${word}`]),
      );
    const jobs = async (type) => (await container.get(`/workflows?type=${type}`)).workflows;

    it('share their workflows, while a bad file fails alone', async () => {
      const { files } = await sendBatch(container, {
        ...notes('tides'),
        'n/bad.json': '[{',
        'n/empty.txt': '',
      });
      assert.deepEqual(
        files.slice(-3).map(({ result }) => result),
        ['added', 'added', 'refused'],
      );
      await container.settled();
      const stored = await container.get('/files');
      const failed = stored.filter((file) => file.processingStatus !== 'complete');
      assert.deepEqual(
        failed.map(({ path, processingStatus }) => [path, processingStatus]),
        [['n/bad.json', 'failed']],
      );
      assert.equal((await container.ended(failed[0].workflowId)).errorCode, 'FILE_UNREADABLE');
      assert.equal((await jobs('ingest_file')).length, 2);

      await sendBatch(container, notes('winds'), { deletions: ['n/bad.json'] });
      await container.settled();
      const texts = (await chunksUnder(container, 'n/')).map(({ content }) => content);
      assert.deepEqual(texts.sort(), Object.values(notes('winds')).sort());
      assert.deepEqual(
        [(await jobs('ingest_file')).length, (await jobs('delete_file')).length],
        [3, 2],
      );
    });

    it('leave a file with many rows to its own workflow, and keep their table options', async () => {
      const many = table(...Array.from({ length: 1200 }, (_, n) => `item ${n},1`));
      const files = { 'many.csv': many, 'few.csv': 'item;amount\nnets;1.500', 'a.md': 'Tides' };
      await sendBatch(container, files, { decimalMark: 'comma' });
      await container.settled();
      assert.deepEqual(await rowsOf(container, 'select sum(amount) from many'), [[1200]]);
      assert.deepEqual(await rowsOf(container, 'select amount from few'), [[1500]]);
      assert.equal((await jobs('ingest_file')).length, 2);
    });

    it('all fail when their workflow is cancelled, and start again with it', async () => {
      const arrived = hold('tides');
      const { workflowId } = (await sendBatch(container, notes('tides'))).files[0].file;
      await arrived;
      await container.data('POST', `/workflows/${workflowId}/cancel`);
      release();
      await until('they have failed', async () => (await container.settled()).files.failed === 40);
      assert.deepEqual(await chunksUnder(container, 'n/'), []);
      await container.data('POST', `/workflows/${workflowId}/retry`);
      await container.settled();
      assert.equal((await chunksUnder(container, 'n/')).length, 40);
    });
  });
});
