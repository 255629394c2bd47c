// How far a crawl has come. It is the listing's cursor, so that another machine can go on.
import { promisify } from 'node:util';
import { deflateRaw, inflateRaw } from 'node:zlib';
import type { ListingEnd } from '../source.js';

/** What became of a URL. A redirect or a duplicate has the outcome of its target. */
export type Outcome =
  | { path: string; version: string; heading: string }
  | 'absent'
  | 'failed'
  /** Its visit is under way, so meeting it again is a loop. */
  | 'open';

export interface CrawlState {
  /** All URLs in the order in which they were found, visited or not. */
  queue: string[];
  position: number;
  outcomes: Record<string, Outcome>;
  /** Whether a page's links could not be read, so that pages may exist that were not found. */
  hasGaps: boolean;
  /** Set once it is clear that the listing cannot be complete. */
  end?: ListingEnd;
}

export async function compress(value: unknown): Promise<string> {
  return (await promisify(deflateRaw)(JSON.stringify(value))).toString('base64');
}

export async function decompress<Value>(text: string): Promise<Value> {
  return JSON.parse(String(await promisify(inflateRaw)(Buffer.from(text, 'base64')))) as Value;
}
