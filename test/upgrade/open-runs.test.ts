// The upgrade on an external Temporal. upgrade.test.ts has the embedded one, with a release's own runs.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { Client, Connection } from '@temporalio/client';
import { msToTs } from '@temporalio/common';
import { createWorkflowEngine } from '#dist/adapters/temporal/workflow-engine.js';
import { replaceOutdatedRuns } from '#dist/app/dispatcher/upgrade.js';
import { WEBHOOK_RETRY_DELAYS } from '#dist/domain/teams/webhooks/retry-schedule.js';
import { agentHost } from '../support/agent-host.js';
import { newAgent } from '../support/agents.js';
import { clusterSettings } from '../support/cluster.js';
import { serveOnLoopback } from '../support/loopback.js';
import { newPerson } from '../support/people.js';
import { sharedStowage, Stowage } from '../support/stowage.js';
import { decode } from '../support/temporal.js';
import { until } from '../support/until.js';

const HOUR = 3600_000;
const KEYWORD = 2;
const START_TIMER = 3;
const RELEASED_WORKFLOWS = {
  write: 'writeEntries',
  ingest_file: 'ingestFile',
  expire: 'expireContainer',
};

describe('runs that version 0.1.0 left open on an external Temporal', () => {
  const namespace = `upgrade-${randomUUID()}`;
  let stowage, temporal, connection, installationId, agent, container, jobs, file, event, dueAt;
  const released = new Map();
  const engineOn = (chosen) =>
    createWorkflowEngine({ connection: chosen, namespace, installationId, startsEagerly: false });
  const latest = (id) => temporal.workflow.getHandle(id).describe();

  /** The namespace of an operator who registered the attributes that the release documented. */
  async function createNamespace(address) {
    connection = Connection.lazy({ address });
    temporal = new Client({ connection, namespace });
    const workflowExecutionRetentionPeriod = msToTs('1 day');
    await connection.workflowService.registerNamespace({
      namespace,
      workflowExecutionRetentionPeriod,
    });
    const searchAttributes = { StowageContainer: KEYWORD, StowageJobType: KEYWORD };
    await until('the namespace is there', () =>
      connection.operatorService.addSearchAttributes({ namespace, searchAttributes }),
    );
  }

  /** Accepts work while no Temporal answers, so that today's workflows run none of it. */
  async function acceptWork() {
    const nobody = await serveOnLoopback((_, response) => response.destroy());
    await stowage.start({ TEMPORAL_ADDRESS: new URL(nobody.origin).host });
    const owner = await newPerson(stowage);
    container = await owner.container();
    await container.write('The otter sleeps under the jetty.');
    file = (await container.upload('tides.txt', 'The tide turns at noon.')).body.data;
    for (const trashed of [await owner.container(), await owner.container()]) {
      await owner.data('POST', `/containers/${trashed.id}/trash`);
    }
    agent = await newAgent(stowage);
    await agent.publish();
    await agent.subscribe(['install.created']);
    await agent.connect(owner, { containerId: (await owner.container()).id });
    await stowage.stop();
    await nobody.close();
    await stowage.withStore(async ({ db }, { id }) => {
      installationId = id;
      jobs = await db.selectFrom('jobs').selectAll().where('state', '=', 'released').execute();
      event = await db.selectFrom('webhook_events').selectAll().executeTakeFirstOrThrow();
    });
  }

  /** As the release did it: on a task queue named after the installation. */
  async function startReleased(workflow, workflowId, options = {}) {
    const started = { workflowId, taskQueue: installationId, memo: { run: 1 }, ...options };
    const { firstExecutionRunId } = await temporal.workflow.start(workflow, started);
    released.set(workflowId, temporal.workflow.getHandle(workflowId, firstExecutionRunId));
  }

  /** Answers a workflow task in the released worker's place: the webhook waits for its retry. */
  async function startWaitingWebhook() {
    await startReleased('deliverWebhook', event.id);
    const service = connection.workflowService;
    const taskQueue = { name: installationId };
    const { taskToken } = await connection.withDeadline(Date.now() + 60_000, () =>
      service.pollWorkflowTaskQueue({ namespace, taskQueue }),
    );
    const timer = { timerId: '1', startToFireTimeout: msToTs(HOUR) };
    const commands = [{ commandType: START_TIMER, startTimerCommandAttributes: timer }];
    dueAt = Date.now() + HOUR;
    await service.respondWorkflowTaskCompleted({ namespace, taskToken, commands });
  }

  before(async () => {
    const parts = clusterSettings();
    const address = parts.TEMPORAL_ADDRESS ?? (await sharedStowage()).started.temporalAddress;
    const overrides = `shelf.example=${await agentHost()}`;
    const env = { TEMPORAL_NAMESPACE: namespace, STOWAGE_OUTBOUND_OVERRIDES: overrides };
    stowage = new Stowage(env, parts);
    await Promise.all([createNamespace(address), acceptWork()]);

    await startWaitingWebhook();
    for (const { id, type, due_at } of jobs) {
      const args = [{ jobId: id, run: 1, isQuick: false }];
      const delay = due_at && { startDelay: due_at - Date.now() };
      await startReleased(RELEASED_WORKFLOWS[type], id, { args, ...delay });
    }
    await startReleased('writeEntries', 'wf_whose_job_has_ended');
    await until('all are listed', async () => {
      return (await temporal.workflow.count()).count === released.size;
    });

    // One process dies after it has ended a timer's run, and before it starts the next.
    const dying = { ...engineOn(connection), start: () => Promise.reject(new Error('killed')) };
    await stowage.withStore((store) => assert.rejects(replaceOutdatedRuns(store, dying)));
    await released.get(file.workflowId).terminate();
    // Then several start at once.
    await Promise.all([
      stowage.start({ TEMPORAL_ADDRESS: address }),
      ...[1, 2, 3].map(() =>
        stowage.withStore((store) => replaceOutdatedRuns(store, engineOn(connection))),
      ),
    ]);
  });
  after(async () => {
    await stowage.dispose();
    await connection.close();
  });

  it('are all terminated', async () => {
    assert.equal(released.size, 6);
    for (const [id, run] of released) {
      await until(
        `${id} has ended`,
        async () => (await run.describe()).status.name === 'TERMINATED',
      );
    }
  });

  it('complete their jobs under the same ids', async () => {
    for (const { id } of jobs.filter((job) => job.due_at === null)) {
      assert.equal((await container.ended(id)).status, 'completed');
      assert.notEqual((await temporal.workflow.getHandle(id).result()).status, 'superseded');
    }
    assert.match((await container.search('sleeping otter'))[0].content, /otter/);
    assert.match((await container.search('tide'))[0].content, /noon/);
  });

  it('keep the deadlines of their timers, each with one new run', async () => {
    const timers = jobs.filter((job) => job.due_at !== null);
    assert.equal(timers.length, 2);
    for (const { id, due_at } of timers) {
      const { status, executionTime } = await latest(id);
      assert.equal(status.name, 'RUNNING');
      assert.ok(executionTime >= due_at - 1 && executionTime < due_at + HOUR / 60);
      const count = async () => (await temporal.workflow.count(`WorkflowId = '${id}'`)).count;
      await until('both runs are listed', async () => (await count()) === 2);
    }
    const states = await stowage.withStore(({ db }) =>
      db.selectFrom('jobs').select('state').where('type', '=', 'expire').execute(),
    );
    assert.deepEqual(states, [{ state: 'released' }, { state: 'released' }]);
  });

  it("keep a webhook's place in its retry schedule", async () => {
    const { status, executionTime } = await latest(event.id);
    assert.equal(status.name, 'RUNNING');
    assert.ok(executionTime >= dueAt - 1 && executionTime < dueAt + HOUR / 60);
    const { events } = await temporal.workflow.getHandle(event.id).fetchHistory();
    const { retryDelays } = decode(events[0].workflowExecutionStartedEventAttributes.input);
    assert.deepEqual(retryDelays, WEBHOOK_RETRY_DELAYS.slice(1));
    assert.deepEqual(
      agent.received.filter(({ path }) => path === 'webhook'),
      [],
    );
  });

  it('can be found by their file, an attribute that Stowage registers', () =>
    until('it is listed', async () => {
      return (await temporal.workflow.count(`StowageFile = '${file.id}'`)).count === 1;
    }));

  it('register a missing attribute once, however many start together', async () => {
    const { operatorService, workflowService } = connection;
    await operatorService.removeSearchAttributes({ namespace, searchAttributes: ['StowageFile'] });
    const engine = engineOn(connection);
    const request = { run: 1, workflow: 'ingestFile', delay: HOUR, summary: '' };
    await Promise.all(
      Array.from({ length: 8 }, (_, n) =>
        engine.start({
          ...request,
          id: `together-${n}`,
          searchAttributes: { StowageFile: 'file_1' },
        }),
      ),
    );
    const { config } = await workflowService.describeNamespace({ namespace });
    const aliases = Object.values(config.customSearchAttributeAliases);
    assert.equal(aliases.filter((name) => name === 'StowageFile').length, 1);
  });

  it('keep the released attributes where no other may be registered', async () => {
    const { operatorService } = connection;
    await operatorService.removeSearchAttributes({ namespace, searchAttributes: ['StowageFile'] });
    const addSearchAttributes = () => Promise.reject(new Error('Request unauthorized'));
    const restricted = Object.create(connection, {
      operatorService: { value: { addSearchAttributes } },
    });
    const searchAttributes = {
      StowageContainer: 'c_1',
      StowageJobType: 'x',
      StowageFile: 'file_1',
    };
    const request = { id: 'restricted', run: 1, workflow: 'ingestFile', delay: HOUR, summary: '' };
    await engineOn(restricted).start({ ...request, searchAttributes });
    const { typedSearchAttributes } = await latest('restricted');
    const names = typedSearchAttributes.getAll().map(({ key }) => key.name);
    assert.deepEqual(names.toSorted(), ['StowageContainer', 'StowageJobType']);
  });
});
