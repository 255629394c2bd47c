// Ordinary mistakes that would otherwise run a call with no scope.
import assert from 'node:assert/strict';
import { resemblesScope } from '#dist/contract/scope-spelling.js';
import { installedAgent } from '../support/agents.js';
import { withSql } from '../support/lifecycle.js';
import { newPerson } from '../support/people.js';
import { rowsOf } from '../support/sql.js';

const ANA = { scope: 'ana' };
const SPELLINGS = ['Scope', 'SCOPE', 'scpoe', 'scopes', 'scopeId', 'scope_id', '_scope', 'scope[]'];
const STRAY = /is not known here\. To give a scope, send "scope"/;
const RECORDS = '/sources/crm/objects/contacts';
const DECLARATION = { key: 'id', fields: [{ name: 'id', type: 'text' }] };

async function assertRefused(answer, message, what = '') {
  const { status, body } = await answer;
  assert.equal(status, 400, `${what} ${JSON.stringify(body)}`);
  assert.match(body.message ?? body.error.message, message, what);
}

describe('a slip in giving a scope', () => {
  let person, container, keyPaths;
  const post = (...request) => container.request('POST', ...request);
  const define = (name, inputSchema, args) =>
    post('/custom-tools', {
      name,
      description: 'Saves a note.',
      inputSchema: { type: 'object', ...inputSchema },
      tool: { name: 'wire_write', args: { content: 'Noted.', ...args } },
    });
  const assertEmpty = async () =>
    assert.deepEqual(
      [(await container.tool('explore')).entries, await container.get('/files')],
      [[], []],
    );

  before(async () => (person = await newPerson()));
  beforeEach(async () => {
    container = await withSql(person, await person.container());
    keyPaths = [`/containers/${container.id}/keys`, `/orgs/${person.org.id}/keys`];
  });

  it('is told from an ordinary word', () => {
    const slips = [...SPELLINGS, 'scope ', 'scop', 'scoope', 'socpe', 'scpe', 'options[scope]'];
    assert.deepEqual(
      slips.filter((name) => !resemblesScope(name)),
      [],
    );
    const words = ['score', 'scores', 'slope', 'cope', 'source', 'telescope', 'scopeOfWork', ''];
    assert.deepEqual(words.filter(resemblesScope), []);
  });

  it('is refused when the scope is empty, null or a number', async () => {
    await assertRefused(container.upload('a.txt', 'Tea', { fields: { scope: '' } }), /blank/);
    for (const [scope, message] of [
      [null, /scope must not be null: check that your user's id is set/],
      [42, /scope must be text: send "42"/],
    ]) {
      await assertRefused(post('/tools/write', { content: 'Tea.', scope }), message);
      await assertRefused(post('/tools/search', { query: 'tea', scope }), message);
      await assertRefused(post('/entries', { entries: [{ content: 'Tea.', scope }] }), message);
      for (const path of keyPaths)
        await assertRefused(person.request('POST', path, { name: 'app', scope }), message);
    }
    await assertEmpty();
    const strict = { name: 'wire_explore', arguments: { scope: null } };
    assert.equal((await container.rpc('tools/call', strict)).result.structuredContent.count, 0);
  });

  it('is refused when it is misspelt or nested, wherever it is sent', async () => {
    await define('jot', {}, {});
    await container.data('PUT', RECORDS, DECLARATION);
    const slips = [...SPELLINGS.map((name) => ({ [name]: 'ana' })), { options: ANA }];
    for (const slip of slips) {
      const fields = slip.options ? { options: JSON.stringify(ANA) } : slip;
      const query = `?${new URLSearchParams(fields)}`;
      for (const [client, method, path, body] of [
        [container, 'POST', '/tools/search', { query: 'tea', ...slip }],
        [container, 'POST', '/tools/write', { content: 'Tea.', ...slip }],
        [container, 'POST', `/tools/write${query}`, { content: 'Tea.' }],
        [container, 'POST', '/tools/delete', { key: 'tea', ...slip }],
        [container, 'POST', '/tools/jot', slip],
        [container, 'POST', '/entries', { entries: [{ content: 'Tea.', ...slip }] }],
        [container, 'POST', `${RECORDS}/records`, { records: [{ id: 'a' }], ...slip }],
        [container, 'POST', `/mcp${query}`, { jsonrpc: '2.0', id: 1, method: 'tools/list' }],
        [container, 'GET', `/files${query}`],
        [container, 'DELETE', '/files/unknown', slip],
        ...keyPaths.map((path) => [person, 'POST', path, { name: 'app', ...slip }]),
        [person, 'POST', keyPaths[1] + query, { name: 'app' }],
      ]) {
        await assertRefused(client.request(method, path, body), STRAY, `${path} ${query}`);
      }
      await assertRefused(container.upload('a.txt', 'Tea', { fields }), STRAY);
    }
    for (const header of ['scope', 'x-scope', 'x-stowage-scope'])
      await assertRefused(post('/tools/write', { content: 'Tea.' }, { [header]: 'ana' }), STRAY);
    for (const path of keyPaths)
      await assertRefused(person.request('POST', `${path}?scope=ana`, { name: 'app' }), /its body/);
    const large = [{ content: 'Tea. '.repeat(50_000) }, { content: 'Tea.', Scope: 'ana' }];
    await assertRefused(post('/entries', { entries: large }), /^entries\[1\]\.Scope is not known/);
    await assertEmpty();
  });

  it("is not seen in users' data, in other words, or in a tool's own arguments", async () => {
    const entry = { content: ANA, metadata: ANA, object: 'jobs', fields: ANA, score: 1 };
    const written = await container.data('POST', '/entries', { entries: [entry], slope: 2 });
    assert.deepEqual(written.ignoredArguments, ['entries[0].score', 'slope']);
    await define('grant', { properties: { scopes: { type: 'string' } } }, {});
    assert.ok((await container.tool('grant', { scopes: 'read' })).entryId);
  });

  it("is refused in a connector's record once scopes are in use, unless it is declared", async () => {
    const upsert = () => post(`${RECORDS}/records`, { records: [{ id: 'a', ...ANA }] });
    await container.data('PUT', RECORDS, DECLARATION);
    assert.deepEqual((await upsert()).body.data.unknownFields, ['scope']);
    await container.write('Tea.', ANA);
    await assertRefused(upsert(), /Send "scope" beside "records"/);
    const fields = [...DECLARATION.fields, { name: 'scope', type: 'text' }];
    await container.data('PUT', RECORDS, { key: 'id', fields });
    assert.equal((await upsert()).status, 200);
  });

  it("is refused in a custom tool's template, when it is defined or called", async () => {
    const properties = { user: { type: 'string' } };
    for (const [name, scope] of [
      ['whole', '{{input.user}}'],
      ['part', 'user-{{input.user}}'],
    ]) {
      const { body } = await define(name, { properties }, { scope });
      assert.match(JSON.stringify(body.error), /must be required or have a default/);
      await define(name, { properties, required: ['user'] }, { scope });
      assert.match(
        (await post(`/tools/${name}`, { user: '' })).body.error.message,
        /input\.user gives the scope/,
      );
    }
    await assertEmpty();
    await define(
      'usual',
      { properties: { user: { type: 'string', default: 'ana' } } },
      { scope: '{{input.user}}' },
    );
    assert.equal((await container.entry((await container.tool('usual', {})).entryId)).scope, 'ana');
  });

  it("is refused by an agent's tool, which otherwise runs in the scope", async () => {
    const { owner, client } = await installedAgent();
    const book = { isbn: '9780000000002', finished_on: '2026-03-14', rating: 5 };
    await assertRefused(
      client.request('POST', '/tools/log_book', { ...book, Scope: 'ana' }),
      STRAY,
    );
    const { id } = await client.tool('log_book', { ...book, ...ANA });
    assert.equal((await owner.entry(id)).scope, 'ana');
    const monthsIn = async (scope) =>
      (await client.tool(`pages_by_month?scope=${scope}`, { year: 2026 })).months;
    assert.deepEqual([await monthsIn('ana'), await monthsIn('bo')], [[['03', 212]], []]);
  });

  it("does not add a shared file's rows to a scope's table", async () => {
    const ingest = (total, fields) =>
      container.ingest('orders.csv', `item,total\ntea,${total}\n`, { fields });
    await ingest(1, ANA);
    assert.match((await ingest(20, {})).warnings[0], /are in orders_2\. This file has no scope/);
    const ana = await person.keyFor(container, ANA);
    assert.deepEqual(await rowsOf(ana, 'select sum(total) from orders'), [[1]]);
    await container.ingest('stock.csv', 'item,count\ntea,1\n');
    const { warnings } = await ana.ingest('stock.csv', 'item,count\ntea,2\n');
    assert.match(warnings[0], /are in stock_2\. A shared table has that name\.$/);
  });

  it('shows in what an erasure found, and in the error for a missing key', async () => {
    await container.write('Tea.', { key: 'drink', ...ANA });
    await container.ingest('a.txt', 'Tea', { fields: ANA });
    for (const mode of ['get', 'read']) {
      assert.equal(
        await container.toolError('explore', { mode, key: 'drink', scope: 'Ana' }),
        'Key "drink" not found in the scope "Ana"',
      );
    }
    const update = { key: 'drink', update: true, tags: [] };
    assert.match(
      await container.toolError('write', update),
      /"drink" not found .*; if it is in a scope, give/,
    );
    const erase = async (scope) => {
      const { entries, files } = await container.data('DELETE', `/scopes/${scope}`);
      return [entries, files];
    };
    assert.deepEqual(
      [await erase('Ana'), await erase('ana')],
      [
        [0, 0],
        [2, 1],
      ],
    );
  });

  it("is not made by listing tools in a scope, or by reusing another's idempotency key", async () => {
    const { tools } = await container.get('/tools?scope=ana');
    assert.ok(tools.length > 0 && tools.every(({ inputSchema }) => !inputSchema.properties.scope));
    const write = async (scope) => {
      const batch = { entries: [{ content: 'Tea.', scope }] };
      return (await container.data('POST', '/entries', batch, { 'idempotency-key': '1' })).entryIds;
    };
    const first = await write('ana');
    assert.notDeepEqual(await write('bo'), first);
    assert.deepEqual(await write('ana'), first);
  });

  it('is refused by commands, which also take STOWAGE_SCOPE', async () => {
    const write = (query, words = [], env = {}) =>
      person.server.cli(
        [
          'write',
          'Tea.',
          '--json',
          '--url',
          container.url + query,
          '--key',
          container.key,
          ...words,
        ],
        { env },
      );
    const [misspelt, repeated, twice, fromVariable] = await Promise.all([
      write('?Scope=ana'),
      write('?scope=ana&scope=bo'),
      write('', ['--scope', 'ana', '--scope', 'bo']),
      write('', [], { STOWAGE_SCOPE: 'ana' }),
    ]);
    assert.match(misspelt.stderr + misspelt.stdout, /\?Scope= is not known here/);
    assert.match(repeated.stderr + repeated.stdout, /more than one scope/);
    assert.match(twice.stderr, /A command has one scope/);
    const { entries } = await container.tool('explore');
    assert.deepEqual(
      entries.map(({ id, scope }) => [id, scope]),
      [[JSON.parse(fromVariable.stdout).entryId, 'ana']],
    );
  });
});
