import type { JobRow } from '../../../adapters/database/tables.js';
import { StowageError } from '../../../common/errors.js';
import type { Change } from '../../core/containers/change.js';
import { addToJob } from '../../core/jobs/job-queue.js';
import { beginFileDeletion } from './delete-file.js';
import {
  earlierVersionsOf,
  findFile,
  isBeingIngested,
  updateFile,
  warningsOf,
} from '../files/file-rows.js';

const UNEMBEDDED_WARNING = 'Only keywords find some of its entries';

/** Ends an ingestion whose steps have all run. */
export async function completeIngestion(
  change: Change,
  job: JobRow,
  unembedded: number,
): Promise<void> {
  const file = await findFile(change.db, job.container_id, job.file_id!);
  if (!file) return;
  const warnings = warningsOf(file).filter((warning) => !warning.startsWith(UNEMBEDDED_WARNING));
  if (unembedded > 0) {
    warnings.push(`${UNEMBEDDED_WARNING}: ${unembedded} failed to embed. Retry its workflow.`);
  }
  for (const replaced of await earlierVersionsOf(change.db, file)) {
    if (isBeingIngested(replaced)) {
      warnings.push(`${replaced.id} was still being processed, so it was not replaced. Delete it.`);
    } else {
      await beginFileDeletion(change, replaced);
    }
  }
  await updateFile(change, file, {
    // A picture or a recording may hold no text.
    status: file.stored_parts === 0 ? 'skipped' : 'complete',
    warnings: JSON.stringify(warnings),
    replaces_id: null,
  });
}

/** Marks the file as failed. Unless its entries are already removed, queues a job that does so. */
export async function failIngestion(
  change: Change,
  job: JobRow,
  cause: string,
  { isCleanedUp }: { isCleanedUp: boolean },
): Promise<void> {
  const file = await findFile(change.db, job.container_id, job.file_id!);
  if (!file || !isBeingIngested(file)) return;
  await updateFile(change, file, { status: 'failed', error: cause, stored_parts: 0 });
  if (!isCleanedUp)
    await addToJob(change, {
      type: 'clear_file',
      fileId: file.id,
      subjects: [{ scope: file.scope }],
    });
}

/** A failed file starts over. A complete one keeps its entries and only embeds again. */
export async function restartIngestion(change: Change, job: JobRow): Promise<void> {
  const file = await findFile(change.db, job.container_id, job.file_id!);
  if (!file) throw new StowageError('CONFLICT', 'The file of this workflow has been deleted');
  await updateFile(change, file, {
    status: 'pending',
    ...(file.status === 'failed' && {
      error: null,
      warnings: '[]',
      total_parts: null,
      is_extracted: 0,
      embedded_parts: 0,
    }),
  });
}
