// Reads a model's Transformers and Sentence Transformers settings, and decides how it is run.
import { z } from 'zod';
import type { Task, TextSettings } from '../prepared-model.js';
import { readClassifierConfig } from './classifier-config.js';
import {
  encoderFields,
  encoderOf,
  jsonReader,
  type Architecture,
  type ModelConfig,
  type OnnxBuild,
} from './model-files.js';
import { CHECKPOINT, findOnnxFile, type ModelFiles } from './model-source.js';
import { readSentenceModules } from './sentence-modules.js';

const MAX_TOKENS = 512;

const modelSchema = z.looseObject({
  model_type: z.string(),
  architectures: z.array(z.string()).default([]),
  id2label: z.record(z.string(), z.string()).default({}),
  max_position_embeddings: z.int().positive().default(MAX_TOKENS),
  pad_token_id: z.int().nullish(),
});
type PublishedConfig = z.output<typeof modelSchema>;

const bertSchema = z.object({
  model_type: z.enum(['bert', 'roberta', 'xlm-roberta']),
  ...encoderFields,
});
const modernBertSchema = z.object({
  model_type: z.literal('modernbert'),
  hidden_activation: z.enum(['gelu', 'silu']),
  attention_bias: z.literal(false),
  mlp_bias: z.literal(false),
  norm_bias: z.literal(false),
  norm_eps: z.number(),
  num_hidden_layers: z.int().positive(),
  num_attention_heads: z.int().positive(),
  global_attn_every_n_layers: z.int().positive(),
  global_rope_theta: z.number(),
  local_rope_theta: z.number(),
  local_attention: z.int().positive(),
});
const sentenceSchema = z.object({
  max_seq_length: z.int().positive().nullish(),
  do_lower_case: z.boolean().default(false),
});
const promptsSchema = z.object({ prompts: z.record(z.string(), z.string()).default({}) });

/** These models were trained with prefixes that only their model cards mention. */
const E5_NAME = /(^|[/\\_-])e5-(small|base|large)[^/\\]*$/i;
const E5_PROMPTS: Record<string, string> = { query: 'query: ', passage: 'passage: ' };

/** RoBERTa and its kin count positions from past the padding token, and have one segment. */
function firstPositionOf({ model_type: type, pad_token_id: pad }: PublishedConfig): number {
  return /roberta|camembert|mpnet/.test(type) ? (pad ?? 1) + 1 : 0;
}

/** The encoder, if it is of a kind that Stowage builds a graph for. */
function knownEncoder(config: PublishedConfig, task: Task): Omit<Architecture, 'head'> | undefined {
  const bert = bertSchema.safeParse(config).data;
  if (bert) return { ...encoderOf(bert), firstPosition: firstPositionOf(config) };
  const modern = modernBertSchema.safeParse(config).data;
  if (!modern || task !== 'embedding') return undefined;
  return {
    layers: modern.num_hidden_layers,
    attentionHeads: modern.num_attention_heads,
    epsilon: modern.norm_eps,
    modern: {
      activation: modern.hidden_activation,
      globalEvery: modern.global_attn_every_n_layers,
      globalTheta: modern.global_rope_theta,
      localTheta: modern.local_rope_theta,
      localWindow: modern.local_attention,
      positions: MAX_TOKENS,
    },
  };
}

const classifies = ({ architectures }: PublishedConfig): boolean =>
  architectures.some((name) => name.endsWith('ForSequenceClassification'));

/** Stowage's own graph where that can be built from the checkpoint, or else the ONNX build. */
export async function chooseBuild(
  name: string,
  files: ModelFiles,
): Promise<Architecture | OnnxBuild> {
  const config = await jsonReader(files.read)('config.json', modelSchema);
  const task = classifies(config) ? 'reranking' : 'embedding';
  const { pooling, pooledByName, dense, unsupported } = await readSentenceModules(name, files.read);
  const encoder = knownEncoder(config, task);
  const head = task === 'reranking' ? 'score' : (pooling ?? 'mean');
  const isPlain = dense.length === 0 && !unsupported && head !== 'max' && head !== 'last';
  const own: Architecture | undefined = encoder && isPlain ? { ...encoder, head } : undefined;
  if (own && (await files.has(CHECKPOINT))) return own;

  const file = await findOnnxFile(files);
  if (!file) {
    const lack = 'it has no ONNX build (onnx/model.onnx or model.onnx)';
    if (own) throw new Error(`${lack} and no ${CHECKPOINT}`);
    const need = encoder ? 'its pooling or further modules need' : `${config.model_type} needs`;
    throw new Error(`${lack}, which ${need}`);
  }
  return {
    file,
    head: task === 'reranking' ? 'score' : (pooling ?? pooledByName),
    dense,
    unsupported,
    firstPosition: firstPositionOf(config),
  };
}

/** Refuses what cannot be run, with the reason. */
export async function readModelConfig(
  name: string,
  task: Task,
  files: ModelFiles,
): Promise<ModelConfig> {
  if (task === 'tagging' || task === 'pairs') return readClassifierConfig(task, files.read);
  const parse = jsonReader(files.read);
  const [config, sentence, { prompts: declared }] = await Promise.all([
    parse('config.json', modelSchema),
    parse('sentence_bert_config.json', sentenceSchema, {}),
    parse('config_sentence_transformers.json', promptsSchema, {}),
  ]);
  if (task === 'embedding' && classifies(config)) {
    throw new Error('it is a classifier or a reranker');
  }
  if (task === 'reranking' && !(classifies(config) && Object.keys(config.id2label).length === 1)) {
    throw new Error('it is not a cross-encoder with one score');
  }
  const architecture = await chooseBuild(name, files);
  const prompts = E5_NAME.test(name) ? E5_PROMPTS : declared;
  const positions = config.max_position_embeddings - firstPositionOf(config);
  const settings: TextSettings = {
    maxTokens: Math.min(sentence.max_seq_length ?? Infinity, positions, MAX_TOKENS),
    lowerCase: sentence.do_lower_case,
    queryPrefix: prompts.query ?? '',
    passagePrefix: prompts.document || prompts.passage || '',
    ...('file' in architecture && { isPublishedGraph: true }),
  };
  return { architecture, settings };
}
