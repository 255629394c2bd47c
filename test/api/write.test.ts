import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { newContainer } from '../support/stowage.js';
import { document } from '../support/texts.js';

describe('wire_write', () => {
  let container;
  beforeEach(async () => (container = await newContainer()));

  it('stores an entry that can be read before it is indexed', async () => {
    const written = await container.tool('write', {
      content: 'Ferry crew moves to the winter rota.',
      tags: ['ops'],
      metadata: { _id: 7, owner: { name: 'Kim' } },
      occurredAt: '2026-03-04T05:06:07+01:00',
    });
    assert.deepEqual(written, {
      entryId: written.entryId,
      workflowId: written.workflowId,
      message: 'Entry queued for storage. It will be searchable within a few seconds.',
      status: 'stored',
      chunks: 0,
    });
    assert.deepEqual(await container.entry(written.entryId), {
      id: written.entryId,
      content: 'Ferry crew moves to the winter rota.',
      contentType: 'text/plain',
      source: 'webhook:default',
      tags: ['ops'],
      properties: { _id: 7, owner: { name: 'Kim' } },
      createdAt: Date.UTC(2026, 2, 4, 4, 6, 7),
      occurredAt: '2026-03-04T05:06:07.000+01:00',
    });
  });

  it('tells Markdown, text and structured content apart', async () => {
    const markdown = await container.entry(await container.write('# Plan\n\n- one\n- two'));
    const data = await container.entry(await container.write({ vessel: 'Tern', seats: [1, 2] }));
    const text = await container.entry(await container.write('{"stays":"text"}'));
    assert.equal(markdown.contentType, 'text/markdown');
    assert.deepEqual(
      [data.contentType, data.content],
      ['application/json', '{"vessel":"Tern","seats":[1,2]}'],
    );
    assert.deepEqual([text.contentType, text.content], ['text/plain', '{"stays":"text"}']);
  });

  it('keeps awkward keys and 64-bit numbers', async () => {
    const body =
      '{"content":{"__proto__":5,"id":12345678901234567890},"metadata":{"__proto__":{"a":1}}}';
    const entry = await container.entry((await container.tool('write', body)).entryId);
    assert.equal(entry.content, '{"__proto__":5,"id":"12345678901234567890"}');
    assert.equal(JSON.stringify(entry.properties), '{"__proto__":{"a":1}}');
  });

  it('accepts arguments that arrive as strings, and nulls', async () => {
    const id = await container.write('[1]', { metadata: '{"k":1}', tags: '["a"]', source: null });
    const entry = await container.entry(id);
    assert.deepEqual([entry.content, entry.properties, entry.tags], ['[1]', { k: 1 }, ['a']]);
    await container.write('second');
    assert.equal((await container.tool('explore', { limit: '1' })).count, 1);
  });

  it('takes null for absent inside arguments too, but keeps it in data', async () => {
    const links = [{ to: await container.write('pier'), type: 'at', properties: null }];
    const entries = [
      { content: { gap: null }, metadata: { gap: null }, tags: '["a"]', source: null, links },
    ];
    const { entryIds } = await container.data('POST', '/entries', { entries });
    const { content, properties, tags } = await container.entry(entryIds[0]);
    assert.deepEqual([content, properties, tags], ['{"gap":null}', { gap: null }, ['a']]);
    const near = { lat: '51.5', lng: 0, radius_km: null };
    assert.equal((await container.search('pier', { near }))[0].content, 'pier');
  });

  it('names the arguments that it ignores', async () => {
    const written = await container.tool('write', { content: 'x', contentType: 'text/plain' });
    assert.deepEqual(written.ignoredArguments, ['contentType']);
  });

  it('refuses bad arguments by name, and stores nothing', async () => {
    const target = randomUUID();
    for (const [args, message] of [
      [{}, /^content is required$/],
      [{ content: ' \n' }, /content must not be blank/],
      [{ content: 5 }, /content must be a string/],
      [{ content: 'a\0b' }, /content.*NUL/],
      [{ content: 'a\ud800' }, /content.*surrogate/],
      [{ content: 'x', tags: 'ops' }, /^tags/],
      [{ content: 'x', metadata: { _type: 1 } }, /_type/],
      [{ content: 'x', occurredAt: '2999-01-01' }, /occurredAt.*future/],
      [{ content: 'x', occurredAt: '2026-02-30' }, /occurredAt.*ISO 8601/],
      [{ content: 'x', id: 'seven' }, /id must be a UUID/],
      [{ content: 'x', links: [{ to: target, type: 'part_of' }] }, /reserved/],
      [{ content: 'x', links: [{ to: target, type: 'Has Space' }] }, /links\[0\]\.type/],
      [{ content: 'x', links: [{ to: target, type: 'about' }] }, /not an entry/],
    ]) {
      assert.match(await container.toolError('write', args), message);
    }
    assert.deepEqual(await container.tool('explore'), { entries: [], count: 0, entryCount: 0 });
  });

  it('cuts long text into chunks under a composite that keeps the whole', async () => {
    const content = document(40);
    const { entryId, chunks } = await container.tool('write', { content, tags: ['manual'] });
    const composite = await container.entry(entryId);
    assert.equal(composite.content, content);
    assert.equal(composite.properties._compositeType, 'write');

    const { siblings } = await container.tool('navigate', { entryId, mode: 'siblings', range: 50 });
    assert.equal(siblings.length, chunks);
    assert.equal(siblings.map((chunk) => chunk.content).join('\n\n'), content);
    assert.deepEqual(siblings[1].properties, { chunkIndex: 1, totalChunks: chunks });
    assert.deepEqual(siblings[1].tags, ['manual']);

    const listing = await container.tool('explore');
    assert.deepEqual(listing.entries, []);
    assert.deepEqual(listing.composites, [
      { id: entryId, compositeType: 'write', chunkCount: chunks, source: 'webhook:default' },
    ]);
  });

  it('never splits a character between chunks', async () => {
    for (const content of ['😀'.repeat(2000), `a${'😀'.repeat(2000)}`]) {
      const entryId = await container.write(content);
      const { siblings } = await container.tool('navigate', { entryId, mode: 'siblings' });
      assert.ok(siblings.length > 1 && siblings.every((chunk) => chunk.content.isWellFormed()));
      assert.equal(siblings.map((chunk) => chunk.content).join(''), content);
    }
  });

  it('replaces an entry by id, with its chunks and links, but keeps links to it', async () => {
    const id = randomUUID();
    const other = await container.write('other');
    await container.write(document(30, 'walrus'), { id, links: [{ to: other, type: 'cites' }] });
    const admirer = await container.write('admirer', { links: [{ to: id, type: 'likes' }] });
    await container.settled();

    assert.equal(await container.write('short now', { id: id.toUpperCase() }), id);
    const { entry, relationships } = await container.tool('explore', { mode: 'get', id });
    assert.equal(entry.content, 'short now');
    assert.deepEqual(relationships.from, []);
    assert.deepEqual(relationships.to, [
      { fromId: admirer, toId: id, type: 'likes', properties: {} },
    ]);
    assert.ok((await container.search('walrus')).every((match) => !/walrus/.test(match.content)));
    assert.equal((await container.settled()).counts.entries.eligible, 3);
  });

  it("refuses a chunk's id", async () => {
    const entryId = await container.write(document(30));
    const { siblings } = await container.tool('navigate', { entryId, mode: 'siblings' });
    const message = await container.toolError('write', { content: 'x', id: siblings[0].id });
    assert.match(message, /cannot be rewritten/);
  });

  it('lets concurrent writes succeed and fail on their own', async () => {
    const id = randomUUID();
    const bad = { content: 'bad', links: [{ to: randomUUID(), type: 'about' }] };
    const requests = Array.from({ length: 30 }, (_, n) =>
      n % 10 === 3 ? bad : { content: `note ${n}`, id: n % 10 === 5 ? id : undefined },
    );
    const answers = await Promise.all(
      requests.map((args) => container.request('POST', '/tools/write', args)),
    );
    assert.deepEqual(
      answers.map((answer) => answer.status),
      requests.map((args) => (args === bad ? 400 : 200)),
    );
    assert.equal((await container.tool('explore', { limit: 100 })).count, 25);
  });

  describe('in batches', () => {
    it('stores a thousand entries under one workflow', async () => {
      const entries = Array.from({ length: 1000 }, (_, n) => ({ content: `${n}`, tags: '["n"]' }));
      const { entryIds, workflowId } = await container.data('POST', '/entries', { entries });
      assert.equal((await container.entry(entryIds[999])).content, '999');
      const job = await container.ended(workflowId);
      assert.equal(job.status, 'completed');
      assert.deepEqual(job.entryIds.toSorted(), entryIds.toSorted());
    });

    it('stores all or none, and names the entry at fault', async () => {
      for (const [second, message] of [
        [{ content: ' ' }, /entries\[1\]\.content/],
        [{}, /entries\[1\]\.content is required/],
        [{ content: 'b', links: [{ to: randomUUID(), type: 'about' }] }, /not an entry/],
      ]) {
        const entries = [{ content: 'a' }, second];
        assert.match(
          (await container.request('POST', '/entries', { entries })).body.error.message,
          message,
        );
      }
      assert.equal((await container.tool('explore')).entryCount, 0);
    });
  });

  describe('with an Idempotency-Key', () => {
    const post = (content) =>
      container.request('POST', '/tools/write', { content }, { 'Idempotency-Key': 'k1' });

    it('answers every repeat like the first, also when they race', async () => {
      const answers = [
        ...(await Promise.all([1, 2, 3, 4].map(() => post('once')))),
        await post('once'),
      ];
      assert.equal(answers[0].status, 200);
      for (const answer of answers) assert.deepEqual(answer.body, answers[0].body);
      assert.equal((await container.tool('explore')).entryCount, 1);
    });

    it('refuses the same key with another body', async () => {
      await post('once');
      const { status, body } = await post('twice');
      assert.deepEqual([status, body.error.code], [409, 'CONFLICT']);
    });
  });
});
