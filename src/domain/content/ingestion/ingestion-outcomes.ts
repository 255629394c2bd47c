import type { FileRow, JobRow } from '../../../adapters/database/tables.js';
import { groupBy } from '../../../common/collections.js';
import { StowageError } from '../../../common/errors.js';
import type { Change } from '../../core/containers/change.js';
import { addToBacklog } from '../../core/containers/updates.js';
import { entriesOf } from '../../core/entries/entry-lookup.js';
import { addToJob, updateJob } from '../../core/jobs/job-queue.js';
import { engineFor } from '../extraction/recognition/engine.js';
import { endRecognition } from '../files/file-progress.js';
import {
  filesOfJob,
  isBeingIngested,
  updateFile,
  updateFiles,
  warningsOf,
} from '../files/file-rows.js';
import type { EmbeddingFailure } from '../search/indexing/embedding-failures.js';
import { beginFileDeletion } from './delete-file.js';
import { abandonReread, takeOverId } from './rereads.js';
import { switchVersion } from './switch-version.js';

const UNEMBEDDED_WARNING = 'Only keywords find some of its entries';

/** The state from which a file is read from the top, once its entries are removed. */
const UNREAD = {
  status: 'pending',
  error: null,
  warnings: '[]',
  stored_parts: 0,
  total_parts: null,
  is_extracted: 0,
  embedded_parts: 0,
} satisfies Partial<FileRow>;

/** Has a new job ingest the file from the start, and resolves to its id. */
export async function startOver(change: Change, file: FileRow): Promise<string> {
  const jobId = await addToJob(change, {
    type: 'ingest_file',
    fileId: file.id,
    isLong: engineFor(file.mime_type) !== undefined,
    subjects: [{ scope: file.scope }],
  });
  await endRecognition(change, file);
  await updateFile(change, file, { ...UNREAD, job_id: jobId });
  return jobId;
}

/** Takes a file out of its job, and has a new one ingest it from the start. */
export async function moveToOwnJob(change: Change, from: JobRow, file: FileRow): Promise<void> {
  await updateJob(change, from, { size: from.size - 1 });
  addToBacklog(change, -1);
  await startOver(change, file);
}

async function warnOfUnembedded(
  change: Change,
  files: FileRow[],
  failures: EmbeddingFailure[],
): Promise<void> {
  const ids = failures.map(({ entryId }) => entryId);
  const chunks = entriesOf(change.db, change.container.id).select('parent_id');
  const refused = ids.length > 0 ? await chunks.where('id', 'in', ids).execute() : [];
  const byComposite = groupBy(refused, (chunk) => chunk.parent_id);
  for (const file of files) {
    const kept = warningsOf(file).filter((warning) => !warning.startsWith(UNEMBEDDED_WARNING));
    const count = byComposite.get(file.entry_id)?.length;
    if (count) kept.push(`${UNEMBEDDED_WARNING}: ${count} failed to embed. Retry its workflow.`);
    const warnings = JSON.stringify(kept);
    if (warnings !== file.warnings) await updateFile(change, file, { warnings });
  }
}

/** Ends an ingestion whose steps have all run. Each new version takes the place of the old one. */
export async function completeIngestion(
  change: Change,
  job: JobRow,
  failures: EmbeddingFailure[],
): Promise<void> {
  const files = (await filesOfJob(change.db, job)).filter(isBeingIngested);
  change.expect({ rows: files.length, bytes: 0 });
  await warnOfUnembedded(change, files, failures);
  const complete: FileRow[] = [];
  const replaced: FileRow[] = [];
  for (const file of files) {
    if (file.is_reread && file.stored_parts === 0) {
      await abandonReread(change, file, warningsOf(file).join(' '));
      continue;
    }
    const earlierVersions = file.replaces_id === null ? [] : await switchVersion(change, file);
    if (file.is_reread && earlierVersions) await takeOverId(change, job, file, earlierVersions[0]!);
    if (earlierVersions) complete.push(file);
    else await moveToOwnJob(change, job, file);
    replaced.push(...(earlierVersions ?? []));
  }
  await updateFiles(change, complete, { status: 'complete', replaces_id: null });
  // A picture or a recording may hold no text.
  const empty = complete.filter((file) => file.stored_parts === 0);
  await updateFiles(change, empty, { status: 'skipped' });
  if (replaced.length > 0) await beginFileDeletion(change, replaced);
}

/** Marks the job's files as failed. Unless their entries are already removed, queues jobs that do so. */
export async function failIngestion(
  change: Change,
  job: JobRow,
  cause: string,
  { isCleanedUp }: { isCleanedUp: boolean },
): Promise<void> {
  const files = (await filesOfJob(change.db, job)).filter(isBeingIngested);
  await updateFiles(change, files, { status: 'failed', error: cause, stored_parts: 0 });
  if (files[0]?.is_reread) return abandonReread(change, files[0], cause);
  if (isCleanedUp || !files[0]) return;
  await addToJob(change, {
    type: 'clear_file',
    fileId: job.file_id ?? undefined,
    subjectId: job.file_id === null ? job.id : undefined,
    subjects: [{ scope: files[0].scope }],
  });
}

/** A failed file starts over. A complete one keeps its entries and only embeds again. */
export async function restartIngestion(change: Change, job: JobRow): Promise<void> {
  const files = await filesOfJob(change.db, job);
  if (files.length === 0)
    throw new StowageError('CONFLICT', 'The file of this workflow has been deleted');
  const { job_id: latestJobId } = files[0]!;
  if (latestJobId !== job.id)
    throw new StowageError('CONFLICT', `The file has been read again, by workflow ${latestJobId}`);
  const failed = files.filter(({ status }) => status === 'failed');
  await updateFiles(change, files, { status: 'pending' });
  await updateFiles(change, failed, UNREAD);
}
