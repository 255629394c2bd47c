import { SECOND } from '../../common/time.js';
import type { OnDownload } from '../http/download.js';
import { openAnalysisModels, type AnalysisModelOptions } from './analysis/analysis-models.js';
import {
  ENGLISH_EMBEDDER,
  ENGLISH_RERANKER,
  MULTILINGUAL_EMBEDDER,
  MULTILINGUAL_RERANKER,
  pinned,
  rerankerLanguages,
} from './default-models.js';
import type { EmbeddingEndpoint, EndpointEmbedder } from './endpoint-embedder.js';
import { withoutSize } from './endpoint-model-id.js';
import type { EndpointReranker, RerankingEndpoint } from './endpoint-reranker.js';
import type { InferenceApi } from './inference/inference-process.js';
import { modelProcess } from './inference/model-process.js';
import { modelOutage, rethrowAsOutage } from './model-errors.js';
import type { EmbeddingModelId, Models, Reranker } from './models.js';
import type { Task } from './prepared-model.js';
import type { BuildApi } from './store/build-process.js';
import { ModelStore } from './store/model-store.js';

const BUILD_IDLE_TIMEOUT = 2 * SECOND;
/** How long searches go on with the English reranker after the other could not be fetched. */
const REFETCH_INTERVAL = 60 * SECOND;

export interface ModelOptions extends AnalysisModelOptions {
  /** A hub name or a local folder; with an endpoint, the name that it knows the model by. */
  embeddingModel?: string;
  rerankingModel?: string;
  embeddingEndpoint?: EmbeddingEndpoint;
  rerankingEndpoint?: RerankingEndpoint;
  onDownload?: OnDownload;
  onDamage?: (folder: string) => void;
  /** Called if a download that nothing waits for fails. */
  onFetchError?: (error: unknown) => void;
}

