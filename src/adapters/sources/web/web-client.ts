// Polite requests, and what a web server's answer becomes.
import { createHash, hash } from 'node:crypto';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import pLimit from 'p-limit';
import { MINUTE, SECOND, sleep } from '../../../common/time.js';
import type { DefinitionOf } from '../../../contract/source-kinds.js';
import { retryAfter } from '../../http/retry-after.js';
import { tooLarge } from '../limits.js';
import { parserPool } from '../parser-pool.js';
import {
  assertOk,
  describeUrl,
  followRedirects,
  SourceClient,
  type SourceResponse,
} from '../source-client.js';
import { SourceError, type ItemContent, type SourceContext, type SourceItem } from '../source.js';
import type { WebApi } from './main.js';
import { HTML } from './page-paths.js';
import type { Page } from './parse-page.js';
import type { Sitemap } from './parse-sitemap.js';
import { MAX_PAGE_BYTES, MAX_SITEMAP_BYTES } from './web-limits.js';

const MAX_RETRIES = 3;
const MAX_WAIT = MINUTE;

const parse = parserPool<WebApi>({
  name: 'page',
  entry: new URL('main.js', import.meta.url),
  timeoutMs: 2 * MINUTE,
  reuseLimitMegabytes: 400,
});

/** What is remembered of a URL, in its item's memo. */
export interface WebMemo {
  url: string;
  type: string;
  etag?: string;
  modified?: string;
  /** A file that is too large to hold in memory. */
  isLarge?: boolean;
}

export interface Download {
  memo: WebMemo;
  version: string;
  page?: Page;
  /** Undefined for a large file, and for a page without text. */
  bytes?: Buffer;
}

/** The server has told us to stay away for longer than a run waits. */
export class BackOffError extends SourceError {}

export function memoOf<Memo extends WebMemo>({ memo }: SourceItem): Memo {
  return JSON.parse(memo!) as Memo;
}

export function typeOf({ headers }: SourceResponse): string {
  const type = (headers.get('content-type') ?? '').split(';')[0]!.trim().toLowerCase();
  return type === 'application/xhtml+xml' ? HTML : type.slice(0, 100);
}

export function contentOf({ memo, version, bytes }: Download): ItemContent | undefined {
  const origin = { url: memo.url };
  return bytes && { body: Readable.from(bytes), version, mimeType: memo.type, origin };
}

export function noText(url: string): SourceError {
  const message = `${describeUrl(url)} has no text. Pages that scripts fill are not read.`;
  return new SourceError('SOURCE_INVALID', message);
}

function describe(response: SourceResponse): WebMemo {
  const [etag, modified] = ['etag', 'last-modified'].map((name) =>
    response.headers.get(name)?.slice(0, 500),
  );
  return { url: response.url, type: typeOf(response), etag, modified };
}

export class WebClient {
  /** The least time between the starts of two requests. */
  intervalMs: number;
  readonly #client: SourceClient;
  readonly #turns = pLimit(1);
  #nextAt = 0;

