import { BadItemError } from '../../../common/errors.js';
import type { Locator } from '../../../contract/tools/locator.js';

/** A chunk of a document, or of the text around a table. */
export interface TextChunk extends Locator {
  kind: 'text';
  content: string;
  contentType: 'text/plain' | 'text/markdown' | 'application/json';
  sectionHeader?: string;
}

/** One record of a data file. */
interface TableRow extends Pick<Locator, 'innerFile'> {
  kind: 'row';
  /** Names its table in a file with several, as a sheet's name does. */
  sheet?: string;
  /** The typed values as a JSON object, in column order. Empty cells are left out. */
  json: string;
}

/** Each item becomes one entry. */
export type ExtractedItem = TextChunk | TableRow;

export interface ExtractedBatch {
  /** In document order. The same bytes and `earlierChunks` always give the same items. */
  items: ExtractedItem[];
  /** What was not read, or may have been misread. */
  warnings: string[];
  /** The number of items in the whole file, once it is known. */
  total?: number;
  /** What read the file. Only in the first batch. */
  readerVersion?: string;
}

/** The file itself is at fault, so a retry cannot help. The message is for the uploader. */
export class UnreadableFileError extends BadItemError {
  constructor(message: string, options?: ErrorOptions) {
    super('FILE_UNREADABLE', message, options);
  }
}

/** A picture or a recording gave no text. That is no fault, so the file is kept for download. */
export class NotRecognizedError extends UnreadableFileError {}

/** Any error of a parser is the file's fault. */
export function toUnreadable(error: unknown): UnreadableFileError {
  if (error instanceof UnreadableFileError) return error;
  const cause = (error instanceof Error ? error.message : String(error)).slice(0, 300);
  if (cause.includes('call stack size'))
    return new UnreadableFileError('The file is nested too deeply to be read.');
  // Such a message speaks of a reader's variables, and not of the file.
  const detail = error instanceof TypeError || error instanceof RangeError ? '.' : `: ${cause}`;
  return new UnreadableFileError(
    `The file is damaged or incomplete and could not be read${detail}`,
  );
}

/** The bytes of an item's text. */
export function sizeOfItem(item: ExtractedItem): number {
  return Buffer.byteLength(item.kind === 'row' ? item.json : item.content);
}
