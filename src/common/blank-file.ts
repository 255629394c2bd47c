import { readFile } from 'node:fs/promises';

const MAX_BLANK_BYTES = 64;

/** Whether a file counts as empty. Editors and `echo` leave a line end in one that was emptied. */
export async function isBlankFile(location: string, size: number): Promise<boolean> {
  return size <= MAX_BLANK_BYTES && (await readFile(location, 'utf8')).trim() === '';
}
