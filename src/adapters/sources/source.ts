// What every kind of source implements. A kind keeps nothing between calls that it cannot fetch
// again, so a listing and its reads may run on different machines.
import type { Readable } from 'node:stream';
import type { Outbound } from '../outbound/destination.js';

export interface SourceItem {
  /** Relative, with `/`, and unique in the listing. */
  path: string;
  /** Opaque. It differs whenever the content does. */
  version: string;
  /** Opaque notes of the kind, such as a page's URL and validators. Store it with the version. */
  memo?: string;
}

interface ItemProblem {
  /** For a web page that has none, its URL. */
  path: string;
  /** For the source's admins. */
  reason: string;
}

export interface ListRequest {
  /** What earlier listings with the same settings gave, by path. It allows conditional requests. */
  known?: ReadonlyMap<string, SourceItem>;
  /** Of the last complete listing with the same settings. */
  revision?: string;
  /** Of the last page that was stored, to resume an interrupted listing. */
  cursor?: string;
}

export type ListingEnd =
  /** Whatever was neither listed nor failed is gone. */
  | { outcome: 'complete'; revision?: string }
  /** The source is still at the given revision, and nothing was listed. */
  | { outcome: 'unchanged' }
  /** Nothing may be deleted. */
  | { outcome: 'incomplete'; code: SourceErrorCode; reason: string };

export interface ListedItem extends SourceItem {
  /** Present if the listing had to fetch the item anyway. Using it saves a `read`. */
  content?: ItemContent;
}

export interface ListingPage {
  items: ListedItem[];
  /** These may exist, but could not be examined. Keep what is stored at and under them. */
  failed: ItemProblem[];
  /** These exist, but are not content: links, submodules and the like. They count as absent. */
  skipped: ItemProblem[];
  /** Resumes after this page. Without one, an interrupted listing starts again. */
  cursor?: string;
  /** On the last page, and only there. */
  end?: ListingEnd;
}

export interface ItemContent {
  /** Fails with a `SourceError` if it is cut short or too large. Consume or destroy it. */
  body: Readable;
  /** Of these bytes, which are newer than the listing's if the item has changed since. */
  version: string;
  mimeType?: string;
  /** What to cite. */
  origin: { url?: string; commit?: string };
}

export interface Source {
  /** A fault of the source does not throw: it ends the listing as incomplete. */
  list(request?: ListRequest): AsyncIterable<ListingPage>;
  /** Says which items are about to be read, for a kind that can fetch many at once. */
  prefetch?(items: SourceItem[]): Promise<void>;
  /** Throws a `SourceError`. */
  read(item: SourceItem): Promise<ItemContent>;
  close(): Promise<void>;
}

export interface SourceContext {
  outbound: Outbound;
  /** The folders that the operator has granted to the container. */
  roots: string[];
  maxItemBytes: number;
  /** Containers take turns at threads and child processes. */
  containerId: string;
  /** Stops all requests. Calls then throw its reason. */
  signal: AbortSignal;
  /** How long a server may stay silent. Default: 30 seconds. */
  timeoutMs?: number;
}

export type SourceErrorCode =
  /** Down, slow or overloaded. A later try may succeed. */
  | 'SOURCE_UNAVAILABLE'
  /** It refused the credentials, or its robots.txt refuses us. */
  | 'SOURCE_REFUSED'
  /** The address policy or the granted roots do not allow it. */
  | 'SOURCE_BLOCKED'
  | 'SOURCE_NOT_FOUND'
  /** Its answer is not what the kind reads. */
  | 'SOURCE_INVALID'
  /** Too many items, or too large a one. */
  | 'SOURCE_LIMIT';

/** Its message is for the source's admins, and holds no credential. Its cause is for the log. */
export class SourceError extends Error {
  constructor(
    readonly code: SourceErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

export function blockedError(url: string, cause: Error): SourceError {
  return new SourceError('SOURCE_BLOCKED', `${url} is not allowed: ${cause.message}.`);
}

/** A `catch` handler that returns a fault of the source, and throws anything else. */
export function asSourceError(error: unknown): SourceError {
  if (error instanceof SourceError) return error;
  throw error;
}
