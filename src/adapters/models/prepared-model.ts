/** The files of a model that is ready to run. */
export const PREPARED_FILES = {
  graph: 'model.onnx',
  weights: 'weights.bin',
  tokenizer: 'tokenizer.json',
  settings: 'settings.json',
} as const;

export type Task = 'embedding' | 'reranking' | ClassifierTask;

/** `tagging` labels each token. `pairs` says how a later note bears on an earlier one. */
export type ClassifierTask = 'tagging' | 'pairs';

export interface TextSettings {
  /** The model's input length, special tokens included. */
  maxTokens: number;
  lowerCase: boolean;
  queryPrefix: string;
  passagePrefix: string;
  /** What a tagger's outputs stand for. */
  labels?: string[];
  /** Set if the graph is the publisher's, which the runtime has yet to optimize. */
  isPublishedGraph?: boolean;
}
