import { on } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parentPort, workerData } from 'node:worker_threads';
import { InferenceSession, Tensor } from 'onnxruntime-node';
import { describeError } from '../../../common/errors.js';
import { BACKGROUND_PRIORITY, lowerPriority } from '../../../common/priority.js';
import { PREPARED_FILES, type TextSettings } from '../prepared-model.js';
import type { WorkerSettings } from './worker.js';
import type { Batch, BatchReply, Sequence } from './batch.js';

const { threads, background }: WorkerSettings = workerData;
const sessions = new Map<string, InferenceSession>();

async function openSession(model: string): Promise<InferenceSession> {
  const settings: TextSettings = JSON.parse(
    readFileSync(join(model, PREPARED_FILES.settings), 'utf8'),
  );
  const session = await InferenceSession.create(join(model, PREPARED_FILES.graph), {
    intraOpNumThreads: threads,
    // Stowage's own graphs are fused already.
    graphOptimizationLevel: settings.isPublishedGraph ? 'all' : 'disabled',
    // Its warnings about a published graph are nothing that an operator can act on.
    logSeverityLevel: 3,
    // A memory pattern would be planned and kept for every length of text.
    enableMemPattern: false,
    extra: { session: { force_spinning_stop: '1' } },
  });
  sessions.set(model, session);
  // Only Linux gives each thread its own priority. Lowered after loading, to keep start-up quick.
  if (background && process.platform === 'linux') lowerPriority(BACKGROUND_PRIORITY);
  return session;
}

function inputsOf({ ids, secondStart = ids.length }: Sequence): Record<string, Tensor> {
  const row = (values: Int32Array): Tensor => new Tensor(values, [1, ids.length]);
  const tokens = new Int32Array(ids);
  return {
    ids: row(tokens),
    positions: row(tokens.map((_, position) => position)),
    segments: row(new Int32Array(ids.length).fill(1, secondStart)),
  };
}

async function run({ model, sequences }: Batch): Promise<BatchReply> {
  try {
    const session = sessions.get(model) ?? (await openSession(model));
    const outputs: Float32Array[] = [];
    for (const sequence of sequences) {
      const [output] = Object.values(await session.run(inputsOf(sequence)));
      outputs.push(output!.data as Float32Array);
    }
    return { outputs };
  } catch (error) {
    return { error: `The model in ${model} failed: ${describeError(error)}` };
  }
}

for await (const [batch] of on(parentPort!, 'message')) parentPort!.postMessage(await run(batch));
