import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import { createClient } from '#dist/client/index.js';
import { hostedAgents } from '../support/agent-host.js';
import { ephemeralContainer } from '../support/plugin.js';
import { newContainer } from '../support/stowage.js';

const JSON_BODY = { 'content-type': 'application/json' };

/** A file on the shared server's one outside host. */
function serve(answer) {
  const folder = randomUUID();
  hostedAgents.set(folder, answer);
  return `https://shelf.example/${folder}/hours.json`;
}

describe('an upload by URL', () => {
  it('is fetched, named and cited, over REST, MCP and the command line', async () => {
    const container = await newContainer({ enable: ['wire_files_upload'] });
    let opens = 8;
    const url = serve(() => [200, { opens: ++opens }]);
    const client = createClient({ url: container.server.url, key: container.key });
    const request = { containerId: container.id, url, path: 'shop/hours.json', wait: true };
    const first = await client.uploadFile(request, { idempotencyKey: 'once' });
    assert.equal(first.processingStatus, 'complete');
    const [{ content, provenance }] = await container.search('opens');
    assert.match(content, /9/);
    assert.deepEqual([provenance.url, provenance.path], [url, 'shop/hours.json']);
    assert.equal((await client.uploadFile(request, { idempotencyKey: 'once' })).id, first.id);

    assert.equal((await container.data('POST', '/files', { url }, JSON_BODY)).name, 'hours.json');
    const mcp = await container.mcp();
    const named = { name: 'wire_files_upload', arguments: { url, name: 'shop.json' } };
    assert.equal((await mcp.callTool(named)).structuredContent.name, 'shop.json');
    const [outcome] = await container.server.json('upload', url, '-c', container.id);
    assert.deepEqual([outcome.path, outcome.processingStatus], [url, 'complete']);
  });

  it('says why it failed, and stores nothing', async () => {
    const container = await newContainer();
    for (const [body, status, message] of [
      [{ url: serve(() => [404, {}]) }, 400, /hours.json answered 404/],
      [{ url: serve(() => [500, {}]) }, 502, /answered 500/],
      [{ url: `${container.server.url}/healthz` }, 400, /not allowed/],
      [{ url: 'ftp://shelf.example/a.txt' }, 400, /http or https/],
      [{ file: { localPath: fileURLToPath(import.meta.url), name: 'a.txt' } }, 400, /or a url/],
    ]) {
      const answer = await container.request('POST', '/files', body, JSON_BODY);
      assert.equal(answer.status, status, JSON.stringify(answer.body));
      assert.match(answer.body.error.message, message);
    }
    const url = serve(() => [200, {}]);
    const both = await container.upload('a.txt', 'Text', { fields: { url } });
    assert.match(both.body.error.message, /either a file/);
    assert.match(
      await container.toolError('files_upload', { url, content: 'Text' }),
      /exactly one/,
    );
    assert.match(
      await container.toolError('files_upload', { content: 'Text' }),
      /name is required/,
    );
    assert.deepEqual(await container.get('/files'), []);
  });

  it('is refused to an ephemeral container', async () => {
    const container = await ephemeralContainer((await newContainer()).server);
    const url = serve(() => [200, {}]);
    const answer = await container.request('POST', '/files', { url }, JSON_BODY);
    assert.equal(answer.status, 403);
    assert.match(answer.body.error.message, /claim it first/);
  });
});
