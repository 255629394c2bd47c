import { finished, Transform, type Readable } from 'node:stream';
import { describeSize } from '../../common/limits.js';
import { SourceError } from './source.js';

export const MAX_ITEMS = 100_000;

export function tooLarge(subject: string, maxBytes: number): SourceError {
  const message = `${subject} is larger than ${describeSize(maxBytes)}, which is the limit.`;
  return new SourceError('SOURCE_LIMIT', message);
}

export function tooMany(what: string, limit: number, advice: string): SourceError {
  const count = limit.toLocaleString('en');
  const message = `There are more than ${count} ${what}, which is the limit. ${advice}`;
  return new SourceError('SOURCE_LIMIT', message);
}

/** Passes a stream on, and fails past a size. `toError` replaces the stream's own failures. */
export function limitSize(
  input: Readable,
  maxBytes: number,
  subject: string,
  toError: (cause: unknown) => unknown,
): Readable {
  let size = 0;
  const output = new Transform({
    transform(chunk: Buffer, _encoding, done) {
      done((size += chunk.length) > maxBytes ? tooLarge(subject, maxBytes) : null, chunk);
    },
  });
  finished(input, (error) => error && output.destroy(toError(error) as Error));
  // A reader that attaches later learns of an error from the stream's state.
  output.on('error', () => {}).on('close', () => input.destroy());
  return input.pipe(output);
}
