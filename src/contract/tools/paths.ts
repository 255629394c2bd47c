import { z } from 'zod';
import { byteLength, composedText, label } from '../fields.js';

const LONGEST_PATH_BYTES = 1024;
export const LONGEST_FILE_NAME = 255;

/** Sorts after every character that a path may hold, so it ends the range of a prefix. */
export const AFTER_ALL_PATHS = '\u{10FFFF}';

/** The rule that a composed path breaks, if any. */
export function faultOfPath(path: string): string | undefined {
  if (byteLength(path) > LONGEST_PATH_BYTES) return `must be at most ${LONGEST_PATH_BYTES} bytes`;
  if (/[\p{Cc}\p{Cs}\u{10FFFF}]/u.test(path)) return 'must not contain control characters';
  if (path.includes('\\')) return 'must separate folders with "/", and not contain "\\"';
  if (/^(?:[a-z]:)?\//i.test(path)) return 'must be relative, such as "docs/guide.md"';
  const segments = path.split('/');
  if (segments.at(-1)!.trim() === '') return "must end with the file's name";
  if (segments.some((segment) => ['', '.', '..'].includes(segment)))
    return 'must not have an empty, "." or ".." segment';
  if (segments.some((segment) => segment.length > LONGEST_FILE_NAME))
    return `must not have a segment of more than ${LONGEST_FILE_NAME} characters`;
  return undefined;
}

export const filePath = composedText.superRefine((path, context) => {
  const message = faultOfPath(path);
  if (message) context.addIssue({ code: 'custom', message });
});

export const pathPrefix = composedText
  .max(LONGEST_PATH_BYTES)
  .refine((prefix) => !/^\.?\//.test(prefix), 'must be relative, such as "docs/"');

/** Where a file that Stowage fetched can be found. */
export const citation = z.object({
  url: composedText.max(8192).optional().describe('The address that the file was fetched from.'),
  commit: label.optional().describe('The git commit that it was read at.'),
});

export type Citation = z.output<typeof citation>;
