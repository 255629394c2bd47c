// The process that parses pages and sitemaps.
import { serve } from '../../processes/serve.js';
import { toInvalidInput } from '../parser-pool.js';
import { decodeDeclared, parsePage, type Fetched } from './parse-page.js';

const handlers = {
  page: parsePage,
  text: (fetched: Fetched) => Buffer.from(decodeDeclared(fetched)),
  sitemap: async (bytes: Buffer) => (await import('./parse-sitemap.js')).parseSitemapFile(bytes),
};

export type WebApi = typeof handlers;

serve(handlers, { mapError: toInvalidInput });
