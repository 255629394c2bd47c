import { decodeText } from '../decode-text.js';
import type { Extraction, SourceFile } from '../extraction.js';
import { TEXT_TYPES } from '../mime-types.js';
import { chunkDocument } from '../model/chunk-document.js';

export async function readText(bytes: Buffer, file: SourceFile): Promise<Extraction> {
  const text = await decodeText(bytes);
  const isMarkdown = file.mimeType === TEXT_TYPES.md;
  return chunkDocument({
    sections: [{ blocks: [{ kind: 'verbatim', text, isMarkdown, startLine: 1 }] }],
    isPlainText: !isMarkdown,
  });
}
