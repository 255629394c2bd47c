import { z } from 'zod';

/** Where in its file a chunk is. Each format has only some of the keys. */
export const locator = z
  .object({
    innerFile: z.string().describe('The path of an attachment, or of a file in an archive.'),
    page: z.int().describe('Of a PDF or a TIFF. For a slide, its number.'),
    slide: z.int(),
    startLine: z.int(),
    endLine: z.int(),
    startSeconds: z.number(),
    endSeconds: z.number(),
    ocr: z.boolean().describe('True if the text was recognized in a picture or a scan.'),
  })
  .partial()
  .meta({ id: 'Locator' });

export type Locator = z.infer<typeof locator>;

const LOCATOR_KEYS = locator.keyof().options;

/** Picks the keys of a locator from a chunk or its properties. */
export function locatorOf(chunk: Locator): Locator {
  const picked: Record<string, unknown> = {};
  for (const key of LOCATOR_KEYS) if (chunk[key] !== undefined) picked[key] = chunk[key];
  return picked;
}

export function clockTime(seconds: number): string {
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  const padded = (value: number): string => String(Math.floor(value)).padStart(2, '0');
  return `${hours > 0 ? `${hours}:${padded(minutes)}` : minutes}:${padded(seconds % 60)}`;
}

/** A locator as people cite it, such as "report.pdf, page 3" or "lines 10-42". */
export function describeLocator(place: Locator): string {
  const { innerFile, page, slide, startLine, endLine, startSeconds, endSeconds = 0 } = place;
  return [
    innerFile,
    slide ? `slide ${slide}` : page && `page ${page}`,
    startLine && (startLine === endLine ? `line ${startLine}` : `lines ${startLine}-${endLine}`),
    startSeconds !== undefined && `${clockTime(startSeconds)}-${clockTime(endSeconds)}`,
    place.ocr && 'OCR',
  ]
    .filter(Boolean)
    .join(', ');
}
