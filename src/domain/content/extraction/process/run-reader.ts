import type { ProcessFailure } from '../../../../adapters/processes/process-failure.js';
import { ProcessPool } from '../../../../adapters/processes/process-pool.js';
import { BACKGROUND_PRIORITY } from '../../../../common/priority.js';
import { MINUTE, SECOND } from '../../../../common/time.js';
import { tableOptionsOf } from '../../../../contract/tools/table-options.js';
import { type ExtractedBatch, UnreadableFileError } from '../extracted.js';
import { MAX_MEMORY_MEGABYTES, MAX_READING_MINUTES } from '../limits.js';
import type { SourceFile } from '../extraction.js';
import { type Need, RecognitionNeeded } from '../recognized.js';
import type { ReaderApi } from './main.js';

/** The process got a SIGKILL that was not ours: from an operator, or a system short of memory. */
export class ReaderKilledError extends Error {}

export const SHUTDOWN_SIGNALS = new Set<unknown>(['SIGTERM', 'SIGINT', 'SIGHUP']);

function overLimit(limit: string): Error {
  return new UnreadableFileError(
    `Reading the file takes more than ${limit}, which is the limit. Split it.`,
  );
}

/** Decides whether the file is to blame for the failure of its reader. */
function mapFailure(failure: ProcessFailure): Error {
  const { kind, status } = failure;
  if (kind === 'timeout') return overLimit(`${MAX_READING_MINUTES} minutes`);
  if (kind === 'memory') return overLimit(`${MAX_MEMORY_MEGABYTES} MB of memory`);
  if (kind !== 'exit') return failure;
  if (status === 'SIGKILL') return new ReaderKilledError();
  if (SHUTDOWN_SIGNALS.has(status)) return new Error(`The reader was stopped by ${status}`);
  return new UnreadableFileError(`The reader crashed on this file (exit status ${status}).`);
}

const readers = new ProcessPool<ReaderApi>({
  name: 'reader',
  entry: new URL('main.js', import.meta.url),
  priority: BACKGROUND_PRIORITY,
  memoryLimitMegabytes: MAX_MEMORY_MEGABYTES,
  heapLimitMegabytes: MAX_MEMORY_MEGABYTES - 150,
  // Starting a reader costs many times as much as reading a small file.
  idleTimeoutMs: 10 * SECOND,
  // Memory that a reader retains would count against the next file's limit.
  reuseLimitMegabytes: 250,
  errorClasses: [UnreadableFileError],
  mapFailure,
});

/**
 * Reads a file in a child process. Each reads one file at a time, and is reused only after a
 * success.
 */
export async function* runReader(
  { path, name, mimeType, engines, resultsPath, unpackTo, earlierChunks, ...options }: SourceFile,
  signal?: AbortSignal,
  timeoutMs = MAX_READING_MINUTES * MINUTE,
): AsyncIterable<ExtractedBatch> {
  const file = {
    path,
    name,
    mimeType,
    engines,
    resultsPath,
    unpackTo,
    earlierChunks,
    ...tableOptionsOf(options),
  };
  let needs: Need[] | undefined;
  // The stream is read to its end, or its process would be killed.
  for await (const reply of readers.stream('read', file, { signal, timeoutMs })) {
    if ('needs' in reply) ({ needs } = reply);
    else yield reply;
  }
  if (needs) throw new RecognitionNeeded(needs);
}

/**
 * Reads a small file with one message each way, as its messages and a copy on disk would cost more
 * than the reading. Resolves to undefined if it yields too much, or needs OCR or speech to text.
 */
export function runReaderOnBytes(
  file: SourceFile,
  bytes: Buffer,
  options: { signal: AbortSignal; timeoutMs: number },
): Promise<ExtractedBatch | undefined> {
  return readers.use((reader) =>
    reader.call('readSmall', { file, bytes }, options).catch((error: unknown) => {
      reader.kill();
      throw error;
    }),
  );
}
