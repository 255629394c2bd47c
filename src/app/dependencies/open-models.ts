import type { EndpointAddress } from '../../adapters/models/endpoint.js';
import { openLanguageModel, type LanguageModel } from '../../adapters/models/language-model.js';
import type { Models } from '../../adapters/models/models.js';
import { openModels } from '../../adapters/models/open-models.js';
import { describeError } from '../../common/errors.js';
import type { OnStop } from '../cleanup.js';
import { downloadReporter } from './download-progress.js';
import type { Settings } from '../settings.js';

function endpointOf<Options>(
  settings: Settings,
  name: 'EMBEDDING' | 'RERANKING' | 'LLM',
  options: Options,
): (EndpointAddress & Options) | undefined {
  const url = settings[`STOWAGE_${name}_URL`];
  const apiKey = settings[`STOWAGE_${name}_API_KEY`];
  return url === undefined ? undefined : { url, apiKey, ...options };
}

export async function openConfiguredModels(settings: Settings, onStop: OnStop): Promise<Models> {
  const queryPrefix = settings.STOWAGE_EMBEDDING_QUERY_PREFIX;
  const passagePrefix = settings.STOWAGE_EMBEDDING_PASSAGE_PREFIX;
  if ((queryPrefix ?? passagePrefix) && !settings.STOWAGE_EMBEDDING_URL) {
    throw new Error('Embedding prefixes need STOWAGE_EMBEDDING_URL: a local model brings its own');
  }
  const models = await openModels({
    cacheFolder: settings.STOWAGE_CACHE,
    embeddingModel: settings.STOWAGE_EMBEDDING_MODEL,
    rerankingModel: settings.STOWAGE_RERANKING_MODEL,
    entityModel: settings.STOWAGE_ENTITY_MODEL,
    inferenceModel: settings.STOWAGE_INFERENCE_MODEL,
    embeddingEndpoint: endpointOf(settings, 'EMBEDDING', { queryPrefix, passagePrefix }),
    rerankingEndpoint: endpointOf(settings, 'RERANKING', {
      format: settings.STOWAGE_RERANKING_FORMAT,
      scale: settings.STOWAGE_RERANKING_SCALE,
    }),
    onDownload: downloadReporter(),
    onFetchError: (error) => console.error(describeError(error)),
    onDamage: (folder) => console.error(`The model in ${folder} is damaged; building it again…`),
  });
  onStop(() => models.close());
  return models;
}

/** Undefined unless the operator has named one. */
export async function openConfiguredLanguageModel(
  settings: Settings,
  onStop: OnStop,
): Promise<LanguageModel | undefined> {
  const { STOWAGE_LLM_TEMPERATURE: temperature } = settings;
  const endpoint = endpointOf(settings, 'LLM', {
    temperature: temperature === 'default' ? undefined : temperature,
    tokenLimitField: settings.STOWAGE_LLM_TOKEN_LIMIT_FIELD,
    reasoningEffort: settings.STOWAGE_LLM_REASONING_EFFORT,
    reasoningTokens: settings.STOWAGE_LLM_REASONING_TOKENS,
    extraBody: settings.STOWAGE_LLM_EXTRA_BODY,
  });
  if (!endpoint) return undefined;
  const model = await openLanguageModel(endpoint, settings.STOWAGE_LLM_MODEL);
  onStop(() => model.close());
  return model;
}
