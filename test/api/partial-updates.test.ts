import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { rowsOf } from '../support/sql.js';
import { newContainer } from '../support/stowage.js';
import { document } from '../support/texts.js';

describe('partial updates and keys', () => {
  let container;
  const update = (id, args) => container.tool('write', { id, update: true, ...args });
  const edgesOf = async (entryId, side = 'from') =>
    (await container.tool('navigate', { entryId })).relationships[side];

  beforeEach(async () => {
    container = await newContainer({ enable: ['wire_query'], analysis: { cadence: 'manual' } });
  });

  it('changes only what is sent', async () => {
    const other = await container.write('Kiln');
    const links = [{ to: other, type: 'about', properties: { weight: 2 } }];
    const stored = {
      tags: ['a'],
      metadata: { m: 1 },
      source: 'diary',
      occurredAt: '2024-01-02',
      links,
    };
    const id = await container.write('The glaze is blue.', stored);
    let expected = await container.entry(id);
    for (const [args, changed] of [
      [{ tags: ['b'] }, { tags: ['b'] }],
      [{ content: 'The glaze is green.' }, { content: 'The glaze is green.' }],
      [{ metadata: { n: 2 } }, { properties: { n: 2 } }],
      [
        { source: 'log', occurredAt: '2024-02-03' },
        { source: 'log', createdAt: Date.parse('2024-02-03') },
      ],
      [{}, {}],
    ]) {
      await update(id, args);
      assert.deepEqual(await container.entry(id), (expected = { ...expected, ...changed }));
      assert.deepEqual(await edgesOf(id), [
        { fromId: id, toId: other, type: 'about', properties: { weight: 2 } },
      ]);
    }
    await update(id, { links: [] });
    assert.deepEqual(await edgesOf(id), []);
    await container.settled();
    const found = await container.search('glaze', { tags: ['b'] });
    assert.deepEqual(
      found.map(({ content }) => content),
      ['The glaze is green.'],
    );
  });

  it('keeps inferred edges until the content or the time changes', async function () {
    this.timeout(300_000);
    const occurredAt = '2024-01-02';
    const ids = [];
    for (const replicas of [1, 2, 3])
      ids.push(await container.write({ service: 'billing', replicas }, { occurredAt }));
    const analysed = async () => {
      await container.settled();
      await container.analyze();
    };
    const chain = async () =>
      (await Promise.all(ids.map((id) => edgesOf(id))))
        .flat()
        .filter(({ type }) => type === 'supersedes')
        .map(({ fromId, toId }) => [ids.indexOf(fromId), ids.indexOf(toId)].join());
    await analysed();
    assert.deepEqual(await chain(), ['1,0', '2,1']);

    await update(ids[1], { tags: ['ops'] });
    assert.deepEqual(await chain(), ['1,0', '2,1']);
    await analysed();
    assert.deepEqual(await chain(), ['1,0', '2,1']);

    await container.data('POST', '/entries', {
      entries: [
        { id: ids[0], update: true, content: { service: 'billing', replicas: 1 } },
        { id: ids[1], update: true, metadata: { m: 1 } },
        { id: ids[2], update: true, occurredAt: '2024-01-03' },
      ],
    });
    assert.deepEqual(await chain(), ['1,0']);
    await update(ids[0], { content: 'Billing is gone.' });
    assert.deepEqual(await chain(), []);
  });

  it("is found by its key as a search's id, and by its tags as a field", async () => {
    const id = await container.write('The door code is 4417.', { key: 'door', tags: ['ops'] });
    const own = await container.write('Kiln', { tags: ['ops'], metadata: { tags: ['clay'] } });
    const untagged = await container.write('Glaze');
    const found = async (args) => (await container.search(undefined, args)).map((it) => it.id);
    const tagged = (operator, value) => found({ filters: [{ field: 'tags', operator, value }] });
    assert.deepEqual(await found({ mode: 'get', id: 'door' }), [id]);
    assert.deepEqual(await found({ mode: 'get', id: 'window' }), []);
    assert.deepEqual(await tagged('contains', 'ops'), [id]);
    assert.deepEqual(await tagged('eq', 'clay'), [own]);
    assert.deepEqual(await tagged('neq', 'ops'), [untagged, own]);
  });

  it('applies updates that arrive together', async () => {
    const id = await container.write('One');
    await Promise.all(
      [{ content: 'Two' }, { tags: ['t'] }, { metadata: { m: 1 } }].map((args) => update(id, args)),
    );
    const { content, tags, properties } = await container.entry(id);
    assert.deepEqual([content, tags, properties], ['Two', ['t'], { m: 1 }]);
  });

  it("keeps a long text's chunks, and the edges to them, unless its content changes", async () => {
    const { entryId: id, chunks } = await container.tool('write', {
      content: document(30),
      source: 's',
    });
    const chunkIds = async () => (await edgesOf(id, 'to')).map((edge) => edge.fromId);
    const before = await chunkIds();
    const next = await container.write('Newer', { supersedes: [before[0]] });
    assert.equal((await update(id, { tags: ['t'] })).chunks, chunks);
    assert.deepEqual(await chunkIds(), before);
    assert.deepEqual((await container.entry(before[1])).tags, ['t']);
    assert.equal((await edgesOf(next)).length, 1);

    await update(id, { content: document(20, 'clay') });
    const { tags, source } = await container.entry((await chunkIds())[0]);
    assert.deepEqual([tags, source, await edgesOf(next)], [['t'], 's', []]);
    assert.equal((await update(id, { content: 'Short' })).chunks, 0);
    assert.deepEqual(await chunkIds(), []);
  });

  it('keeps a record in its object, with its values', async () => {
    const id = await container.write({ n: 1 }, { object: 'pots' });
    for (const [args, n] of [
      [{ tags: ['t'] }, 1],
      [{ content: { n: 2 } }, 2],
      [{ content: document(30) }, 2],
      [{ fields: { n: 3 } }, 3],
    ]) {
      const { object, chunks } = await update(id, args);
      assert.deepEqual(
        [object, chunks, await rowsOf(container, 'select n from pots')],
        ['pots', 0, [[n]]],
      );
    }
  });

  it("keeps the lookups of a connector's record", async () => {
    const path = '/sources/crm/objects/People';
    const fields = [
      { name: 'id', type: 'text' },
      { name: 'boss', type: 'text', lookup: 'People' },
    ];
    await container.data('PUT', path, { key: 'id', fields });
    const upsert = async (record) =>
      (await container.data('POST', `${path}/records`, { records: [record] })).entryIds[0];
    const id = await upsert({ id: 'a', boss: 'b' });
    await update(id, { tags: ['waiting'] });
    const boss = await upsert({ id: 'b' });
    await update(id, { tags: ['linked'] });
    const lookups = (await edgesOf(id)).filter(({ type }) => type === 'crm_assoc:boss');
    assert.deepEqual(
      lookups.map(({ toId }) => toId),
      [boss],
    );
  });

  it('lets a key stand for the id in write, get and delete', async () => {
    const key = 'user/café '.padEnd(500, 'x');
    const id = await container.write('Lisbon', { key, tags: ['t'] });
    assert.notEqual(await container.write('Oslo', { key: key.toUpperCase() }), id);
    const { entryIds } = await container.data('POST', '/entries', {
      entries: [{ key: key.normalize('NFD'), update: true, content: 'Porto' }],
    });
    const { entry } = await container.tool('explore', { mode: 'get', key });
    assert.deepEqual([entryIds, entry.id, entry.content, entry.tags], [[id], id, 'Porto', ['t']]);
    const { entryId, deleted } = await container.tool('delete', { key });
    assert.deepEqual([entryId, deleted], [id, true]);
    assert.equal((await container.tool('delete', { key })).deleted, false);
  });

  it('says what is wrong with a request', async () => {
    const id = await container.write('One');
    for (const [tool, args, message] of [
      ['write', { update: true, content: 'x' }, /^update needs an id or a key$/],
      ['write', { update: true, id: randomUUID(), tags: [] }, /no entry with that id or key/],
      ['write', { update: true, id, content: ' ' }, /must not be blank/],
      ['write', { update: true, id, fields: { a: 1 } }, /is not a record/],
      ['write', { id, tags: [] }, /^content is required$/],
      ['write', { id, key: 'k', content: 'x' }, /give only one/],
      ['write', { key: '', content: 'x' }, /^key must not be empty$/],
      ['write', { key: 'k'.repeat(501), content: 'x' }, /^key.*500/],
      ['delete', { entryId: id, key: 'k' }, /give only one/],
      ['explore', { mode: 'get', key: 'k' }, /not found/],
    ]) {
      assert.match(await container.toolError(tool, args), message);
    }
  });

  it('works from the command line', async () => {
    const old = await container.write('The kiln is fired on Mondays.');
    const write = (...words) =>
      container.server.json('write', '-c', container.id, '--entry-key', 'kiln', ...words);
    const { entryId, similar } = await write('The kiln is now fired on Fridays.', '--similar');
    assert.deepEqual(
      similar.map(({ id }) => id),
      [old],
    );
    await write('--update', '--supersedes', old);
    assert.deepEqual(
      (await edgesOf(entryId)).map(({ toId }) => toId),
      [old],
    );
  });
});
