// What a container's language changes about its searches.
import type { ContainerRow } from '../../../../adapters/database/tables.js';
import type { Models, Reranker } from '../../../../adapters/models/models.js';
import { languageInEffect } from '../indexing/search-state.js';
import {
  MULTILINGUAL_FUSION,
  MULTILINGUAL_RERANKING,
  type RankingWeights,
} from '../ranking/weights.js';

type Rerankers = Pick<Models, 'reranker'>;

export function rerankerOf(models: Rerankers, container: ContainerRow): Reranker {
  return models.reranker(languageInEffect(container) === 'multilingual');
}

export function weightsFor(
  models: Rerankers,
  container: ContainerRow,
  weights: RankingWeights,
): RankingWeights {
  const isMultilingual = languageInEffect(container) === 'multilingual';
  const { languages } = rerankerOf(models, container);
  return {
    ...weights,
    ...(isMultilingual && MULTILINGUAL_FUSION),
    ...(languages === 'multilingual' && MULTILINGUAL_RERANKING),
  };
}