/** Resolves once the configured local models are downloaded and loaded. */
export async function openModels(options: ModelOptions): Promise<Models> {
  const store = new ModelStore(options.cacheFolder, options.onDownload, options.onDamage);
  const identify = (name: string): Promise<string> => store.identify(pinned(name));
  const endpoint = await openEndpoint(options);
  const embeddingModel =
    endpoint?.id ?? (await identify(options.embeddingModel ?? ENGLISH_EMBEDDER));
  const remoteReranker = await openRemoteReranker(options);
  const rerankingModel = remoteReranker
    ? undefined
    : await identify(options.rerankingModel ?? ENGLISH_RERANKER);
  const [embedder, reranker] = await Promise.all([
    endpoint ? undefined : store.prepare(embeddingModel, 'embedding'),
    rerankingModel && store.prepare(rerankingModel, 'reranking'),
  ]);

  const loaded = new Set<EmbeddingModelId>();
  const inference = modelProcess<InferenceApi>({
    entry: new URL('inference/inference-process.js', import.meta.url),
    // The next process reads the files anew, and damage to them may be why this one died.
    onExit() {
      store.clearVerified();
      loaded.clear();
    },
  });
  await inference.call('load', { embedder, reranker }).catch(async (error: unknown) => {
    await inference.close();
    throw error;
  });

  const multilingualEmbedder = options.embeddingModel
    ? embeddingModel
    : await identify(MULTILINGUAL_EMBEDDER);
  const multilingualReranker = options.rerankingModel
    ? undefined
    : await identify(MULTILINGUAL_RERANKER);
  const builder = modelProcess<BuildApi>({
    entry: new URL('store/build-process.js', import.meta.url),
    idleTimeoutMs: BUILD_IDLE_TIMEOUT,
  });

  async function prepare(id: string, task: Task, signal?: AbortSignal): Promise<string> {
    if (!store.isCached(id, task)) {
      const input = { cacheFolder: options.cacheFolder, id, task };
      await builder.call('build', input, { signal }).catch(rethrowAsOutage);
    }
    return store.prepare(id, task).catch(rethrowAsOutage);
  }

  const rerankWith =
    (id: string): Reranker['rerank'] =>
    async (query, passages, containerId = '') => {
      const model = await prepare(id, 'reranking');
      return inference.call('rerank', { model, query, passages, containerId });
    };
  const configuredReranker: Reranker = {
    languages: rerankerLanguages(options.rerankingModel ?? ENGLISH_RERANKER),
    rerank: remoteReranker
      ? (query, passages) => remoteReranker.rerank(query, passages)
      : rerankWith(rerankingModel!),
  };
  let nextFetchAt = 0;

  async function folderOf(id: EmbeddingModelId): Promise<string> {
    if (store.isAvailable(id)) return prepare(id, 'embedding');
    throw modelOutage(
      `The embedding model ${id} is no longer configured. New entries wait until the container ` +
        'is reindexed; if no reindex is under way, run `stowage reindex`',
    );
  }

  const analysis = openAnalysisModels(options, () => inference.idleTime);

  // Vectors arrive as views of one message; `slice` gives each a buffer of its own.
  return {
    embeddingModel,
    multilingualEmbedder,
    async prepareMultilingual(signal) {
      if (!options.embeddingModel) await prepare(multilingualEmbedder, 'embedding', signal);
      if (multilingualReranker) await prepare(multilingualReranker, 'reranking', signal);
    },
    identifyEmbedder: async (signal) =>
      endpoint?.identify(signal).catch(rethrowAsOutage) ?? embeddingModel,
    analysis,
    canEmbed: (id) => withoutSize(id) === embeddingModel || store.isAvailable(id),
    isCold: (id) => id !== embeddingModel && !loaded.has(id) && store.isCached(id, 'embedding'),
    mismatchOf: (id) => endpoint?.mismatches.get(id),
    embedsOnlyEnglish: (id) => id.startsWith(`${ENGLISH_EMBEDDER}@`),
    searchesLocally: !endpoint && !remoteReranker,
    async embedQuery(id, query, containerId = '') {
      if (withoutSize(id) === endpoint?.id) return endpoint.embedQuery(id, query);
      const model = await folderOf(id);
      const vector = await inference.call('embedQuery', { model, query, containerId });
      loaded.add(id);
      return vector.slice();
    },
    async embedPassages(id, passages, { containerId, signal }) {
      if (withoutSize(id) === endpoint?.id) return endpoint.embedPassages(id, passages, signal);
      const input = { model: await folderOf(id), passages, containerId };
      const vectors = await inference.call('embedPassages', input, { signal });
      return vectors.map((pieces) => pieces.map((vector) => vector.slice()));
    },
    reranker(isMultilingual) {
      if (!isMultilingual || !multilingualReranker) return configuredReranker;
      if (store.isCached(multilingualReranker, 'reranking')) {
        return { languages: 'multilingual', rerank: rerankWith(multilingualReranker) };
      }
      // Another machine made the move. Searches here do not wait for the download.
      if (Date.now() >= nextFetchAt) {
        nextFetchAt = Date.now() + REFETCH_INTERVAL;
        prepare(multilingualReranker, 'reranking').catch((error) => options.onFetchError?.(error));
      }
      return configuredReranker;
    },
    async close() {
      endpoint?.close();
      remoteReranker?.close();
      await Promise.all([inference.close(), builder.close(), analysis.close()]);
    },
  };
}

async function openEndpoint(options: ModelOptions): Promise<EndpointEmbedder | undefined> {
  if (!options.embeddingEndpoint) return undefined;
  if (!options.embeddingModel) throw new Error('An embedding endpoint needs the name of a model');
  const { EndpointEmbedder } = await import('./endpoint-embedder.js');
  return new EndpointEmbedder(options.embeddingEndpoint, options.embeddingModel);
}

async function openRemoteReranker(options: ModelOptions): Promise<EndpointReranker | undefined> {
  if (!options.rerankingEndpoint) return undefined;
  if (!options.rerankingModel) throw new Error('A reranking endpoint needs the name of a model');
  const { EndpointReranker } = await import('./endpoint-reranker.js');
  return new EndpointReranker(options.rerankingEndpoint, options.rerankingModel);
}
