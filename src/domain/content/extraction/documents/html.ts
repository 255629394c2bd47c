import { decodeText } from '../decode-text.js';
import type { Extraction, SourceFile } from '../extraction.js';
import { parseHtml } from '../markup.js';
import { chunkDocument } from '../model/chunk-document.js';
import { HtmlReader } from './html-blocks.js';

export async function readHtml(bytes: Buffer, file: SourceFile): Promise<Extraction> {
  const reader = new HtmlReader();
  const blocks = reader.read(parseHtml(await decodeText(bytes, file)));
  return chunkDocument({ sections: [{ blocks }], unread: reader.unread });
}