  constructor(
    { settings, credentials }: DefinitionOf<'url' | 'site'>,
    private readonly context: SourceContext,
  ) {
    this.intervalMs = 'requestsPerSecond' in settings ? SECOND / settings.requestsPerSecond : 0;
    const { origin } = new URL(settings.url);
    this.#client = new SourceClient(context, {
      allowsHttp: !credentials,
      authorization: credentials && { origin, value: credentials.authorization },
    });
  }

  /** Follows no redirect. With what is known of the URL, the answer may be a 304. */
  get(url: string, known?: WebMemo): Promise<SourceResponse> {
    const { etag, modified } = known?.url === url ? known : ({} as Partial<WebMemo>);
    const headers = {
      accept: 'text/html, */*;q=0.8',
      'accept-encoding': 'gzip, br',
      ...(etag ? { 'if-none-match': etag } : modified && { 'if-modified-since': modified }),
    };
    return this.#turns(() => this.#send(url, headers));
  }

  follow(url: string): Promise<SourceResponse> {
    return followRedirects(url, (next) => this.get(next));
  }

  async sitemap(url: string): Promise<Sitemap> {
    const bytes = await buffer(assertOk(await this.follow(url)).stream(MAX_SITEMAP_BYTES));
    return parse(this.context, 'sitemap', bytes).catch((error: unknown) => {
      if (!(error instanceof SourceError)) throw error;
      throw new SourceError(error.code, `${describeUrl(url)}: ${error.message}`);
    });
  }

  /** Reads an answer far enough to know its version. A page's version is that of its article. */
  async download(response: SourceResponse): Promise<Download> {
    const memo = describe(assertOk(response));
    const charset = /charset="?([\w-]+)/i.exec(response.headers.get('content-type') ?? '')?.[1];
    if (memo.type === HTML) {
      const bytes = await buffer(response.stream(MAX_PAGE_BYTES));
      const { article, ...page } = await parse(this.context, 'page', { bytes, charset });
      return { memo, page, bytes: article, version: hash('sha256', article ?? '') };
    }
    const file = await this.#downloadFile(response, memo);
    // Once stored, a text has no header to say what its encoding is.
    if (file.bytes && charset && !/^utf-?8$/i.test(charset) && /^text\/(?!xml)/.test(memo.type)) {
      file.bytes = await parse(this.context, 'text', { bytes: file.bytes, charset });
    }
    return file;
  }

  /** The content of a listed item, from a new answer for its URL. */
  async read(item: SourceItem, response: SourceResponse): Promise<ItemContent> {
    const listed = memoOf(item);
    if (!listed.isLarge) {
      const content = contentOf(await this.download(response));
      if (content) return content;
      throw noText(listed.url);
    }
    const { etag, modified, type } = describe(assertOk(response));
    const isSame = etag === listed.etag && modified === listed.modified;
    return {
      body: response.stream(this.context.maxItemBytes),
      // A version that no listing gives makes the next run read it again.
      version: isSame ? item.version : 'changed',
      mimeType: type,
      origin: { url: listed.url },
    };
  }

  close(): Promise<void> {
    return this.#client.close();
  }

  async #downloadFile(response: SourceResponse, memo: WebMemo): Promise<Download> {
    const { maxItemBytes } = this.context;
    const size = Number(response.headers.get('content-length'));
    const body = response.stream(maxItemBytes);
    const large = { ...memo, isLarge: true };
    if (size > maxItemBytes || (size > MAX_PAGE_BYTES && (memo.etag || memo.modified))) {
      body.destroy();
      if (size > maxItemBytes) throw tooLarge(describeUrl(memo.url), maxItemBytes);
      return { memo: large, version: hash('sha256', `${size} ${memo.etag} ${memo.modified}`) };
    }
    const digest = createHash('sha256');
    let chunks: Buffer[] | undefined = [];
    let received = 0;
    for await (const chunk of body as AsyncIterable<Buffer>) {
      digest.update(chunk);
      if ((received += chunk.length) > MAX_PAGE_BYTES) chunks = undefined;
      chunks?.push(chunk);
    }
    const version = digest.digest('hex');
    return chunks ? { memo, version, bytes: Buffer.concat(chunks) } : { memo: large, version };
  }

  async #send(url: string, headers: Record<string, string>): Promise<SourceResponse> {
    for (let retries = 0; ; retries++) {
      await this.#awaitTurn(url);
      const response = await this.#client.send(url, { headers });
      const asked = retryAfter(response.headers);
      if (response.status !== 429 && !(response.status === 503 && asked)) return response;
      const wait = asked ?? SECOND * 2 ** retries;
      this.#nextAt = Math.max(this.#nextAt, Date.now() + wait);
      if (retries === MAX_RETRIES && wait <= MAX_WAIT) return response;
      response.discard();
    }
  }

  async #awaitTurn(url: string): Promise<void> {
    const wait = this.#nextAt - Date.now();
    if (wait > Math.max(MAX_WAIT, this.intervalMs)) {
      const message = `${new URL(url).host} asks us to wait for ${Math.ceil(wait / SECOND)} seconds.`;
      throw new BackOffError('SOURCE_UNAVAILABLE', message);
    }
    if (wait > 0) await sleep(wait, this.context.signal);
    this.context.signal.throwIfAborted();
    this.#nextAt = Date.now() + this.intervalMs;
  }
}
