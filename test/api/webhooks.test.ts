import assert from 'node:assert/strict';
import { Webhook } from 'standardwebhooks';
import { deleteExpiredEvents } from '#dist/domain/core/events/event-retention.js';
import { findPendingDelivery, attemptDelivery } from '#dist/domain/teams/webhooks/send-delivery.js';
import { outboundOf } from '#dist/app/dependencies/outbound.js';
import { openSecrets } from '#dist/app/dependencies/open-secrets.js';
import { readSettings } from '#dist/app/settings.js';
import { emit, newWebhook, openStream, upTo } from '../support/events.js';
import { newPerson, Person } from '../support/people.js';
import { TestSource, writeTree } from '../support/sources.js';
import { newContainer } from '../support/stowage.js';
import { until } from '../support/until.js';

const DAY = 24 * 3600_000;
const numbersOf = (hook) =>
  [...new Set(hook.events().map(({ data }) => data.added))].sort((a, b) => a - b);
const hasStatus = (hook, status) =>
  until(`it is ${status}`, async () => (await hook.current()).status === status);

function rowsOf(container, table) {
  return container.server.withStore(({ db }) =>
    db.selectFrom(table).selectAll().where('container_id', '=', container.id).execute(),
  );
}

describe("a container's webhooks", () => {
  it('get the end of each workflow, signed as Standard Webhooks specifies, and set off nothing', async () => {
    const [container, other] = [await newContainer(), await newContainer()];
    const hook = await newWebhook(container, { workflowTypes: ['write', 'ingest_file'] });
    await other.write('Not for this webhook.');
    const { workflowId } = await container.tool('write', { content: 'The tide turns at noon.' });
    const file = await container.ingest('secret name.pdf', '%PDF-1.7 damaged');
    await emit(container, [7]);
    await hook.received(3);

    const byType = Object.fromEntries(hook.events().map((event) => [event.type, event]));
    const { id, timestamp, ...completed } = byType['workflow.completed'];
    assert.deepEqual(completed, {
      type: 'workflow.completed',
      containerId: container.id,
      data: {
        workflowId,
        workflowType: 'write',
        fileIds: [],
        status: 'completed',
        errorCode: null,
      },
    });
    assert.ok(Date.parse(timestamp) <= Date.now());
    const { fileIds, errorCode } = byType['workflow.failed'].data;
    assert.deepEqual([fileIds, errorCode], [[file.id], 'FILE_UNREADABLE']);
    assert.equal(byType['source.synced'].data.added, 7);
    assert.doesNotMatch(hook.requests.map(({ raw }) => raw).join(), /secret name|tide/);
    assert.throws(() => hook.events(`whsec_${btoa('another secret')}`), /No matching signature/);

    await until(
      'all are recorded',
      async () => (await hook.deliveries('&status=delivered')).length === 3,
    );
    const first = (await hook.deliveries()).find(({ eventId }) => eventId === id);
    assert.deepEqual([first.attempts, first.httpStatus, first.error], [1, 200, null]);
    assert.ok(hook.requests.some(({ headers }) => headers['webhook-id'] === first.id));
    const jobs = (await container.get('/workflows')).workflows.map((job) => job.workflowId);
    const told = (await rowsOf(container, 'events')).flatMap((row) => row.job_id ?? []);
    assert.deepEqual(
      told.filter((jobId) => !jobs.includes(jobId)),
      [],
    );
  });

  it("get the result of each of a source's runs, as the stream does", async () => {
    const container = await newContainer();
    const hook = await newWebhook(container, { events: ['source.synced'] });
    const { source, root, first } = await TestSource.ofFolder(container, { 'a/kiln.md': 'Hot.' });
    writeTree(root, { '.': null });
    const second = await source.run();
    await hook.received(2);

    const stream = await openStream(container, '?after=0&types=source.synced');
    const told = await stream.through(({ data }) => data.workflowId === second.workflowId);
    await stream.close();
    const run = { sourceId: source.id, changed: 0, renamed: 0, removed: 0, failed: 0 };
    assert.deepEqual(
      told.map(({ data }) => data),
      [
        { ...run, workflowId: first.workflowId, status: 'completed', added: 1, errorCode: null },
        {
          ...run,
          workflowId: second.workflowId,
          status: 'failed',
          added: 0,
          errorCode: 'SOURCE_NOT_FOUND',
        },
      ],
    );
    assert.deepEqual(new Set(hook.events()), new Set(told));
  });

  it('show their secret once, and sign with the old one too for a while after a rotation', async () => {
    const hook = await newWebhook(await newContainer());
    assert.equal((await hook.current()).secret, undefined);
    const { secret: second } = await hook.call('POST', '/rotate-secret', {});
    assert.equal((await hook.call('POST', '/test')).status, 'delivered');
    assert.deepEqual(hook.events(second), hook.events());
    assert.equal(hook.events()[0].type, 'webhook.test');

    const { secret: third } = await hook.call('POST', '/rotate-secret', { overlapHours: 0 });
    hook.answer = () => 302;
    assert.match((await hook.call('POST', '/test')).error, /302; redirects are not followed/);
    const { raw, headers } = hook.requests[1];
    new Webhook(third).verify(raw, headers);
    assert.throws(() => new Webhook(second).verify(raw, headers), /No matching signature/);
  });

  it('send a few events at a time, so a receiver that hangs holds up nobody', async () => {
    const container = await newContainer();
    const only = { events: ['source.synced'] };
    const [stuck, quick] = [await newWebhook(container, only), await newWebhook(container, only)];
    let release;
    const released = new Promise((resolve) => (release = resolve));
    stuck.answer = () => released;
    await emit(container, upTo(10));
    await quick.received(10);
    assert.ok((await stuck.deliveries()).length <= 5);
    release(200);
    await until('it has caught up', () => numbersOf(stuck).length === 10);
    assert.deepEqual([numbersOf(stuck), numbersOf(quick)], [upTo(10), upTo(10)]);
  });

  it('retry under one id, hold new events back from a failing receiver, and then catch up', async () => {
    const container = await newContainer();
    const hook = await newWebhook(container);
    hook.answer = () => 503;
    await emit(container, [0]);
    await hasStatus(hook, 'failing');
    await emit(container, upTo(200).slice(1));
    const oldest = async () => (await hook.deliveries()).at(-1);
    await until('it is tried again', async () => (await oldest()).attempts === 2);
    const { id, status, error } = await oldest();
    assert.deepEqual([status, error], ['pending', 'The receiver answered 503']);
    assert.equal(hook.requests.filter(({ headers }) => headers['webhook-id'] === id).length, 2);
    // One probe a second at most.
    const seconds = (Date.now() - Date.parse((await hook.current()).failingSince)) / 1000;
    assert.ok((await hook.deliveries()).length <= 3 + seconds);

    hook.answer = () => 200;
    await hasStatus(hook, 'active');
    await until('it moves on', async () => (await hook.deliveries('&status=delivered')).length > 4);
    await hook.call('DELETE');
    assert.deepEqual(await rowsOf(container, 'webhook_deliveries'), []);
    assert.deepEqual(await rowsOf(container, 'secrets'), []);
  });

  it('are disabled by a 410, and send what they missed once they are enabled', async () => {
    const container = await newContainer();
    const hook = await newWebhook(container);
    hook.answer = () => 410;
    await emit(container, [0]);
    await hasStatus(hook, 'disabled');
    assert.equal((await hook.current()).disabledBy, 'gone');
    await emit(container, [1]);
    hook.answer = () => 204;
    assert.equal((await hook.call('PATCH', '', { enabled: true })).status, 'active');
    await until(
      'both are delivered',
      async () => (await hook.deliveries('&status=delivered')).length === 2,
    );
    assert.deepEqual(numbersOf(hook), [0, 1]);
  });

  it('are disabled after a day of failures, and report events that expired meanwhile', async () => {
    const container = await newContainer();
    const hook = await newWebhook(container);
    hook.answer = () => 500;
    await emit(container, [0]);
    await hasStatus(hook, 'failing');
    const settings = readSettings(container.server.env);
    const change = (store, table, values) =>
      store.transaction(({ db }) =>
        db.updateTable(table).set(values).where('container_id', '=', container.id).execute(),
      );
    // The last attempt, a day later.
    await container.server.withStore(async (store) => {
      await change(store, 'webhooks', { failing_since: Date.now() - DAY });
      const { delivery, webhook } = await findPendingDelivery(
        store.db,
        (await hook.deliveries())[0].id,
      );
      const secrets = await openSecrets(settings, store);
      const last = { delivery: { ...delivery, attempts: 19 }, webhook };
      await attemptDelivery({ store, secrets, outbound: outboundOf(settings) }, last);
    });
    assert.equal((await hook.current()).disabledBy, 'failures');

    await emit(container, [1, 2]);
    await container.server.withStore(async (store) => {
      await change(store, 'events', { created_at: Date.now() - 8 * DAY });
      await deleteExpiredEvents(store, container.id);
    });
    await hook.call('PATCH', '', { enabled: true });
    await until('the loss is listed', async () =>
      (await hook.deliveries('&status=failed')).some(({ error }) =>
        /Some events expired/.test(error),
      ),
    );
  });

  it('refuse an address that the policy does not allow, an unknown event and an eleventh', async () => {
    const container = await newContainer();
    const admin = new Person(container.server, { key: container.key });
    const url = 'https://shelf.example/hook';
    const create = (body) => admin.request('POST', `/containers/${container.id}/webhooks`, body);
    for (const [body, message] of [
      [{ url: 'http://shelf.example/hook' }, /url must be an https URL/],
      [{ url: 'https://name:word@shelf.example/' }, /must not contain credentials/],
      [{ url: container.server.url.replace('http', 'https') }, /own domain/],
      [{ url, events: ['entry.written'] }, /events\[0\]/],
    ]) {
      assert.match((await create(body)).body.error.message, message);
    }
    for (const _ of upTo(10)) assert.equal((await create({ url })).status, 201);
    assert.match((await create({ url })).body.error.message, /at most 10/);
  });

  it('stay with their container: no other reaches them, a copy has none, a move and a purge end them', async () => {
    const owner = await newPerson();
    const [container, doomed] = [await owner.container(), await owner.container()];
    const [hook] = [await newWebhook(container), await newWebhook(doomed)];
    const foreign = await owner.request('DELETE', `/containers/${doomed.id}/webhooks/${hook.id}`);
    assert.equal(foreign.status, 404);

    const copy = await owner.data('POST', `/containers/${container.id}/copy`, {});
    await (await owner.keyFor(copy)).ended(copy.workflowId);
    const { id: organizationId } = await owner.data('POST', '/orgs', { name: 'Other' });
    await owner.data('POST', `/containers/${container.id}/move`, { organizationId });
    await emit(doomed, [0]);
    await owner.data('DELETE', `/containers/${doomed.id}`);
    await until('it is purged', async () => (await rowsOf(doomed, 'jobs')).length === 0);
    for (const table of ['webhooks', 'webhook_deliveries', 'secrets']) {
      for (const { id } of [copy, container, doomed]) {
        assert.deepEqual(await rowsOf({ server: owner.server, id }, table), [], table);
      }
    }
    assert.deepEqual(await rowsOf(doomed, 'events'), []);
  });

  it('are managed on the command line', async () => {
    const container = await newContainer();
    const hook = await newWebhook(container);
    const run = (...words) => container.server.json('webhook', ...words, '-c', container.id);
    const made = await run('create', hook.url, '--event', 'workflow.failed');
    assert.deepEqual(made.events, ['workflow.failed']);
    assert.equal((await run('test', made.id)).httpStatus, 200);
    assert.deepEqual(hook.events(made.secret)[0].data, { webhookId: made.id });
    assert.equal((await run('update', made.id, '--disable')).disabledBy, 'admin');
  });
});
