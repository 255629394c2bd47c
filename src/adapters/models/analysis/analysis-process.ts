// The child process that downloads, builds and runs the models of analysis.
import { availableParallelism } from 'node:os';
import { serve } from '../../processes/serve.js';
import type { Sequence } from '../inference/batch.js';
import { Scheduler } from '../inference/scheduler.js';
import { BLOCK_BYTES, textModel, type TextModel } from '../inference/text-model.js';
import type { PairScores, TextPair } from '../models.js';
import type { ClassifierTask } from '../prepared-model.js';
import { truncateToBytes } from '../split-text.js';
import { ModelStore } from '../store/model-store.js';
import { decodeEntities } from './entity-spans.js';
import { isKnownLanguage, wordWindows } from './tagging.js';

interface Input<Item> {
  cacheFolder: string;
  /** A hub name or a local folder. */
  model: string;
  containerId: string;
  items: Item[];
}

const scheduler = new Scheduler(availableParallelism());
const folders = new Map<ClassifierTask, Promise<string>>();

function prepare(
  task: ClassifierTask,
  { cacheFolder, model }: { cacheFolder: string; model: string },
): Promise<string> {
  if (!folders.has(task)) {
    const store = new ModelStore(cacheFolder);
    const folder = store.identify(model).then((id) => store.prepare(id, task));
    folder.catch(() => folders.delete(task));
    folders.set(task, folder);
  }
  return folders.get(task)!;
}

/** The later text comes first, as in training. If they do not fit, the longer one is cut first. */
function pairSequence(model: TextModel, pair: TextPair, item: number): Sequence {
  const { startToken, endToken, maxTokens } = model;
  const [earlier = [], later = []] = pair.map((text) =>
    // The tokenizer of training reads any whitespace as one space.
    model.encode(truncateToBytes(text, BLOCK_BYTES).replace(/\s+/g, ' ')),
  );
  const room = maxTokens - 3;
  const first = later.slice(0, Math.max(room / 2, room - earlier.length));
  const second = earlier.slice(0, room - first.length);
  return { item, ids: [startToken, ...first, endToken, ...second, endToken] };
}

/** The outputs are in the order of `LABELS` in models/pairs/model.py. The first is `none`. */
function pairScores(probabilities: Float32Array): PairScores {
  const [, supersedes = 0, contradicts = 0, corroborates = 0, elaborates = 0] = probabilities;
  return { supersedes, contradicts, corroborates, elaborates };
}

const handlers = {
  async findEntitySpans({ items, containerId, ...source }: Input<string>, signal: AbortSignal) {
    const model = await prepare('tagging', source);
    const text = textModel(model);
    const windows = items.map((item) =>
      isKnownLanguage(text, item) ? wordWindows(text, item) : [],
    );
    const sequences = windows.flatMap((textWindows, item) =>
      textWindows.map(({ ids }) => ({ item, ids })),
    );
    const work = { model, sequences, containerId, signal };
    const outputs = await scheduler.run({ priority: 'background', ...work });
    return windows.map((textWindows, item) =>
      textWindows.flatMap((window, i) => decodeEntities(window, outputs[item]![i]!, text.labels!)),
    );
  },

  async classifyPairs({ items, containerId, ...source }: Input<TextPair>, signal: AbortSignal) {
    const model = await prepare('pairs', source);
    const text = textModel(model);
    const sequences = items.map((pair, item) => pairSequence(text, pair, item));
    const work = { model, sequences, containerId, signal };
    const outputs = await scheduler.run({ priority: 'background', ...work });
    return outputs.map(([probabilities]) => pairScores(probabilities!));
  },
};

export type AnalysisApi = typeof handlers;

serve(handlers);
