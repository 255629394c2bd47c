import { z } from 'zod';
import type { ClassifierTask } from '../prepared-model.js';
import {
  encoderFields,
  encoderOf,
  jsonReader,
  type ModelConfig,
  type ReadModelFile,
} from './model-files.js';
import { PAIR_BASE_MODEL } from './pair-delta.js';

/** Names are found within a sentence or two, and short inputs run faster. */
const TAGGING_TOKENS = 256;
/** The length that the pair model was trained on, and the most that its graph is valid for. */
const PAIR_TOKENS = 128;
const REQUIRED_TAGS = ['O', 'B-PER'];
const PLAIN_TEXT = { lowerCase: false, queryPrefix: '', passagePrefix: '' };

const taggerSchema = z.object({
  architectures: z.tuple([
    z.literal('BertForTokenClassification', 'only BertForTokenClassification is supported'),
  ]),
  id2label: z.record(z.string(), z.string()),
  ...encoderFields,
});

const pairBaseSchema = z.object({
  model_type: z.literal('deberta-v2', `it is not a copy of ${PAIR_BASE_MODEL}`),
  ...encoderFields,
});

export async function readClassifierConfig(
  task: ClassifierTask,
  read: ReadModelFile,
): Promise<ModelConfig> {
  const parse = jsonReader(read);
  if (task === 'pairs') {
    const encoder = encoderOf(await parse('config.json', pairBaseSchema));
    return {
      architecture: { ...encoder, head: 'classes', relativePositions: true },
      settings: { maxTokens: PAIR_TOKENS, ...PLAIN_TEXT },
    };
  }
  const config = await parse('config.json', taggerSchema);
  // Integer keys come in ascending order.
  const labels = Object.values(config.id2label).map((label) => label.toUpperCase());
  const missing = REQUIRED_TAGS.find((label) => !labels.includes(label));
  if (missing) throw new Error(`it has no label ${missing}`);
  return {
    architecture: { ...encoderOf(config), head: 'tags' },
    settings: { maxTokens: TAGGING_TOKENS, ...PLAIN_TEXT, labels },
  };
}
