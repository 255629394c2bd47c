// Fits the ranking's weights on all sets, and scores each conversation with a fit that left it out.
import { withCleanup } from '#dist/app/cleanup.js';
import { sumBy } from '#dist/common/collections.js';
import { DEFAULT_WEIGHTS } from '#dist/domain/content/search/ranking/weights.js';
import { weightsFor } from '#dist/domain/content/search/retrieval/container-models.js';
import { createRetriever } from '#dist/domain/content/search/retrieval/retriever.js';
import type { Collection } from '../quality/beir.js';
import { meanOf, sampleOf } from '../quality/score.js';
import { openInstallation } from './installation.js';
import { createAsker } from './replay.js';
import { fitWeights } from './softmax.js';

/** The weights that are fitted. Scores must be about linear in each, and need no new signal. */
const FITTED = [
  'previousTurnBoost',
  'nextTurnBoost',
  'secondNextTurnBoost',
  'replyBoost',
  'contextTermsBoost',
  'sessionBoost',
  'eventBoost',
  'timeBoost',
  'openingBoost',
  'namesBoost',
  'questionPenalty',
  'brevityPenalty',
  'speakerBoost',
  'laterSpeakerBoost',
  'periodBoost',
  'sameDayBoost',
  'rerankerWeight',
];
const DEPTHS = [20, 30, 50];

interface Options {
  /** Keeps the embedded sets and the reranker's scores between runs. */
  cacheFolder: string;
  maxQueries: number;
  env: Record<string, string>;
  /** Replaces some of the weights that the fit starts from. */
  overrides: Record<string, number>;
}

async function askAll({ ask, queries }, weights, use = (outcome) => outcome) {
  const outcomes = [];
  for (const query of queries) outcomes.push(await use(await ask(query, weights)));
  return outcomes;
}

async function scoresOf(part, weights) {
  return askAll(part, weights, ({ recall, ndcg, recallAt }) => ({ recall, ndcg, recallAt }));
}

function rowOf(given, fitted) {
  const recallAt = (depth) => sumBy(fitted, (each) => each.recallAt(depth)) / fitted.length;
  return {
    queries: given.length,
    recall: meanOf(given, 'recall'),
    ndcg: meanOf(given, 'ndcg'),
    fittedRecall: meanOf(fitted, 'recall'),
    fittedNdcg: meanOf(fitted, 'ndcg'),
    ...Object.fromEntries(DEPTHS.map((depth) => [`@${depth}`, +recallAt(depth).toFixed(3)])),
  };
}

function fitOn(sets, start, leftOut?) {
  const examples = sets
    .map(({ parts }) => parts.flatMap((part) => (part === leftOut ? [] : part.examples)))
    .filter((set) => set.length > 0);
  const values = fitWeights(
    examples,
    FITTED.map((name) => start[name]),
  );
  return Object.fromEntries(FITTED.map((name, at) => [name, values[at]]));
}

/** Prints the scores with the given and the fitted weights, and the weights of each fit. */
export function crossValidate(loaded: (readonly [string, Collection[]])[], options: Options) {
  const { cacheFolder, maxQueries, env, overrides } = options;
  const unknown = Object.keys(overrides).find((name) => !(name in DEFAULT_WEIGHTS));
  if (unknown) throw new Error(`The ranking has no weight named ${unknown}`);
  const start = { ...DEFAULT_WEIGHTS, ...overrides };

  return withCleanup(async (onStop) => {
    const all = loaded.flatMap(([, collections]) => collections);
    const { dependencies, containerOf } = await openInstallation(cacheFolder, all, env, onStop);
    const retrieve = createRetriever(dependencies);

    async function record(collection: Collection) {
      const container = await containerOf(collection);
      const askAsGiven = createAsker(retrieve, container, collection);
      const ask = (query, weights) =>
        askAsGiven(query, weightsFor(dependencies.models, container, weights));
      const part = {
        name: collection.name,
        ask,
        queries: sampleOf(collection.queries, maxQueries),
      };
      const examples = [];
      const given = await askAll(part, start, async ({ example, recall, ndcg }) => {
        examples.push(await example(FITTED));
        return { recall, ndcg };
      });
      return { ...part, given, examples };
    }

    const sets = [];
    for (const [name, collections] of loaded) {
      const parts = [];
      for (const collection of collections) parts.push(await record(collection));
      sets.push({ name, parts });
    }
    const fits = { all: fitOn(sets, start) };
    const table = {};
    for (const { name, parts } of sets) {
      const fitted = [];
      for (const part of parts) {
        const weights = parts.length > 1 ? (fits[part.name] = fitOn(sets, start, part)) : fits.all;
        const outcomes = await scoresOf(part, { ...start, ...weights });
        table[part.name] = rowOf(part.given, outcomes);
        fitted.push(...outcomes);
      }
      if (parts.length > 1)
        table[name] = rowOf(
          parts.flatMap(({ given }) => given),
          fitted,
        );
    }
    console.log(
      'Recall and nDCG at ten, with the given and the fitted weights; then deeper recall.',
    );
    console.log(
      'A group is scored by a fit on all but itself. A set without groups is in its own fit.',
    );
    console.table(table);
    const columnsOf = (name) => Object.entries(fits).map(([fit, weights]) => [fit, weights[name]]);
    console.table(
      Object.fromEntries(
        FITTED.map((name) => [
          name,
          { given: start[name], ...Object.fromEntries(columnsOf(name)) },
        ]),
      ),
    );
  });
}
