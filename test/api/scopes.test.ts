import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { sql } from 'kysely';
import { v5 } from 'uuid';
import { listJobEntries } from '#dist/domain/core/jobs/job-lookup.js';
import { newPerson } from '../support/people.js';
import { infer, provenanceFrom } from '../support/provenance.js';
import { newContainer } from '../support/stowage.js';
import { document } from '../support/texts.js';

const [ANA, BO] = [{ scope: 'ana' }, { scope: 'bo' }];
const MANUAL = { analysis: { cadence: 'manual' } };
const idsOf = (items = []) => items.map(({ id }) => id).sort();
const sorted = (...ids) => ids.sort();

describe('scopes', () => {
  let container;
  const explore = (args) => container.tool('explore', args);
  const call = (name, args, query = '') =>
    container.request('POST', `/tools/${name}${query}`, args);

  beforeEach(async () => (container = await newContainer(MANUAL)));

  it("list a workflow's entries by id, whichever plan the database picks", async () => {
    // Ids that derive from keys do not ascend.
    const entries = [...'abcdefghijkl'].map((key) => ({ key, content: `Shelf ${key}` }));
    const { entryIds, workflowId } = await container.data('POST', '/entries', { entries, ...ANA });
    await container.server.withStore((store) =>
      store.transaction(async ({ db }) => {
        // Without its indexes, PostgreSQL reads rows in the order of their insertion.
        if (store.kind === 'postgres') await sql`set local enable_indexscan = off`.execute(db);
        for (const scope of [undefined, ANA.scope]) {
          const rows = await listJobEntries(db, { container, scope }, [workflowId]);
          assert.deepEqual(
            rows.map((row) => row.entry_id),
            entryIds.toSorted(),
          );
        }
      }),
    );
  });

  it('show a call its own entries and the shared ones, before and after indexing', async () => {
    const labels = { tags: ['t'], metadata: { kind: 'fact' } };
    const shared = await container.write('The kiln opens at nine.', labels);
    const ana = await container.write('My kiln is electric.', { ...labels, ...ANA });
    const bo = await container.write('My kiln burns wood.', { ...labels, ...BO });
    const early = idsOf(await container.search('kiln', ANA));
    await container.settled();
    assert.deepEqual(early, sorted(shared, ana));
    for (const [args, expected] of [
      [ANA, sorted(shared, ana)],
      [{ scope: 'Ana' }, [shared]],
      [{}, sorted(shared, ana, bo)],
    ]) {
      for (const found of [
        await container.search('kiln', args),
        await container.search('', { ...args, mode: 'list' }),
        await container.search('', { ...args, filters: [{ field: 'kind', value: 'fact' }] }),
        (await explore(args)).entries,
        (await explore({ ...args, tag: 't' })).entries,
      ]) {
        assert.deepEqual(idsOf(found), expected);
      }
      assert.equal((await explore(args)).entryCount, expected.length);
    }
    const scopes = (items) => Object.fromEntries(items.map(({ id, scope }) => [id, scope]));
    const expected = { [shared]: undefined, [ana]: 'ana', [bo]: 'bo' };
    assert.deepEqual(scopes(await container.search('kiln')), expected);
    assert.deepEqual(scopes((await explore({})).entries), expected);
  });

  it("answer for another's id as for one that does not exist", async () => {
    const own = await container.write('Mine.', ANA);
    const composite = await container.write(document(20), BO);
    const [chunk] = (await container.tool('navigate', { entryId: composite, mode: 'siblings' }))
      .siblings;
    assert.equal(chunk.scope, 'bo');
    const answersFor = async (id) => {
      const answers = [];
      for (const [path, args] of [
        ['/tools/explore', { mode: 'get', id }],
        ['/tools/explore', { mode: 'read', id }],
        ['/tools/search', { mode: 'get', id }],
        ['/tools/navigate', { entryId: id }],
        ['/tools/navigate', { entryId: id, mode: 'siblings' }],
        ['/tools/write', { id, update: true, tags: ['x'] }],
        ['/tools/write', { content: 'New.', supersedes: [id] }],
        ['/tools/write', { content: 'New.', rejects: [id] }],
        ['/tools/write', { content: 'New.', links: [{ to: id, type: 'about' }] }],
        ['/tools/delete', { entryId: id, includeDuplicates: true }],
        ['/edges/review', { fromId: own, toId: id, verdict: 'reject' }],
        ['/edges/review', { fromId: id, toId: own, verdict: 'reject' }],
      ]) {
        const { status, body } = await container.request('POST', path, { ...args, ...ANA });
        answers.push(
          `${status} ${JSON.stringify(body)}`.replaceAll(id, 'ID').replace(/wf_\w+/, ''),
        );
      }
      return answers;
    };
    const unknown = await answersFor(randomUUID());
    for (const id of [composite, chunk.id]) assert.deepEqual(await answersFor(id), unknown);
    assert.match(
      await container.toolError('write', { id: composite, content: 'Mine.', ...ANA }),
      /is not available/,
    );
    assert.equal((await container.entry(composite)).content, document(20));
    assert.equal((await explore(ANA)).composites, undefined);
    assert.deepEqual(idsOf((await explore(BO)).composites), [composite]);
  });

  it('each have their own keys, duplicates and idempotency keys', async () => {
    const write = (args) =>
      container.data(
        'POST',
        '/tools/write',
        { content: 'Vegan.', ...args },
        { 'idempotency-key': 'k' },
      );
    const ids = [];
    for (const args of [{}, ANA, BO]) ids.push((await write({ key: 'diet', ...args })).entryId);
    assert.equal(new Set(ids).size, 3);
    assert.equal(ids[0], v5('diet', '7d3b1c52-9a64-4e0f-8b27-c5e1f04a6d93'));
    await container.write('Vegan.', BO);
    await container.tool('write', { key: 'diet', update: true, tags: ['food'], ...ANA });
    const { entry } = await explore({ mode: 'get', key: 'diet', ...ANA });
    assert.deepEqual([entry.id, entry.scope, entry.tags], [ids[1], 'ana', ['food']]);
    await container.settled();
    const copies = async (args) =>
      (await container.search('vegan', args))
        .map((match) => `${match.scope} ${match._meta.wire.duplicates}`)
        .sort();
    assert.deepEqual(await copies(ANA), ['ana undefined', 'undefined undefined']);
    assert.deepEqual(await copies(BO), ['bo 2', 'undefined undefined']);

    // Taken or not, the id of another's key is refused in the same words.
    const occupy = () => container.toolError('write', { id: ids[2], content: 'Mine.', ...ANA });
    const whileTaken = await occupy();
    const deletion = await container.tool('delete', {
      key: 'diet',
      includeDuplicates: true,
      ...BO,
    });
    assert.equal(deletion.duplicatesDeleted, 1);
    assert.equal(await occupy(), whileTaken);
    assert.deepEqual(idsOf((await explore({})).entries), sorted(ids[0], ids[1]));
    assert.equal(await container.write('Vegetarian.', { id: ids[1], ...ANA }), ids[1]);
  });

  it('change only their own entries', async () => {
    const shared = await container.write('The shop opens at nine.');
    const ana = await container.write('I come at ten.', ANA);
    for (const [name, args] of [
      ['write', { id: shared, content: 'Closed.' }],
      ['write', { id: shared, update: true, tags: ['x'] }],
      ['write', { content: 'It opens at ten.', supersedes: [shared] }],
      ['delete', { entryId: shared }],
    ]) {
      assert.match(await container.toolError(name, { ...args, ...ANA }), /is shared/);
    }
    for (const args of [
      { id: ana },
      { supersedes: [ana] },
      { links: [{ to: ana, type: 'about' }] },
    ]) {
      assert.match(
        await container.toolError('write', { content: 'Noon.', ...args }),
        /in the scope "ana"/,
      );
    }
    const later = await container.write('I come at noon.', { supersedes: [ana], ...ANA });
    assert.deepEqual(await provenanceFrom(container, later), [['supersedes', ana, 'declared']]);
    assert.equal((await container.tool('delete', { entryId: ana })).deleted, true);
  });

  it('hide their links to a shared entry from each other', async () => {
    const shared = await container.write({ name: 'Harbour cafe' }, { object: 'place' });
    const links = [{ to: shared, type: 'visited' }];
    const ana = await container.write('Good soup.', { links, ...ANA });
    await container.write('Cold soup.', { links, ...BO });
    await container.settled();
    const seen = await container.tool('navigate', { entryId: shared, ...ANA });
    assert.deepEqual(
      [seen.relationships.to.map((edge) => edge.fromId), idsOf(seen.linked), seen.linkedTotal],
      [[ana], [ana], 1],
    );
    const matchLinked = { objects: ['place'], direction: 'both' };
    const matches = await container.search('harbour cafe', { matchLinked, ...ANA });
    assert.deepEqual(idsOf(matches), sorted(shared, ana));
    const { navigate } = matches.find(({ id }) => id === shared)._meta.wire;
    assert.deepEqual(navigate.relationshipTypes, { visited: 1 });
  });

  it('get the same results and scores whatever the others hold', async () => {
    const turn = (content, second, args) => ({
      content,
      source: 'chat',
      occurredAt: `2024-03-01T10:00:${second}Z`,
      ...args,
    });
    const write = async (...entries) => {
      await container.data('POST', '/entries', { entries });
      await container.settled();
    };
    await write(
      turn('Ana: Which glaze do you use?', 10, ANA),
      turn('Kim: Celadon, on porcelain.', 20, ANA),
      turn('Ana: And the firing?', 30, ANA),
    );
    const view = async () => [
      await container.tool('search', {
        query: 'glaze on porcelain or raku',
        explain: true,
        ...ANA,
      }),
      await container.tool('search', { entityType: 'secret', ...ANA }),
      await explore(ANA),
    ];
    const alone = await view();
    await write(
      turn('Bo: Which glaze do you use now?', 15, BO),
      turn('Lee: Raku glaze, not celadon on porcelain.', 25, {
        metadata: { type: 'secret' },
        ...BO,
      }),
      { content: { notes: 'raku glaze '.repeat(4000) }, ...BO },
    );
    assert.deepEqual(await view(), alone);
  });

  it('keep similar and later entries, entities and inferred edges apart', async () => {
    const note = (day, args) =>
      container.tool('write', {
        content: { project: 'Ferry launch', owner: 'Maria Keller', day },
        occurredAt: `2024-03-${day}`,
        similar: true,
        ...args,
      });
    const written = [
      await note(10, {}),
      await note(11, ANA),
      await note(12, BO),
      await note(13, ANA),
    ];
    const [shared, first, , second] = written.map(({ entryId }) => entryId);
    assert.deepEqual(
      written.slice(0, 3).flatMap(({ similar = [] }) => similar),
      [],
    );
    await container.write('I met Maria Keller in Lisbon.', ANA);
    await container.write('Maria Keller moved to Oslo.', BO);
    await container.settled();
    assert.deepEqual(
      idsOf(
        (await container.tool('write', { id: second, update: true, similar: true, ...ANA }))
          .similar,
      ),
      [first],
    );
    const matches = await container.search('ferry launch day');
    for (const { scope, _meta } of matches) {
      for (const { id } of _meta.wire.later ?? [])
        assert.equal((await container.entry(id)).scope, scope);
    }

    await container.analyze();
    for (const id of [shared, first, second]) {
      const { entry, linked } = await container.tool('navigate', { entryId: id });
      for (const other of linked) assert.equal(other.scope, entry.scope);
    }
    assert.deepEqual(await provenanceFrom(container, second), [['supersedes', first, 'inferred']]);
    const namesIn = async (args) =>
      (await explore(args)).entities
        .filter(({ scope }) => scope)
        .map(({ scope, name }) => `${scope} ${name}`);
    const [ofAna, ofBo] = [await namesIn(ANA), await namesIn(BO)];
    assert.ok(ofAna.includes('ana Maria Keller') && ofAna.includes('ana Lisbon'), ofAna.join());
    assert.ok(ofBo.includes('bo Maria Keller') && ofBo.includes('bo Oslo'), ofBo.join());
    assert.doesNotMatch(ofAna.join(), /bo |Oslo/);
  });

  it('are checked, and can be given for a batch or for each of its entries', async () => {
    for (const scope of ['', ' ', '..', 'a\nb', 'x'.repeat(201), 7, ['a']]) {
      assert.match(await container.toolError('search', { query: 'kiln', scope }), /^scope/);
    }
    const id = await container.write('Composed.', { scope: 'Zoe\u0308' });
    assert.deepEqual(idsOf((await explore({ scope: 'Zo\u00eb' })).entries), [id]);

    const entries = [{ content: 'One.' }, { content: 'Two.', ...BO }];
    const refused = await container.request('POST', '/entries', { entries, ...ANA });
    assert.deepEqual(
      [refused.status, refused.body.error.message.split(' ')[0]],
      [403, 'entries[1].scope'],
    );
    const scopesOf = async (body) => {
      const { entryIds } = await container.data('POST', '/entries', body);
      return Promise.all(entryIds.map(async (each) => (await container.entry(each)).scope));
    };
    assert.deepEqual(await scopesOf({ entries }), [undefined, 'bo']);
    assert.deepEqual(await scopesOf({ entries, ...BO }), ['bo', 'bo']);
  });

  it('bind a request through its URL, on MCP too', async () => {
    await container.write('Cold soup.', BO);
    const { body } = await call('write', { content: 'Good soup.' }, '?scope=ana');
    assert.equal((await container.entry(body.data.entryId)).scope, 'ana');
    assert.equal((await call('explore', BO, '?scope=ana')).status, 403);
    assert.equal((await call('explore', {}, '?scope=')).status, 400);

    const rpc = async (method, params) =>
      (await container.request('POST', '/mcp?scope=ana', { jsonrpc: '2.0', id: 1, method, params }))
        .body.result;
    const { tools } = await rpc('tools/list');
    assert.deepEqual(
      tools.map(({ inputSchema }) => inputSchema.properties.scope),
      Array(5).fill(undefined),
    );
    const { content } = await rpc('tools/call', {
      name: 'wire_search',
      arguments: { query: 'soup', format: 'compact' },
    });
    assert.match(content[0].text, /scope=ana > Good soup\.$/);
    const client = await container.mcp();
    const { structuredContent } = await client.callTool({ name: 'wire_explore', arguments: ANA });
    assert.deepEqual(idsOf(structuredContent.entries), [body.data.entryId]);
  });
});

