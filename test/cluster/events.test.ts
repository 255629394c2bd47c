import assert from 'node:assert/strict';
import { sql } from 'kysely';
import { agentHost } from '../support/agent-host.js';
import { clusterSettings, isWholeCluster, newKey, servers } from '../support/cluster.js';
import { Container } from '../support/container.js';
import { newWebhook, openStream, upTo, workflowIdsOf } from '../support/events.js';
import { Person } from '../support/people.js';
import { refusal } from '../support/sample-content.js';
import { filesHolding, privatePart, storedSecrets } from '../support/secrets.js';
import { Stowage } from '../support/stowage.js';
import { until } from '../support/until.js';

const API = isWholeCluster() ? 'api' : 'serve';

describe('secrets and events in a cluster', () => {
  const [oldKey, key] = [newKey(), newKey()];
  let settings, first, second, container, hook;
  const on = (node) => new Container(node, container.id, container.key);

  /** The files of the table `secrets` that hold any of the texts. */
  async function tableFilesHolding(texts) {
    const { rows } = await first.withStore(async ({ db }) => {
      await sql`checkpoint`.execute(db);
      return sql`select pg_relation_filepath('secrets') as path`.execute(db);
    });
    const folder = `${servers.postgres.folder}/data/${rows[0].path.replace(/\/\d+$/, '')}`;
    return filesHolding(folder, texts);
  }

  before(async () => {
    settings = {
      ...clusterSettings(),
      STOWAGE_SECRET_KEY: '',
      STOWAGE_OUTBOUND_OVERRIDES: `shelf.example=${await agentHost()}`,
    };
    first = await new Stowage({}, settings).start({}, [API]);
    container = await first.container({ analysis: { cadence: 'manual' } });
  });
  after(() => Promise.all([first, second].map((node) => node?.dispose())));

  it('refuses credentials until a process starts with a key, which encrypts what there is', async () => {
    const admin = new Person(first, { key: container.key });
    const create = () =>
      admin.request('POST', `/containers/${container.id}/webhooks`, {
        url: 'https://shelf.example/hook',
      });
    const { status, body } = await create();
    assert.deepEqual([status, /must set STOWAGE_SECRET_KEY/.test(body.error.message)], [409, true]);
    const texts = (await storedSecrets(first)).map(({ text }) => text);
    assert.notDeepEqual(await tableFilesHolding(texts.map(privatePart)), []);

    second = await new Stowage({ STOWAGE_SECRET_KEY: `${oldKey},${key}` }, settings).start();
    assert.deepEqual(
      (await storedSecrets(second)).map(({ text }) => text),
      texts,
    );
    assert.deepEqual(await tableFilesHolding(texts.map(privatePart)), []);
    assert.equal((await create()).status, 503);
    await first.stop();
    assert.match(await refusal(first, [API]), /STOWAGE_SECRET_KEY is not set/);
    assert.match(await refusal(first, [API], { STOWAGE_SECRET_KEY: key }), /holds another/);
  });

  it('rotates the key while a process runs that has both', async () => {
    hook = await newWebhook(on(second));
    const env = { STOWAGE_SECRET_KEY: `${key},${oldKey}` };
    const { code, stderr } = await second.cli(['secrets', 'rotate'], { env });
    assert.equal(code, 0, stderr);
    assert.equal((await hook.call('POST', '/test')).status, 'delivered');
    await first.start({ STOWAGE_SECRET_KEY: key }, [API]);
  });

  it('tells each event once, to a stream that moves between processes and to a webhook', async () => {
    hook.requests.length = 0;
    const nodes = [on(first), on(second)];
    let stream = await openStream(nodes[0], '?types=workflow.completed');
    await stream.next();
    const [written, seen] = [new Set(), []];
    for (const round of upTo(4)) {
      await stream.close();
      const writes = nodes.map((node, n) => node.tool('write', { content: `Note ${round}.${n}` }));
      for (const { workflowId } of await Promise.all(writes)) written.add(workflowId);
      const headers = { 'Last-Event-ID': stream.lastEventId };
      stream = await openStream(nodes[(round + 1) % 2], '?types=workflow.completed', headers);
      seen.push(...(await stream.through(() => true)));
    }
    while (seen.length < written.size) seen.push(...(await stream.through(() => true)));
    await stream.close();
    assert.deepEqual(workflowIdsOf(seen), [...written].sort());

    await until('all are delivered', async () => {
      const delivered = await hook.deliveries('&status=delivered');
      return delivered.filter(({ eventId }) => eventId).length === written.size;
    });
    assert.deepEqual(workflowIdsOf(hook.events()), [...written].sort());
  });
});
