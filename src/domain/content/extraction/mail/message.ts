// What EML and MSG files have in common.
import { normalizeText } from '../decode-text.js';
import { HtmlReader } from '../documents/html-blocks.js';
import type { Extraction, InnerFile } from '../extraction.js';
import { parseHtml } from '../markup.js';
import { chunkDocument } from '../model/chunk-document.js';
import { type Block, paragraph } from '../model/document.js';
import { render } from '../model/render.js';

export interface Message {
  subject?: string;
  /** The other headers that are shown, by name. */
  headers: Record<string, string | undefined>;
  text?: string;
  /** The HTML of the body, or a body that was read from another format. */
  rich?: string | Block[];
  attachments: InnerFile[];
  unread?: string[];
  warnings?: string[];
}

/** Past this share of words that the other body lacks, the plain one is read too. */
const MAX_MISSING_SHARE = 0.1;

export function describeAddress(name: string | undefined, address: string | undefined): string {
  return name && address && name !== address ? `${name} <${address}>` : name || address || '';
}

function wordsOf(text: string): string[] {
  return (
    text
      .replace(/\b(?:https?|cid|mailto):\S+/g, '')
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? []
  );
}

/** Either body may be a stub, such as "Open this message in a browser". */
function saysMore(text: string, blocks: Block[]): boolean {
  const known = new Set(wordsOf(render(blocks).text));
  const words = wordsOf(text);
  return (
    known.size === 0 ||
    words.filter((word) => !known.has(word)).length > words.length * MAX_MISSING_SHARE
  );
}

export function chunkMessage(message: Message): Extraction {
  const { subject, headers, rich = [], attachments, unread = [], warnings } = message;
  const lines = Object.entries({
    Subject: subject,
    ...headers,
    Attachments: attachments.map(({ name }) => name).join(', '),
  }).flatMap(([name, value]) => (value ? `${name}: ${value.replace(/\s+/g, ' ')}` : []));
  const reader = new HtmlReader();
  const body = typeof rich === 'string' ? reader.read(parseHtml(rich)) : rich;
  const text = normalizeText(message.text ?? '')
    .replace(/^\s*\n/, '')
    .trimEnd();
  const plain: Block[] = text && saysMore(text, body) ? [{ kind: 'verbatim', text }] : [];
  const label = plain[0] && render(body).text ? [paragraph('Plain-text version:')] : [];
  const blocks = [paragraph(lines.join('\n')), ...body, ...label, ...plain];
  const document = {
    sections: [{ blocks, title: subject?.replace(/\s+/g, ' ').normalize() }],
    unread: [...unread, ...reader.unread],
    warnings,
    isPlainText: body.length === 0,
  };
  return { ...chunkDocument(document), innerFiles: attachments };
}
