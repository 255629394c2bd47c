// The process of an engine for OCR or speech. It works on one range at a time.
import { serve } from '../../../../adapters/processes/serve.js';
import type { Engine, EngineKind, MediaFile, Range } from '../recognition/engine.js';

const ENGINES: Record<EngineKind, () => Promise<{ engine: Engine<never, unknown> }>> = {
  ocr: () => import('../ocr/engine.js'),
  speech: () => import('../speech/engine.js'),
};

export interface EngineCall {
  kind: EngineKind;
  file: MediaFile;
  config: unknown;
}

async function load(kind: EngineKind): Promise<Engine<unknown, unknown>> {
  process.title = `stowage ${kind}`;
  return (await ENGINES[kind]()).engine as Engine<unknown, unknown>;
}

const handlers = {
  measure: async ({ kind, file, config }: EngineCall) => (await load(kind)).measure(file, config),
  /** Resolves to the result as JSON, which is how it is stored. */
  recognize: async ({ kind, file, range, config }: EngineCall & { range: Range }) =>
    JSON.stringify(await (await load(kind)).recognize(file, range, config)),
};

export type EngineApi = typeof handlers;

// PDF.js leaves rejected promises for damaged objects. The pages that need them fail on their own.
process.on('unhandledRejection', () => {});
serve(handlers);
