// Measures retrieval through the public API, on sets in BEIR layout and on folders of stories.
// npm run bench:quality -- FOLDER [SET…] [--group NAME]… [--queries N] [--stages] [--no-analysis]
//   [--tokens] [--questions SET] [--fit CACHE [--weight NAME=VALUE]…]
import { existsSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { groupBy } from '#dist/common/collections.js';
import { Stowage } from '../test/support/stowage.js';
import { crossValidate } from './fit/cross-validate.js';
import { loadCollection, readCollections, translationsOf } from './quality/beir.js';
import { readStories, scoreStory, summarizeTrials } from './quality/memory.js';
import { meanOf, sampleOf, scoreCollection, scoreStages, summarize } from './quality/score.js';
import { measureTokens, TOKENIZER } from './quality/tokens.js';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    fit: { type: 'string' },
    weight: { type: 'string', multiple: true, default: [] },
    group: { type: 'string', multiple: true },
    queries: { type: 'string' },
    questions: { type: 'string' },
    stages: { type: 'boolean' },
    tokens: { type: 'boolean' },
    'no-analysis': { type: 'boolean' },
  },
});
const [folder, ...named] = positionals;
if (!folder) throw new Error('Name a set in BEIR layout or of stories, or a folder of such sets');
const sets = named.length > 0 ? named : ['.', ...readdirSync(folder)];
const isBeir = (set) => existsSync(join(folder, set, 'qrels.tsv'));
const loaded = sets
  .filter(isBeir)
  .map((set) => [set, readCollections(join(folder, set), values.group)] as const);
const otherQuestions = values.questions
  ? readCollections(join(folder, values.questions)).flatMap(({ queries }) => queries)
  : [];
const storySets = sets
  .filter((set) => !isBeir(set))
  .map((set) => [set, readStories(join(folder, set), values.group)] as const)
  .filter(([set, stories]) => {
    if (stories.length === 0 && named.includes(set)) throw new Error(`${set} has nothing to score`);
    return stories.length > 0;
  });

// Settings for models and the index are passed on. The database is always a temporary one.
const passedOn = Object.entries(process.env).filter(([name]) =>
  /^(QDRANT_|STOWAGE_(EMBEDDING|RERANKING|LLM)_)/.test(name),
);
if (values.fit) {
  const overrides = values.weight
    .map((pair) => pair.split('='))
    .map(([name, text]) => [name, +text]);
  await crossValidate(loaded, {
    cacheFolder: resolve(values.fit),
    maxQueries: Number(values.queries ?? Infinity),
    env: Object.fromEntries(passedOn),
    overrides: Object.fromEntries(overrides),
  });
  process.exit(0);
}
const stowage = await Stowage.start(Object.fromEntries(passedOn));
const analysis = values['no-analysis'] ? { cadence: 'manual' } : {};
const table = {};
const stageTable = {};
const tokenTable = {};
const memoryTables = new Map();
try {
  for (const [set, collections] of loaded) {
    const all = [];
    const staged = [];
    for (const collection of collections) {
      console.error(`${collection.name}: ${collection.documents.length} documents`);
      const container = await stowage.container({ name: collection.name, analysis });
      await loadCollection(container, collection);
      const queries = sampleOf(collection.queries, Number(values.queries ?? Infinity));
      const outcomes = await scoreCollection(container, collection, queries);
      table[collection.name] = summarize(outcomes);
      console.error(table[collection.name]);
      all.push(...outcomes);
      const translated = translationsOf(queries, otherQuestions);
      if (translated.length > 0 && set !== values.questions) {
        const name = `${collection.name}, asked as ${values.questions}`;
        table[name] = summarize(await scoreCollection(container, collection, translated));
        console.error(table[name]);
      }
      if (values.tokens)
        tokenTable[collection.name] = await measureTokens(
          container,
          queries.map(({ text }) => text),
        );
      if (values.stages) staged.push(...(await scoreStages(container, collection, queries)));
    }
    if (collections.length > 1) table[set] = summarize(all);
    const measure = collections[0].isConversation ? 'recall' : 'ndcg';
    for (const [stage, outcomes] of groupBy(staged, (outcome) => outcome.stage)) {
      (stageTable[stage] ??= {})[`${set} ${measure}`] = meanOf(outcomes, measure);
    }
  }
  for (const [set, stories] of storySets) {
    const trials = [];
    for (const story of stories) {
      console.error(`${story.name}: ${story.notes.length} notes`);
      const container = await stowage.container({ name: story.name, analysis });
      trials.push(...(await scoreStory(container, story)));
      if (values.tokens)
        tokenTable[story.name] = await measureTokens(
          container,
          story.questions.map(({ q }) => q),
        );
    }
    memoryTables.set(set, summarizeTrials(trials));
  }
} finally {
  await stowage.dispose();
}
if (loaded.length > 0) {
  console.log('Recall and nDCG are at ten.');
  console.table(table);
  if (values.stages) console.table(stageTable);
}
for (const [set, measures] of memoryTables) {
  console.log(set);
  console.table(measures);
}
if (values.tokens) {
  console.log(`Mean tokens of a default search over MCP, by the tokenizer of ${TOKENIZER}.`);
  console.table(tokenTable);
}
