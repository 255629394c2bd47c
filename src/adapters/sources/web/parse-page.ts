import { isAscii, isUtf8 } from 'node:buffer';
import { decodeBuffer } from 'encoding-sniffer';
import { parseHTML } from 'linkedom';
import { extractArticle } from './article.js';
import type { PageDocument } from './dom.js';

export interface Fetched {
  bytes: Buffer;
  /** From the Content-Type header. */
  charset?: string;
}

export interface Page {
  /** The article, as a page of its own in UTF-8. Undefined if it has no text. */
  article?: Buffer;
  heading: string;
  /** Links are as written, and relative to this. */
  base?: string;
  links: string[];
  canonical?: string;
  /** Where it sends a browser at once. */
  refresh?: string;
  /** What its `robots` tags say. */
  robots: string;
}

/** Servers often declare their default for a file in UTF-8, which no other encoding resembles. */
export function decodeDeclared({ bytes, charset }: Fetched): string {
  if (isUtf8(bytes) && !isAscii(bytes)) return new TextDecoder().decode(bytes);
  return decodeBuffer(bytes, { transportLayerEncodingLabel: charset });
}

export function parsePage(fetched: Fetched): Page {
  const document = parseDocument(decodeDeclared(fetched));
  const values = (selector: string, name: string): string[] =>
    [...document.querySelectorAll(selector)].map((element) => element.getAttribute(name) ?? '');
  const [refresh = ''] = values('meta[http-equiv=refresh i]:not(noscript *)', 'content');
  const page = {
    base: values('base[href]', 'href')[0],
    links: [
      ...values(':is(a, area)[href]:not([rel~=nofollow i])', 'href'),
      ...values(':is(frame, iframe)[src]', 'src'),
    ],
    canonical: values('link[rel~=canonical i]', 'href')[0],
    refresh: /^\s*0\s*[;,]\s*url\s*=\s*['"]?([^'"]+)/i.exec(refresh)?.[1],
    robots: values('meta:is([name=robots i], [name=stowage i])', 'content').join(),
  };
  const { html, heading } = extractArticle(document);
  return { ...page, heading, article: html ? Buffer.from(html) : undefined };
}

/** The parser adds no missing `html` or `body`, and keeps what follows their ends outside them. */
function parseDocument(html: string): PageDocument {
  const inner = html.replace(/<!doctype[^<>]*>|<\/?(?:html|head|body)(?:\s[^<>]*)?>/gi, '');
  return parseHTML(`<html><head></head><body>${inner}</body></html>`).document;
}
