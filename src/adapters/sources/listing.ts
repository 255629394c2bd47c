// What the kinds' listings share.
import ignore from 'ignore';
import { toBatches } from '../../common/collections.js';
import { MAX_ITEMS, tooMany } from './limits.js';
import { asSourceError, type ListingEnd, type ListingPage, type SourceError } from './source.js';

const PAGE_SIZE = 1000;

export function pageOf(page: Partial<ListingPage> = {}): ListingPage {
  return { items: [], failed: [], skipped: [], ...page };
}

export function incomplete({ code, message }: SourceError): ListingEnd {
  return { outcome: 'incomplete', code, reason: message };
}

/** Cuts a listing that is known all at once into pages. */
export function* inPages({ items, ...rest }: ListingPage): Generator<ListingPage> {
  for (const batch of toBatches(items, PAGE_SIZE)) yield pageOf({ items: batch });
  yield pageOf(rest);
}

/** Ends a listing as incomplete when the source fails, or has too many items. */
export async function* endOnFault(pages: AsyncIterable<ListingPage>): AsyncGenerator<ListingPage> {
  let count = 0;
  try {
    for await (const page of pages) {
      count += page.items.length;
      if (count > MAX_ITEMS) throw tooMany('files', MAX_ITEMS, 'Narrow the source.');
      yield page;
    }
  } catch (error) {
    yield pageOf({ end: incomplete(asSourceError(error)) });
  }
}

/** Whether a path is read: it is not hidden, and it passes the source's patterns. */
export function pathFilter({
  include = [],
  exclude = [],
}: {
  include?: string[];
  exclude?: string[];
}): (path: string) => boolean {
  const [included, excluded] = [include, exclude].map((patterns) =>
    ignore({ ignorecase: false, allowRelativePaths: true }).add(patterns),
  );
  return (path) =>
    !/(?:^|\/)\./.test(path) &&
    !excluded!.ignores(path) &&
    (include.length === 0 || included!.ignores(path));
}

/** Names that differ only in how their accents are encoded would share a path. The first keeps it. */
export function uniquePaths(): (name: string) => string | undefined {
  const taken = new Set<string>();
  return (name) => {
    const path = name.normalize();
    return taken.size < taken.add(path).size ? path : undefined;
  };
}

export const NAME_COLLIDES = 'Another name differs only in how its accents are encoded.';
