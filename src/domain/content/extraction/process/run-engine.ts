import { constants } from 'node:os';
import { ProcessFailure } from '../../../../adapters/processes/process-failure.js';
import { ProcessPool } from '../../../../adapters/processes/process-pool.js';
import { describeError, outageOf, OutageError } from '../../../../common/errors.js';
import { MINUTE, SECOND } from '../../../../common/time.js';
import { UnreadableFileError } from '../extracted.js';
import { MAX_ENGINE_MEGABYTES, MAX_RANGE_MINUTES } from '../limits.js';
import type { EngineKind, Range } from '../recognition/engine.js';
import type { EngineApi, EngineCall } from './engine-process.js';
import { SHUTDOWN_SIGNALS } from './run-reader.js';

/** What an engine needs to find ffmpeg and to reach its endpoint. */
const INHERITED = /^(?:PATH|TMPDIR|(?:HTTPS?|NO)_PROXY|NODE_EXTRA_CA_CERTS)$/i;

/** The engine crashed or passed a limit. Another attempt, or a shorter range, may succeed. */
export class EngineFault extends Error {}

function poolOf(name: string): ProcessPool<EngineApi> {
  return new ProcessPool<EngineApi>({
    name,
    entry: new URL('engine-process.js', import.meta.url),
    env: {
      ...Object.fromEntries(Object.entries(process.env).filter(([key]) => INHERITED.test(key))),
      ORT_DISABLE_TELEMETRY: '1',
    },
    // Below readers and embeddings, so that nothing else waits for a long file.
    priority: constants.priority.PRIORITY_LOW,
    memoryLimitMegabytes: MAX_ENGINE_MEGABYTES,
    // Long enough to keep the model loaded from one range to the next.
    idleTimeoutMs: 20 * SECOND,
    reuseLimitMegabytes: (MAX_ENGINE_MEGABYTES * 3) / 4,
    errorClasses: [UnreadableFileError],
  });
}

const pools: Record<EngineKind, ProcessPool<EngineApi>> = {
  ocr: poolOf('OCR'),
  speech: poolOf('speech'),
};

/** Decides whether the range is to blame. */
function classify(error: unknown): unknown {
  if (error instanceof UnreadableFileError || outageOf(error)) return error;
  if (!(error instanceof ProcessFailure))
    return new EngineFault(`It could not be decoded: ${describeError(error).slice(0, 200)}`);
  const { kind, status } = error;
  if (kind === 'timeout') return new EngineFault(`It takes over ${MAX_RANGE_MINUTES} minutes.`);
  if (kind === 'memory')
    return new EngineFault(`It takes over ${MAX_ENGINE_MEGABYTES} MB of memory.`);
  if (kind === 'exit' && !SHUTDOWN_SIGNALS.has(status))
    return new EngineFault(`The engine crashed on it (exit status ${status}).`);
  return new OutageError('HOST_UNAVAILABLE', { cause: error });
}

interface EngineRunner {
  measure(): Promise<number>;
  /** Resolves to the result as JSON. */
  recognize(range: Range): Promise<string>;
}

/** Runs an engine in a child process. It throws an UnreadableFileError, an EngineFault or an outage. */
export function runEngine(call: EngineCall, signal: AbortSignal): EngineRunner {
  const pool = pools[call.kind];
  const options = { signal, timeoutMs: MAX_RANGE_MINUTES * MINUTE };
  function rethrow(error: unknown): never {
    signal.throwIfAborted();
    throw classify(error);
  }
  return {
    measure: () => pool.use((child) => child.call('measure', call, options)).catch(rethrow),
    recognize: (range) =>
      pool.use((child) => child.call('recognize', { ...call, range }, options)).catch(rethrow),
  };
}
