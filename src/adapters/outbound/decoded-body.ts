import { pipeline, type Readable, type Transform } from 'node:stream';
import { createBrotliDecompress, createUnzip } from 'node:zlib';
import type { Dispatcher } from 'undici';

const DECODERS = new Map<unknown, () => Transform>([
  ['gzip', createUnzip],
  ['deflate', createUnzip],
  ['br', createBrotliDecompress],
]);

/** Undoes the response's content encoding as it is read. The reader must limit the size. */
export function decodedBody({ headers, body }: Dispatcher.ResponseData): Readable {
  const decoder = DECODERS.get(headers['content-encoding']);
  return decoder ? pipeline(body, decoder(), () => {}) : body;
}
