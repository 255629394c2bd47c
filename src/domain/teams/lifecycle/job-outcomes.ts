import type { JobRow, JobStepRow } from '../../../adapters/database/tables.js';
import { lockedAnalysisState } from '../../content/analysis/analysis-state.js';
import type { Change } from '../../core/containers/change.js';
import { completeIngestion, failIngestion } from '../../content/ingestion/ingestion-outcomes.js';
import { endRun } from '../../content/sources/source-runs.js';
import { publicText, readFailure, type Failure } from '../../core/jobs/failures.js';
import { closeJob, updateJob } from '../../core/jobs/job-queue.js';
import { changeForJob } from '../../core/jobs/job-runs.js';
import { queueSummaries } from '../../content/search/indexing/chunk-summaries.js';
import { failuresOfJob } from '../../content/search/indexing/embedding-failures.js';
import { listSteps, markStepFailed, missingSteps } from '../../core/jobs/job-steps.js';
import type { Store } from '../../core/containers/store.js';
import { OUTAGES } from '../../../common/errors.js';

/**
 * Ends a job whose steps have all completed, according to the database. Resolves to the number of
 * its entries that the model refused: if there are any, the job has failed.
 */
export function finishJob(
  store: Store,
  started: JobRow,
  { wantsSummaries }: { wantsSummaries: boolean },
): Promise<number> {
  return changeForJob(store, started, async (change, job) => {
    const steps = await listSteps(change.db, [job.id]);
    const completed = steps.filter((step) => step.status === 'completed');
    const [missing] = missingSteps(job.type, completed);
    if (missing) throw new Error(`Step ${missing} has not completed`);

    const failures = await failuresOfJob(change.db, job);
    const refused = failures.length;
    if (job.type === 'ingest_file') await completeIngestion(change, job, failures);
    await closeJob(change, job, refused === 0 ? 'completed' : 'failed', null);
    if (job.type === 'sync_source') await endRun(change, job);
    if (wantsSummaries) await queueSummaries(change, job);
    return refused;
  });
}

/**
 * Ends a job with the failure that is stored for one of its steps. Resolves to false, and does
 * nothing, if there is none or it is only an outage.
 */
export function failJob(store: Store, started: JobRow, stepName: string): Promise<boolean> {
  return changeForJob(store, started, async (change, job) => {
    const steps = await listSteps(change.db, [job.id]);
    const stepOf = (name: string): JobStepRow | undefined =>
      steps.find((step) => step.name === name);
    // Finishing the job can fail too, and is not a step.
    const { error } = stepOf(stepName) ?? job;
    const failure = error === null ? undefined : readFailure(error);
    if (!failure || failure.code in OUTAGES) return false;
    await markStepFailed(change, job, stepName);
    const isCleanedUp =
      stepName === 'extractFile' && stepOf('removeFileEntries')?.status === 'completed';
    await stopJob(change, job, 'failed', failure, { isCleanedUp });
    return true;
  });
}

/** Ends a job before its steps have run. `isCleanedUp`: its file's entries are already removed. */
export async function stopJob(
  change: Change,
  job: JobRow,
  state: 'failed' | 'cancelled',
  failure: Failure,
  { isCleanedUp = false } = {},
): Promise<void> {
  await closeJob(change, job, state, failure);
  if (job.type === 'sync_source') await endRun(change, job);
  if (job.type === 'ingest_file')
    await failIngestion(change, job, publicText(failure), { isCleanedUp });
  if (job.type === 'analyze') {
    // Remember how far the container was, so that no automatic pass starts until it has new entries.
    const { analyzedRevision } = await lockedAnalysisState(change);
    const { revision } = change.container;
    await updateJob(change, job, { last_revision: revision, checkpoint: analyzedRevision });
  }
}
