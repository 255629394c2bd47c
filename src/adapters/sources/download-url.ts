// Reads one URL as a `url` source does, for an upload.
import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { openSource } from './open-source.js';
import { SourceError, type ItemContent, type SourceContext } from './source.js';

/** Saves the file, or a page's article, to `localPath`. Throws a `SourceError`. */
export async function downloadUrl(
  url: string,
  localPath: string,
  context: SourceContext,
): Promise<Pick<ItemContent, 'mimeType' | 'origin'> & { name: string }> {
  const source = await openSource({ kind: 'url', settings: { url } }, context);
  try {
    for await (const { items, end } of source.list()) {
      if (end?.outcome === 'incomplete') throw new SourceError(end.code, end.reason);
      const item = items[0]!;
      const { body, mimeType, origin } = item.content ?? (await source.read(item));
      await pipeline(body, createWriteStream(localPath));
      return { name: item.path, mimeType, origin };
    }
    throw new Error('The listing stopped without saying how it ended');
  } finally {
    await source.close();
  }
}
