import assert from 'node:assert/strict';
import { taskQueueOf } from '#dist/adapters/temporal/task-queue.js';
import { WEBHOOK_RETRY_DELAYS } from '#dist/domain/teams/webhooks/retry-schedule.js';
import { agentHost } from '../support/agent-host.js';
import { feedOf, newAgent } from '../support/agents.js';
import { Stowage } from '../support/stowage.js';
import { record } from '../support/histories.js';
import { readable, temporalOf } from '../support/temporal.js';
import { until } from '../support/until.js';

const SECRET = 'zorblat';

describe("an agent's workflows", () => {
  let stowage, agent, client;
  before(async () => {
    stowage = await Stowage.start({
      STOWAGE_OUTBOUND_OVERRIDES: `shelf.example=${await agentHost()}`,
    });
    agent = await newAgent(stowage);
    await agent.publish();
    await agent.subscribe(['install.upgraded', 'install.container_deleted']);
    const { id } = await agent.developer.container({ name: SECRET });
    client = await agent.connect(agent.developer, { containerId: id });
    agent.answers.webhook = () => [503, {}];
  });
  after(() => stowage.dispose());

  const rowsOf = (table) =>
    stowage.withStore(({ db }) => db.selectFrom(table).selectAll().execute());

  it('leave one whole version and one feed event after a kill during an update', async () => {
    /** All that this update changes, as the records have it. */
    async function applied() {
      const rowOf = async (table) =>
        (await rowsOf(table)).find((row) => row.container_id === client.id);
      const { manifest_hash } = await rowOf('container_managers');
      const { entity_graph } = await rowOf('analysis_states');
      const events = (await rowsOf('activity')).filter(({ type }) => type === 'agent.updated');
      const [objects, webhooks] = [await rowsOf('objects'), await rowsOf('webhook_events')];
      return [manifest_hash, entity_graph, objects.length, events.length, webhooks.length];
    }
    const old = await applied();
    await agent.verify();
    const hash = await agent.publish('1.1.0', (manifest) => {
      manifest.objects.push({ name: 'loan', fields: [{ name: 'to', type: 'text' }] });
      delete manifest.analysis;
    });
    const updated = [hash, 0, 2, 1, 1];

    await stowage.withStore(async ({ db }) => {
      await client.toolNames();
      const step = db.selectFrom('job_steps').select('name').where('name', '=', 'applyAgentUpdate');
      while (!(await step.executeTakeFirst()));
      await stowage.stop('SIGKILL');
    });
    const atKill = await applied();
    assert.deepEqual(atKill, atKill[0] === hash ? updated : old);

    await stowage.start();
    const person = agent.developer;
    const owner = await person.keyFor(client);
    const [{ workflowId }] = (await owner.get('/workflows?type=update_agent')).workflows;
    assert.equal((await owner.ended(workflowId)).status, 'completed');
    assert.deepEqual(await applied(), updated);
    const [{ details }] = await feedOf(person, client, 'agent.updated');
    assert.equal(details.workflowId, workflowId);
  });

  it('deliver a webhook once its receiver is back, across a kill', async () => {
    await agent.subscribe(['install.container_deleted']);
    const isDeletion = ({ body }) => body.type === 'install.container_deleted';
    await agent.developer.data('DELETE', `/containers/${client.id}`);
    const { body } = await until('an attempt fails', () => agent.received.find(isDeletion));
    const history = () => temporalOf(stowage).workflow.getHandle(body.id).fetchHistory();
    await until('its timer runs', async () =>
      (await history()).events.some((event) => event.timerStartedEventAttributes),
    );
    await stowage.stop('SIGKILL');

    agent.received.length = 0;
    agent.answers.webhook = () => [200, {}];
    await stowage.start();
    const { outcome, attempts } = await temporalOf(stowage).workflow.getHandle(body.id).result();
    assert.deepEqual([outcome, attempts > 1], ['delivered', true]);
    assert.deepEqual(
      agent.received.filter(isDeletion).map((request) => request.body.id),
      [body.id],
    );
    assert.doesNotMatch(readable(await history()), new RegExp(`${SECRET}|shelf\\.example|au_`));
    record('webhook-retried', await history());
  });

  it('give a webhook up when its retries, a day in all, have run out', async () => {
    const hours = WEBHOOK_RETRY_DELAYS.reduce((sum, pause) => sum + pause) / 3600_000;
    assert.deepEqual([Math.round(hours), WEBHOOK_RETRY_DELAYS.length + 1], [24, 20]);
    agent.received.length = 0;
    agent.answers.webhook = () => [500, {}];
    const event = {
      id: 'evt_quick',
      agent_id: agent.id,
      type: 'install.container_deleted',
      install: JSON.stringify({ expiresAt: null, connectedAt: 0, lastUsedAt: null }),
      check_at: Date.now() + 3600_000,
      created_at: 0,
    };
    const taskQueue = await stowage.withStore(async (store, installation) => {
      await store.transaction((transaction) => transaction.insertMany('webhook_events', [event]));
      return taskQueueOf(installation.id);
    });
    const args = [{ eventId: event.id, retryDelays: [1, 1] }];
    const options = { workflowId: event.id, taskQueue, args };
    await assert.rejects(
      temporalOf(stowage).workflow.execute('deliverWebhook', options),
      ({ cause }) => {
        assert.equal(cause.type, 'WEBHOOK_FAILED');
        assert.match(cause.message, /after 3 attempts.*500/);
        return true;
      },
    );
    assert.equal(agent.received.length, 3);
    assert.ok((await rowsOf('webhook_events')).every(({ id }) => id !== event.id));
  });
});
