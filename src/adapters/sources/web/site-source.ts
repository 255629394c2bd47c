// The pages that a sitemap lists, or that links lead to under a prefix.
import { SECOND } from '../../../common/time.js';
import type { DefinitionOf } from '../../../contract/source-kinds.js';
import { tooMany } from '../limits.js';
import { endOnFault, incomplete, pageOf } from '../listing.js';
import { describeUrl, resolveUrl } from '../source-client.js';
import {
  asSourceError,
  SourceError,
  type ListingEnd,
  type ListingPage,
  type ListRequest,
  type Source,
  type SourceContext,
} from '../source.js';
import { compress, decompress, type CrawlState } from './crawl-state.js';
import { Crawl } from './crawl.js';
import { obeyRobots } from './robots.js';
import { scopeOf, type SiteScope } from './site-scope.js';
import { memoOf, WebClient } from './web-client.js';
import { MAX_PAGE_BYTES, MAX_SITEMAPS } from './web-limits.js';

/** A page of the listing ends with whichever comes first, so that a kill loses little. */
const ITEMS_PER_PAGE = 50;
const TIME_PER_PAGE = 30 * SECOND;

/** Queues the pages of a sitemap and of those that it names. One that fails spares the others. */
async function readSitemaps(client: WebClient, scope: SiteScope, crawl: Crawl): Promise<void> {
  const sitemaps = new Set([scope.start]);
  let fault: SourceError | undefined;
  for (const url of sitemaps) {
    const sitemap = await client.sitemap(url).catch(asSourceError);
    if (sitemap instanceof SourceError) fault ??= sitemap;
    else if (!sitemap.isIndex) crawl.enqueue(await scope.resolveAll(sitemap.urls, url));
    else for (const link of sitemap.urls) sitemaps.add(resolveUrl(link, url) ?? url);
    if (sitemaps.size > MAX_SITEMAPS) throw tooMany('sitemaps', MAX_SITEMAPS, 'Name one of them.');
    if (crawl.state.end) break;
  }
  if (fault) crawl.state.end ??= incomplete(fault);
}

/** A crawl that finds nothing points at the settings or at the site, and must not empty the prefix. */
function endOf({ state, hasItems, firstProblem }: Crawl, scope: SiteScope): ListingEnd {
  if (state.end) return state.end;
  if (hasItems) return { outcome: 'complete' };
  const reason = `No page was found under ${describeUrl(scope.prefix)}. ${firstProblem ?? ''}`;
  return { outcome: 'incomplete', code: 'SOURCE_NOT_FOUND', reason: reason.trim() };
}

export function openSite(source: DefinitionOf<'site'>, context: SourceContext): Source {
  const client = new WebClient(source, context);
  const scope = scopeOf(source.settings, context.containerId);
  const { origin } = new URL(scope.prefix);
  let robots: ReturnType<typeof obeyRobots> | undefined;

  async function* list({ known = new Map(), cursor }: ListRequest): AsyncGenerator<ListingPage> {
    const isAllowed = await (robots = obeyRobots(client, origin));
    const state: CrawlState = cursor
      ? await decompress(cursor)
      : { queue: [], position: 0, outcomes: {}, hasGaps: false };
    const { maxPages } = source.settings;
    const crawl = new Crawl({ client, scope, isAllowed, maxPages, known }, state);
    if (!scope.isSitemap) crawl.enqueue([scope.start]);
    else if (!cursor) await readSitemaps(client, scope, crawl);
    let dueAt = Date.now() + TIME_PER_PAGE;
    try {
      while (await crawl.step()) {
        const isFull =
          crawl.page.items.length >= ITEMS_PER_PAGE || crawl.pageBytes > MAX_PAGE_BYTES;
        if (!isFull && Date.now() < dueAt) continue;
        yield { ...crawl.page, cursor: await compress(state) };
        [crawl.page, crawl.pageBytes, dueAt] = [pageOf(), 0, Date.now() + TIME_PER_PAGE];
      }
    } catch (error) {
      state.end = incomplete(asSourceError(error));
    }
    yield { ...crawl.page, end: endOf(crawl, scope) };
  }

  return {
    list: (request = {}) => endOnFault(list(request)),
    async read(item) {
      // The listing has checked the URL, but the crawl delay holds here too.
      await (robots ??= obeyRobots(client, origin));
      return client.read(item, await client.get(memoOf(item).url));
    },
    close: () => client.close(),
  };
}
