import type { Queryable } from '../../adapters/database/database.js';
import type { FileRow, JobRow } from '../../adapters/database/tables.js';
import { sumBy } from '../../common/collections.js';
import type { WorkflowProgress } from '../../contract/events.js';
import { filesOfJob } from '../../domain/content/files/file-rows.js';
import { showFailure } from '../../domain/core/jobs/failures.js';
import { listSteps } from '../../domain/core/jobs/job-steps.js';
import { presentProgress } from './file-progress.js';

/** Files that share a job are small, so they only ever count chunks. */
function countsOf(files: FileRow[]): WorkflowProgress['progress'] {
  const each = files.flatMap((file) => presentProgress({ ...file, chunkCount: 0 }, false) ?? []);
  if (!each[0]) return null;
  const [done, total] = [sumBy(each, (one) => one.done), sumBy(each, (one) => one.total)];
  return { stage: each[0].stage, done, total, unit: each[0].unit };
}

/** How far each of these running jobs has come. */
export async function presentWorkflowProgress(
  db: Queryable,
  jobs: JobRow[],
): Promise<WorkflowProgress[]> {
  if (jobs.length === 0) return [];
  const steps = await listSteps(
    db,
    jobs.map(({ id }) => id),
  );
  return Promise.all(
    jobs.map(async (job) => {
      const files = job.type === 'ingest_file' ? await filesOfJob(db, job) : [];
      return {
        workflowId: job.id,
        workflowType: job.type,
        fileIds: job.file_id === null ? files.map(({ id }) => id) : [job.file_id],
        step: steps.findLast((step) => step.job_id === job.id)?.name ?? null,
        progress: countsOf(files),
        errorCode: showFailure(job.error, false).errorCode,
      };
    }),
  );
}
