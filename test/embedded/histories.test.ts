import assert from 'node:assert/strict';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { WorkflowNotFoundError } from '@temporalio/client';
import { DefaultLogger, Runtime, Worker } from '@temporalio/worker';
import { changeContainer } from '#dist/domain/core/containers/change.js';
import { addToJob } from '#dist/domain/core/jobs/job-queue.js';
import { beginPurge } from '#dist/domain/teams/lifecycle/purge.js';
import { WORKFLOW_BUNDLE } from '#dist/worker/worker.js';
import { record, RECORDED } from '../support/histories.js';
import { exportOf, filled, importArchive } from '../support/lifecycle.js';
import { newPerson } from '../support/people.js';
import { TestSource } from '../support/sources.js';
import { sharedStowage } from '../support/stowage.js';
import { readable, temporalOf } from '../support/temporal.js';
import { document } from '../support/texts.js';
import { until } from '../support/until.js';

const SECRET = 'zorblat';

async function replay(histories) {
  const options = { workflowBundle: { codePath: WORKFLOW_BUNDLE } };
  for await (const { workflowId, error } of Worker.runReplayHistories(options, histories)) {
    assert.equal(error, undefined, workflowId);
  }
}

describe('workflow histories', () => {
  let temporal, container;
  const histories = [];

  async function keepHistory({ workflowId, type, status }) {
    const handle = temporal.workflow.getHandle(workflowId);
    await until(`${workflowId} has run`, () =>
      handle.result().then(
        () => true,
        (error) => !(error instanceof WorkflowNotFoundError),
      ),
    );
    histories.push({ workflowId, name: `${type}-${status}`, history: await handle.fetchHistory() });
  }

  before(async function () {
    this.timeout(300_000);
    Runtime.install({ logger: new DefaultLogger('ERROR') });
    const stowage = await sharedStowage();
    const owner = await newPerson();
    [temporal, container] = [temporalOf(stowage), await owner.container({ name: SECRET })];
    const change = (work) =>
      stowage.withStore((store) => changeContainer(store, container.id, work));
    const entryId = await container.write(`Ada works at ${SECRET}`, {
      tags: [SECRET],
      source: SECRET,
    });
    await container.analyze({}, 300_000);
    await container.tool('delete', { entryId });
    const broken = await container.ingest(`${SECRET}.pdf`, `%PDF-1.7 ${SECRET}`);
    const file = await container.ingest(`${SECRET}.txt`, document(10, SECRET));
    await container.data('DELETE', `/files/${file.id}`);
    await container.write(SECRET, { scope: SECRET });
    await container.data('DELETE', `/scopes/${SECRET}`);
    const { source, root } = await TestSource.ofFolder(container, { [`${SECRET}.md`]: SECRET });
    await keepHistory({
      workflowId: await source.trigger(),
      type: 'source_schedule',
      status: 'completed',
    });
    await source.lastRun();
    rmSync(root, { recursive: true });
    await source.run();
    await container.ended((await source.data('DELETE', '?files=delete')).workflowId);
    const unusual = ['clear_file', 'rebuild_index', 'reindex', 'summarize', 'expire'];
    for (const type of [...unusual, 'update_agent', 'announce_expiry']) {
      const fileId = type === 'clear_file' ? broken.id : undefined;
      await change((locked) => addToJob(locked, { type, fileId, subjectId: 'none' }));
    }
    const imported = await importArchive(owner, await exportOf(owner, container));
    const copy = await owner.data('POST', `/containers/${container.id}/copy`);

    for (const each of [
      await filled(owner, imported.body.data),
      await filled(owner, copy),
      container,
    ]) {
      for (const { workflowId } of (await each.get('/workflows')).workflows) {
        await keepHistory(await each.ended(workflowId));
      }
    }
    await keepHistory({ workflowId: await change(beginPurge), type: 'purge', status: 'completed' });
  });

  it('hold no content, names or causes', () => {
    assert.ok(histories.length >= 5);
    for (const { history, workflowId } of histories) {
      assert.ok(readable(history).includes(workflowId));
      assert.doesNotMatch(readable(history), new RegExp(`${SECRET}|PDF`));
    }
  });

  it('can be found by container and type, and are kept for a week', async () => {
    const query = `StowageContainer = '${container.id}' AND StowageJobType = 'ingest_file'`;
    await until('all are listed', async () => (await temporal.workflow.count(query)).count === 3);
    const { workflowId } = histories.find(({ name }) => name === 'write-completed');
    const description = await temporal.workflow.getHandle(workflowId).describe();
    assert.equal(await description.staticSummary(), `Index 1 entry in ${container.id}`);
    const { config } = await temporal.workflowService.describeNamespace({ namespace: 'default' });
    assert.equal(Number(config.workflowExecutionRetentionTtl.seconds), 7 * 24 * 3600);
  });

  it('replay, fresh and recorded', async () => {
    for (const { name, history } of histories) record(name, history);
    const recorded = readdirSync(RECORDED).map((name) => ({
      workflowId: name,
      history: JSON.parse(readFileSync(new URL(name, RECORDED), 'utf8')),
    }));
    assert.ok(recorded.length >= 19);
    await replay([...histories, ...recorded]);
  });
});
