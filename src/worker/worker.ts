import { fileURLToPath } from 'node:url';
import {
  DefaultLogger,
  Runtime,
  Worker,
  type NativeConnection,
  type WorkerOptions as TemporalOptions,
} from '@temporalio/worker';
import type { Logger } from 'pino';
import { createAutomaticAnalysis } from '../domain/teams/lifecycle/automatic-analysis.js';
import { repeat, SECOND } from '../common/time.js';
import { retryUnstoppableJobs } from '../domain/teams/lifecycle/job-control.js';
import { reindexOutdatedContainers } from '../domain/content/search/indexing/model-change.js';
import type { Dependencies } from '../app/dependencies/dependencies.js';
import { taskQueueOf } from '../adapters/temporal/task-queue.js';
import { createActivities } from './activities.js';
import { runRangeWorker } from './range-worker.js';

export const WORKFLOW_BUNDLE = fileURLToPath(new URL('../workflow-bundle.js', import.meta.url));

interface WorkerOptions {
  connection: NativeConnection;
  namespace: string;
}

/** Call before any connection is made. Signals are ours to handle, and so is the log. */
export function installTemporalRuntime(log: Logger): void {
  const logger = new DefaultLogger('WARN', ({ message, meta }) => log.debug({ meta }, message));
  Runtime.install({
    logger,
    shutdownSignals: [],
    telemetryOptions: { logging: { filter: { core: 'WARN', other: 'ERROR' }, forward: {} } },
  });
}

/** What the workers of both task queues share. */
function sharedOptions({ installation }: Dependencies, options: WorkerOptions): TemporalOptions {
  return {
    ...options,
    taskQueue: taskQueueOf(installation.id),
    maxHeartbeatThrottleInterval: 2 * SECOND,
    shutdownGraceTime: SECOND,
    shutdownForceTime: 5 * SECOND,
  };
}

function createWorker(dependencies: Dependencies, options: WorkerOptions): Promise<Worker> {
  return Worker.create({
    ...sharedOptions(dependencies, options),
    workflowBundle: { codePath: WORKFLOW_BUNDLE },
    activities: createActivities(dependencies),
    // Temporal would retry a history that does not replay without end. Its job can start afresh.
    workflowFailureErrorTypes: { '*': ['NondeterminismError'] },
    workflowThreadPoolSize: 1,
    maxCachedWorkflows: 200,
    // How long a dead worker's workflows wait before another takes them.
    stickyQueueScheduleToStartTimeout: 2 * SECOND,
  });
}

/** Runs workflows and activities, and starts due analysis passes. Resolves to the function that drains it. */
export async function startWorker(
  dependencies: Dependencies,
  options: WorkerOptions,
): Promise<() => Promise<void>> {
  const stopping = new AbortController();
  const { signal } = stopping;
  const onError = (err: unknown): void => dependencies.log.warn({ err }, 'Background work failed');
  const stopped = new Promise((resolve) => signal.addEventListener('abort', resolve));
  // Also chores, but a start is when the model's settings or a bug's code have changed.
  async function queueDueJobs(): Promise<void> {
    await reindexOutdatedContainers(dependencies.store, dependencies.models);
    await retryUnstoppableJobs(dependencies.store);
  }

  let first: Worker | undefined = await createWorker(dependencies, options);
  async function work(): Promise<void> {
    const worker = first ?? (await createWorker(dependencies, options));
    first = undefined;
    await worker.runUntil(stopped, { promiseCompletionTimeout: 0 });
  }

  // A worker that fails for good, say when its namespace is missing, is replaced.
  const working = repeat(work, { interval: SECOND, signal, onError });
  const recognizing = repeat(
    () => runRangeWorker(dependencies, sharedOptions(dependencies, options), signal),
    { interval: SECOND, signal, onError },
  );
  await queueDueJobs().catch(onError);
  void repeat(
    createAutomaticAnalysis(dependencies.store, dependencies.creditFloor, dependencies.limits),
    {
      interval: SECOND,
      signal,
      onError,
    },
  );
  return async () => {
    stopping.abort();
    await Promise.all([working, recognizing]);
  };
}
