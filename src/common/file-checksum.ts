import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { MEGABYTE } from './limits.js';

/** The SHA-256 of the files' bytes, one file after another, in hex. */
export async function sha256OfFiles(paths: string[]): Promise<string> {
  const hash = createHash('sha256');
  for (const path of paths) {
    for await (const chunk of createReadStream(path, { highWaterMark: MEGABYTE }))
      hash.update(chunk);
  }
  return hash.digest('hex');
}

/** The same for one file. A small one is read whole, which takes a quarter of a stream's time. */
export async function sha256OfFile(path: string, size: number): Promise<string> {
  if (size > MEGABYTE) return sha256OfFiles([path]);
  const bytes = await readFile(path);
  return createHash('sha256').update(bytes).digest('hex');
}
