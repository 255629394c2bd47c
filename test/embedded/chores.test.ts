import assert from 'node:assert/strict';
import { readdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { sql } from 'kysely';
import { openFolderByteStore } from '#dist/adapters/bytes/folder-byte-store.js';
import { ensureSchedule } from '#dist/adapters/temporal/schedules.js';
import { trackPuts } from '#dist/domain/teams/lifecycle/orphaned-bytes.js';
import { newContainer } from '../support/stowage.js';
import { readable, temporalOf } from '../support/temporal.js';
import { until } from '../support/until.js';

const CHORES = 11;

describe('chores', () => {
  let container, temporal, installationId;
  const change = (work) => container.server.withStore((store) => store.transaction(work));
  const scheduleOf = (chore) => temporal.schedule.getHandle(`${installationId}-${chore}`);
  const write = (key) =>
    container.data('POST', '/tools/write', { content: key }, { 'idempotency-key': key });
  const ageJob = ({ workflowId }) =>
    change(({ db }) =>
      db.updateTable('jobs').set({ finished_at: 1 }).where('id', '=', workflowId).execute(),
    );

  /** As an operator does with "Trigger" in Temporal's UI. Resolves to the run. */
  async function trigger(chore) {
    const schedule = scheduleOf(chore);
    const before = (await schedule.describe()).info.numActionsTaken;
    await schedule.trigger('ALLOW_ALL');
    const { action } = await until(`${chore} has started`, async () => {
      const { info } = await schedule.describe();
      return info.numActionsTaken > before && info.recentActions.at(-1);
    });
    const { workflowId, firstExecutionRunId } = action.workflow;
    return temporal.workflow.getHandle(workflowId, firstExecutionRunId);
  }

  const listChores = () =>
    until('every chore has a schedule', async () => {
      const names = [];
      for await (const { scheduleId } of temporal.schedule.list()) {
        if (scheduleId.includes('-source-')) continue;
        names.push(scheduleId.replace(`${installationId}-`, ''));
      }
      return names.length === CHORES && names;
    });

  before(async () => {
    container = await newContainer();
    temporal = temporalOf(container.server);
    installationId = await container.server.withStore(async (_, { id }) => id);
    await listChores();
  });

  it('delete what is old, expired or orphaned, and nothing else', async () => {
    const [old, recent] = [await write('old'), await write('recent')];
    await container.settled();
    const file = await container.ingest('kept.txt', 'The kiln is behind the barn.');

    const root = join(container.server.data, 'files');
    const folder = join(root, container.id);
    await container.server.withStore(async (store) => {
      // Uploads whose process died before their commit.
      const bytes = trackPuts(store, openFolderByteStore(root));
      for (const fileId of ['file_orphan', 'file_arriving']) {
        await bytes.put({ containerId: container.id, fileId }, join(folder, file.id));
      }
    });
    for (const name of ['file_orphan', file.id]) utimesSync(join(folder, name), 1, 1);
    await ageJob(old);
    await change(async ({ db }) => {
      await db
        .updateTable('idempotency_keys')
        .set({ created_at: 1 })
        .where('container_id', '=', container.id)
        .where('key', '=', 'old')
        .execute();
      await db
        .insertInto('rate_windows')
        .values({ bucket: 'old', requests: 1, ends_at: 1 })
        .execute();
    });

    const counts = {};
    for (const chore of await listChores()) {
      counts[chore] = (await (await trigger(chore)).result()).count;
      assert.ok(Number.isInteger(counts[chore]), chore);
    }

    for (const chore of [
      'deleteExpiredIdempotencyKeys',
      'deleteOldJobs',
      'deleteOrphanedBytes',
      'deleteExpiredCredentials',
    ]) {
      assert.ok(counts[chore] >= 1, chore);
    }
    const keys = await change(({ db }) =>
      db
        .selectFrom('idempotency_keys')
        .select('key')
        .where('container_id', '=', container.id)
        .execute(),
    );
    assert.deepEqual(keys, [{ key: 'recent' }]);
    assert.deepEqual(await write('recent'), recent);
    assert.deepEqual(readdirSync(folder).toSorted(), [file.id, 'file_arriving']);
    assert.equal((await container.request('GET', `/workflows/${old.workflowId}`)).status, 404);
    assert.equal((await container.get(`/workflows/${file.workflowId}`)).status, 'completed');
    assert.equal((await container.entry(old.entryId)).content, 'old');
  });

  it('fail alone, with a code and no cause, and succeed on a later run', async () => {
    const job = await write('doomed');
    await container.settled();
    await ageJob(job);
    const execute = (statement) => change(({ db }) => sql.raw(statement).execute(db));
    await execute(
      `create trigger fault before delete on jobs when old.id = '${job.workflowId}'
       begin select raise(abort, 'private words'); end`,
    );
    try {
      const failing = await trigger('deleteOldJobs');
      assert.deepEqual(await (await trigger('deleteExpiredExports')).result(), { count: 0 });
      await assert.rejects(failing.result(), ({ cause }) => {
        assert.match(cause.message, /^deleteOldJobs failed\. \w+: .*attempt 5/);
        return true;
      });
      assert.doesNotMatch(readable(await failing.fetchHistory()), /private words/);
    } finally {
      await execute('drop trigger fault');
    }
    await (await trigger('deleteOldJobs')).result();
    assert.equal((await container.request('GET', `/workflows/${job.workflowId}`)).status, 404);
  });

  it("follow a new task queue, and keep an operator's pause and interval", async () => {
    const schedule = { name: 'x', summary: 'X', workflow: 'runChore', every: 864e5, offset: 0 };
    const ensure = (taskQueue) =>
      ensureSchedule(temporal.schedule, { installationId, taskQueue }, schedule);
    await Promise.all([ensure('first'), ensure('first')]);
    const handle = scheduleOf('x');
    await handle.update((current) => ({
      ...current,
      spec: { intervals: [{ every: 36e5 }] },
      state: { paused: true },
    }));
    await ensure('second');
    const { action, spec, state } = await handle.describe();
    await handle.delete();
    assert.deepEqual(
      [action.taskQueue, spec.intervals[0].every, state.paused],
      ['second', 36e5, true],
    );
  });
});
