// Sends many files in few requests. The command line and the dashboard share it.
import type { BatchOutcome } from '../contract/tools/batches.js';
import { ApiError } from './api-error.js';
import type { Client, RequestFor } from './methods.js';

/** The paths of this many files fit one form field, however long they are. */
export const FILES_PER_BATCH = 200;
const BYTES_PER_BATCH = 4 * 1024 * 1024;

export interface Upload {
  size: number;
  path?: string;
  replaces?: string;
  /** Called when its batch is sent. If it fails, only this file does. */
  open(): Promise<File>;
}

/** What the files of a batch share. */
export type BatchFields = Omit<
  RequestFor<'storeFiles'>,
  'file' | 'files' | 'renames' | 'deletions'
>;

/** Keeps their order. A large file is a batch by itself. */
export function toUploadBatches<Item extends Pick<Upload, 'size'>>(uploads: Item[]): Item[][] {
  const batches: Item[][] = [];
  let bytes = Infinity;
  for (const upload of uploads) {
    if ((bytes += upload.size) > BYTES_PER_BATCH || batches.at(-1)!.length === FILES_PER_BATCH) {
      batches.push([]);
      bytes = upload.size;
    }
    batches.at(-1)!.push(upload);
  }
  return batches;
}

function refusalOf(error: Error): BatchOutcome {
  const code = error instanceof ApiError ? error.code : 'BAD_REQUEST';
  return { result: 'refused', error: { code, message: error.message } };
}

/** Node's fetch fails with this cause if a file that it streams from disk is edited. */
function isEditedMeanwhile(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  return error.name === 'NotReadableError' || isEditedMeanwhile(error.cause);
}

/** Resolves to an outcome for each upload. Throws if the request as a whole fails. */
export async function sendBatch(
  client: Client,
  fields: BatchFields,
  batch: Upload[],
): Promise<BatchOutcome[]> {
  const opened = await Promise.all(batch.map((upload) => upload.open().catch(refusalOf)));
  const file = opened.filter((each) => each instanceof File);
  if (file.length === 0) return opened as BatchOutcome[];
  const files = batch
    .filter((_, position) => opened[position] instanceof File)
    .map(({ path, replaces }) => ({ path, replaces }));
  const outcomes = await client.storeFiles({ ...fields, file, files }).then(
    (stored) => stored.files,
    (error: unknown) => {
      // The server refuses a very large file by its length, before it reads the request.
      if (error instanceof ApiError && error.status === 413)
        return file.map(() => refusalOf(error));
      if (isEditedMeanwhile(error))
        return file.map(() => refusalOf(new Error('It changed while it was being sent')));
      throw error;
    },
  );
  return opened.map((each) => (each instanceof File ? outcomes.shift()! : each));
}
