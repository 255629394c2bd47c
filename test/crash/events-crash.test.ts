import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { agentHost } from '../support/agent-host.js';
import { follow, newWebhook, workflowIdsOf } from '../support/events.js';
import { Stowage } from '../support/stowage.js';
import { until } from '../support/until.js';

describe('events across a kill', () => {
  it("all reach a stream once and a webhook at least once, even without Temporal's history", async () => {
    const env = { STOWAGE_OUTBOUND_OVERRIDES: `shelf.example=${await agentHost()}` };
    const stowage = await new Stowage(env, {}).start();
    const container = await stowage.container({ analysis: { cadence: 'manual' } });
    const hook = await newWebhook(container);
    const stream = await follow(container);
    const written = new Set();
    const write = async (content) =>
      written.add((await container.tool('write', { content })).workflowId);

    // The kill finds one delivery unanswered, and writes that are not yet indexed.
    hook.answer = () => new Promise(() => undefined);
    await write('The first note.');
    await hook.received(1);
    await Promise.all(['Tide', 'Wind', 'Rain'].map(write));
    await stowage.stop('SIGKILL');
    rmSync(join(stowage.data, 'temporal'), { recursive: true, maxRetries: 5 });
    hook.answer = () => 200;
    await stowage.start({ STOWAGE_PORT: new URL(stowage.url).port });
    await write('The last note.');

    const expected = [...written].sort();
    await until('all are delivered', async () => {
      const delivered = await hook.deliveries('&status=delivered');
      return delivered.length === expected.length && stream.events.length >= expected.length;
    });
    assert.deepEqual(workflowIdsOf(stream.events), expected);
    assert.deepEqual([...new Set(workflowIdsOf(hook.events()))], expected);
    const ids = hook.requests.map(({ headers }) => headers['webhook-id']);
    assert.deepEqual([new Set(ids).size, ids.lastIndexOf(ids[0]) > 0], [expected.length, true]);

    // An open stream does not hold up a stop.
    assert.equal(await stowage.stop(), 0);
    await stream.close();
  });
});
