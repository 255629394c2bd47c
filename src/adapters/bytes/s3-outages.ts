import { PassThrough, type Readable } from 'node:stream';
import { isOutageStatus, OutageError } from '../../common/errors.js';
import type { ByteStore } from './byte-store.js';

/** S3 answers these with a 400, although a retry can succeed. */
const TRANSIENT_ERRORS = /^(RequestTimeout|ExpiredToken|InvalidToken|TokenRefresh|IncompleteBody)/;

/** Any failure is an outage, unless S3 found fault with the request or the local file is missing. */
function classifyError(error: unknown): Error {
  const cause = error as NodeJS.ErrnoException & { $metadata?: { httpStatusCode?: number } };
  const status = cause.$metadata?.httpStatusCode ?? 0;
  const isRefusal = status >= 400 && !isOutageStatus(status) && !TRANSIENT_ERRORS.test(cause.name);
  if (isRefusal || cause.code === 'ENOENT' || cause instanceof OutageError) return cause;
  return new OutageError('STORAGE_UNAVAILABLE', { cause });
}

function rethrow(error: unknown): never {
  throw classifyError(error);
}

/** Classifies the errors of a download that fails partway. */
function classifyStreamErrors(body: Readable): Readable {
  const stream = new PassThrough();
  body.on('error', (error) => stream.destroy(classifyError(error)));
  // A reader that attaches later learns of the error from the stream's state.
  stream.on('error', () => undefined).on('close', () => body.destroy());
  return body.pipe(stream);
}

/** Wraps an S3 store, so that it throws `OutageError` for outages. */
export function withOutages(store: ByteStore): ByteStore {
  return {
    ...store,
    put: (...parameters) => store.put(...parameters).catch(rethrow),
    putAll: (...parameters) => store.putAll(...parameters).catch(rethrow),
    read: (key) => store.read(key).then((body) => body && classifyStreamErrors(body), rethrow),
    remove: (key) => store.remove(key).catch(rethrow),
    removeAll: (containerId) => store.removeAll(containerId).catch(rethrow),
    removeUnfinished: async (startedBefore) =>
      store.removeUnfinished?.(startedBefore).catch(rethrow),
    async *list(containerId) {
      try {
        yield* store.list(containerId);
      } catch (error) {
        rethrow(error);
      }
    },
  };
}
