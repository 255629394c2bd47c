// The model calls of a search. If one fails or is too slow, the search goes on without its result.
import type { Logger } from 'pino';
import type { LanguageModel } from '../../../../adapters/models/language-model.js';
import type { Models, Reranker } from '../../../../adapters/models/models.js';
import { SECOND, withTimeout } from '../../../../common/time.js';
import type { Candidates } from '../ranking/candidate.js';
import type { LoadedSignals, QuerySignals } from '../ranking/signals.js';
import type { RankingWeights } from '../ranking/weights.js';
import { withSpacedNames } from '../text/camel-case.js';
import { readCandidates } from './candidate-text.js';
import { gradePassages, hypotheticalAnswer } from './language-model.js';
import { createQueryEmbedder, type QueryVector } from './query-vector.js';

const QUERY_EMBEDDING_TIMEOUT = 5 * SECOND;
/** A large vocabulary takes seconds to load, and keywords alone find nothing across languages. */
const COLD_MODEL_TIMEOUT = 30 * SECOND;

export interface ModelDependencies {
  models: Pick<Models, 'embedQuery' | 'isCold'>;
  languageModel?: LanguageModel;
  /** In milliseconds: the longest that one search waits for the language model in all. */
  languageModelTime: number;
  log: Logger;
}

interface SearchModels {
  /** Embeds one search's query, whole or by its topic. The language model is asked only once. */
  queryEmbedder(
    containerId: string,
    query: string,
    weights: RankingWeights,
  ): (model: string, topic?: string) => Promise<QueryVector | undefined>;
  /** Has the reranker and the language model score the best candidates, at the same time. */
  scoreCandidates(
    { containerId, reranker }: { containerId: string; reranker: Reranker },
    candidates: Candidates,
    signals: QuerySignals,
    weights: RankingWeights,
  ): Promise<LoadedSignals['modelScores']>;
}

export function createSearchModels(dependencies: ModelDependencies): SearchModels {
  const { models, languageModel, languageModelTime, log } = dependencies;
  const embed = createQueryEmbedder(models);
  // A search makes two calls to the language model.
  const callTimeout = languageModelTime / 2;

  function continueWithout(what: string): (err: unknown) => undefined {
    return (err) => {
      log.warn({ err }, `Searching without ${what}`);
      return undefined;
    };
  }

  return {
    queryEmbedder(containerId, query, weights) {
      let answer: Promise<string | undefined> | undefined;
      return (model, topic) => {
        answer ??=
          languageModel &&
          hypotheticalAnswer(languageModel, query, callTimeout).catch(continueWithout('HyDE'));
        return withTimeout(
          (models.isCold(model) ? COLD_MODEL_TIMEOUT : QUERY_EMBEDDING_TIMEOUT) +
            (answer ? callTimeout : 0),
          embed({ containerId, model, query, topic, answer }, weights),
        ).catch(continueWithout('vectors'));
      };
    },

    async scoreCandidates({ containerId, reranker }, candidates, signals, weights) {
      const { text, language } = signals.query;
      // An English reranker still helps with shared words and names, but not in another script.
      const reranks = !(reranker.languages === 'english' && language.kind === 'other-script');
      const readings =
        reranks || languageModel ? await readCandidates(candidates, signals, weights) : [];
      const excerpts = readings.map(({ excerpt }) => excerpt);
      const passages = readings.flatMap((reading) => reading.passages).map(withSpacedNames);
      const [grades, logits] = await Promise.all([
        languageModel &&
          gradePassages(languageModel, text, excerpts, callTimeout).catch(
            continueWithout('grades'),
          ),
        reranks
          ? reranker
              .rerank(withSpacedNames(text), passages, containerId)
              .catch(continueWithout('reranking'))
          : undefined,
      ]);
      const byRevision = (scores: number[] = []): Map<number, number> =>
        new Map(scores.map((score, at) => [candidates[at]!.entry.revision, score]));
      const best =
        logits && readings.map((each) => Math.max(...logits.splice(0, each.passages.length)));
      return { logits: byRevision(best), grades: byRevision(grades) };
    },
  };
}
