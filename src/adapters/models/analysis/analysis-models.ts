import { takeWithin } from '../../../common/collections.js';
import { BACKGROUND_PRIORITY } from '../../../common/priority.js';
import { SECOND, sleep } from '../../../common/time.js';
import { modelProcess } from '../inference/model-process.js';
import type { AnalysisModels, TextPair } from '../models.js';
import { PAIR_BASE_MODEL } from '../store/pair-delta.js';
import type { AnalysisApi } from './analysis-process.js';

const DEFAULT_ENTITY_MODEL = 'dslim/bert-base-NER@d1a3e8f13f8c3566299d95fcfc9a8d2382a9affc';

/** These models take more memory than the rest of the server, and load again in a second. */
const IDLE_TIMEOUT = 20 * SECOND;
/** A call cannot be paused once it is sent, so each is kept to a fraction of a second. */
const MAX_CALL_CHARACTERS = 2500;
/** Under constant searching and indexing, a call is still sent this often. */
const MAX_STARVATION = 10 * SECOND;
/** How long searches and indexing must be idle first. Less is just the gap between two of them. */
const MIN_IDLE_MS = 200;

export interface AnalysisModelOptions {
  cacheFolder: string;
  /** Hub names or local folders. */
  entityModel?: string;
  inferenceModel?: string;
}

/**
 * Opens the models of analysis lazily: the first call downloads, builds and loads them, in a child
 * process.
 */
export function openAnalysisModels(
  options: AnalysisModelOptions,
  foregroundIdleTime: () => number,
): AnalysisModels {
  const { cacheFolder } = options;
  const { entityModel = DEFAULT_ENTITY_MODEL, inferenceModel = PAIR_BASE_MODEL } = options;
  const child = modelProcess<AnalysisApi>({
    entry: new URL('analysis-process.js', import.meta.url),
    priority: BACKGROUND_PRIORITY,
    idleTimeoutMs: IDLE_TIMEOUT,
  });

  async function inSmallCalls<Item extends string | TextPair, Output>(
    items: Item[],
    call: (items: Item[]) => Promise<Output[]>,
  ): Promise<Output[]> {
    const sized = items.map((item) => ({ item, size: item.toString().length }));
    const outputs: Output[] = [];
    while (outputs.length < items.length) {
      const deadline = Date.now() + MAX_STARVATION;
      while (foregroundIdleTime() < MIN_IDLE_MS && Date.now() < deadline)
        await sleep(MIN_IDLE_MS / 4);
      const next = takeWithin(sized.slice(outputs.length), MAX_CALL_CHARACTERS);
      outputs.push(...(await call(next.map(({ item }) => item))));
    }
    return outputs;
  }

  return {
    findsOnlyEnglishNames: entityModel === DEFAULT_ENTITY_MODEL,
    findEntitySpans: (texts, { containerId, signal }) =>
      inSmallCalls(texts, (items) =>
        child.call(
          'findEntitySpans',
          { cacheFolder, model: entityModel, containerId, items },
          { signal },
        ),
      ),
    classifyPairs: (pairs, { containerId, signal }) =>
      inSmallCalls(pairs, (items) =>
        child.call(
          'classifyPairs',
          { cacheFolder, model: inferenceModel, containerId, items },
          { signal },
        ),
      ),
    close: () => child.close(),
  };
}
