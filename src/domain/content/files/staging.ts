import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';

/** Runs `use` with the path of a temporary file or folder, and removes that afterwards. */
export async function withScratchFile<Result>(
  scratchFolder: string,
  use: (path: string) => Promise<Result>,
): Promise<Result> {
  const path = join(scratchFolder, randomUUID());
  try {
    return await use(path);
  } finally {
    await rm(path, { force: true, recursive: true });
  }
}
