import { z } from 'zod';
import type { Task } from '../prepared-model.js';
import { readClassifierConfig } from './classifier-config.js';
import {
  encoderFields,
  encoderOf,
  jsonReader,
  type Head,
  type ModelConfig,
  type ReadModelFile,
} from './model-files.js';

const bertSchema = z.object({
  model_type: z.literal('bert', 'only BERT models are supported'),
  ...encoderFields,
  architectures: z.array(z.string()).default([]),
  id2label: z.record(z.string(), z.string()).default({}),
  max_position_embeddings: z.int().positive(),
});
const sentenceSchema = z.object({
  max_seq_length: z.int().positive().nullish(),
  do_lower_case: z.boolean().default(false),
});
const promptsSchema = z.object({ prompts: z.record(z.string(), z.string()).default({}) });
const modulesSchema = z.array(z.object({ type: z.string() }));
const poolingSchema = z.record(z.string(), z.unknown());

/** These models were trained with prefixes that only their model cards mention. */
const E5_NAME = /(^|[/\\_-])e5-(small|base|large)[^/\\]*$/i;
const E5_PROMPTS: Record<string, string> = { query: 'query: ', passage: 'passage: ' };

/** Reads the Transformers and Sentence Transformers settings, and refuses what we cannot run. */
export async function readModelConfig(
  name: string,
  task: Task,
  read: ReadModelFile,
): Promise<ModelConfig> {
  if (task === 'tagging' || task === 'pairs') return readClassifierConfig(task, read);
  const parse = jsonReader(read);
  const [bert, sentence, { prompts: declared }, modules, pooling] = await Promise.all([
    parse('config.json', bertSchema),
    parse('sentence_bert_config.json', sentenceSchema, {}),
    parse('config_sentence_transformers.json', promptsSchema, {}),
    parse('modules.json', modulesSchema, []),
    parse('1_Pooling/config.json', poolingSchema, { pooling_mode_mean_tokens: true }),
  ]);
  const extra = modules.find(({ type }) => !/\.(Transformer|Pooling|Normalize)$/.test(type));
  if (extra) throw new Error(`its module ${extra.type} is not supported`);
  const classifies = bert.architectures.includes('BertForSequenceClassification');
  if (task === 'embedding' && classifies) throw new Error('it is a classifier or a reranker');
  if (task === 'reranking' && !(classifies && Object.keys(bert.id2label).length === 1)) {
    throw new Error('it is not a cross-encoder with one score');
  }
  const prompts = E5_NAME.test(name) ? E5_PROMPTS : declared;
  return {
    architecture: {
      ...encoderOf(bert),
      head: task === 'reranking' ? 'score' : poolingHead(pooling),
    },
    settings: {
      maxTokens: Math.min(sentence.max_seq_length ?? Infinity, bert.max_position_embeddings, 512),
      lowerCase: sentence.do_lower_case,
      queryPrefix: prompts.query ?? '',
      passagePrefix: prompts.document || prompts.passage || '',
    },
  };
}

function poolingHead(pooling: Record<string, unknown>): Head {
  const flags = Object.keys(pooling).filter((key) => key.startsWith('pooling_') && pooling[key]);
  const mode =
    typeof pooling.pooling_mode === 'string' ? pooling.pooling_mode : flags.join(' and ');
  if (mode === 'mean' || mode === 'pooling_mode_mean_tokens') return 'mean';
  if (mode === 'cls' || mode === 'pooling_mode_cls_token') return 'cls';
  throw new Error(`it pools by ${mode}; only mean and CLS pooling are supported`);
}
