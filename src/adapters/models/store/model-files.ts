import { z } from 'zod';
import type { TextSettings } from '../prepared-model.js';

/** The layer on top of the encoder: a pooling, or a classifier. */
type Head = 'mean' | 'cls' | 'score' | 'tags' | 'classes';

export interface Architecture {
  layers: number;
  attentionHeads: number;
  epsilon: number;
  head: Head;
  /** Set for DeBERTa. */
  relativePositions?: boolean;
  /** Above 0 for RoBERTa and XLM-R: the first token's row among the position embeddings. */
  firstPosition?: number;
  modern?: ModernBertLayout;
}

export interface ModernBertLayout {
  activation: 'gelu' | 'silu';
  /** Every so many layers, one attends to all tokens. The others see only `localWindow`. */
  globalEvery: number;
  localWindow: number;
  globalTheta: number;
  localTheta: number;
  /** The most tokens that the graph takes. */
  positions: number;
}

export type Pooling = 'mean' | 'cls' | 'max' | 'last';

/** A linear layer after the pooling. */
export interface DenseModule {
  folder: string;
  hasTanh: boolean;
}

/** A graph that the model's publisher exported, and what must be added to it. */
export interface OnnxBuild {
  file: string;
  head: Pooling | 'score';
  dense: DenseModule[];
  /** Why its token embeddings cannot be made into a vector, unless the graph does that itself. */
  unsupported?: string;
  firstPosition: number;
}

export interface ModelConfig {
  architecture: Architecture | OnnxBuild;
  settings: TextSettings;
}

/** The fields of `config.json` that describe the encoder. */
export const encoderFields = {
  hidden_act: z.literal('gelu', 'only gelu is supported'),
  position_embedding_type: z.literal('absolute', 'only absolute is supported').optional(),
  num_hidden_layers: z.int().positive(),
  num_attention_heads: z.int().positive(),
  layer_norm_eps: z.number().default(1e-12),
};

export function encoderOf(
  config: z.output<z.ZodObject<typeof encoderFields>>,
): Omit<Architecture, 'head'> {
  const { num_hidden_layers: layers, num_attention_heads: attentionHeads } = config;
  return { layers, attentionHeads, epsilon: config.layer_norm_eps };
}

/** Gives the text of one of the model's files, or undefined if it has no such file. */
export type ReadModelFile = (file: string) => Promise<string | undefined>;

/** Reads and validates a JSON file. `absent` is the default for an optional one. */
type ParseModelFile = <T>(file: string, schema: z.ZodType<T>, absent?: unknown) => Promise<T>;

export function jsonReader(read: ReadModelFile): ParseModelFile {
  return async (file, schema, absent) => {
    const text = await read(file);
    if (text === undefined && absent === undefined) throw new Error(`it has no ${file}`);
    const result = schema.safeParse(text === undefined ? absent : JSON.parse(text));
    if (result.success) return result.data;
    const [issue] = result.error.issues;
    throw new Error(`${issue?.path.join('.')} in ${file}: ${issue?.message}`);
  };
}
