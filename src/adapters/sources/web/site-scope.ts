// Which URLs belong to a site.
import type { DefinitionOf } from '../../../contract/source-kinds.js';
import { pathFilter } from '../listing.js';
import { resolveUrl } from '../source-client.js';
import { isAsset, likelyType, pathOf } from './page-paths.js';

const MAX_URL_LENGTH = 2048;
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
  /** The links that are worth a request, each once, without fragments or tracking parameters. */
  select(links: string[], base: string): string[];
}

/** A last segment without an extension is taken for a folder, as in `/docs` and `/v2.1`. */
function folderOf(url: string): URL {
  const { pathname } = new URL(url);
  return new URL(/\/$|\.[a-z]\w*$/i.test(pathname) ? '.' : `./${pathname.split('/').at(-1)}/`, url);
}

export function scopeOf(settings: DefinitionOf<'site'>['settings']): SiteScope {
  const start = resolveUrl(settings.url)!;
  const isSitemap = /\.(?:xml|gz|txt)$|\/sitemap$/i.test(new URL(start).pathname);
  const defaultPrefix = isSitemap ? new URL('/', start) : folderOf(start);
  const { href: prefix, pathname: folder } = settings.under
    ? new URL(settings.under.replace(/\/?$/, '/'))
    : defaultPrefix;
  const isIncluded = pathFilter(settings);
  const isNotExcluded = pathFilter({ exclude: settings.exclude });
  const contains = (url: string): boolean => `${url.split('?')[0]}/`.startsWith(prefix);

  function normalize(link: string, base: string): string[] {
    const [address = '', ...query] = resolveUrl(link, base)?.split('?') ?? [];
    const kept = query
      .join('?')
      .split('&')
      .filter((pair) => pair && !TRACKING.test(pair));
    const url = kept.length > 0 ? `${address}?${kept.join('&')}` : address;
    return contains(url) && url.length <= MAX_URL_LENGTH ? [url] : [];
  }

  // Pages that are not included may link to those that are, unless a sitemap lists them all.
  const isVisited = isSitemap ? isIncluded : isNotExcluded;
  return {
    start,
    isSitemap,
    prefix,
    contains,
    pathOf: (url, type) => pathOf(url, folder, type),
    isWanted: isIncluded,
    select: (links, base) =>
      [...new Set(links.flatMap((link) => normalize(link, base)))].filter(
        (url) => !isAsset(url) && isVisited(pathOf(url, folder, likelyType(url))),
      ),
  };
}
