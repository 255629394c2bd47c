// No call under one scope reveals or changes another, or changes what is shared.
// SCOPE_RUNS=50 SCOPE_SEED=7 searches further.
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { createApiKey } from '#dist/domain/teams/access/api-keys.js';
import { getContainer } from '#dist/domain/core/containers/containers.js';
import { newContainer } from '../support/stowage.js';
import { callsOfEveryKind, FIRST_CALLS } from './scope-calls.js';

const RUNS = Number(process.env.SCOPE_RUNS ?? 2);
const SEED = Number(process.env.SCOPE_SEED ?? 14);

/** One name begins with the other, and has characters that a URL or a pattern would read. */
const [ADA, BO] = [
  { scope: 'user/zq1', marker: 'Vorlanth' },
  { scope: "user/zq1%' ö", marker: 'Kezmirel' },
];
const SHARED = { scope: '', marker: 'Openword' };
/** It writes nothing, so it sees exactly what is shared. */
const ONLOOKER = { scope: 'onlooker' };

const UNUSED_ID = '01900000-0000-7000-8000-000000000000';
const UNUSED = { entries: UNUSED_ID, notes: UNUSED_ID, files: 'file_unused', jobs: 'wf_unused' };
const ALL_TOOLS = ['query', 'status', 'files_list', 'files_upload', 'files_delete'];

