// What `upload` and `sync` share: opening local files, and waiting until the server has read them.
import { openAsBlob } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { SingleBar } from 'cli-progress';
import { describeFileError } from '../adapters/folders/walk-folder.js';
import { FILES_PER_BATCH, type Upload } from '../client/upload-batches.js';
import { toBatches } from '../common/collections.js';
import { MEGABYTE } from '../common/limits.js';
import type { FileSummary } from '../contract/tools/files.js';
import type { ContainerConnection } from './container-connection.js';
import { createProgressPrinter, PROGRESS_SECONDS } from './file-progress.js';

/** A streamed file that is edited meanwhile breaks its request, so only one sent alone is streamed. */
const LARGEST_BUFFERED = 4 * MEGABYTE;

export function localUpload({ location, size }: { location: string; size: number }): Upload {
  async function open(): Promise<File> {
    try {
      const bytes = await (size > LARGEST_BUFFERED ? openAsBlob(location) : readFile(location));
      return new File([bytes], basename(location));
    } catch (error) {
      throw new Error(`Cannot read it: ${describeFileError(error)}`);
    }
  }
  return { size, open };
}

export function isUnfinished({ processingStatus }: Pick<FileSummary, 'processingStatus'>): boolean {
  return processingStatus === 'pending' || processingStatus === 'processing';
}

/** Runs a stage of the work. `advance` takes the number of files that have just been done. */
export type Stage = <Result>(
  name: string,
  total: number,
  work: (advance: (files: number) => void) => Promise<Result>,
) => Promise<Result>;

/** Draws a bar if standard error is a terminal. */
export const withProgressBar: Stage = (name, total, work) => {
  const format = `${name} [{bar}] {value}/{total} files`;
  const bar = new SingleBar({ format, clearOnComplete: true });
  if (total > 0) bar.start(total, 0);
  return work((files) => bar.increment(files)).finally(() => bar.stop());
};

/** Resolves to each file as it ended, by id. One that was deleted or replaced meanwhile is left out. */
export function awaitFiles(
  { client, containerId }: ContainerConnection,
  ids: string[],
  stage: Stage,
): Promise<Map<string, FileSummary>> {
  return stage('Indexing', ids.length, async (advance) => {
    const printProgress = createProgressPrinter();
    const ended = new Map<string, FileSummary>();
    for (let fileIds of toBatches(ids, FILES_PER_BATCH)) {
      while (fileIds.length > 0) {
        const { files } = await client.awaitFiles({ containerId, fileIds, wait: PROGRESS_SECONDS });
        for (const file of files) ended.set(file.id, file);
        const left = files.filter(isUnfinished).map(({ id }) => id);
        files.forEach(printProgress);
        advance(fileIds.length - left.length);
        fileIds = left;
      }
    }
    return ended;
  });
}
