import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { cp, mkdir, mkdtemp, readdir, rename, rm, symlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readSettings } from '#dist/app/settings.js';
import { changeContainer } from '#dist/domain/core/containers/change.js';
import { setLanguage } from '#dist/domain/core/containers/updates.js';
import { FOREIGN_NOTES, MULTILINGUAL_MODEL, writeAll } from '../support/languages.js';
import { modelOf } from '../support/lifecycle.js';
import { serveOnLoopback } from '../support/loopback.js';
import { sharedStowage, Stowage } from '../support/stowage.js';
import { until } from '../support/until.js';

describe('moving to multilingual models', function () {
  // The first run on a machine downloads them.
  this.timeout(600_000);

  it('judges existing containers, waits for the hub, and leaves a configured model alone', async () => {
    // The shared server makes sure that the real cache has all that the other one will need.
    const shared = await sharedStowage();
    await writeAll(await shared.container(), FOREIGN_NOTES);
    const realCache = readSettings(shared.env).STOWAGE_CACHE;
    const cache = await mkdtemp(join(tmpdir(), 'stowage-cache-'));
    async function copyModels(pattern) {
      for (const name of await readdir(join(realCache, 'models'))) {
        if (!pattern.test(name)) continue;
        await cp(join(realCache, 'models', name), join(cache, name), { recursive: true });
        await mkdir(join(cache, 'models'), { recursive: true });
        await rename(join(cache, name), join(cache, 'models', name));
      }
    }
    await copyModels(/^(embedding-all|reranking-ms-marco)-MiniLM-L6/);
    const temporal = join(realCache, 'temporal');
    if (existsSync(temporal)) await symlink(temporal, join(cache, 'temporal'));
    const hub = await serveOnLoopback((_, response) => response.writeHead(403).end());
    const server = await Stowage.start({
      STOWAGE_CACHE: cache,
      HF_ENDPOINT: hub.origin,
      NO_PROXY: '127.0.0.1',
    });
    try {
      const container = await server.container({
        language: 'english',
        analysis: { cadence: 'manual' },
      });
      await writeAll(container, FOREIGN_NOTES);
      await server.stop();
      // As the migration leaves a container of an earlier version.
      await server.withStore((store) =>
        changeContainer(store, container.id, async (change) =>
          setLanguage(change, { language: 'auto', detected_language: 'unknown' }),
        ),
      );
      await server.start();

      const cause = await until('the cause shows', async () => {
        const { indexing } = await container.get('/status');
        assert.equal(indexing.pending, 1);
        return indexing.lastError;
      });
      assert.match(cause, /granite-embedding-107m-multilingual.* answered 403/);
      const { entryId, workflowId } = await container.tool('write', {
        content: 'The kiln is hot.',
      });
      assert.equal((await container.ended(workflowId)).status, 'completed');
      assert.equal((await container.search('pottery oven'))[0].id, entryId);

      await copyModels(/^(embedding-granite-embedding-107m|reranking-mmarco)/);
      assert.equal((await container.settled()).indexing.lastError, null);
      assert.match(await modelOf(server, container.id), MULTILINGUAL_MODEL);

      await server.stop();
      await server.start({ STOWAGE_EMBEDDING_MODEL: 'sentence-transformers/all-MiniLM-L6-v2' });
      const other = await server.container({ analysis: { cadence: 'manual' } });
      await writeAll(other, FOREIGN_NOTES);
      assert.match(await modelOf(server, other.id), /all-MiniLM/);
      await until('the first has the configured model', async () =>
        /all-MiniLM/.test(await modelOf(server, container.id)),
      );
    } finally {
      await server.dispose();
      await hub.close();
      await rm(cache, { recursive: true });
    }
  });
});
