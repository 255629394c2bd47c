// Runs the product's ranking on a query, and again from what it loaded, with other weights.
import { totalScore } from '#dist/domain/content/search/ranking/candidate.js';
import { rank } from '#dist/domain/content/search/ranking/pipeline.js';
import { documentFinder, judge, limitFor } from '../quality/score.js';
import type { BeirQuery, Collection } from '../quality/beir.js';
import type { Example } from './softmax.js';

/** A weight is changed by this much to measure its effect. */
const NUDGE = 1e-6;

/** Ranks with real I/O. `again` does none: it ranks the same signals with other weights. */
async function recordedRanking({ signals, loaders }, weights) {
  const recorded = {};
  const recording = Object.keys(loaders).map((name) => [
    name,
    async (candidates) => {
      const signal = await loaders[name](candidates);
      recorded[name] = async () => signal;
      return signal;
    },
  ]);
  const ranked = await rank(signals, Object.fromEntries(recording), weights);
  return { ranked, again: (others) => rank(signals, recorded, others) };
}

/** Asks a collection's queries. */
export function createAsker(retrieve, container, collection: Collection) {
  const documentOf = documentFinder(collection);
  const limit = limitFor(collection);

  return async (query: BeirQuery, weights) => {
    const retrieval = await retrieve(container, { query: query.text, filter: {}, limit }, weights);
    const { ranked, again } = await recordedRanking(retrieval, weights);
    const documents = ranked.map(({ entry }) => documentOf(entry));
    return {
      ...judge(documents.slice(0, limit), query),
      recallAt: (depth: number) => judge(documents, query, depth).recall,

      /** Each document's score, and its slope by each of the named weights. */
      async example(names: string[]): Promise<Example> {
        const best = ranked.filter((_, at) => documents.indexOf(documents[at]) === at);
        const scores = best.map(({ explanation }) => totalScore(explanation));
        const slopes = [];
        for (const name of names) {
          const nudged = await again({ ...weights, [name]: weights[name] + NUDGE });
          const byId = new Map(nudged.map((each) => [each.entry.id, totalScore(each.explanation)]));
          // A tie that the nudge breaks can make a score jump, which is no slope.
          const slopeOf = ({ entry }, at) => ((byId.get(entry.id) as number) - scores[at]) / NUDGE;
          slopes.push(best.map(slopeOf).map((slope) => (Math.abs(slope) < 100 ? slope : 0)));
        }
        const shareOf = ({ entry }) => +query.relevant.has(documentOf(entry)) / query.relevant.size;
        return { scores, slopes, shares: best.map(shareOf) };
      },
    };
  };
}
