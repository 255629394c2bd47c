import { sumBy } from '../../../common/collections.js';
import { type Chunk, chunkText } from './chunker.js';
import { type ExtractedItem, type TextChunk, UnreadableFileError } from './extracted.js';
import type { Notation } from './tables/notation.js';

export interface SourceFile extends Notation {
  path: string;
  name: string;
  mimeType: string;
}

/**
 * What a reader returns once it has validated the whole file. The items may be generated lazily.
 */
export interface Extraction {
  items: Iterable<ExtractedItem>;
  total: number;
  warnings: string[];
}

export type Reader = (bytes: Buffer, file: SourceFile) => Extraction | Promise<Extraction>;

export function toTextChunk(chunk: Chunk, contentType: TextChunk['contentType']): TextChunk {
  return { kind: 'text', contentType, ...chunk };
}

export function textChunks(text: string, contentType: TextChunk['contentType']): TextChunk[] {
  const chunks = chunkText(text, { markdown: contentType === 'text/markdown' });
  return chunks.map((chunk) => toTextChunk(chunk, contentType));
}

export function extractionOf(items: ExtractedItem[], warnings: string[] = []): Extraction {
  return { items, total: items.length, warnings };
}

export function joinExtractions(extractions: Extraction[]): Extraction {
  function* items(): Generator<ExtractedItem> {
    for (const extraction of extractions) yield* extraction.items;
  }
  return {
    items: items(),
    total: sumBy(extractions, (extraction) => extraction.total),
    warnings: extractions.flatMap((extraction) => extraction.warnings),
  };
}

export function passwordError(): UnreadableFileError {
  return new UnreadableFileError(
    'The file is password-protected. Save a copy without the password and upload that.',
  );
}

/** "1 picture" or "2 pictures". */
export function countOf(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

const MAX_LISTED = 20;

/** "page 2" or "pages 2, 5, 7", cut short when there are many. */
export function listOf(noun: string, items: (string | number)[]): string {
  const more = items.length > MAX_LISTED ? ` and ${items.length - MAX_LISTED} more` : '';
  return `${noun}${items.length === 1 ? '' : 's'} ${items.slice(0, MAX_LISTED).join(', ')}${more}`;
}
