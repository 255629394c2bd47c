import { seesCauses, type Caller } from '../../domain/teams/access/caller.js';
import type { Queryable } from '../../adapters/database/database.js';
import type { JobRow, JobState, JobStepRow } from '../../adapters/database/tables.js';
import { groupBy } from '../../common/collections.js';
import { isoTime } from '../../common/time.js';
import { showFailure } from '../../domain/core/jobs/failures.js';
import { listJobEntries } from '../../domain/core/jobs/job-lookup.js';
import { listSteps, missingSteps } from '../../domain/core/jobs/job-steps.js';
import { failuresOfJob } from '../../domain/content/search/indexing/embedding-failures.js';
import { cancelRefusal } from '../../domain/teams/lifecycle/job-control.js';
import type { Workflow, WorkflowStatus, WorkflowStep } from '../../contract/tools/workflows.js';
import { isOwnedBy } from '../../domain/core/containers/scopes.js';

export const STATES_BY_STATUS = {
  queued: ['open', 'sealed', 'released'],
  running: ['running'],
  completed: ['completed'],
  failed: ['failed'],
  cancelled: ['cancelled'],
} satisfies Record<WorkflowStatus, JobState[]>;

export function statusOf({ state }: JobRow): WorkflowStatus {
  return state === 'open' || state === 'sealed' || state === 'released' ? 'queued' : state;
}

function presentStep(
  name: string,
  step: JobStepRow | undefined,
  showsCauses: boolean,
): WorkflowStep {
  return {
    name,
    status: step?.status ?? 'queued',
    attempts: step?.attempts ?? 0,
    ...showFailure(step?.error ?? null, showsCauses),
    startedAt: isoTime(step?.started_at ?? null),
    finishedAt: isoTime(step?.finished_at ?? null),
  };
}

export async function presentWorkflows(
  db: Queryable,
  caller: Caller,
  jobs: JobRow[],
): Promise<Workflow[]> {
  const { permission, scope } = caller;
  const showsCauses = seesCauses(caller);
  const ids = jobs.map((job) => job.id);
  const entries = groupBy(await listJobEntries(db, caller, ids), (row) => row.job_id);
  const steps = groupBy(await listSteps(db, ids), (row) => row.job_id);
  return Promise.all(
    jobs.map(async (job) => {
      const refused = job.state === 'completed' ? [] : await failuresOfJob(db, job);
      const failures = refused.filter((failure) => isOwnedBy(scope, failure));
      // A batch fails if the model refused any entry, which may be another scope's.
      const failedForOthers =
        scope !== undefined &&
        job.state === 'failed' &&
        job.error === null &&
        failures.length === 0;
      const started = steps.get(job.id) ?? [];
      return {
        workflowId: job.id,
        type: job.type,
        status: failedForOthers ? 'completed' : statusOf(job),
        createdAt: isoTime(job.created_at),
        startedAt: isoTime(job.started_at),
        finishedAt: isoTime(job.finished_at),
        entryIds: (entries.get(job.id) ?? []).map((row) => row.entry_id),
        fileId: job.file_id,
        ...showFailure(job.error, showsCauses),
        canCancel: cancelRefusal(job, permission) === undefined,
        failures: failures.map(({ entryId, error }) => ({
          entryId,
          ...showFailure(error, showsCauses),
        })),
        steps: [
          ...started.map((step) => presentStep(step.name, step, showsCauses)),
          ...missingSteps(job.type, started).map((name) =>
            presentStep(name, undefined, showsCauses),
          ),
        ],
      };
    }),
  );
}
