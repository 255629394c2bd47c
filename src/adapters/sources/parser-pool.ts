// Pages, sitemaps and packs come from strangers, so they are parsed in a process that can be killed.
import { FairBudget } from '../../common/fair-budget.js';
import { BACKGROUND_PRIORITY } from '../../common/priority.js';
import { SECOND } from '../../common/time.js';
import type { ProcessFailure } from '../processes/process-failure.js';
import { ProcessPool } from '../processes/process-pool.js';
import type { CallMethod, Handlers, InputOf, ResultOf } from '../processes/protocol.js';
import { SourceError, type SourceContext } from './source.js';

const MAX_MEMORY_MEGABYTES = 900;

export type Parse<Api extends Handlers> = <Method extends CallMethod<Api>>(
  context: SourceContext,
  method: Method,
  input: InputOf<Api, Method>,
) => Promise<ResultOf<Api, Method>>;

function mapFailure(failure: ProcessFailure): Error {
  const isOverLimit = failure.kind === 'timeout' || failure.kind === 'memory';
  const code = isOverLimit ? 'SOURCE_LIMIT' : 'SOURCE_UNAVAILABLE';
  return new SourceError(code, `${failure.message}.`, { cause: failure });
}

/** One process, which containers use in turns, and which ends when it is idle. */
export function parserPool<Api extends Handlers>(options: {
  name: string;
  entry: URL;
  timeoutMs: number;
  reuseLimitMegabytes?: number;
}): Parse<Api> {
  const turns = new FairBudget(1);
  const { timeoutMs } = options;
  const pool = new ProcessPool<Api>({
    ...options,
    priority: BACKGROUND_PRIORITY,
    memoryLimitMegabytes: MAX_MEMORY_MEGABYTES,
    heapLimitMegabytes: MAX_MEMORY_MEGABYTES - 150,
    idleTimeoutMs: 60 * SECOND,
    errorClasses: [SourceError],
    mapFailure,
  });
  return ({ containerId, signal }, method, input) =>
    turns.run(containerId, () =>
      pool.use((child) => child.call(method, input, { signal, timeoutMs })),
    );
}

/** For a parser's process: whatever a library throws means that its input is at fault. */
export function toInvalidInput(error: unknown): SourceError {
  if (error instanceof SourceError) return error;
  const detail = (error instanceof Error ? error.message : String(error)).slice(0, 200);
  return new SourceError('SOURCE_INVALID', `The server's answer cannot be read: ${detail}`);
}
