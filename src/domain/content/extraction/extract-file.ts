import { type ExtractedBatch, UnreadableFileError } from './extracted.js';
import { ReaderKilledError, runReader } from './process/run-reader.js';
import type { SourceFile } from './extraction.js';
import { RecognitionNeeded } from './recognized.js';

/** If its reader is killed this many times, the file is assumed to be the cause. */
const MAX_KILLS = 3;

/**
 * Streams a file's items. The first batch holds `total` and all warnings. Throws
 * UnreadableFileError for a fault of the file, and RecognitionNeeded if OCR or speech to text must
 * run first. After any other error, try again.
 */
export async function* extractFile(
  file: SourceFile,
  signal?: AbortSignal,
  timeoutMs?: number,
): AsyncIterable<ExtractedBatch> {
  let delivered = 0;
  for (let kills = 0; kills < MAX_KILLS; kills++) {
    try {
      let read = 0;
      for await (const batch of runReader(file, signal, timeoutMs)) {
        if (++read <= delivered) continue;
        delivered++;
        yield batch;
      }
      return;
    } catch (error) {
      if (!(error instanceof ReaderKilledError)) throw error;
    }
  }
  throw new UnreadableFileError(
    `The system killed the reader of this file ${MAX_KILLS} times, probably for lack of memory.`,
  );
}

/** Saves each picture, scan and recording inside a file in a folder, named by its `input`. */
export async function unpackForEngines(file: SourceFile, folder: string): Promise<void> {
  try {
    for await (const _ of extractFile({ ...file, engines: ['ocr', 'speech'], unpackTo: folder }))
      break;
  } catch (error) {
    if (!(error instanceof RecognitionNeeded)) throw error;
  }
}