describe('calls under a scope', () => {
  let container;
  const keys = new Map();

  /** Resolves to the status and the whole answer as text. */
  async function send({ scope, marker }, { call, binding = 'url', transport = 'rest' }, idOf?) {
    const made = JSON.parse(JSON.stringify(call).replaceAll('MARK', marker), (_, value) =>
      value?.ref ? idOf(value) : value,
    );
    const takesArgument = binding === 'argument' && (made.tool || made.body);
    const client = binding === 'key' ? container.withKey(keys.get(scope)) : container;
    const inUrl = scope && binding !== 'key' && !takesArgument;
    const argument = takesArgument && { scope };
    const rpc = (method, params) => ['POST', '/mcp', { jsonrpc: '2.0', id: 1, method, params }];
    const args = { ...made.args, ...argument };
    const [method, path, body] = made.rpc
      ? rpc(made.rpc, { uri: `wire://container/${container.id}/file/${made.fileId}` })
      : !made.tool
        ? [made.method, made.path.join(''), made.body && { ...made.body, ...argument }]
        : transport === 'mcp'
          ? rpc('tools/call', { name: `wire_${made.tool}`, arguments: args })
          : ['POST', `/tools/${made.tool}`, args];
    const query = inUrl
      ? `${path.includes('?') ? '&' : '?'}scope=${encodeURIComponent(scope)}`
      : '';
    const answer = await client.request(method, path + query, body);
    assert.ok(answer.status < 500, JSON.stringify([made, answer.body]));
    return { status: answer.status, text: JSON.stringify(answer.body), body: answer.body };
  }

  async function data(owner, call) {
    const { body } = await send(owner, { call });
    assert.equal(body.success, true, JSON.stringify([call, body]));
    return body.data;
  }

  /** All that a scope can learn of the container's state, bar the scores of a search. */
  async function viewOf(owner) {
    const use = (tool, args = {}) => data(owner, { tool, args });
    const overview = await use('explore', { limit: 100 });
    const { rows: fields } = await use('query', { sql: 'select * from fields order by 1, 2, 3' });
    const view = {
      overview,
      fields,
      status: await use('status'),
      files: await use('files_list'),
      jobs: await data(owner, { method: 'GET', path: ['/workflows?limit=100'] }),
      listed: (await use('search', { filters: [{ field: 'total', operator: 'gte', value: 0 }] }))
        .matches,
    };
    for (const name of new Set(fields.map(([object]) => object))) {
      view[`table ${name}`] = await use('query', { sql: `select * from ${name} order by 1` });
    }
    for (const { id } of [...overview.entries, ...(overview.entities ?? [])]) {
      view[id] = await use('navigate', { entryId: id });
    }
    return view;
  }

  /** The ids that exist, by kind and then by scope, from the database. */
  function readIds() {
    return container.server.withStore(async ({ db }) => {
      const rowsOf = (table, columns) =>
        db
          .selectFrom(table)
          .select(columns)
          .where('container_id', '=', container.id)
          .orderBy('id')
          .execute();
      const entries = await rowsOf('entries', ['id', 'scope', 'kind', 'job_id']);
      const jobs = entries.flatMap(({ job_id: id, scope }) => (id ? { id, scope } : []));
      const notes = entries.filter(({ kind }) => kind === 'note');
      return { entries, notes, jobs, files: await rowsOf('files', ['id', 'scope']) };
    });
  }

  async function settle() {
    await container.settled();
    await container.analyze({}, 300_000);
  }

  async function fill(owner) {
    for (const call of FIRST_CALLS) await data(owner, call);
    await container.settled();
  }

  before(async function () {
    this.timeout(300_000);
    const enable = ALL_TOOLS.map((name) => `wire_${name}`);
    container = await newContainer({ enable, analysis: { cadence: 'manual' } });
    await container.server.withStore(async (store) => {
      const row = await getContainer(store.db, container.id);
      for (const { scope } of [ADA, BO]) {
        const key = { name: 'app', level: 'admin', scope };
        keys.set(scope, (await store.transaction((each) => createApiKey(each, row, key))).secret);
      }
    });
    // One scope is older than what is shared, and one is younger.
    for (const owner of [ADA, SHARED, BO]) await fill(owner);
    await settle();
  });

  /** Makes one call with ids of `named`, and looks for the other scope in its answer. */
  async function assertRevealsNothing(actor, other, ids, step, named) {
    const foreign = new Map();
    function idOf({ ref: kind, at }) {
      const pool = ids[kind].filter(({ scope }) => scope === named.scope);
      const id = pool[at % pool.length]?.id ?? UNUSED[kind];
      if (named === other) foreign.set(id, UNUSED[kind]);
      return id;
    }
    const answer = await send(actor, step, idOf);
    // An error may repeat an id that the call itself sent.
    const text = [...foreign].reduce((each, pair) => each.replaceAll(...pair), answer.text);
    const secrets = [
      other.marker,
      ...(actor.scope.includes(other.scope)
        ? [`${other.scope}"`, `${other.scope}\\"`]
        : [other.scope]),
      ...Object.values(ids).flatMap((rows) =>
        rows.flatMap(({ id, scope }) => (scope === other.scope ? id : [])),
      ),
    ];
    const found = secrets.filter((secret) => text.toLowerCase().includes(secret.toLowerCase()));
    assert.deepEqual(found, [], `${JSON.stringify(step)} gave ${text}`);

    if (!step.isRead || foreign.size === 0) return;
    const unknown = await send(actor, step, ({ ref: kind }) => UNUSED[kind]);
    assert.deepEqual([answer.status, text], [unknown.status, unknown.text], JSON.stringify(step));
  }

  it('reveal and change nothing of another scope, and change nothing that is shared', async function () {
    this.timeout(RUNS * 120_000);
    let run = 0;
    const property = fc.asyncProperty(callsOfEveryKind, async (steps) => {
      const [actor, other] = run++ % 2 === 0 ? [ADA, BO] : [BO, ADA];
      const before = [await viewOf(other), await viewOf(ONLOOKER)];
      const ids = await readIds();
      for (const step of steps) {
        const hasIds = JSON.stringify(step).includes('"ref"');
        for (const named of hasIds ? [other, SHARED, actor] : [actor]) {
          await assertRevealsNothing(actor, other, ids, step, named);
        }
      }
      await settle();
      assert.deepEqual([await viewOf(other), await viewOf(ONLOOKER)], before);
      assert.doesNotMatch(JSON.stringify(before), new RegExp(actor.marker, 'i'));
      assert.match(JSON.stringify(before[0]), new RegExp(other.marker));
    });
    // Runs build on each other's state, so a failure cannot be shrunk.
    await fc.assert(property, {
      seed: SEED,
      numRuns: RUNS,
      endOnFailure: true,
      includeErrorInReport: true,
    });
  });

  it('erase only their own scope, which then sees what a new one sees', async () => {
    const before = [await viewOf(BO), await viewOf(ONLOOKER)];
    const path = [`/scopes/${encodeURIComponent(ADA.scope)}`];
    const refused = await send(BO, { call: { method: 'DELETE', path }, binding: 'key' });
    assert.equal(refused.status, 403);
    const { body } = await send(ADA, { call: { method: 'DELETE', path }, binding: 'key' });
    await container.withKey(keys.get(ADA.scope)).ended(body.data.workflowId);

    assert.deepEqual([await viewOf(BO), await viewOf(ONLOOKER)], before);
    const { jobs, ...left } = await viewOf(ADA);
    assert.deepEqual({ ...left, jobs: before[1].jobs }, before[1]);
    assert.deepEqual(
      jobs.workflows.map(({ type }) => type),
      ['erase_scope'],
    );
  });
});
