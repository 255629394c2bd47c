import type { JobRow, JobState } from '../../../adapters/database/tables.js';
import type { Permission } from '../../../contract/permissions.js';
import type { JobType } from '../../../contract/jobs.js';

interface JobDefinition {
  /** Changes that arrive together share one job. */
  isShared: boolean;
  /** It counts towards the container's backlog, because search is incomplete until it ends. */
  isBacklog: boolean;
  /** How many run at once in one container. */
  concurrency: number;
  /** The type of the event that its end adds to the activity feed, if any. */
  event?: string;
  /** Without this, the job waits while its container is paused. */
  runsWhilePaused?: boolean;
  /**
   * Who may cancel it. Nobody may cancel a write or a delete, as it has been acknowledged: it is
   * started again if its workflow is stopped.
   */
  cancelledBy: Permission | null;
}

const WHOLE_CONTAINER = {
  isShared: false,
  isBacklog: false,
  concurrency: 1,
  runsWhilePaused: true,
};

/** The cursor of a copy or an import whose container holds all its content. */
export const CONTENT_STORED = 'filled';

export const JOB_TYPES: Record<JobType, JobDefinition> = {
  write: {
    isShared: true,
    isBacklog: true,
    concurrency: 2,
    cancelledBy: null,
  },
  delete: {
    isShared: true,
    isBacklog: true,
    concurrency: 1,
    cancelledBy: null,
  },
  ingest_file: {
    event: 'file.processed',
    isShared: false,
    isBacklog: true,
    concurrency: 3,
    cancelledBy: 'editor',
  },
  delete_file: {
    isShared: false,
    isBacklog: true,
    concurrency: 2,
    cancelledBy: null,
  },
  clear_file: {
    isShared: false,
    isBacklog: true,
    concurrency: 2,
    cancelledBy: null,
  },
  erase_scope: {
    isShared: false,
    isBacklog: true,
    concurrency: 2,
    cancelledBy: null,
  },
  analyze: {
    event: 'analysis.ended',
    isShared: false,
    isBacklog: false,
    concurrency: 1,
    cancelledBy: 'editor',
  },
  rebuild_index: {
    isShared: false,
    isBacklog: false,
    concurrency: 1,
    cancelledBy: 'admin',
  },
  summarize: {
    isShared: false,
    isBacklog: false,
    concurrency: 1,
    cancelledBy: 'editor',
  },
  reindex: {
    isShared: false,
    isBacklog: false,
    concurrency: 1,
    cancelledBy: 'admin',
  },
  sync_source: {
    isShared: false,
    isBacklog: false,
    concurrency: 4,
    cancelledBy: 'admin',
  },
  remove_source: {
    isShared: false,
    isBacklog: false,
    concurrency: 2,
    cancelledBy: null,
  },
  expire: {
    ...WHOLE_CONTAINER,
    cancelledBy: null,
  },
  purge: {
    ...WHOLE_CONTAINER,
    cancelledBy: null,
  },
  copy: {
    ...WHOLE_CONTAINER,
    isBacklog: true,
    cancelledBy: 'admin',
  },
  export: {
    ...WHOLE_CONTAINER,
    cancelledBy: 'admin',
  },
  import: {
    ...WHOLE_CONTAINER,
    isBacklog: true,
    cancelledBy: 'admin',
  },
  update_agent: {
    ...WHOLE_CONTAINER,
    runsWhilePaused: false,
    cancelledBy: 'admin',
  },
  announce_expiry: {
    ...WHOLE_CONTAINER,
    cancelledBy: 'admin',
  },
};

/** The states in which a job should have a running workflow. */
export const STARTED_STATES: JobState[] = ['released', 'running'];
export const UNFINISHED_STATES: JobState[] = ['open', 'sealed', ...STARTED_STATES];
/** The states from which a job can be retried. */
export const STOPPED_STATES: JobState[] = ['failed', 'cancelled'];

/** The jobs that nobody may cancel: writes, deletes and expiries. */
export const UNSTOPPABLE_TYPES = (Object.keys(JOB_TYPES) as JobType[]).filter(
  (type) => JOB_TYPES[type].cancelledBy === null,
);

/** The file that a job is about, if any. A `summarize` job keeps it in `subject_id`. */
export function fileIdOf(job: JobRow): string | undefined {
  return (job.type === 'summarize' ? job.subject_id : job.file_id) ?? undefined;
}
