import { decodeText } from '../decode-text.js';
import type { Extraction, SourceFile } from '../extraction.js';
import { extensionOf, TEXT_TYPES } from '../mime-types.js';
import { chunkDocument } from '../model/chunk-document.js';
import type { Block } from '../model/document.js';
import { markdownBlock } from './markdown.js';
import { isSourceCode, outlineCode } from './source-code.js';
import { subtitleBlocks } from './subtitles.js';

function plainBlocks(text: string, extension: string): Block[] {
  const cues = extension === 'srt' || extension === 'vtt' ? subtitleBlocks(text) : [];
  if (cues.length > 0) return cues;
  const headings = isSourceCode(extension) ? outlineCode(text) : [];
  return [{ kind: 'verbatim', text, headings, startLine: 1 }];
}

export async function readText(bytes: Buffer, file: SourceFile): Promise<Extraction> {
  const text = await decodeText(bytes);
  const isPlainText = file.mimeType !== TEXT_TYPES.md;
  const unread: string[] = [];
  const blocks = isPlainText
    ? plainBlocks(text, extensionOf(file.name))
    : [{ ...markdownBlock(text, unread), startLine: 1 }];
  return chunkDocument({ sections: [{ blocks }], unread, isPlainText });
}
