import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { toWav } from '#dist/adapters/models/speech/wav.js';
import {
  arrange,
  encode,
  hasFfmpeg,
  speak,
  synthesize,
  WITH_PICTURE,
  wordsOf,
} from '../support/recordings.js';
import { newContainer } from '../support/stowage.js';

describe('uploading recordings', () => {
  it('finds a sentence that is spoken across the edge of two ranges, and cites its time', async () => {
    const sentence = 'The yellow ticket is under the blue pot in the garden.';
    const container = await newContainer();
    const sound = arrange(130, [[118, await speak(sentence)]]);
    const file = await container.ingest('memo.wav', toWav(sound));
    assert.deepEqual([file.processingStatus, file.warnings], ['complete', undefined]);

    const client = await container.mcp();
    const result = await client
      .callTool({ name: 'wire_search', arguments: { query: 'yellow ticket' } })
      .finally(() => client.close());
    const [{ content, provenance }] = result.structuredContent.matches;
    assert.deepEqual(wordsOf(content), wordsOf(sentence));
    assert.ok(Math.abs(provenance.startSeconds - 118) <= 1, `From ${provenance.startSeconds}`);
    assert.ok(Math.abs(provenance.endSeconds - 122) <= 1.5, `To ${provenance.endSeconds}`);
  });

  it('reads the sound of a video, and says that its pictures are not read', async function () {
    if (!hasFfmpeg) this.skip();
    const sentence = 'Please water the plants on Friday.';
    const container = await newContainer();
    const video = await encode(await speak(sentence), 'mp4', WITH_PICTURE);
    const { warnings } = await container.ingest('plants.mp4', readFileSync(video));
    assert.match(warnings.join(), /video track/);
    const [{ content }] = await container.search('plants');
    assert.deepEqual(wordsOf(content), wordsOf(sentence));
  });

  it('only stores a silent or damaged recording, and says why', async () => {
    const container = await newContainer();
    const silence = toWav(synthesize(3));
    const silent = await container.ingest('silent.wav', silence);
    assert.equal(silent.processingStatus, 'skipped');
    assert.match(silent.warnings.join(), /No speech was found/);
    const damaged = await container.ingest('damaged.wav', Buffer.from(silence).fill(0, 12));
    assert.equal(damaged.processingStatus, 'skipped');
    assert.match(damaged.warnings.join(), /damaged/);
  });
});
