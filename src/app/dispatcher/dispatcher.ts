import pLimit from 'p-limit';
import type { Logger } from 'pino';
import type { JobRow } from '../../adapters/database/tables.js';
import type { WorkflowEngine } from '../../adapters/temporal/workflow-engine.js';
import { OutageError } from '../../common/errors.js';
import { MINUTE, repeat, SECOND, sleep } from '../../common/time.js';
import type { Store } from '../../domain/core/containers/store.js';
import { failureOf } from '../../domain/core/jobs/failures.js';
import { listStartedJobs } from '../../domain/core/jobs/job-lookup.js';
import { releaseOverdueJobs } from '../../domain/core/jobs/job-queue.js';
import { ignoreStaleRun, recordJobError } from '../../domain/core/jobs/job-runs.js';
import { listDueWebhookEvents } from '../../domain/teams/agents/callbacks/webhook-delivery.js';
import { postponeWebhookChecks } from '../../domain/teams/agents/installs/webhook-events.js';
import { keepChoresScheduled } from './chore-schedules.js';
import { keepDelivering } from './delivery-loop.js';
import { reconcileJob, startJob } from './job-workflows.js';
import { keepSourcesScheduled } from './source-schedules.js';
import { replaceOutdatedRuns } from './upgrade.js';
import { reconcileWebhook } from './webhook-workflows.js';

const CONCURRENT_CALLS = 8;
const SWEEP_INTERVAL = 2 * SECOND;
const TIMER_SWEEP_INTERVAL = 10 * SECOND;
const MAX_UPGRADE_RETRY_DELAY = MINUTE;

interface Dispatcher {
  stop(): void;
}

/** Starts the workflows of released jobs. No request waits for it: the sweep makes up for a miss. */
export function startDispatcher(store: Store, engine: WorkflowEngine, log: Logger): Dispatcher {
  const limit = pLimit(CONCURRENT_CALLS);
  const stopping = new AbortController();
  const { signal } = stopping;

  function logFailure(job: JobRow): (error: unknown) => void {
    return (err) => log.warn({ err, workflowId: job.id }, 'Temporal did not take a request');
  }

  async function recordOutage(jobs: JobRow[], cause: unknown): Promise<void> {
    const failure = failureOf(new OutageError('TEMPORAL_UNAVAILABLE', { cause }));
    for (const job of jobs.filter(({ error }) => error === null)) {
      await recordJobError(store, job, failure).catch(ignoreStaleRun);
    }
  }

  async function sweepJob(job: JobRow): Promise<void> {
    try {
      await reconcileJob(store, engine, job, await engine.describe(job.id)).catch(ignoreStaleRun);
    } catch (error) {
      logFailure(job)(error);
      // Temporal answers but does not take this job, which would otherwise wait without a cause.
      if (job.state === 'released') await recordOutage([job], error);
    }
  }

  /** Compares the jobs and webhook events that are due with their workflows, and reconciles them. */
  async function sweep(): Promise<void> {
    await releaseOverdueJobs(store);
    const jobs = await listStartedJobs(store.db, { isDue: true });
    try {
      await engine.check();
    } catch (error) {
      return recordOutage(jobs, error);
    }
    await limit.map(jobs, sweepJob);

    const events = await listDueWebhookEvents(store.db);
    for (const event of events) {
      await reconcileWebhook(engine, event, await engine.describe(event.id));
    }
    await postponeWebhookChecks(store, events);
  }

  /** The runs of jobs that are not due yet, and that Temporal is known to have. */
  let knownTimers = new Set<string>();

  /** Starts the timers that no process did, such as a command's, so that operators see them. */
  async function sweepTimers(): Promise<void> {
    const jobs = await listStartedJobs(store.db, { isDue: false });
    const runOf = ({ id, run }: JobRow): string => `${id} ${run}`;
    for (const job of jobs.filter((each) => !knownTimers.has(runOf(each)))) {
      if (signal.aborted) return;
      if (!(await engine.describe(job.id))) {
        await reconcileJob(store, engine, job, undefined).catch(ignoreStaleRun);
      }
      knownTimers.add(runOf(job));
    }
    knownTimers = new Set(jobs.map(runOf));
  }

  async function upgrade(): Promise<void> {
    for (
      let delay = SECOND;
      !signal.aborted;
      delay = Math.min(2 * delay, MAX_UPGRADE_RETRY_DELAY)
    ) {
      try {
        return await replaceOutdatedRuns(store, engine);
      } catch (err) {
        if (!signal.aborted)
          log.warn({ err }, 'Cannot check for workflows of earlier versions yet');
        await sleep(delay, signal);
      }
    }
  }

  function onReleased(job: JobRow): void {
    // Deferred, so that the responses which wait on the same commit go out first.
    setImmediate(() => void limit(startJob, store, engine, job).catch(logFailure(job)));
  }

  function onEnded(job: JobRow): void {
    const isStillWaiting = (job.due_at ?? 0) > Date.now();
    if (job.state !== 'cancelled' && !isStillWaiting) return;
    void engine.cancel(job.id).catch(logFailure(job));
  }

  store.events.on('jobReleased', onReleased).on('jobEnded', onEnded);
  const onError = (err: unknown): void => log.warn({ err }, 'The sweep failed');
  void repeat(sweep, { interval: SWEEP_INTERVAL, signal, onError });
  void repeat(sweepTimers, { interval: TIMER_SWEEP_INTERVAL, signal, onError });
  void keepDelivering(store, engine, log, signal);
  void upgrade();
  void keepChoresScheduled(engine, log, signal);
  void keepSourcesScheduled(store, engine, log, signal);
  return {
    stop() {
      stopping.abort();
      store.events.off('jobReleased', onReleased).off('jobEnded', onEnded);
    },
  };
}
