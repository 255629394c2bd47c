// All the I/O of a search, in the form that `rank` takes it.
import type { ContainerRow } from '../../../../adapters/database/tables.js';
import type { Preview } from '../../../core/entries/previews.js';
import type { Candidates } from '../ranking/candidate.js';
import type { Contender, LaterSignals } from '../ranking/later-entries.js';
import type { SignalLoaders } from '../ranking/pipeline.js';
import type { QuerySignals } from '../ranking/signals.js';
import { fusedOrder } from '../ranking/stages/fusion.js';
import { pastCandidates } from '../ranking/stages/past.js';
import { namedSpeakers } from '../ranking/stages/speakers.js';
import type { RankingWeights } from '../ranking/weights.js';
import { measureCoverage } from './candidate-text.js';
import { rerankerOf } from './container-models.js';
import { loadConversation } from './conversation.js';
import {
  createHitFinder,
  type Embedding,
  type FindHits,
  type IndexDependencies,
} from './find-hits.js';
import { assertFilterHolds } from './file-versions.js';
import { loadHitEntries } from './hit-entries.js';
import { loadLaterSignals } from './later-signals.js';
import { passesScope, type SearchFilter } from './search-filter.js';
import { createSearchModels, type ModelDependencies } from './search-models.js';
import { similarityToBest } from './similarities.js';
import { loadPredecessors, loadSuccessors } from './successors.js';
import { isForeign } from '../text/language.js';
import { parseQueryInThread, type ParsedQuery } from '../text/query.js';
import { topicOf } from '../text/topic.js';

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
  /** The entries of the best hits. */
  entries: Preview[];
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
  const { queryEmbedder, scoreCandidates } = createSearchModels(dependencies);

  /** Queries the index, and loads the best hits. */
  async function findEntries(
    container: ContainerRow,
    { filter, limit }: RetrievalRequest,
    { query, embed }: { query: ParsedQuery; embed: Parameters<FindHits>[2] },
    weights: RankingWeights,
  ): Promise<Queried> {
    const { embedding, ...hits } = await findHits(
      container,
      { terms: query.terms, filter, period: query.periods[0], limits: weights },
      embed,
    );
    const foreign = isForeign(query.language);
    const embedsOnlyEnglish = models.embedsOnlyEnglish(embedding?.serving.model ?? '');
    const signals = {
      query,
      hits,
      speakers: [],
      baselineCosine: embedding?.baseline ?? 0,
      embedderKnowsLanguage: !(foreign && embedsOnlyEnglish),
      embedsOnlyEnglish,
      rerankerKnowsLanguage: !(foreign && rerankerOf(models, container).languages === 'english'),
    };
    // Hits in the query's period are all loaded, as they may rank low until the date boost.
    const revisions = [...new Set([...hits.inPeriod, ...fusedOrder(signals, weights)])];
    const count = hits.inPeriod.size + Math.max(weights.candidateCount, limit);
    const entries = await loadHitEntries(db, container.id, revisions, count);
    await assertFilterHolds(db, container.id, filter, entries);
    // The database, and not the index, has the last word on who may see an entry.
    return { signals, embedding, entries: entries.filter((entry) => passesScope(entry, filter)) };
  }

  /** If the hits show that the query names speakers, it searches again for the rest of the query. */
  async function querySignals(
    container: ContainerRow,
    request: RetrievalRequest,
    weights: RankingWeights,
  ): Promise<Queried> {
    const { query: text, asOf } = request;
    const offloading = {
      containerId: container.id,
      isLarge: text.length > MAX_INLINE_QUERY_LENGTH,
    };
    const query = await parseQueryInThread(offloading, text, weights, new Date(asOf ?? Date.now()));
    const embed = queryEmbedder(container.id, text, weights);
    const first = await findEntries(container, request, { query, embed }, weights);
    const speakers = namedSpeakers(first.entries, query, weights);
    const topic = topicOf(query, speakers, weights);
    if (!topic) return { ...first, signals: { ...first.signals, speakers } };
    const second = await findEntries(
      container,
      request,
      {
        query: { ...query, terms: topic.terms },
        embed: async (model) => first.embedding && embed(model, topic.text),
      },
      weights,
    );
    return { ...second, signals: { ...second.signals, query, speakers } };
  }

  function signalLoaders(
    container: ContainerRow,
    { filter, asOf }: RetrievalRequest,
    { signals, embedding, entries: hitEntries }: Queried,
    weights: RankingWeights,
  ): SignalLoaders {
    const containerId = container.id;
    const reranker = rerankerOf(models, container);
    const { matchedTerms, queryTerms } = signals.hits;
    const entriesOfPast = (candidates: Candidates): Preview[] =>
      pastCandidates(candidates, signals, weights).map(({ entry }) => entry);
    return {
      entries: async () => hitEntries,
      conversation(candidates) {
        const terms = [...matchedTerms.keys()];
        return loadConversation(db, containerId, { candidates, terms }, filter, weights);
      },
      modelScores: (candidates) =>
        scoreCandidates({ containerId, reranker }, candidates, signals, weights),
      coverage: (candidates) =>
        measureCoverage(candidates.slice(0, weights.confidenceCandidates), queryTerms),
      predecessors: (candidates) =>
        loadPredecessors(db, containerId, entriesOfPast(candidates), filter),
      successors(candidates) {
        const entries = candidates.map(({ entry }) => entry);
        return loadSuccessors(db, containerId, entries, { filter, asOf, queryTerms });
      },
      similarityToBest: (candidates) => similarityToBest(db, embedding, entriesOfPast(candidates)),
    };
  }

  return async (container, request, weights) => {
    const known = await querySignals(container, request, weights);
    const searched = { embedding: known.embedding, filter: request.filter, weights };
    return {
      signals: known.signals,
      loaders: signalLoaders(container, request, known, weights),
      laterSignals: (matches, ranked) =>
        loadLaterSignals(dependencies, { matches, ranked }, searched),
    };
  };
}
