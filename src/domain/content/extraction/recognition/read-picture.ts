import { NotRecognizedError, UnreadableFileError } from '../extracted.js';
import { type Extraction, extractionOf, type SourceFile } from '../extraction.js';
import { chunkDocument } from '../model/chunk-document.js';
import { mergeRecognized } from '../pdf/recognized-pages.js';
import { toSections } from '../pdf/to-sections.js';
import type { Recognition } from '../recognized.js';

/** Only a picture with several pages, as a fax is, is cited by page. */
export async function readPicture(
  bytes: Buffer,
  file: SourceFile,
  recognition: Recognition,
): Promise<Extraction> {
  const recognized = await recognition.request('ocr', bytes, file);
  if (!recognized) return extractionOf([]);
  if (recognized.refusal) throw new NotRecognizedError(recognized.refusal);
  const { pages, warnings } = mergeRecognized(recognized);
  const isPaged = pages.length + recognized.failures.length > 1;
  const sections = toSections(pages).map((page) =>
    isPaged ? page : { ...page, locator: { ocr: true } },
  );
  const extraction = chunkDocument({ sections, warnings });
  if (extraction.total > 0) return extraction;
  const Failure = recognized.failures.length > 0 ? UnreadableFileError : NotRecognizedError;
  throw new Failure(warnings.join(' '));
}
