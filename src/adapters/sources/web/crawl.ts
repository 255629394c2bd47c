// Visits a site's URLs one by one, and decides what each is: an item, a duplicate, gone or unknown.
import { tooMany } from '../limits.js';
import { incomplete, pageOf } from '../listing.js';
import { describeUrl, MAX_REDIRECTS } from '../source-client.js';
import { asSourceError, SourceError, type ListingPage, type SourceItem } from '../source.js';
import type { CrawlState, Outcome } from './crawl-state.js';
import { alternativePath, stemOf } from './page-paths.js';
import type { SiteScope } from './site-scope.js';
import { visitPage, type Found, type Visit } from './visit-page.js';
import { BackOffError, memoOf, type WebClient } from './web-client.js';
import { URLS_PER_PAGE } from './web-limits.js';

/** After this many failures in a row, the site is taken to be down. */
const MAX_FAILURES = 10;
const MIN_URLS = 1000;

interface CrawlOptions {
  client: WebClient;
  scope: SiteScope;
  isAllowed(url: string): boolean;
  maxPages: number;
  known: ReadonlyMap<string, SourceItem>;
}

/** Ends the whole crawl, where any other `SourceError` fails one URL. */
class CrawlEnd extends SourceError {}

export class Crawl {
  /** What has been found since the caller last replaced this. */
  page: ListingPage = pageOf();
  /** The size of the contents in `page`. */
  pageBytes = 0;
  firstProblem: string | undefined;
  readonly #queued: Set<string>;
  readonly #knownByUrl = new Map<string, SourceItem>();
  /** The paths that this crawl has given out. */
  readonly #paths = new Set<string>();
  /** What was listed, by the stem of its URL and its version. */
  readonly #contents = new Map<string, Outcome>();
  #failures = 0;

  constructor(
    private readonly options: CrawlOptions,
    readonly state: CrawlState,
  ) {
    this.#queued = new Set(state.queue);
    for (const item of options.known.values()) this.#knownByUrl.set(memoOf(item).url, item);
    for (const [url, outcome] of Object.entries(state.outcomes)) this.#note(url, outcome);
  }

  get hasItems(): boolean {
    return this.#paths.size > 0;
  }

  enqueue(urls: Iterable<string>): void {
    const limit = Math.max(MIN_URLS, this.options.maxPages * URLS_PER_PAGE);
    for (const url of urls) {
      if (this.#queued.has(url)) continue;
      if (this.#queued.size >= limit) {
        this.state.end ??= incomplete(tooMany('URLs', limit, 'Raise maxPages, or exclude some.'));
        return;
      }
      this.#queued.add(url);
      this.state.queue.push(url);
    }
  }

  /** Visits the next URL. False if there is none. Throws a `SourceError` that ends the crawl. */
  async step(): Promise<boolean> {
    const { state } = this;
    // The pages that only a failed one links to are asked for themselves.
    if (state.position === state.queue.length && state.hasGaps && !this.options.scope.isSitemap) {
      this.enqueue(this.#knownByUrl.keys());
    }
    const url = state.queue[state.position++];
    if (url) await this.#visit(url, 0);
    return url !== undefined;
  }

  async #visit(url: string, depth: number): Promise<Outcome> {
    const { outcomes } = this.state;
    if (outcomes[url]) return outcomes[url];
    outcomes[url] = 'open';
    let outcome: Outcome;
    try {
      outcome = await this.#examine(url, depth);
    } catch (error) {
      if (error instanceof CrawlEnd) throw error;
      outcome = this.#fail(url, asSourceError(error));
    }
    this.#note(url, outcome);
    return (outcomes[url] = outcome);
  }

  async #examine(url: string, depth: number): Promise<Outcome> {
    const { client, scope, isAllowed } = this.options;
    const known = this.#knownByUrl.get(url);
    if (!isAllowed(url)) return this.#skip(url, `robots.txt disallows ${describeUrl(url)}.`);
    const visit = await visitPage(client, scope, url, known);
    this.#failures = 0;
    if (visit.type === 'redirect') return this.#followRedirect(url, visit, depth);
    this.enqueue(visit.links);
    if (visit.type === 'found') return this.#accept(url, visit, depth);
    // A page that had text is more likely in the middle of a deployment than meant to be blank.
    if (visit.type === 'empty' && known) throw new SourceError('SOURCE_INVALID', visit.reason);
    if (known) this.state.hasGaps = true;
    return this.#skip(url, visit.reason);
  }

