// What workflows and activities exchange. All of it is stored in Temporal's history, so it holds
// only ids, counts and codes, never content or names.

export interface JobInput {
  jobId: string;
  /** Rises when the job is retried or paused. Activities of an earlier run do nothing. */
  run: number;
  /** The job is small enough to try its steps as local activities, which are much cheaper. */
  isSmall: boolean;
}

export interface Progress {
  done: number;
  /** Null while it is unknown. */
  total: number | null;
  /** What is counted, such as `entries`. */
  unit: string;
}

/** The details of every failure that an activity throws. */
export interface FailureDetails extends Partial<Progress> {
  attempt: number;
}

/** The job has been cancelled, paused, retried or deleted since this run of it began. */
export interface Superseded {
  status: 'superseded';
}

/** An unfinished step has used up its time, and continues from its checkpoint when called again. */
export type StepResult<Details = object> =
  ({ status: 'finished' | 'unfinished' } & Progress & Details) | Superseded;

export type StepActivity<Details = object> = (job: JobInput) => Promise<StepResult<Details>>;

export interface FileActivities {
  /** Returns `ranges` if those must run before the file can be read. */
  extractFile: StepActivity<{ ranges?: number[] }>;
  removeFileEntries: StepActivity;
  removeFileBytes: StepActivity;
}

export interface RangeActivities {
  /** `isBusy`: the worker had no free process, and did nothing. */
  recognizeRange(input: JobInput & { range: number }): Promise<StepResult<{ isBusy?: boolean }>>;
}

/** Ranges have a task queue of their own, so that they never take a slot from other activities. */
export function rangeQueueOf(taskQueue: string): string {
  return `${taskQueue}-ranges`;
}

export interface IndexActivities {
  embedEntries: StepActivity;
  updateIndex: StepActivity;
  dropIndex: StepActivity;
  buildNextIndex: StepActivity;
  dropRetiredIndexes: StepActivity;
}

export interface AnalysisActivities {
  analyzeEntries: StepActivity;
  summarizeChunks: StepActivity;
}

export interface TransferActivities {
  copyContent: StepActivity;
  buildArchive: StepActivity;
  announceArchive: StepActivity;
  importArchive: StepActivity;
}

export interface DeletionActivities {
  eraseScope: StepActivity;
  expireContainer: StepActivity;
  purgeContainer: StepActivity;
}

export interface AgentActivities {
  applyAgentUpdate: StepActivity;
  announceExpiry: StepActivity;
}

export interface SourceInput {
  containerId: string;
  sourceId: string;
}

export interface QueuedRun {
  /** Null if the source should not run. */
  workflowId: string | null;
}

export interface SourceActivities {
  queueSourceRun(source: SourceInput): Promise<QueuedRun>;
  listSource: StepActivity;
  storeSourceItems: StepActivity;
  awaitSourceFiles: StepActivity;
  /** `counts` are those of the whole run, by action. */
  removeSourceFiles: StepActivity<{ counts?: Record<string, number> }>;
  removeSource: StepActivity;
}

export interface JobActivities {
  /** Ends a job whose steps have all run. It fails if the model refused any of its entries. */
  finishJob(
    job: JobInput,
  ): Promise<{ status: 'completed' | 'failed'; refused: number } | Superseded>;
  /** Ends a job with the failure that the named activity has stored. */
  failJob(job: JobInput & { step: string }): Promise<{ status: 'failed' } | Superseded>;
}

export interface WebhookInput {
  eventId: string;
  /** Milliseconds between attempts. As input, the schedule can change without breaking a replay. */
  retryDelays: number[];
}

/** `declined`: the receiver answered 410. `withdrawn`: the event is no longer wanted. */
export type WebhookOutcome = 'delivered' | 'declined' | 'withdrawn';

export interface WebhookActivities {
  /** Makes one attempt, and fails if another is needed. */
  sendWebhook(eventId: string): Promise<WebhookOutcome>;
  deleteWebhookEvent(eventId: string): Promise<void>;
}

/** How many things a chore deleted or started. */
export interface ChoreResult {
  count: number;
}

type Chore = () => Promise<ChoreResult>;

export interface ChoreActivities {
  retryFailedWrites: Chore;
  startDueReindexes: Chore;
  expireCredits: Chore;
  deleteExpiredCredentials: Chore;
  deleteUnusedAgentCredentials: Chore;
  deleteExpiredIdempotencyKeys: Chore;
  deleteExpiredExports: Chore;
  deleteOldJobs: Chore;
  deleteOldEvents: Chore;
  deleteOrphanedBytes: Chore;
  deleteOrphanedDocuments: Chore;
}

export type ChoreName = keyof ChoreActivities;

export interface ChoreInput {
  chore: ChoreName;
  summary: string;
}
