// Measures both graphs and the speed of analysis, with default settings.
// npm run bench:analysis -- --data FOLDER [provenance|entities|contradictions|speed]…
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { openAnalysisModels } from '#dist/adapters/models/analysis/analysis-models.js';
import { keyOf } from '#dist/domain/content/analysis/entities/names.js';
import { localAnnotator } from '#dist/domain/content/analysis/local-annotator.js';
import { readSettings } from '#dist/app/settings.js';
import { toBatches } from '#dist/common/collections.js';
import { DAY } from '#dist/common/time.js';
import { PROVENANCE_TYPES } from '#dist/domain/core/entries/edges.js';
import { Stowage } from '../test/support/stowage.js';
import { latency, timed } from './measure.js';
import { loadCollection, readCollections } from './quality/beir.js';

const PASS_TIMEOUT = 60 * 60 * 1000;
const GOLD_TYPES = { person: 'Person', organization: 'Organization', location: 'Place' };

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { data: { type: 'string' } },
});
if (!values.data) throw new Error('--data must name the folder that holds the sets');

const dataPath = (name) => join(values.data, name);

const isConflict = (type) => type === 'supersedes' || type === 'contradicts';

const readLines = (path) =>
  readFileSync(path, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

function score(found: string[], expected: string[]) {
  const [ours, gold] = [new Set(found), new Set(expected)];
  const right = [...ours].filter((item) => gold.has(item)).length;
  const share = (part, whole) => Number((part / whole).toFixed(3));
  return {
    expected: gold.size,
    found: ours.size,
    precision: share(right, ours.size),
    recall: share(right, gold.size),
    f1: share(2 * right, ours.size + gold.size),
  };
}

/** Scores each class, and all together. An item is a string that ends in its class. */
function scoreByClass(classes, found: string[], expected: string[]) {
  const only = (items, name) => items.filter((item) => item.endsWith(` ${name}`));
  const rows = classes.map((name) => [name, score(only(found, name), only(expected, name))]);
  return { ...Object.fromEntries(rows), all: score(found, expected) };
}

/** Writes the notes in order into a new container, analyses them, and gives each one's edges. */
async function edgesOf(stowage, notes, analysis) {
  const container = await stowage.container({ analysis: { cadence: 'manual', ...analysis } });
  const ids = notes.map(() => crypto.randomUUID());
  const entries = notes.map((note, i) => ({ id: ids[i], ...note }));
  for (const batch of toBatches(entries, 250))
    await container.data('POST', '/entries', { entries: batch });
  await container.analyze({}, PASS_TIMEOUT);
  const edges = [];
  for (const id of ids)
    edges.push((await container.tool('explore', { mode: 'get', id })).relationships.from);
  return { container, ids, edges };
}

/**
 * Writes each story into a container of its own, one note a day, and compares the edges with its
 * `updates`. A note's id in the story may give away its role, so it is not stored.
 */
async function provenance(stowage) {
  const folder = dataPath('memory');
  const stories = readdirSync(folder).filter((name) => name.endsWith('.json'));
  if (stories.length === 0) throw new Error(`${folder} holds no story, as a .json file`);
  const [found, expected] = [[], []];
  for (const story of stories) {
    const { notes, updates } = JSON.parse(readFileSync(join(folder, story), 'utf8'));
    const start = Date.now() - notes.length * DAY;
    const writes = notes.map(({ text }, day) => ({
      content: text,
      occurredAt: new Date(start + day * DAY).toISOString(),
    }));
    const { ids, edges } = await edgesOf(stowage, writes, { entityGraph: false });
    const pair = (later, earlier) => `${story} ${later} ${earlier}`;
    for (const [from, own] of edges.entries()) {
      for (const { toId, type } of own.filter((edge) => PROVENANCE_TYPES.includes(edge.type)))
        found.push({ type, pair: pair(notes[from].id, notes[ids.indexOf(toId)].id) });
    }
    expected.push(...updates.map((update) => pair(update.new, update.old)));
  }
  console.log(`Provenance edges in ${stories.length} stories with ${expected.length} updates`);
  // Stories label only updates, so an edge of another type is counted but cannot be judged.
  const counts = PROVENANCE_TYPES.map((type) => {
    const drawn = found.filter((edge) => edge.type === type);
    const onAnUpdate = drawn.filter(({ pair }) => expected.includes(pair)).length;
    return [type, { drawn: drawn.length, onAnUpdate }];
  });
  console.table(Object.fromEntries(counts));
  const conflicts = found.filter(({ type }) => isConflict(type));
  console.table({
    'supersedes or contradicts': score(
      conflicts.map(({ pair }) => pair),
      expected,
    ),
  });
}

/** A sentence's names count once each, and must be right in both spelling and type. */
async function entities(stowage) {
  const sentences = readLines(dataPath('wikigold.jsonl'));
  const { container, edges } = await edgesOf(
    stowage,
    sentences.map(({ text }) => ({ content: text })),
    { provenanceGraph: false },
  );
  const types = Object.values(GOLD_TYPES);
  const known = new Map();
  const [asWritten, canonical] = [[], []];
  for (const [i, own] of edges.entries()) {
    for (const { toId, properties } of own.filter(({ type }) => type === 'mentions')) {
      if (!known.has(toId)) known.set(toId, (await container.entry(toId)).properties);
      const { name, entityType } = known.get(toId);
      if (!types.includes(entityType)) continue;
      asWritten.push(...properties.names.map((written) => `${i} ${written} ${entityType}`));
      canonical.push(`${i} ${keyOf(name)} ${entityType}`);
    }
  }
  const gold = (spell) =>
    sentences.flatMap(({ entities: named }, i) =>
      named
        .filter(({ type }) => GOLD_TYPES[type])
        .map(({ text, type }) => `${i} ${spell(text)} ${GOLD_TYPES[type]}`),
    );
  console.log(`Entities in ${sentences.length} WikiGold sentences`);
  console.table({
    ...scoreByClass(types, asWritten, gold(String)),
    'by canonical name': score(canonical, gold(keyOf)),
  });
}

/** These sets repeat their sentences, so pairs go straight to the model. */
async function contradictions() {
  // No search runs here, so the foreground has always been idle.
  const models = openAnalysisModels({ cacheFolder: readSettings().STOWAGE_CACHE }, () => Infinity);
  const table = {};
  for (const set of ['snli-cad-test', 'vitaminc-sample']) {
    const rows = readLines(dataPath(`${set}.jsonl`));
    const pairs = rows.map(({ premise, hypothesis }) => ({
      earlier: premise,
      later: hypothesis,
      cosine: 1,
    }));
    const verdicts = await localAnnotator(models).classifyPairs(pairs, { containerId: set });
    table[set] = score(
      verdicts.flatMap((verdict, i) => (isConflict(verdict?.label) ? `${i}` : [])),
      rows.flatMap(({ label }, i) => (label === 'contradiction' ? `${i}` : [])),
    );
  }
  await models.close();
  console.log('supersedes or contradicts on public pairs');
  console.table(table);
}

/** One pass with both graphs, then another conversation's while someone keeps searching. */
async function speed(stowage) {
  const [first, second] = readCollections(dataPath('locomo'));
  const [quiet, searched] = [
    await stowage.container({ analysis: { cadence: 'manual' } }),
    await stowage.container({ analysis: { cadence: 'manual' } }),
  ];
  await loadCollection(quiet, first);
  await loadCollection(searched, second);
  const seconds = (await timed(() => quiet.analyze({}, PASS_TIMEOUT))) / 1000;
  const { length } = first.documents;
  console.log(
    `${length} turns of ${first.name}, loading the models included: ${(length / seconds).toFixed(0)} entries a second`,
  );

  async function searchWhile(shouldContinue) {
    const samples = [];
    while (shouldContinue(samples.length)) {
      const { text } = second.queries[samples.length % second.queries.length];
      samples.push(await timed(() => searched.search(text)));
      // Long enough for analysis to resume.
      await new Promise((resolve) => setTimeout(resolve, 400));
    }
    return samples;
  }
  const idle = await searchWhile((done) => done < 25);
  let isAnalysing = true;
  const pass = searched.analyze({}, PASS_TIMEOUT).finally(() => (isAnalysing = false));
  const busy = await searchWhile(() => isAnalysing);
  await pass;
  console.log(`Search when idle: ${latency(idle)}; during a pass: ${latency(busy)}`);
}

const MEASURES = { provenance, entities, contradictions, speed };

const stowage = await Stowage.start();
try {
  for (const name of positionals.length > 0 ? positionals : Object.keys(MEASURES)) {
    if (!MEASURES[name]) throw new Error(`Choose from ${Object.keys(MEASURES).join(', ')}`);
    await MEASURES[name](stowage);
  }
} finally {
  await stowage.dispose();
}
