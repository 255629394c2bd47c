import assert from 'node:assert/strict';
import { newContainer } from '../support/stowage.js';
import { document } from '../support/texts.js';
import { until } from '../support/until.js';

const NOTES = [
  'The invoice for the engine repair is due on Friday.',
  'Life jackets are inspected on the first Monday of each month.',
  'Our cat sleeps on the radiator all winter.',
  'The quarterly budget was approved by the board.',
  '今天天气很好，我们去公园散步',
];

describe('wire_search', () => {
  let container;
  beforeEach(async () => {
    container = await newContainer();
    await container.data('POST', '/entries', { entries: NOTES.map((content) => ({ content })) });
  });

  async function best(query, args?) {
    await container.settled();
    return (await container.search(query, args))[0];
  }

  it('finds a passage by a paraphrase', async () => {
    await container.settled();
    const result = await container.tool('search', {
      query: 'how often are flotation vests checked',
    });
    const [match] = result.matches;
    assert.deepEqual(
      [result.query, result.totalCount],
      ['how often are flotation vests checked', result.matches.length],
    );
    assert.equal(match.content, NOTES[1]);
    assert.deepEqual(match.provenance, {
      source: 'webhook:default',
      ingestedAt: new Date((await container.entry(match.id)).createdAt).toISOString(),
      tags: [],
      contentType: 'text/plain',
    });
    const scores = result.matches.map(({ score }) => score);
    assert.deepEqual(
      scores,
      scores.toSorted((a, b) => b - a),
    );
    assert.ok(scores.every((score) => score >= 0 && score <= 1));
  });

  it('finds a fresh entry by id and by its words, every time', async () => {
    for (let turn = 0; turn < 100; turn++) {
      const id = await container.write(`Fresh note with the marker zq${turn}x`);
      const [entry, matches] = await Promise.all([
        container.entry(id),
        container.search(`zq${turn}x`),
      ]);
      assert.deepEqual([entry.id, matches[0]?.id], [id, id], `turn ${turn}`);
    }
  });

  it('finds a word in a script without spaces', async () => {
    const id = await container.write('明天在北京开预算会议');
    assert.equal((await best('预算')).id, id);
  });

  it('finds values inside structured content', async () => {
    const id = await container.write({ trip: { vessel: 'Kittiwake', stops: ['Skarra'] } });
    assert.equal((await best('Skarra')).id, id);
  });

  it("finds text past the model's window", async () => {
    const id = await container.write(`${'um, '.repeat(300)}the kiln is behind the barn`);
    assert.equal((await best('pottery oven location')).id, id);
  });

  it('finds the last of 5,001 paragraphs', async () => {
    const lines = Array.from({ length: 5000 }, (_, n) => `Item ${n}.`);
    await container.write([...lines, 'zebra-end'].join('\n\n'));
    assert.match((await best('zebra-end')).content, /zebra-end$/);
  });

  it('answers while a large file is still being embedded', async () => {
    await container.settled();
    const { id, workflowId } = (await container.upload('handbook.txt', document(10_000))).body.data;
    const file = () => container.get(`/files/${id}`);
    await until('embedding is under way', async () => (await file()).progress?.done > 0);

    assert.equal((await container.search('where does the pet nap'))[0].content, NOTES[2]);
    const { done, total } = (await file()).progress;
    assert.ok(done < total);
    await container.data('POST', `/workflows/${workflowId}/cancel`);
  });

  it('reads any query as plain words', async () => {
    const id = await container.write('The token <|endoftext|> ends a document.');
    assert.equal((await best('<|endoftext|>')).id, id);
    for (const query of ['"a" OR (b* NEAR', 'budget\0', '\ud800 budget', '???', '%_\\']) {
      assert.ok(Array.isArray(await container.search(query)));
    }
    assert.match(await container.toolError('search', { query: ' ' }), /query must not be blank/);
    assert.match(await container.toolError('search', {}), /query is required.*filters or mode/);
  });

  it('clamps the limit, and takes topK for it', async () => {
    await container.settled();
    const count = async (args) =>
      (await container.search('budget invoice cat jackets', args)).length;
    assert.equal(await count({ limit: 0 }), 1);
    assert.equal(await count({ topK: '2' }), 2);
    assert.equal(await count({ limit: 3, topK: 1 }), 3);
    assert.ok((await count({ limit: 5000 })) >= 4);
    const older = await container.tool('search', { query: 'cat', mode: 'semantic', filters: {} });
    assert.deepEqual(older, await container.tool('search', { query: 'cat' }));
  });

  it('filters before it ranks, indexed or not', async () => {
    const crowd = Array.from({ length: 150 }, (_, n) => ({
      content: `harbour dues ${n}`,
      tags: ['a'],
    }));
    await container.data('POST', '/entries', { entries: crowd });
    const id = await container.write('A long note that mentions the harbour only in passing.', {
      tags: ['a', 'b'],
      source: 'diary',
      occurredAt: '2025-05-05',
    });
    const found = async (filter) =>
      (await container.search('harbour dues', filter)).map((match) => match.id);
    for (const wait of [() => undefined, () => container.settled()]) {
      await wait();
      assert.deepEqual(await found({ tags: ['b', 'a'] }), [id]);
      assert.deepEqual(await found({ source: 'diary' }), [id]);
      assert.deepEqual(await found({ after: '2025-05-05', before: '2025-05-06' }), [id]);
      assert.deepEqual(await found({ before: '2025-05-05' }), []);
    }
  });
});
