import assert from 'node:assert/strict';
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pace } from 'node:timers/promises';
import { chunkText } from '#dist/domain/content/extraction/chunker.js';
import { Stowage } from '../support/stowage.js';
import { temporalPid } from '../support/temporal.js';
import { document } from '../support/texts.js';
import { until } from '../support/until.js';

/** Sends writes, deletes and uploads without pause, and notes what was acknowledged. */
function startLoad(container) {
  const load = { written: new Map(), deleted: new Map(), files: new Map(), acknowledged: 0 };
  let isRunning = true;

  /** As a careful client would: the same request again, until it is answered. */
  async function insist(send) {
    const answer = await until('a request is answered', async () => {
      const response = await send();
      return response.status < 500 && response;
    });
    assert.equal(answer.body.success, true, JSON.stringify(answer.body));
    load.acknowledged += 1;
    return answer.body.data;
  }

  async function write(marker, turn) {
    const headers = { 'Idempotency-Key': marker };
    const body = { content: `a note about ${marker}` };
    const { entryId } = await insist(() =>
      container.request('POST', '/tools/write', body, headers),
    );
    if (turn % 3 !== 0) return load.written.set(entryId, marker);
    await insist(() => container.request('POST', '/tools/delete', { entryId }));
    return load.deleted.set(entryId, marker);
  }

  async function upload(marker) {
    const headers = { 'Idempotency-Key': marker };
    const { id } = await insist(() => container.upload('a.txt', document(12, marker), { headers }));
    load.files.set(id, marker);
  }

  async function client(name, send, interval) {
    for (let turn = 0; isRunning; turn++) {
      // Letters only, so that each marker is one word that no other entry has.
      await send(name + `${turn}`.replace(/\d/g, (digit) => 'bcdfghjkmp'[digit]), turn);
      await pace(interval);
    }
  }

  const clients = [
    client('qwa', write, 100),
    client('qwo', write, 100),
    client('qwu', upload, 1000),
  ];
  return Object.assign(load, {
    stop: () => ((isRunning = false), Promise.all(clients)),
  });
}

describe('a crash', () => {
  let stowage;
  before(async () => (stowage = await Stowage.start()));
  after(() => stowage.dispose());

  const killTemporal = () => process.kill(temporalPid(stowage), 'SIGKILL');

  it('loses nothing that was acknowledged, whatever is killed', async function () {
    this.timeout(400_000);
    const container = await stowage.container();
    const load = startLoad(container);
    async function busy() {
      const seen = load.acknowledged;
      const { workflowId } = await container.tool('delete', { entryId: 'none' });
      await container.ended(workflowId);
      await until('work is under way', async () => {
        const { files } = await container.get('/status');
        return load.acknowledged > seen + 15 && files.processing > 0;
      });
    }

    await busy();
    await stowage.stop('SIGKILL');
    await stowage.start();

    await busy();
    killTemporal();

    await busy();
    killTemporal();
    await stowage.stop('SIGKILL');
    await stowage.start();

    await busy();
    killTemporal();
    await stowage.stop('SIGKILL');
    const folder = join(stowage.data, 'temporal');
    for (const name of readdirSync(folder)) rmSync(join(folder, name));
    await stowage.start();

    await busy();
    await load.stop();
    const status = await container.settled();
    assert.equal(status.indexing.failed, 0);

    const stored = [];
    for (
      let page;
      (page = await container.tool('explore', { limit: 100, offset: stored.length })).count;
    ) {
      stored.push(...page.entries.map((entry) => entry.id));
    }
    assert.deepEqual(stored.toSorted(), [...load.written.keys()].toSorted());

    const files = await container.get('/files');
    assert.deepEqual(files.map((file) => file.id).toSorted(), [...load.files.keys()].toSorted());
    for (const file of files) {
      const chunks = chunkText(document(12, load.files.get(file.id)), { markdown: false });
      const { siblings } = await container.tool('navigate', {
        entryId: file.entryId,
        mode: 'siblings',
      });
      assert.equal(file.processingStatus, 'complete');
      assert.deepEqual(
        siblings.map((chunk) => chunk.content),
        chunks.map((chunk) => chunk.content),
      );
    }

    const found = (marker) => container.search(marker, { limit: 3 });
    for (const [id, marker] of load.written) {
      assert.ok(
        (await found(marker)).some((match) => match.id === id),
        marker,
      );
    }
    for (const [id, marker] of load.files) {
      assert.equal((await found(marker))[0].provenance.sourceFileId, id);
    }
    for (const [id, marker] of load.deleted) {
      assert.ok(
        (await found(marker)).every((match) => match.id !== id),
        marker,
      );
    }
  });
});
