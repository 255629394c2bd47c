import assert from 'node:assert/strict';
import { createClient, followEvents } from '#dist/client/index.js';
import { changeContainer } from '#dist/domain/core/containers/change.js';
import { emitEvent } from '#dist/domain/core/events/event-log.js';
import { deleteExpiredEvents } from '#dist/domain/core/events/event-retention.js';
import { emit, openStream, syncEvent, upTo } from '../support/events.js';
import { newPerson } from '../support/people.js';
import { newContainer } from '../support/stowage.js';
import { until } from '../support/until.js';

const SYNCS = '?types=source.synced';
const numbered = (number) => (message) => message.data?.added === number;
const numbersOf = (messages) => messages.map(({ type, data }) => data.added ?? type);
const endOf = (workflowId) => (message) => message.id && message.data.workflowId === workflowId;

describe('the event stream', () => {
  it("tells a file's progress and the end of its workflow, from the moment it is opened", async () => {
    const container = await newContainer();
    await emit(container, [0]);
    const stream = await openStream(container);
    const text = upTo(150).map((n) => `Entry ${n} of the log. ${'The wind held. '.repeat(40)}`);
    const { id, workflowId } = (await container.upload('log.txt', text.join('\n\n'))).body.data;
    const messages = await stream.through(endOf(workflowId));
    await stream.close();
    assert.deepEqual(
      [messages.at(-1).type, messages.at(-1).data.fileIds],
      ['workflow.completed', [id]],
    );
    assert.ok(!messages.some(numbered(0)));
    const { type, data } = messages[0];
    assert.deepEqual(
      [type, data.workflowId, data.fileIds],
      ['workflow.progress', workflowId, [id]],
    );
  });

  it('misses and repeats nothing when it is cut and resumed while several writers commit', async () => {
    const container = await newContainer();
    let stream = await openStream(container, SYNCS);
    await stream.next();
    const writing = container.server.withStore((store) =>
      Promise.all(
        upTo(3).map(async (writer) => {
          for (const turn of upTo(10)) {
            await changeContainer(store, container.id, async (change) => {
              await emitEvent(change, syncEvent(turn * 3 + writer));
              // On PostgreSQL this commit comes late, after the others have been tried.
              if (writer === 0 && store.kind === 'postgres') await container.get('/workflows');
            });
          }
        }),
      ),
    );
    const seen = [];
    while (seen.length < 30) {
      await stream.close();
      stream = await openStream(container, `${SYNCS}&after=0`, {
        'Last-Event-ID': stream.lastEventId,
      });
      let left = 3;
      seen.push(...(await stream.through(() => --left === 0)));
    }
    await Promise.all([writing, stream.close()]);
    assert.deepEqual(
      numbersOf(seen).sort((a, b) => a - b),
      upTo(30),
    );
  });

  it('replays a long log in order, and says so when a resume comes too late', async () => {
    const container = await newContainer();
    await emit(container, upTo(450));
    const replay = async (after, last) => {
      const stream = await openStream(container, '', { 'Last-Event-ID': after });
      return stream.through(numbered(last)).finally(() => stream.close());
    };
    const all = await replay('0', 449);
    assert.deepEqual(numbersOf(all), upTo(450));

    await container.server.withStore(async (store) => {
      await store.transaction(({ db }) =>
        db
          .updateTable('events')
          .set({ created_at: 0 })
          .where('container_id', '=', container.id)
          .where('id', '<=', all[447].id)
          .execute(),
      );
      await deleteExpiredEvents(store, container.id);
    });
    assert.deepEqual(numbersOf(await replay(all[446].id, 449)), ['stream.gap', 448, 449]);
    assert.deepEqual(numbersOf(await replay('0', 449)), ['stream.gap', 448, 449]);
    assert.deepEqual(numbersOf(await replay(all[447].id, 449)), [448, 449]);
    const { status, body } = await container.request('GET', '/events?after=yesterday');
    assert.deepEqual([status, body.error.message], [400, "after must be a message's id, or 0"]);
  });

  it('shows a scope only its own, and nothing of it once it is erased', async () => {
    const owner = await newPerson();
    const container = await owner.container();
    const ana = await owner.keyFor(container, { scope: 'ana' });
    const write = async (scope) => {
      const { workflowId } = await container.tool('write', { content: `Of ${scope}`, scope });
      return (await container.ended(workflowId)).workflowId;
    };
    const [, , own] = [await write('ben'), await write(undefined), await write('ana')];
    for (const [number, scope] of ['ben', undefined, 'ana'].entries())
      await emit(container, [number], scope);
    for (const [caller, query] of [
      [ana, ''],
      [container, '&scope=ana'],
    ]) {
      const stream = await openStream(caller, `?after=0${query}`);
      const messages = await stream.through(numbered(2));
      assert.deepEqual(
        messages.map(({ data }) => data.workflowId),
        [own, null],
      );
      await stream.close();
    }
    assert.equal((await ana.request('GET', '/events?scope=ben')).status, 403);

    await container.ended((await container.data('DELETE', '/scopes/ana')).workflowId);
    await emit(container, [3]);
    const stream = await openStream(container, `${SYNCS}&after=0`);
    assert.deepEqual(numbersOf(await stream.through(numbered(3))), [0, 1, 3]);
    await stream.close();
  });

  it("resumes for a scope from a position that tells nothing of others' events", async () => {
    const owner = await newPerson();
    const container = await owner.container();
    const ana = await owner.keyFor(container, { scope: 'ana' });
    async function positionOf(caller) {
      const stream = await openStream(caller);
      return (await stream.next().finally(() => stream.close())).id;
    }
    async function resume(position, last) {
      const stream = await openStream(ana, '', { 'Last-Event-ID': position });
      return numbersOf(await stream.through(numbered(last)).finally(() => stream.close()));
    }
    const first = await positionOf(ana);
    await emit(container, [0], 'ana');
    await emit(container, [1], 'ben');
    const [second, third] = [await positionOf(ana), await positionOf(ana)];
    assert.notEqual(second, third);
    assert.equal(second.length, first.length);
    assert.ok(!second.includes(await positionOf(container)));

    await emit(container, [2], 'ana');
    assert.deepEqual(await resume(first, 2), [0, 2]);
    assert.deepEqual(await resume(second, 2), [2]);
    assert.deepEqual(await resume('pos_damaged', 2), ['stream.gap', 0, 2]);
  });

  it("ends with its key, and the client's iterator then throws", async () => {
    const owner = await newPerson();
    const container = await owner.keyFor(await owner.container(), { level: 'viewer' });
    const client = createClient({ url: owner.server.url, key: container.key });
    const events = followEvents(client, { containerId: container.id });
    assert.equal((await events.next()).value.type, 'stream.position');
    await owner.data('DELETE', `/containers/${container.id}/keys/${container.keyId}`);
    await emit(container, [0]);
    await assert.rejects(events.next(), { status: 401 });
  });

  it('is limited in number for each credential, until one is closed', async () => {
    const container = await newContainer();
    const streams = await Promise.all(upTo(20).map(() => openStream(container)));
    const { status, headers } = await container.request('GET', '/events');
    assert.deepEqual([status, headers.get('retry-after')], [429, '10']);
    await streams.pop().close();
    streams.push(await until('there is room', () => openStream(container)));
    await Promise.all(streams.map((stream) => stream.close()));
  });

  it('is printed by the command line', async () => {
    const container = await newContainer();
    await emit(container, [0, 1, 2]);
    const words = ['events', '-c', container.id, '--after', '0', '-n', '2', '--json'];
    const { code, stdout } = await container.server.cli(words);
    const lines = stdout.trim().split('\n');
    assert.deepEqual([code, numbersOf(lines.map((line) => JSON.parse(line)))], [0, [0, 1]]);
  });
});
