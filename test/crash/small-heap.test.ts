import assert from 'node:assert/strict';
import { Stowage } from '../support/stowage.js';

const NOTES = 24;
const CLIENTS = 30;

describe('a server with a small heap', () => {
  it('answers many searches and lists at once over notes with megabytes of metadata', async () => {
    const stowage = await Stowage.start({ NODE_OPTIONS: '--max-old-space-size=350' });
    const container = await stowage.container({ analysis: { cadence: 'manual' } });
    const metadata = { blob: 'x'.repeat(3_900_000) };
    const atOnce = (length, call) => Promise.all(Array.from({ length }, (_, at) => call(at)));
    await atOnce(NOTES, (at) => container.write(`Invoice ${at} is due.`, { metadata }));
    await container.settled();

    const found = await atOnce(CLIENTS, () => container.search('invoice', { limit: 100 }));
    assert.deepEqual(new Set(found.map((matches) => matches.length)), new Set([NOTES]));
    const listed = await atOnce(CLIENTS, async () => (await container.tool('explore')).count);
    assert.deepEqual(new Set(listed), new Set([2]));
    await stowage.dispose();
  });
});
