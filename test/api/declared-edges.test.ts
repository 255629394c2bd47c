import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { EXPECTED_STORED_BYTES } from '#dist/adapters/database/row-sizes.js';
import { exportOf, filled, importArchive } from '../support/lifecycle.js';
import { newPerson } from '../support/people.js';
import { infer, provenanceFrom } from '../support/provenance.js';
import { document } from '../support/texts.js';

describe('what callers say about edges', () => {
  let person, container, old;
  const from = (id) => provenanceFrom(container, id);
  const declared = (id) => ['supersedes', id, 'declared'];
  const update = (id, args) => container.tool('write', { id, update: true, ...args });
  const review = (fromId, toId, verdict) =>
    container.data('POST', '/edges/review', { fromId, toId, verdict });

  before(async () => (person = await newPerson()));

  beforeEach(async () => {
    container = await person.container();
    await person.data('PATCH', `/containers/${container.id}`, { analysis: { cadence: 'manual' } });
    old = await container.write('The launch is on the 12th.');
  });

  afterEach('stored bytes match the rows', async () => {
    const { stored, expected } = await container.server.withStore(({ db }) =>
      db
        .selectFrom('containers')
        .select(['stored_bytes as stored', EXPECTED_STORED_BYTES.as('expected')])
        .where('id', '=', container.id)
        .executeTakeFirstOrThrow(),
    );
    assert.equal(stored, Number(expected));
  });

  it('commits a declared edge with its write, and search follows it', async () => {
    const next = await container.write('It slipped to the 3rd.', {
      supersedes: [old, old.toUpperCase()],
    });
    assert.deepEqual(await from(next), [declared(old)]);
    await container.settled();
    const matches = await container.search('When is the launch?');
    assert.deepEqual(
      matches.map(({ id }) => id),
      [next, old],
    );
  });

  it('keeps it through rewrites of both ends, until supersedes changes or an end is deleted', async () => {
    const next = await container.write('The 3rd.', { supersedes: [old] });
    const other = await container.write('The 5th.');
    await container.write(document(30), { id: next });
    await container.write('The launch was on the 12th.', { id: old });
    await update(next, { tags: ['launch'] });
    await container.data('POST', '/entries', {
      entries: [old, next].map((id) => ({ id, content: id })),
    });
    assert.deepEqual(await from(next), [declared(old)]);
    await update(next, { supersedes: [] });
    assert.deepEqual(await from(next), []);
    await update(next, { supersedes: [old] });
    await container.write('The 3rd.', { id: next, supersedes: [other] });
    assert.deepEqual(await from(next), [declared(other)]);
    await container.tool('delete', { entryId: other });
    assert.deepEqual(await from(next), []);
  });

  it('lets the entries of a batch name each other, in any order', async () => {
    const ids = Array.from({ length: 40 }, () => randomUUID());
    const entries = ids.map((id, at) => ({ id, content: 'v', supersedes: [ids[at + 1] ?? old] }));
    await container.data('POST', '/entries', { entries });
    assert.deepEqual(await from(ids[0]), [declared(ids[1])]);
    assert.match(
      await container.toolError('write', { id: old, update: true, supersedes: [ids[0]] }),
      /would form a cycle/,
    );
  });

  it('refuses unknown ids, the entry itself and cycles, and stores nothing', async () => {
    const next = await container.write('The 3rd.', { supersedes: [old] });
    const foreign = await (await person.container()).write('Elsewhere');
    const long = await container.write(document(30));
    const [chunk] = (await container.tool('navigate', { entryId: long })).linked;
    for (const [args, message] of [
      [{ supersedes: ['nothing'] }, /^supersedes: nothing is not an entry of this container$/],
      [{ supersedes: [foreign] }, /is not an entry of this container/],
      [{ rejects: [foreign] }, /^rejects: .* is not an entry/],
      [{ id: old, supersedes: [old] }, /is the entry itself.*without its id or key/],
      [{ id: long, update: true, content: null, supersedes: [chunk.id] }, /or a piece of it/],
      [{ id: old, supersedes: [next] }, /would form a cycle/],
      [{ supersedes: [old], rejects: [old] }, /in both supersedes and rejects/],
    ]) {
      assert.match(await container.toolError('write', { content: 'Refused', ...args }), message);
    }
    const [a, b] = [randomUUID(), randomUUID()];
    const entries = [
      { id: a, content: 'Refused', supersedes: [b] },
      { id: b, content: 'Refused', supersedes: [a] },
    ];
    const { body } = await container.request('POST', '/entries', { entries });
    assert.match(body.error.message, /would form a cycle/);
    const listed = (await container.tool('explore')).entries.map(({ content }) => content);
    assert.deepEqual(listed, ['The 3rd.', 'The launch is on the 12th.']);
    assert.deepEqual(await from(next), [declared(old)]);
  });

  it('puts a declaration in place of an inferred edge, and analysis leaves it', async () => {
    const next = await container.write('The 3rd.');
    await infer(container, old, 'supersedes', next);
    await update(next, { supersedes: [old] });
    for (const label of ['corroborates', 'supersedes', undefined]) {
      await infer(container, next, label, old);
      await infer(container, old, label, next);
    }
    assert.deepEqual([await from(next), await from(old)], [[declared(old)], []]);
  });

  it('confirms an inferred edge, which then leaves the list to review', async () => {
    const next = await container.write('The launch is on the 3rd.');
    const listed = async (query) =>
      (await person.get(`/containers/${container.id}/conflicts${query}`)).conflicts.map(
        ({ origin }) => origin,
      );
    const early = await container.request('POST', '/edges/review', {
      fromId: next,
      toId: old,
      verdict: 'confirm',
    });
    assert.equal(early.status, 404);
    await infer(container, next, 'contradicts', old);
    assert.deepEqual(await listed('?origin=inferred'), ['inferred']);
    const confirmed = { fromId: next, toId: old, type: 'contradicts', status: 'confirmed' };
    assert.deepEqual(await review(next, old, 'confirm'), confirmed);
    assert.deepEqual(await review(next, old, 'confirm'), confirmed);
    await infer(container, next, undefined, old);
    await update(next, { content: 'The launch is on the 4th.', supersedes: [] });
    assert.deepEqual(await from(next), [['contradicts', old, 'confirmed']]);
    assert.deepEqual([await listed('?origin=inferred'), await listed('')], [[], ['confirmed']]);
  });

  it('remembers a rejection until an end is deleted or the edge is declared', async () => {
    const next = await container.write('The retro is on the 3rd.', { key: 'retro' });
    await infer(container, next, 'supersedes', old);
    assert.deepEqual(await review(next, old, 'reject'), {
      fromId: next,
      toId: old,
      type: 'supersedes',
      status: 'rejected',
    });
    assert.equal((await review(old, next, 'reject')).type, null);
    await container.write('The launch is on the 12th!', { id: old });
    await infer(container, next, 'contradicts', old);
    await infer(container, old, 'supersedes', next);
    assert.deepEqual([await from(next), await from(old)], [[], []]);

    await container.tool('delete', { key: 'retro' });
    await container.write('The launch is on the 3rd.', { key: 'retro' });
    await infer(container, next, 'supersedes', old);
    assert.deepEqual(await from(next), [['supersedes', old, 'inferred']]);

    const mcp = await container.mcp();
    await mcp.callTool({
      name: 'wire_write',
      arguments: { id: next, update: true, rejects: [old] },
    });
    await infer(container, next, 'supersedes', old);
    assert.deepEqual(await from(next), []);
    await update(next, { supersedes: [old] });
    assert.deepEqual(await from(next), [declared(old)]);
  });

  it('carries all three, and keys, into a copy and through an archive', async () => {
    const next = await container.write('The 3rd.', { key: 'launch', supersedes: [old] });
    const [sure, wrong] = [await container.write('The 4th.'), await container.write('Lunch.')];
    await infer(container, sure, 'supersedes', next);
    await review(sure, next, 'confirm');
    await review(wrong, old, 'reject');
    await container.settled();
    const copy = await person.data('POST', `/containers/${container.id}/copy`);
    const imported = await importArchive(person, await exportOf(person, container));
    for (const made of [copy, imported.body.data]) {
      const other = await filled(person, made);
      await infer(other, wrong, 'supersedes', old);
      const between = async (id, to) =>
        (await provenanceFrom(other, id)).filter(([, toId]) => toId === to);
      assert.deepEqual(
        [await between(next, old), await between(sure, next), await between(wrong, old)],
        [[declared(old)], [['supersedes', next, 'confirmed']], []],
      );
      assert.equal((await other.tool('explore', { mode: 'get', key: 'launch' })).entry.id, next);
    }
  });
});
