// Starts the workflow of a job, and reconciles the two when they disagree.
import type { JobRow } from '../../adapters/database/tables.js';
import type { WorkflowEngine, WorkflowState } from '../../adapters/temporal/workflow-engine.js';
import type { JobType } from '../../contract/jobs.js';
import { getContainer } from '../../domain/core/containers/containers.js';
import type { Store } from '../../domain/core/containers/store.js';
import { changeForJob, getStartedJob } from '../../domain/core/jobs/job-runs.js';
import { fileIdOf, JOB_TYPES, UNSTOPPABLE_TYPES } from '../../domain/core/jobs/job-types.js';
import { stopJob } from '../../domain/teams/lifecycle/job-outcomes.js';
import type * as workflows from '../../workflows/index.js';
import type { JobInput } from '../../workflows/steps/activity-types.js';
import { terminateOutdated } from './outdated-runs.js';

/** A shared job that spans no more revisions than this runs its steps as local activities. */
const SMALL_JOB_REVISIONS = 128;

const entries = ({ size }: JobRow): string => (size === 1 ? '1 entry' : `${size} entries`);
const files = ({ file_id, size }: JobRow): string => file_id ?? `${size} files`;

/** The workflow of each type of job, and its summary in Temporal's UI. */
const WORKFLOWS: Record<JobType, [keyof typeof workflows, (job: JobRow) => string]> = {
  write: ['writeEntries', (job) => `Index ${entries(job)}`],
  delete: ['deleteEntries', (job) => `Remove ${entries(job)} from the index`],
  ingest_file: ['ingestFile', (job) => `Ingest ${files(job)}`],
  delete_file: ['deleteFile', (job) => `Delete ${files(job)}`],
  clear_file: ['clearFile', (job) => `Remove the entries of ${job.file_id}`],
  erase_scope: ['eraseScope', () => 'Erase a scope'],
  analyze: ['analyze', () => 'Build the entity and provenance graphs'],
  rebuild_index: ['rebuildIndex', () => 'Rebuild the index from the database'],
  summarize: ['summarize', () => 'Summarize chunks with the language model'],
  reindex: ['reindex', () => 'Reindex with another embedding model'],
  expire: ['expireContainer', () => 'Wait for the deadline of a trashed or ephemeral container'],
  purge: ['purgeContainer', () => 'Delete all data'],
  copy: ['copyContainer', (job) => `Store a copy of ${job.subject_id}`],
  export: ['exportContainer', () => 'Build an archive'],
  import: ['importContainer', () => 'Import an archive'],
  update_agent: ['updateAgent', () => 'Update a verified agent'],
  announce_expiry: ['announceExpiry', () => "Wait for a trial's last day, and tell its agent"],
  sync_source: ['syncSource', (job) => `Sync ${job.subject_id}`],
  remove_source: ['removeSource', (job) => `Remove ${job.subject_id}`],
};

export async function startJob(store: Store, engine: WorkflowEngine, job: JobRow): Promise<void> {
  const { isShared, runsWhilePaused } = JOB_TYPES[job.type];
  if (!runsWhilePaused && (await getContainer(store.db, job.container_id)).paused_at) return;
  const [workflow, summarize] = WORKFLOWS[job.type];
  const isSmall = isShared && job.last_revision - job.first_revision <= SMALL_JOB_REVISIONS;
  await engine.start({
    id: job.id,
    run: job.run,
    workflow,
    input: { jobId: job.id, run: job.run, isSmall } satisfies JobInput,
    delay: Math.max(0, (job.due_at ?? 0) - Date.now()),
    searchAttributes: {
      StowageContainer: job.container_id,
      StowageJobType: job.type,
      StowageFile: fileIdOf(job),
    },
    summary: `${summarize(job)} in ${job.container_id}`,
  });
}

/** Starts a job that should be running and is not, or ends it if its workflow was stopped. */
export async function reconcileJob(
  store: Store,
  engine: WorkflowEngine,
  job: JobRow,
  latest: WorkflowState | undefined,
): Promise<void> {
  if (latest?.isOutdated) await terminateOutdated(engine, latest);
  else if (latest?.status === 'running') return;

  const isStopped = latest?.run === job.run && !latest.isOutdated && latest.status !== 'completed';
  if (!isStopped || UNSTOPPABLE_TYPES.includes(job.type)) {
    // Read again, because the job may have ended in the meantime.
    return startJob(store, engine, await getStartedJob(store.db, job.id, job.run));
  }
  const state = latest.status === 'failed' ? 'failed' : 'cancelled';
  const code = state === 'failed' ? 'WORKFLOW_FAILED' : 'CANCELLED';
  const cause = `Its workflow ended in Temporal as ${latest.status}`;
  await changeForJob(store, job, (change, current) =>
    stopJob(change, current, state, { code, cause }),
  );
}
