/** The files of a model that is ready to run. */
export const PREPARED_FILES = {
  graph: 'model.onnx',
  weights: 'weights.bin',
  tokenizer: 'tokenizer.json',
  settings: 'settings.json',
} as const;

/** A speech model's second graph, which writes the text. */
export const DECODER_FILES = { graph: 'decoder.onnx', weights: 'decoder.bin' } as const;

export type Task = 'embedding' | 'reranking' | 'speech' | ClassifierTask;

export function filesOf(task: Task): string[] {
  return [PREPARED_FILES, ...(task === 'speech' ? [DECODER_FILES] : [])].flatMap(Object.values);
}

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

/** The size and the special tokens of a Whisper model. */
export interface SpeechSettings {
  width: number;
  maxTokens: number;
  startToken: number;
  endToken: number;
  /** The token before it means "no speech", and those after it are times. */
  noTimestampsToken: number;
  /** Missing from a model that knows only English. */
  multilingual?: { transcribeToken: number; languageTokens: Record<string, number> };
}
