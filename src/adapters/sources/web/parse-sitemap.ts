import { Readable } from 'node:stream';
import { gunzipSync } from 'node:zlib';
import { ErrorLevel, XMLToSitemapIndexStream, XMLToSitemapItemStream } from 'sitemap';
import { tooLarge } from '../limits.js';
import { SourceError } from '../source.js';
import { MAX_SITEMAP_BYTES } from './web-limits.js';

export interface Sitemap {
  /** Whether the URLs are those of further sitemaps. */
  isIndex: boolean;
  urls: string[];
}

function unpack(bytes: Buffer): Buffer {
  if (bytes.toString('hex', 0, 2) !== '1f8b') return bytes;
  try {
    return gunzipSync(bytes, { maxOutputLength: MAX_SITEMAP_BYTES });
  } catch (error) {
    throw error instanceof RangeError ? tooLarge('A sitemap', MAX_SITEMAP_BYTES) : error;
  }
}

/** Reads a sitemap or an index of them: XML or a list of URLs, gzipped or not. */
export async function parseSitemapFile(bytes: Buffer): Promise<Sitemap> {
  const text = unpack(bytes).toString().trim();
  if (/^https?:\/\//.test(text)) return { isIndex: false, urls: text.split(/\s*[\r\n]\s*/) };
  const [tag, root] = /<(urlset|sitemapindex)\b[^<>]*>/.exec(text) ?? [];
  // The parser does not notice a missing end, and half a sitemap would delete the other pages.
  if (!tag || !(tag.endsWith('/>') || text.includes(`</${root}`))) {
    throw new SourceError('SOURCE_INVALID', 'It is not a sitemap, or it is cut short.');
  }
  const isIndex = root === 'sitemapindex';
  const Parser = isIndex ? XMLToSitemapIndexStream : XMLToSitemapItemStream;
  const parser = Readable.from([text]).pipe(new Parser({ level: ErrorLevel.SILENT }));
  const urls = ((await parser.toArray()) as { url: string }[]).map(({ url }) => url);
  return { isIndex, urls: urls.filter(Boolean) };
}
