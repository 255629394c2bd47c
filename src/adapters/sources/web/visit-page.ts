// One request of a crawl, and what its answer means.
import { hash } from 'node:crypto';
import { describeUrl, isPermanentRedirect, resolveUrl, statusError } from '../source-client.js';
import type { ItemContent, SourceItem } from '../source.js';
import { compress, decompress } from './crawl-state.js';
import { isDocument } from './page-paths.js';
import { directivesOf } from './robots.js';
import type { SiteScope } from './site-scope.js';
import { contentOf, memoOf, noText, typeOf, type WebClient, type WebMemo } from './web-client.js';

interface PageMemo extends WebMemo {
  /** Compressed. A 304 has no body to find them in. */
  links: string;
  canonical?: string;
  /** A hash of its main heading. */
  heading: string;
}

export interface Found {
  type: 'found';
  links: string[];
  memo: PageMemo;
  version: string;
  content?: ItemContent;
  /** Of the content. */
  size: number;
}

export type Visit =
  | Found
  | { type: 'redirect'; target: string; isPermanent: boolean }
  /** It is missing, or not for us. */
  | { type: 'absent'; reason: string; links: string[] }
  | { type: 'empty'; reason: string; links: string[] };

/** Throws a `SourceError` if the answer leaves open whether the page exists. */
export async function visitPage(
  client: WebClient,
  scope: SiteScope,
  url: string,
  known?: SourceItem,
): Promise<Visit> {
  const remembered = known && memoOf<PageMemo>(known);
  const response = await client.get(url, remembered);
  const { status, location: target } = response;
  const type = typeOf(response);
  if (status !== 200 || !isDocument(url, type)) {
    response.discard();
    if (target) return { type: 'redirect', target, isPermanent: isPermanentRedirect(status) };
    if (status === 304 && remembered) {
      const links = await decompress<string[]>(remembered.links);
      return { type: 'found', links, memo: remembered, version: known.version, size: 0 };
    }
    const reason = `${describeUrl(url)} is not a page or a document.`;
    if (status === 200) return { type: 'absent', reason, links: [] };
    const error = statusError(url, status);
    if (error.code !== 'SOURCE_NOT_FOUND') throw error;
    return { type: 'absent', reason: error.message, links: [] };
  }

  const download = await client.download(response);
  const { page, version, bytes } = download;
  const base = resolveUrl(page?.base ?? '', url) ?? url;
  const refresh = page?.refresh && resolveUrl(page.refresh, base);
  if (refresh && refresh !== url) return { type: 'redirect', target: refresh, isPermanent: true };
  const { index, follow } = directivesOf(page?.robots, response.headers.get('x-robots-tag'));
  const links = page && follow && !scope.isSitemap ? await scope.resolveAll(page.links, base) : [];
  if (!index) return { type: 'absent', reason: `${describeUrl(url)} says noindex.`, links };
  if (page ? !bytes : bytes?.length === 0) {
    return { type: 'empty', reason: noText(url).message, links };
  }
  const memo = {
    ...download.memo,
    links: await compress(links),
    canonical: page?.canonical ? scope.resolve(page.canonical, base) : undefined,
    heading: hash('sha256', page?.heading || version).slice(0, 12),
  };
  return {
    type: 'found',
    links,
    memo,
    version,
    content: contentOf(download),
    size: bytes?.length ?? 0,
  };
}
