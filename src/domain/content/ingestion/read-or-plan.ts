import type { JobRow } from '../../../adapters/database/tables.js';
import type { ProgressOptions } from '../../core/jobs/work-options.js';
import { UnreadableFileError } from '../extraction/extracted.js';
import { RecognitionNeeded } from '../extraction/recognized.js';
import { endRecognition } from '../files/file-progress.js';
import { pendingRangeIds } from '../files/file-ranges.js';
import { changeFile, getFile } from '../files/file-rows.js';
import { type IngestDependencies, storeFileEntries } from './ingest-file.js';
import { planRanges } from './plan-ranges.js';

/** How many ranges a workflow is given at a time. */
const RANGES_PER_CALL = 500;

/**
 * Turns the job's file into entries. If OCR or speech to text must run first, it resolves to the
 * ids of the next ranges instead, and is called again after them.
 */
export async function readOrPlanRanges(
  dependencies: IngestDependencies,
  job: JobRow,
  options: ProgressOptions,
): Promise<number[] | undefined> {
  const { store } = dependencies;
  async function nextRanges(): Promise<number[]> {
    const file = await getFile(store.db, job.container_id, job.file_id!);
    return pendingRangeIds(store.db, file, RANGES_PER_CALL);
  }
  async function deleteResults(): Promise<void> {
    if (job.is_long) await changeFile(store, job, endRecognition);
  }

  const pending = job.is_long ? await nextRanges() : [];
  if (pending.length > 0) return pending;
  try {
    const count = await storeFileEntries(dependencies, job, options);
    options.onProgress(count, count);
  } catch (error) {
    // After any other failure, a retry of the job finds the results again.
    if (error instanceof UnreadableFileError) await deleteResults();
    if (!(error instanceof RecognitionNeeded)) throw error;
    await changeFile(store, job, (change, file, current) =>
      planRanges(change, current, file, error.needs),
    );
    return nextRanges();
  }
  await deleteResults();
  return undefined;
}
