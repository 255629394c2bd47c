import { text } from 'node:stream/consumers';
import parseRobots from 'robots-parser';
import { MINUTE, SECOND } from '../../../common/time.js';
import { assertOk, ROBOT_NAME } from '../source-client.js';
import type { WebClient } from './web-client.js';
import { MAX_ROBOTS_BYTES } from './web-limits.js';

/**
 * Reads robots.txt, slows the client to its crawl delay, and returns whether a URL may be read. As
 * RFC 9309 has it, a site without the file allows everything, and one that fails allows nothing.
 */
export async function obeyRobots(
  client: WebClient,
  origin: string,
): Promise<(url: string) => boolean> {
  const address = `${origin}/robots.txt`;
  const response = await client.follow(address);
  if (response.status < 500 && response.status !== 429 && response.status !== 200) {
    response.discard();
    return () => true;
  }
  const rules = await text(assertOk(response).stream(MAX_ROBOTS_BYTES));
  // The package's types describe a default export that its code does not have.
  const robots = (parseRobots as unknown as typeof parseRobots.default)(address, rules);
  const delay = Math.min((robots.getCrawlDelay(ROBOT_NAME) ?? 0) * SECOND, MINUTE);
  client.intervalMs = Math.max(client.intervalMs, delay);
  return (url) => !robots.isDisallowed(url, ROBOT_NAME);
}

/** What a page's `robots` tags and its X-Robots-Tag header allow. */
export function directivesOf(
  tags = '',
  header: string | null,
): { index: boolean; follow: boolean } {
  // A header that opens with another crawler's name is not for us.
  const isForOthers = /^(?!stowage:|max-|unavailable_after)[\w-]+:/i.test(header ?? '');
  const words = `${tags},${isForOthers ? '' : header}`.toLowerCase().replace('stowage:', '');
  const says = (word: string): boolean =>
    words.split(',').some((part) => [word, 'none'].includes(part.trim()));
  return { index: !says('noindex'), follow: !says('nofollow') };
}
