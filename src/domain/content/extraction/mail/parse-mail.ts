import { TextDecoder } from '@exodus/bytes/encoding.js';
import PostalMime, { type Attachment as ParsedAttachment, type Email } from 'postal-mime';

// The parser decodes with the global TextDecoder, and that of some Node versions reads
// Windows-1252 as Latin-1, which loses "€" and curly quotes. Only a reader's process loads this.
Object.assign(globalThis, { TextDecoder });

export interface Attachment extends ParsedAttachment {
  charset?: string;
}

/** The parser's internals that know an attachment's charset, which its results leave out. */
interface Collector {
  attachments: Attachment[];
  collectAttachment(node: MimeNode, ...rest: unknown[]): void;
}

interface MimeNode {
  contentType: { parsed: { params: { charset?: string } } };
}

export function parseMail(bytes: Buffer): Promise<Email> {
  const parser = new PostalMime({ forceRfc822Attachments: true });
  const collector = parser as unknown as Collector;
  const collect = collector.collectAttachment.bind(collector);
  collector.collectAttachment = (node, ...rest) => {
    collect(node, ...rest);
    const attachment = collector.attachments.at(-1)!;
    // The parser has turned a calendar into UTF-8 already.
    if (attachment.content === rest[0]) attachment.charset = node.contentType.parsed.params.charset;
  };
  return parser.parse(bytes);
}
