import { availableParallelism } from 'node:os';
import type { ContainerRow } from '../../../adapters/database/tables.js';
import { isAnotherActive } from '../../../common/event-loop.js';
import { FairBudget } from '../../../common/fair-budget.js';
import { resolveMatches, type Match } from './matches.js';
import { weightsFor } from './retrieval/container-models.js';
import {
  createRetriever,
  type RetrieverDependencies,
  type RetrievalRequest,
} from './retrieval/retriever.js';
import { chooseLater } from './ranking/later-entries.js';
import { rank } from './ranking/pipeline.js';
import type { RankingWeights } from './ranking/weights.js';

export interface SearchRequest extends RetrievalRequest {
  /** Whether each match comes with an explanation of its score. */
  explain?: boolean;
}

export type Search = (
  container: ContainerRow,
  request: SearchRequest,
  weights: RankingWeights,
) => Promise<Match[]>;

/** While another container is active, one container's searches leave half of the cores to it. */
const MAX_CONTENDED_SEARCHES = Math.max(1, availableParallelism() >> 1);

export function createSearch(dependencies: RetrieverDependencies): Search {
  const retrieve = createRetriever(dependencies);
  const cores = new FairBudget(Infinity, MAX_CONTENDED_SEARCHES);
  const usesCores = dependencies.models.searchesLocally && !dependencies.languageModel;

  const search: Search = async (container, request, given) => {
    const weights = weightsFor(dependencies.models, container, given);
    const { signals, loaders, laterSignals } = await retrieve(container, request, weights);
    const ranked = await rank(signals, loaders, weights);
    if (ranked.length === 0) return [];
    const best = ranked.slice(0, request.limit);
    const hits = request.explain ? best : best.map((hit) => ({ ...hit, explanation: undefined }));
    const matches = await resolveMatches(dependencies.db, container.id, hits, request.filter);
    const later = chooseLater(matches, await laterSignals(matches, ranked), weights);
    return matches.map((match, at) => (later[at]![0] ? { ...match, later: later[at] } : match));
  };
  return (container, request, weights) =>
    usesCores && isAnotherActive(container.id)
      ? cores.run(container.id, () => search(container, request, weights))
      : search(container, request, weights);
}