describe('a scope beyond the built-in tools', () => {
  let person, container, path;

  before(async () => {
    person = await newPerson();
    container = await person.container();
    path = `/containers/${container.id}`;
  });

  it('is refused by what cannot honour it', async () => {
    for (const [client, method, url, body, status] of [
      [container, 'POST', '/analyze', ANA, 400],
      [container, 'POST', '/analyze?scope=ana', {}, 403],
      [person, 'POST', `${path}/pause`, ANA, 400],
      [person, 'PATCH', path, { name: 'Other', ...ANA }, 400],
      [person, 'DELETE', `${path}?scope=ana`, undefined, 400],
    ]) {
      const answer = await client.request(method, url, body);
      assert.equal(answer.status, status, url);
      assert.match(answer.body.error.message, /works on the whole container/);
    }
  });

  it('passes through a custom tool, whose own arguments cannot leave it', async () => {
    const define = (name, properties, args) =>
      container.data('POST', '/custom-tools', {
        name,
        description: 'Saves a note.',
        inputSchema: { type: 'object', properties, required: Object.keys(properties) },
        tool: { name: 'wire_write', args },
      });
    await define('jot', {}, { content: 'Noted.' });
    await define(
      'jot_for',
      { user: { type: 'string' } },
      { content: 'Noted.', scope: '{{input.user}}' },
    );
    const scopeOf = async (name, args) =>
      (await container.entry((await container.tool(name, args)).entryId)).scope;
    assert.equal(await scopeOf('jot', ANA), 'ana');
    assert.equal(await scopeOf('jot?scope=ana', {}), 'ana');
    assert.equal(await scopeOf('jot_for', { user: 'bo' }), 'bo');
    assert.equal(await scopeOf('jot_for', { user: 'ana', ...ANA }), 'ana');
    assert.equal(
      (await container.request('POST', '/tools/jot_for?scope=ana', { user: 'bo' })).status,
      403,
    );
  });

  it('is taken by commands, as an option or in the URL', async () => {
    const own = await newContainer(MANUAL);
    const json = (...words) => own.server.json(...words);
    await own.write('Cold soup.', BO);
    const { entryId } = await json('write', 'Good soup.', '--scope', 'ana', '--container', own.id);
    const remote = ['--url', `${own.url}/mcp?format=compact&scope=ana`, '--key', own.key];
    assert.deepEqual(idsOf((await json('search', 'soup', ...remote)).matches), [entryId]);
    await assert.rejects(json('search', 'soup', '--scope', 'bo', ...remote), /--scope differs/);
    await assert.rejects(json('analyze', ...remote), /works on the whole container/);
  });

  it('binds the key that `connect` makes', async () => {
    const own = await newContainer(MANUAL);
    await own.write('Cold soup.', BO);
    const { text } = await own.server.json(
      'connect',
      'curl',
      '--scope',
      'ana',
      '--container',
      own.id,
    );
    const client = own.withKey(/wire_live_[\w-]+/.exec(text)[0]);
    assert.deepEqual((await client.tool('explore')).entries, []);
    assert.equal((await client.entry(await client.write('Good soup.'))).scope, 'ana');
  });

  it("hides another's file from a read by its id", async () => {
    const file = await container.ingest('diary.txt', 'Dear diary.', { fields: BO });
    const read = { mode: 'read', id: file.id };
    assert.equal(
      (await container.tool('explore', { ...read, ...BO })).document.text,
      'Dear diary.',
    );
    assert.equal(
      await container.toolError('explore', { ...read, ...ANA }),
      `Entry ${file.id} not found in this container`,
    );
  });

  it('narrows the list of pairs to review', async () => {
    const earlier = await container.write('The launch is on the 12th.', ANA);
    const later = await container.write('It slipped to the 3rd.', ANA);
    await infer(container, later, 'supersedes', earlier);
    const listed = async (scope) =>
      (await person.get(`${path}/conflicts?scope=${scope}`)).conflicts.map((pair) => pair.later.id);
    assert.deepEqual([await listed('ana'), await listed('bo')], [[later], []]);
    const review = { fromId: later, toId: earlier, verdict: 'confirm', ...ANA };
    assert.equal((await container.data('POST', '/edges/review', review)).status, 'confirmed');
  });
});