  async #followRedirect(
    url: string,
    { target, isPermanent }: Extract<Visit, { type: 'redirect' }>,
    depth: number,
  ): Promise<Outcome> {
    const next = this.options.scope.resolve(target, url);
    const fault = `${describeUrl(url)} redirects to ${describeUrl(target)}`;
    const outcome = next && depth < MAX_REDIRECTS ? await this.#visit(next, depth + 1) : 'absent';
    if (outcome === 'open' || outcome === 'failed' || (next && depth >= MAX_REDIRECTS)) {
      throw new SourceError('SOURCE_INVALID', `${fault}, which cannot be read.`);
    }
    // A sign-in or maintenance page must not take the place of what was read before.
    const known = this.#knownByUrl.get(url);
    if (known && !isPermanent && !this.#paths.has(known.path)) {
      throw new SourceError('SOURCE_UNAVAILABLE', `${fault} for the moment.`);
    }
    return next ? outcome : this.#skip(url, `${fault}, which is outside the source.`);
  }

  async #accept(url: string, found: Found, depth: number): Promise<Outcome> {
    const { scope, maxPages } = this.options;
    const { memo, version, content } = found;
    // The page that a crawl starts from may lie outside its prefix.
    const usual = scope.pathOf(url, memo.type);
    if (!scope.contains(url) || !scope.isWanted(usual)) return 'absent';
    const original = await this.#originalOf(url, found, depth);
    if (original) return original;
    if (this.#paths.size >= maxPages) {
      const limit = tooMany('pages', maxPages, 'Raise maxPages, or exclude some.');
      throw new CrawlEnd(limit.code, limit.message);
    }
    const path = this.#isTaken(usual, url, version) ? alternativePath(usual, url) : usual;
    this.page.items.push({ path, version, memo: JSON.stringify(memo), content });
    this.pageBytes += found.size;
    return { path, version, heading: memo.heading };
  }

  /** The listed page of which this one is a duplicate. */
  async #originalOf(
    url: string,
    { memo, version }: Found,
    depth: number,
  ): Promise<Outcome | undefined> {
    const { canonical, heading } = memo;
    if (canonical && canonical !== url && depth < MAX_REDIRECTS) {
      // A canonical URL that redirects back here is no loop.
      this.state.outcomes[url] = 'absent';
      const other = await this.#visit(canonical, depth + 1);
      // Some sites name their home page as the canonical URL of every page.
      const isHome = stemOf(canonical) === stemOf(this.options.scope.prefix);
      const isSame =
        typeof other === 'object' &&
        (other.version === version || (other.heading === heading && !isHome));
      if (isSame) return other;
    }
    return this.#contents.get(`${stemOf(url)} ${version}`);
  }

  /** Whether another URL has the path, or had it and may still turn up. */
  #isTaken(path: string, url: string, version: string): boolean {
    const known = this.options.known.get(path);
    const owner = known && known.version !== version ? memoOf(known).url : url;
    const outcome = this.state.outcomes[owner];
    return this.#paths.has(path) || (owner !== url && (!outcome || outcome === 'failed'));
  }

  #note(url: string, outcome: Outcome): void {
    if (typeof outcome !== 'object') return;
    this.#paths.add(outcome.path);
    this.#contents.set(`${stemOf(url)} ${outcome.version}`, outcome);
  }

  #skip(url: string, reason: string): Outcome {
    this.firstProblem ??= reason;
    this.page.skipped.push({ path: url, reason });
    return 'absent';
  }

  #fail(url: string, error: SourceError): Outcome {
    const { code, message } = error;
    const isDown = code === 'SOURCE_UNAVAILABLE' && ++this.#failures >= MAX_FAILURES;
    if (isDown || error instanceof BackOffError || url === this.options.scope.start)
      throw new CrawlEnd(code, message);
    const known = this.#knownByUrl.get(url);
    // A link that has always been refused hides no page that was read before.
    if (known || code !== 'SOURCE_REFUSED') this.state.hasGaps = true;
    this.firstProblem ??= message;
    this.page.failed.push({ path: known?.path ?? url, reason: message });
    return 'failed';
  }
}
