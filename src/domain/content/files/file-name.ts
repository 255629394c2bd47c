import { StowageError } from '../../../common/errors.js';
import { LONGEST_FILE_NAME } from '../../../contract/tools/paths.js';

/**
 * Browsers and curl write a quote, a carriage return and a line feed in a multipart file name as
 * `%22`, `%0D` and `%0A`. They escape nothing else, so any other `%` is part of the name.
 */
export function unescapeFileName(name: string): string {
  return name.replace(/%(22|0D|0A)/g, decodeURIComponent);
}

/** The name under which a file is stored. */
export function cleanFileName(name: string): string {
  const cleaned = (name.split(/[/\\]/).at(-1) ?? '')
    .toWellFormed()
    .replace(/\p{Cc}/gu, '')
    .normalize()
    .trim();
  if (cleaned === '') throw new StowageError('BAD_REQUEST', 'The file needs a name');
  if (cleaned.length > LONGEST_FILE_NAME) {
    throw new StowageError(
      'BAD_REQUEST',
      `A file name has at most ${LONGEST_FILE_NAME} characters`,
    );
  }
  return cleaned;
}
