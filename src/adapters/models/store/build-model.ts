// Turns a model's published files into the graphs that Stowage runs.
import type { SpeechSettings, Task, TextSettings } from '../prepared-model.js';
import { readModelConfig } from './model-config.js';
import { CHECKPOINT, type ModelSource } from './model-source.js';
import { openPairCheckpoint } from './pair-delta.js';
import type { FetchFile } from './published-graph.js';
import { openCheckpoint } from './safetensors.js';
import { openTaggerCheckpoint } from './type-head.js';
import { wordPieceTokenizer } from './word-pieces.js';

const CHECKPOINT_OPENERS: Partial<Record<Task, typeof openCheckpoint>> = {
  tagging: openTaggerCheckpoint,
  pairs: openPairCheckpoint,
};

interface Build {
  name: string;
  task: Task;
  source: ModelSource;
  fetchFile: FetchFile;
  /** The folder that the graphs are written to. */
  draft: string;
}

interface Built {
  tokenizer: string;
  settings: TextSettings | SpeechSettings;
}

async function readTokenizer(source: ModelSource): Promise<string> {
  const tokenizer =
    (await source.read('tokenizer.json')) ?? (await wordPieceTokenizer(source.read));
  if (!tokenizer) throw new Error('it has no tokenizer.json');
  return tokenizer;
}

export async function buildTextModel(build: Build): Promise<Built> {
  const { name, task, source, fetchFile, draft } = build;
  const { architecture, settings } = await readModelConfig(name, task, source);
  const tokenizer = await readTokenizer(source);
  if ('file' in architecture) {
    const { wrapPublishedGraph } = await import('./published-graph.js');
    await wrapPublishedGraph(architecture, fetchFile, draft);
  } else {
    const { buildGraph } = await import('./build-graph.js');
    const open = CHECKPOINT_OPENERS[task] ?? openCheckpoint;
    await buildGraph(await open(await fetchFile(CHECKPOINT)), architecture, draft);
  }
  return { tokenizer, settings };
}

export async function buildSpeechModel({ source, fetchFile, draft }: Build): Promise<Built> {
  const { readWhisperConfig } = await import('./whisper-config.js');
  const { buildWhisperGraphs } = await import('./whisper-graph.js');
  const { architecture, settings } = await readWhisperConfig(source.read);
  const tokenizer = await readTokenizer(source);
  const checkpoint = await openCheckpoint(await fetchFile(CHECKPOINT));
  await buildWhisperGraphs(checkpoint, architecture, draft).finally(() => checkpoint.close());
  return { tokenizer, settings };
}
