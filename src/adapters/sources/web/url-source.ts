// One page or file.
import type { DefinitionOf } from '../../../contract/source-kinds.js';
import { endOnFault, pageOf } from '../listing.js';
import { resolveUrl } from '../source-client.js';
import type { ListedItem, ListingPage, Source, SourceContext, SourceItem } from '../source.js';
import { pathOf } from './page-paths.js';
import { contentOf, memoOf, noText, WebClient } from './web-client.js';

export function openUrl(source: DefinitionOf<'url'>, context: SourceContext): Source {
  const client = new WebClient(source, context);
  const url = resolveUrl(source.settings.url)!;
  const [address] = url.split('?') as [string];

  async function fetchItem(known?: SourceItem): Promise<ListedItem> {
    const response = await client.follow(url, known && memoOf(known));
    if (known && response.status === 304) {
      response.discard();
      return { path: known.path, version: known.version, memo: known.memo };
    }
    const download = await client.download(response);
    const { memo, version, page, bytes } = download;
    if (page && !bytes) throw noText(url);
    // Named and cited as it was given: a redirect may lead to an address that is signed or expires.
    const named = address.replace(/\/$/, '');
    const folder = new URL('.', named).pathname;
    const content = contentOf(download);
    return {
      path: pathOf(named, folder, memo.type),
      version,
      memo: JSON.stringify(memo),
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
