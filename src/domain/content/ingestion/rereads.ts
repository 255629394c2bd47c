// Ends a reread: a version that was made from the bytes of the file that it replaces.
import type { FileRow, JobRow } from '../../../adapters/database/tables.js';
import type { Change } from '../../core/containers/change.js';
import { updateJob } from '../../core/jobs/job-queue.js';
import { updateComposite } from '../files/file-entries.js';
import { exchangeIds, findFile, updateFile, warningsOf } from '../files/file-rows.js';
import { beginFileDeletion } from './delete-file.js';

const FAILED_WARNING = 'Reading it again failed, so it keeps its earlier entries.';

/**
 * Gives the reread the id of the file that it replaces, and that file the reread's. Both ids hold
 * the same bytes, so none have to move.
 */
export async function takeOverId(
  change: Change,
  job: JobRow,
  reread: FileRow,
  earlier: FileRow,
): Promise<void> {
  await updateFile(change, reread, { is_reread: 0, replaces_id: null });
  await exchangeIds(change, reread, earlier);
  for (const file of [reread, earlier]) await updateComposite(change, file);
  await updateJob(change, job, { file_id: reread.id });
}

/** Deletes a reread that gave nothing, and says so on the file, which stays as it is. */
export async function abandonReread(change: Change, reread: FileRow, cause: string): Promise<void> {
  await updateFile(change, reread, { status: 'failed' });
  await beginFileDeletion(change, [reread]);
  const file = await findFile(change.db, change.container.id, reread.replaces_id!);
  if (!file) return;
  const warnings = warningsOf(file).filter((warning) => !warning.startsWith(FAILED_WARNING));
  warnings.push(`${FAILED_WARNING} ${cause}`);
  await updateFile(change, file, { warnings: JSON.stringify(warnings) });
}
