// Times `stowage sync` on a real tree, against the same text through `POST /entries` in the same run.
// It works on a copy of the folder's text files, with analysis off.
// Usage: tsx bench/sync.ts FOLDER
import assert from 'node:assert/strict';
import { isUtf8 } from 'node:buffer';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { walkFolder } from '#dist/adapters/folders/walk-folder.js';
import { sumBy, toSizedBatches } from '#dist/common/collections.js';
import { getContainer } from '#dist/domain/core/containers/containers.js';
import { Stowage } from '../test/support/stowage.js';
import { remotely, startSync, sync, Tree } from '../test/support/trees.js';
import { until } from '../test/support/until.js';
import { percentile, repeatTimed, send, timed, TRANSPORTS, untilIndexed } from './measure.js';
import { cpuSeconds } from './processes.js';

const BOOK = 'book.md';
const BOOK_CHARACTERS = 100 * 3000;
const REQUEST_CHARACTERS = 500_000;
const EDITS = 7;

const [folder] = process.argv.slice(2);
if (!folder) throw new Error('Name a folder of documents');
const texts = (await walkFolder(folder)).files
  .map(({ path, location }) => ({ path, bytes: readFileSync(location) }))
  .filter(({ bytes }) => isUtf8(bytes) && !bytes.includes(0))
  .map(({ path, bytes }) => ({ path, text: bytes.toString() }))
  .filter(({ text }) => text.trim() !== '');
const tree = new Tree(Object.fromEntries(texts.map(({ path, text }) => [path, text])));
const stowage = await Stowage.start();
const newContainer = () => stowage.container({ analysis: { cadence: 'manual' } });
const seconds = (milliseconds) => `${(milliseconds / 1000).toFixed(2)} s`;
const spread = (samples) =>
  `${seconds(percentile(samples, 0.5))} median, ${seconds(Math.max(...samples))} at most`;

async function syncTree(container) {
  const report = await sync(container, tree.root);
  assert.equal(report.code, 0, report.errors || JSON.stringify(report.failed));
  return report;
}

/** Each embedded chunk with its vectors. A chunk that is embedded again under its id shows too. */
async function embeddingsOf({ id }) {
  const rows = await stowage.withStore(({ db }) =>
    db
      .selectFrom('embeddings')
      .innerJoin('entries', (join) =>
        join
          .onRef('entries.container_id', '=', 'embeddings.container_id')
          .onRef('entries.revision', '=', 'entry_revision'),
      )
      .select(['entries.id', 'vectors'])
      .where('embeddings.container_id', '=', id)
      .execute(),
  );
  return new Set(rows.map((row) => row.id + Buffer.from(row.vectors ?? []).toString('base64')));
}

/** Its CPU time is that of this process, the server and the command together. */
async function timeLoad(name, container, load) {
  const before = cpuSeconds([process.pid]);
  const elapsed = await timed(load);
  const cpu = (cpuSeconds([process.pid]) - before) * 1000;
  const chunks = (await embeddingsOf(container)).size;
  console.log(`${name}: ${seconds(elapsed)}, ${seconds(cpu)} of CPU, ${chunks} chunks`);
  return elapsed;
}

async function firstLoad(container) {
  const other = await newContainer();
  const written = await timeLoad('POST /entries', other, async () => {
    // Counting each entry as at least 500 characters keeps a request within 1,000 of them.
    for (const batch of toSizedBatches(texts, REQUEST_CHARACTERS, ({ text }) =>
      Math.max(500, text.length),
    ))
      await send(other, 'POST', '/entries', {
        entries: batch.map(({ text }) => ({ content: text })),
      });
    // Frequent polling would slow this load, and so flatter the sync.
    await untilIndexed(other, 250);
  });
  const synced = await timeLoad('First sync', container, () => syncTree(container));
  console.log(`  ${(synced / written).toFixed(2)} times as long (target: at most 1.5)`);
}

async function unchangedSync(container) {
  const revision = () =>
    stowage.withStore(async ({ db }) => (await getContainer(db, container.id)).revision);
  await untilIndexed(container);
  const before = await revision();
  const samples = await repeatTimed(5, async () =>
    assert.equal((await syncTree(container)).unchanged, texts.length),
  );
  console.log(`Unchanged sync, with the command's start: ${spread(samples)} (target: under 2 s)`);
  console.log(
    `  ${(await revision()) - before} changes to the container, embeddings included (target: 0)`,
  );
}

async function watchedEdits(container) {
  const paragraphs = texts
    .map(({ text }) => text)
    .join('\n\n')
    .slice(0, BOOK_CHARACTERS)
    .toWellFormed()
    .split(/\r?\n\r?\n/);
  tree.write(BOOK, paragraphs.join('\n\n'));
  const watch = startSync(stowage, tree.root, ['--watch', ...remotely(container)]);
  const [delays, counts] = [[], []];
  try {
    for (let edit = 0; edit < EDITS; edit++) {
      await until('the last sync is reported', () => watch.reports.length > edit);
      await untilIndexed(container);
      const before = await embeddingsOf(container);
      const word = `zymurgy${edit}x`;
      paragraphs[Math.floor(((edit + 0.5) / EDITS) * paragraphs.length)] +=
        ` This sentence about ${word} was added to the paragraph later.`;
      const request = { query: word, limit: 1 };
      delays.push(
        await timed(async () => {
          tree.write(BOOK, paragraphs.join('\n\n'));
          // Searching all the time would take the cores that the edit needs.
          while (watch.reports.length <= edit + 1) await sleep(10);
          const { matches } = await TRANSPORTS.REST(container, 'search', request);
          assert.ok(matches[0].content.includes(word));
        }),
      );
      counts.push([...(await embeddingsOf(container))].filter((each) => !before.has(each)).length);
    }
  } finally {
    watch.child.kill();
  }
  console.log(`A paragraph edited in a file of 100 pages, ${EDITS} times, under --watch:`);
  console.log(`  chunks embedded: ${counts.join(', ')} (target: at most 3)`);
  console.log(`  from the save to a search that finds it: ${spread(delays)} (target: under 2 s)`);
}

try {
  const megabytes = sumBy(texts, ({ text }) => Buffer.byteLength(text)) / 2 ** 20;
  console.log(`${texts.length} text files, ${megabytes.toFixed(1)} MB`);
  const warm = await newContainer();
  await warm.ingest('warm.md', 'Loads the models and starts a reader.');
  await warm.search('models');
  const container = await newContainer();
  await firstLoad(container);
  await unchangedSync(container);
  await watchedEdits(container);
} finally {
  await stowage.dispose();
  tree.dispose();
}
