// All the I/O of a search, in the form that `rank` takes it.
import type { ContainerRow } from '../../../../adapters/database/tables.js';
import type { Preview } from '../../../core/entries/previews.js';
import type { Candidates } from '../ranking/candidate.js';
import type { Contender, LaterSignals } from '../ranking/later-entries.js';
import type { SignalLoaders } from '../ranking/pipeline.js';
import type { QuerySignals } from '../ranking/signals.js';
import { boostingTurns } from '../ranking/stages/conversation.js';
import { fusedOrder } from '../ranking/stages/fusion.js';
import { pastCandidates } from '../ranking/stages/past.js';
import type { RankingWeights } from '../ranking/weights.js';
import { measureCoverage } from './candidate-text.js';
import { loadConversation } from './conversation.js';
import { createHitFinder, type Embedding, type IndexDependencies } from './find-hits.js';
import { loadHitEntries } from './hit-entries.js';
import { loadLaterSignals } from './later-signals.js';
import { passesScope, type SearchFilter } from './search-filter.js';
import { createSearchModels, type ModelDependencies } from './search-models.js';
import { similarityToBest } from './similarities.js';
import { loadPredecessors, loadSuccessors } from './successors.js';
import { isForeign } from '../text/language.js';
import { parseQueryInThread } from '../text/query.js';

/** A longer query is parsed in a thread. */
const MAX_INLINE_QUERY_LENGTH = 4000;

export interface RetrievalRequest {
  query: string;
  filter: SearchFilter;
  limit: number;
  /** The time to answer for, in place of now. The filter must exclude what came after it. */
  asOf?: number;
}

export type RetrieverDependencies = IndexDependencies & ModelDependencies;

interface Queried {
  signals: QuerySignals;
  embedding?: Embedding;
}

interface Retrieval {
  signals: QuerySignals;
  loaders: SignalLoaders;
  /** Loads what `chooseLater` needs for the matches, of which there must be at least one. */
  laterSignals(this: void, matches: Contender[], ranked: Contender[]): Promise<LaterSignals>;
}

/** Queries the index. Resolves to its hits, and to the loaders of the other signals. */
type Retriever = (
  container: ContainerRow,
  request: RetrievalRequest,
  weights: RankingWeights,
) => Promise<Retrieval>;

export function createRetriever(dependencies: RetrieverDependencies): Retriever {
  const { db, models } = dependencies;
  const findHits = createHitFinder(dependencies);
  const { embedQuery, scoreCandidates } = createSearchModels(dependencies);

  async function querySignals(
    container: ContainerRow,
    { query: text, filter, asOf }: RetrievalRequest,
    weights: RankingWeights,
  ): Promise<Queried> {
    const offloading = {
      containerId: container.id,
      isLarge: text.length > MAX_INLINE_QUERY_LENGTH,
    };
    const query = await parseQueryInThread(offloading, text, weights, new Date(asOf ?? Date.now()));
    const { embedding, ...hits } = await findHits(
      container,
      { terms: query.terms, filter, period: query.periods[0], limits: weights },
      (model) => embedQuery(container.id, model, text, weights),
    );
    const foreign = isForeign(query.language);
    const signals = {
      query,
      hits,
      baselineCosine: embedding?.baseline ?? 0,
      embedderKnowsLanguage: !(foreign && models.embedsOnlyEnglish(embedding?.serving.model ?? '')),
      rerankerKnowsLanguage: !(foreign && models.reranksOnlyEnglish),
    };
    return { signals, embedding };
  }

  function signalLoaders(
    containerId: string,
    { filter, limit, asOf }: RetrievalRequest,
    { signals, embedding }: Queried,
    weights: RankingWeights,
  ): SignalLoaders {
    const { inPeriod, queryTerms } = signals.hits;
    const entriesOfPast = (candidates: Candidates): Preview[] =>
      pastCandidates(candidates, signals, weights).map(({ entry }) => entry);
    return {
      async entries() {
        // Hits in the query's period are all loaded, as they may rank low until the date boost.
        const revisions = [...new Set([...inPeriod, ...fusedOrder(signals, weights)])];
        const count = inPeriod.size + Math.max(weights.candidateCount, limit);
        const entries = await loadHitEntries(db, containerId, revisions, count);
        // The database, and not the index, has the last word on who may see an entry.
        return entries.filter((entry) => passesScope(entry, filter));
      },
      conversation(candidates) {
        const turns = boostingTurns(candidates, weights);
        return loadConversation(db, containerId, { turns, candidates }, filter);
      },
      modelScores: (candidates) => scoreCandidates(containerId, candidates, signals, weights),
      coverage: (candidates) =>
        measureCoverage(candidates.slice(0, weights.confidenceCandidates), queryTerms),
      predecessors: (candidates) =>
        loadPredecessors(db, containerId, entriesOfPast(candidates), filter),
      successors(candidates) {
        const entries = candidates.map(({ entry }) => entry);
        return loadSuccessors(db, containerId, entries, { filter, asOf });
      },
      similarityToBest: (candidates) => similarityToBest(db, embedding, entriesOfPast(candidates)),
    };
  }

  return async (container, request, weights) => {
    const known = await querySignals(container, request, weights);
    const searched = { embedding: known.embedding, filter: request.filter, weights };
    return {
      signals: known.signals,
      loaders: signalLoaders(container.id, request, known, weights),
      laterSignals: (matches, ranked) =>
        loadLaterSignals(dependencies, { matches, ranked }, searched),
    };
  };
}
