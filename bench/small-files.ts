// Compares many small files with the same text as entries, by time and by the server's CPU time.
// Usage: tsx bench/small-files.ts FOLDER [MOST_FILES]
import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { toBatches } from '#dist/common/collections.js';
import { sendBatch } from '../test/support/paths.js';
import { disposeAll, Stowage } from '../test/support/stowage.js';
import { timed } from './measure.js';
import { cpuSeconds, pidsOf } from './processes.js';

const BATCH = 100;
const TIMEOUT = 3_600_000;

const [folder, most = '2000'] = process.argv.slice(2);
if (!folder) throw new Error('Name a folder of Markdown or text files');
const files = readdirSync(folder, { recursive: true, withFileTypes: true })
  .filter((file) => file.isFile() && /\.(md|txt)$/.test(file.name))
  .map((file) => join(file.parentPath, file.name))
  .toSorted()
  .map((path) => [relative(folder, path), readFileSync(path, 'utf8')])
  .filter(([, text]) => text.trim() !== '')
  .slice(0, Number(most));

const LOADERS = {
  entries: (container, batch) =>
    container.data('POST', '/entries', { entries: batch.map(([, content]) => ({ content })) }),
  files: (container, batch) => sendBatch(container, Object.fromEntries(batch)),
};

try {
  const stowage = await Stowage.start();
  async function load(send, some) {
    const container = await stowage.container({ analysis: { cadence: 'manual' } });
    const before = cpuSeconds(pidsOf(stowage));
    const elapsed = await timed(async () => {
      for (const batch of toBatches(some, BATCH)) await send(container, batch);
      await container.settled(TIMEOUT);
    });
    return { seconds: elapsed / 1000, cpu: cpuSeconds(pidsOf(stowage)) - before };
  }
  for (const send of Object.values(LOADERS)) await load(send, files.slice(0, 10));
  const entries = await load(LOADERS.entries, files);
  const asFiles = await load(LOADERS.files, files);
  for (const measure of ['seconds', 'cpu']) {
    const [a, b] = [entries[measure], asFiles[measure]];
    console.log(
      `${files.length} texts, ${measure}: ${a.toFixed(1)} as entries, ${b.toFixed(1)} as files, ${(b / a).toFixed(2)} times`,
    );
  }
} finally {
  await disposeAll();
}
