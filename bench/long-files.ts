// Ingests long files across a kill, and times notes in the same container meanwhile. Linux only.
// Usage: tsx bench/long-files.ts SCAN AUDIO
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { HOUR } from '#dist/common/time.js';
import { MAX_ENGINE_MEGABYTES } from '#dist/domain/content/extraction/limits.js';
import { Stowage } from '../test/support/stowage.js';
import { until } from '../test/support/until.js';
import { latency, send, sentence, timed } from './measure.js';
import { largestResidentMegabytes, megabytes, pidsOf } from './processes.js';

const NOTE_INTERVAL_MS = 2000;

let written = 0;

/** From the request until the note's job has put it in the index. */
function timeNote(container) {
  return timed(async () => {
    const content = sentence(written++);
    const { data } = await send(container, 'POST', '/tools/write', { content, similar: false });
    const job = await send(container, 'GET', `/workflows/${data.workflowId}?wait=30`);
    assert.equal(job.data.status, 'completed');
  });
}

async function measure(stowage, path) {
  const container = await stowage.container();
  const { body } = await container.upload(basename(path), readFileSync(path));
  const startedAt = Date.now();
  const peak = { all: 0, largest: 0 };
  const notes = [];
  const isRecognizing = ({ progress }) => ['pages', 'seconds'].includes(progress?.unit);

  /** Samples memory and writes notes, until the file passes the test. */
  async function watch(isReached) {
    for (let noteAt = 0; ; await sleep(500)) {
      const file = await container.get(`/files/${body.data.id}`);
      if (isReached(file) || !['pending', 'processing'].includes(file.processingStatus))
        return file;
      assert.ok(Date.now() - startedAt < 3 * HOUR, file.progress?.message);
      peak.all = Math.max(peak.all, megabytes(pidsOf(stowage)));
      peak.largest = Math.max(peak.largest, largestResidentMegabytes(pidsOf(stowage)));
      if (!isRecognizing(file) || Date.now() < noteAt) continue;
      notes.push(await timeNote(container));
      noteAt = Date.now() + NOTE_INTERVAL_MS;
    }
  }

  const halfway = await watch(
    (file) => isRecognizing(file) && file.progress.done * 2 >= file.progress.total,
  );
  assert.ok(halfway.progress, `It ended before the kill: ${JSON.stringify(halfway)}`);
  await stowage.stop('SIGKILL');
  await stowage.start();
  const { progress: resumed } = await container.get(`/files/${body.data.id}`);
  assert.ok(resumed.done >= halfway.progress.done, 'Finished ranges were lost');
  await warmUp(stowage);
  const file = await watch(() => false);
  assert.equal(file.processingStatus, 'complete', file.error ?? file.warnings?.join(' '));

  const { done, total, unit } = halfway.progress;
  console.log(`${basename(path)}: ${total} ${unit}, ${file.chunkCount} chunks`);
  console.log(`  complete after ${Math.round((Date.now() - startedAt) / 1000)} s`);
  console.log(`  killed at ${done} ${unit}, resumed at ${resumed.done}`);
  console.log(`  all processes: ${peak.all} MB at the peak (PSS)`);
  console.log(`  largest process: ${peak.largest} MB resident; limit ${MAX_ENGINE_MEGABYTES} MB`);
  console.log(
    `  ${notes.length} notes: ${latency(notes)}, ${Math.round(Math.max(...notes))} ms at most`,
  );
  for (const warning of file.warnings ?? []) console.log(`  warning: ${warning}`);
}

/** Loads the embedding model, so that no note's time includes that. */
async function warmUp(stowage) {
  const container = await stowage.container();
  await until('a note is indexed', () => timeNote(container));
}

const paths = process.argv.slice(2);
assert.ok(paths.length > 0, 'Usage: tsx bench/long-files.ts SCAN AUDIO');
const stowage = await Stowage.start({ STOWAGE_MAX_FILE_MB: '500' });
try {
  await warmUp(stowage);
  for (const path of paths) await measure(stowage, path);
} finally {
  await stowage.dispose();
}
