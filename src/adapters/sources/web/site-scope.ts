// Which URLs belong to a site.
import { inTimeSlices } from '../../../common/event-loop.js';
import type { DefinitionOf } from '../../../contract/source-kinds.js';
import { pathFilter } from '../listing.js';
import { resolveUrl } from '../source-client.js';
import { isAsset, likelyType, pathOf } from './page-paths.js';

const MAX_URL_LENGTH = 2048;
const LINKS_PER_SLICE = 200;
const TRACKING = /^(?:utm_\w+|gclid|fbclid)=/;

export interface SiteScope {
  start: string;
  isSitemap: boolean;
  /** A URL that ends in `/`. */
  prefix: string;
  contains(url: string): boolean;
  pathOf(url: string, type: string): string;
  /** Whether the source's patterns keep a path. */
  isWanted(path: string): boolean;
  /** A link's URL without its fragment and tracking parameters, if it is worth a request. */
  resolve(link: string, base: string): string | undefined;
  /** The same for many links, which gives each URL once. */
  resolveAll(links: string[], base: string): Promise<string[]>;
}

/** A last segment without an extension is taken for a folder, as in `/docs` and `/v2.1`. */
function folderOf(url: string): URL {
  const { pathname } = new URL(url);
  return new URL(/\/$|\.[a-z]\w*$/i.test(pathname) ? '.' : `./${pathname.split('/').at(-1)}/`, url);
}

export function scopeOf(
  settings: DefinitionOf<'site'>['settings'],
  containerId: string,
): SiteScope {
  const start = resolveUrl(settings.url)!;
  const isSitemap = /\.(?:xml|gz|txt)$|\/sitemap$/i.test(new URL(start).pathname);
  const defaultPrefix = isSitemap ? new URL('/', start) : folderOf(start);
  const { href: prefix, pathname: folder } = settings.under
    ? new URL(settings.under.replace(/\/?$/, '/'))
    : defaultPrefix;
  const isIncluded = pathFilter(settings);
  // Pages that are not included may link to those that are, unless a sitemap lists them all.
  const isVisited = isSitemap ? isIncluded : pathFilter({ exclude: settings.exclude });
  const contains = (url: string): boolean => `${url.split('?')[0]}/`.startsWith(prefix);

  function resolve(link: string, base: string): string | undefined {
    const [address = '', ...query] = resolveUrl(link, base)?.split('?') ?? [];
    const kept = query
      .join('?')
      .split('&')
      .filter((pair) => pair && !TRACKING.test(pair));
    const url = kept.length > 0 ? `${address}?${kept.join('&')}` : address;
    if (!contains(url) || url.length > MAX_URL_LENGTH || isAsset(url)) return undefined;
    return isVisited(pathOf(url, folder, likelyType(url))) ? url : undefined;
  }

  async function resolveAll(links: string[], base: string): Promise<string[]> {
    const slices = { budget: LINKS_PER_SLICE, sizeOf: () => 1 };
    const urls = await inTimeSlices(containerId, links, slices, (batch) =>
      batch.flatMap((link) => resolve(link, base) ?? []),
    );
    return [...new Set(urls)];
  }

  return {
    start,
    isSitemap,
    prefix,
    contains,
    pathOf: (url, type) => pathOf(url, folder, type),
    isWanted: isIncluded,
    resolve,
    resolveAll,
  };
}
