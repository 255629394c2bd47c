import type { Logger } from 'pino';
import type { WorkflowEngine } from '../../adapters/temporal/workflow-engine.js';
import { HOUR, MINUTE, SECOND, sleep } from '../../common/time.js';
import type { ChoreInput, ChoreName } from '../../workflows/steps/activity-types.js';

const CHORE_INTERVAL = 6 * HOUR;
const STAGGER = 5 * MINUTE;
/** Lets the first requests after a start have the cores. */
const FIRST_CHECK_DELAY = 10 * SECOND;
/** Schedules are lost with Temporal's database, and an operator may delete one. */
const CHECK_INTERVAL = HOUR;
const RETRY_DELAY = MINUTE;

const CHORES: Record<ChoreName, string> = {
  retryFailedWrites: 'Retry writes and deletes that a bug had failed',
  startDueReindexes: 'Reindex containers whose embedding model is outdated',
  expireCredits: 'Deduct credits that have expired',
  deleteExpiredCredentials: 'Delete expired sessions, links, tokens and temporary keys',
  deleteUnusedAgentCredentials: "Delete agents' spent connections and unapproved devices",
  deleteExpiredIdempotencyKeys: 'Delete the answers kept for expired idempotency keys',
  deleteExpiredExports: 'Delete the archives of expired exports',
  deleteOldJobs: 'Delete old completed jobs',
  deleteOldEvents:
    'Delete old events from activity feeds and event logs, and old webhook deliveries',
  deleteOrphanedBytes: 'Delete the bytes of uploads that never committed',
  deleteOrphanedDocuments: 'Delete index documents whose entries are gone',
};

async function ensureChoreSchedules(engine: WorkflowEngine): Promise<void> {
  for (const [position, [chore, summary]] of Object.entries(CHORES).entries()) {
    const input: ChoreInput = { chore: chore as ChoreName, summary };
    await engine.ensureSchedule({
      name: chore,
      summary,
      workflow: 'runChore',
      input,
      every: CHORE_INTERVAL,
      offset: position * STAGGER,
    });
  }
}

/** Keeps one Temporal Schedule for each chore, until the signal aborts. */
export async function keepChoresScheduled(
  engine: WorkflowEngine,
  log: Logger,
  signal: AbortSignal,
): Promise<void> {
  await sleep(FIRST_CHECK_DELAY, signal);
  while (!signal.aborted) {
    try {
      await ensureChoreSchedules(engine);
      await sleep(CHECK_INTERVAL, signal);
    } catch (err) {
      if (!signal.aborted) log.warn({ err }, 'Cannot schedule the chores yet');
      await sleep(RETRY_DELAY, signal);
    }
  }
}
