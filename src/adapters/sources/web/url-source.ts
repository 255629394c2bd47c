// One page or file.
import type { DefinitionOf } from '../../../contract/source-kinds.js';
import { endOnFault, pageOf } from '../listing.js';
import { describeUrl, followRedirects, isPermanentRedirect, resolveUrl } from '../source-client.js';
import {
  SourceError,
  type ListedItem,
  type ListingPage,
  type Source,
  type SourceContext,
  type SourceItem,
} from '../source.js';
import { pathOf } from './page-paths.js';
import { contentOf, memoOf, noText, WebClient, type WebMemo } from './web-client.js';

interface UrlMemo extends WebMemo {
  /** The source's URL at the time. */
  given: string;
  /** A temporary redirect led from there. */
  isRedirected: boolean;
}

export function openUrl(source: DefinitionOf<'url'>, context: SourceContext): Source {
  const client = new WebClient(source, context);
  const url = resolveUrl(source.settings.url)!;
  const [address] = url.split('?') as [string];

  async function fetchItem(known?: SourceItem): Promise<ListedItem> {
    const before = known && memoOf<UrlMemo>(known);
    let isRedirected = false;
    const response = await followRedirects(url, async (next) => {
      const answer = await client.get(next, before);
      isRedirected ||= Boolean(answer.location) && !isPermanentRedirect(answer.status);
      return answer;
    });
    if (known && response.status === 304) {
      response.discard();
      return { path: known.path, version: known.version, memo: known.memo };
    }
    const download = await client.download(response);
    const { memo, version, page, bytes } = download;
    if (page && !bytes) throw noText(url);
    // A sign-in or maintenance page must not take the place of what was read before.
    const isDetour = before?.given === url && (!before.isRedirected || before.type !== memo.type);
    if (page && isRedirected && isDetour && memo.url !== before.url) {
      const fault = `${describeUrl(url)} redirects to ${describeUrl(memo.url)} for the moment.`;
      throw new SourceError('SOURCE_UNAVAILABLE', fault);
    }
    // Named and cited as it was given: a redirect may lead to an address that is signed or expires.
    const named = address.replace(/\/$/, '');
    const folder = new URL('.', named).pathname;
    const content = contentOf(download);
    return {
      path: pathOf(named, folder, memo.type),
      version,
      memo: JSON.stringify({ ...memo, given: url, isRedirected } satisfies UrlMemo),
      content: content && { ...content, origin: { url } },
    };
  }

  async function* list(known?: SourceItem): AsyncGenerator<ListingPage> {
    yield pageOf({ items: [await fetchItem(known)], end: { outcome: 'complete' } });
  }

  return {
    list: (request) => endOnFault(list([...(request?.known?.values() ?? [])].at(-1))),
    read: async (item) => ({
      ...(await client.read(item, await client.follow(url))),
      origin: { url },
    }),
    close: () => client.close(),
  };
}
