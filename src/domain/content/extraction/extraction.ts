import { sumBy } from '../../../common/collections.js';
import type { TableOptions } from '../../../contract/tools/table-options.js';
import { type Chunk, chunkText } from './chunker.js';
import { type ExtractedItem, type TextChunk, UnreadableFileError } from './extracted.js';
import type { Recognition, RecognitionOptions } from './recognized.js';

export interface SourceFile extends TableOptions, RecognitionOptions {
  /** Absent if its bytes are sent to the reader. */
  path?: string;
  name: string;
  mimeType: string;
  /** It is inside the uploaded file, which `path` names. */
  isInner?: boolean;
  /** The chunks of prose of the version that it replaces. Text that has not changed is cut alike. */
  earlierChunks?: string[];
}

/** An attachment, a message of a mailbox or a member of an archive. */
export interface InnerFile {
  name: string;
  statedType?: string;
  charset?: string;
  /** It is all that the outer file holds, so it is cited as that file. */
  isWhole?: boolean;
  read: () => Promise<Buffer>;
}

/**
 * What a reader returns once it has validated the whole file. The items may be generated lazily.
 */
export interface Extraction {
  items: Iterable<ExtractedItem>;
  total: number;
  warnings: string[];
  /** Each is read in turn by the reader of its type. They do not count in `total`. */
  innerFiles?: InnerFile[];
}

/** The same, with items that are decoded asynchronously, a page of them at a time. */
export interface StreamedExtraction extends Omit<Extraction, 'items'> {
  pages: AsyncIterable<Iterable<ExtractedItem>>;
}

export type Reader = (
  bytes: Buffer,
  file: SourceFile,
  recognition: Recognition,
) => Extraction | Promise<Extraction | StreamedExtraction>;

export async function* pagesOf(
  extraction: Extraction | StreamedExtraction,
): AsyncIterable<Iterable<ExtractedItem>> {
  if ('pages' in extraction) yield* extraction.pages;
  else yield extraction.items;
}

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

/** Puts the rows in the table of that name, or below it if they already have one. */
export function inTable({ items, total, warnings }: Extraction, name: string): Extraction {
  function* named(): Generator<ExtractedItem> {
    for (const item of items) {
      if (item.kind !== 'row') yield item;
      else yield { ...item, sheet: item.sheet ? `${name} ${item.sheet}` : name };
    }
  }
  return { items: named(), total, warnings };
}

export function passwordError(): UnreadableFileError {
  return new UnreadableFileError(
    'The file is password-protected. Save a copy without the password and upload that.',
  );
}

const MAX_LISTED = 20;

/** "page 2" or "pages 2, 5, 7", cut short when there are many. */
export function listOf(noun: string, items: (string | number)[]): string {
  const more = items.length > MAX_LISTED ? ` and ${items.length - MAX_LISTED} more` : '';
  return `${noun}${items.length === 1 ? '' : 's'} ${items.slice(0, MAX_LISTED).join(', ')}${more}`;
}
