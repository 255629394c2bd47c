import { Client, WorkflowNotFoundError, type ConnectionLike } from '@temporalio/client';
import { tsToMs } from '@temporalio/common';
import { SECOND } from '../../common/time.js';
import { ensureSchedule, ignoreMissingSchedule, scheduleIdOf, type Schedule } from './schedules.js';
import {
  createAttributeFallback,
  type ElectOne,
  type SearchAttributes,
} from './search-attributes.js';
import { taskQueueOf } from './task-queue.js';

const CALL_TIMEOUT = 5 * SECOND;
const INDEXED_AS_KEYWORD = 2;

interface WorkflowStart {
  id: string;
  /** The job's run, which is kept in the workflow's memo. */
  run: number;
  workflow: string;
  input: unknown;
  /** Milliseconds that Temporal waits before the first step. */
  delay: number;
  searchAttributes: SearchAttributes;
  summary: string;
}

export interface Execution {
  workflowId: string;
  runId: string;
}

export interface WorkflowState extends Execution {
  run: unknown;
  status: 'running' | 'completed' | 'failed' | 'cancelled' | 'terminated';
  /** An earlier version of the workflows started it, so no worker will continue it. */
  isOutdated: boolean;
}

interface Timers {
  started: number;
  /** When the last one fires or fired, in epoch milliseconds. Zero if there is none. */
  lastDueAt: number;
}

export interface WorkflowEngine {
  /** Does nothing if the workflow is already running. */
  start(request: WorkflowStart): Promise<void>;
  /** The latest run. It is fetched by id, because Temporal's listing lags. */
  describe(id: string): Promise<WorkflowState | undefined>;
  cancel(id: string): Promise<void>;
  /** Does nothing if that run has ended, even if a later one is open. */
  terminate(execution: Execution, reason: string): Promise<void>;
  readTimers(execution: Execution): Promise<Timers>;
  /** This installation's open runs that an earlier version of the workflows started. */
  listOutdated(): Promise<Execution[]>;
  ensureSchedule(schedule: Schedule): Promise<void>;
  /** This installation's schedules whose names start so. The listing lags. */
  listSchedules(namePrefix: string): Promise<Pick<Schedule, 'name' | 'isPaused'>[]>;
  deleteSchedule(name: string): Promise<void>;
  /** Rejects when Temporal cannot be reached. */
  check(): Promise<void>;
}

const STATUSES: Record<string, WorkflowState['status']> = {
  COMPLETED: 'completed',
  FAILED: 'failed',
  TIMED_OUT: 'failed',
  CANCELLED: 'cancelled',
  TERMINATED: 'terminated',
};

function ignoreNotFound(error: unknown): undefined {
  if (!(error instanceof WorkflowNotFoundError)) throw error;
  return undefined;
}

export function createWorkflowEngine(options: {
  connection: ConnectionLike;
  namespace: string;
  installationId: string;
  /** Hands the first task to this process's worker. They must share one native connection. */
  startsEagerly: boolean;
  /** Needed where several processes start workflows. */
  electOne?: ElectOne;
}): WorkflowEngine {
  const { connection, namespace, installationId } = options;
  const taskQueue = taskQueueOf(installationId);
  const client = new Client({ connection, namespace });
  const withTimeout = <Result>(call: () => Promise<Result>): Promise<Result> =>
    client.withDeadline(Date.now() + CALL_TIMEOUT, call);
  const withAttributes = createAttributeFallback(
    (name) =>
      withTimeout(() =>
        connection.operatorService.addSearchAttributes({
          namespace,
          searchAttributes: { [name]: INDEXED_AS_KEYWORD },
        }),
      ),
    options.electOne,
  );

  async function readListing<Item>(items: AsyncIterable<Item>): Promise<Item[]> {
    const found: Item[] = [];
    const listing = items[Symbol.asyncIterator]();
    for (;;) {
      const next = await withTimeout(() => listing.next());
      if (next.done) return found;
      found.push(next.value);
    }
  }

  return {
    start: (request) =>
      withAttributes(request.searchAttributes, (typedSearchAttributes) =>
        withTimeout(() =>
          client.workflow.start(request.workflow, {
            workflowId: request.id,
            args: [request.input],
            taskQueue,
            memo: { run: request.run },
            staticSummary: request.summary,
            typedSearchAttributes,
            workflowIdConflictPolicy: 'USE_EXISTING',
            workflowTaskTimeout: 5 * SECOND,
            ...(request.delay > 0
              ? { startDelay: request.delay }
              : { requestEagerStart: options.startsEagerly }),
          }),
        ),
      ),

    async describe(workflowId) {
      const handle = client.workflow.getHandle(workflowId);
      const found = await withTimeout(() => handle.describe()).catch(ignoreNotFound);
      if (!found) return undefined;
      return {
        workflowId,
        runId: found.runId,
        run: found.memo?.run,
        status: STATUSES[found.status.name] ?? 'running',
        isOutdated: found.taskQueue !== taskQueue,
      };
    },

    async cancel(id) {
      await withTimeout(() => client.workflow.getHandle(id).cancel()).catch(ignoreNotFound);
    },

    async terminate({ workflowId, runId }, reason) {
      const handle = client.workflow.getHandle(workflowId, runId);
      await withTimeout(() => handle.terminate(reason)).catch(ignoreNotFound);
    },

    async readTimers({ workflowId, runId }) {
      const handle = client.workflow.getHandle(workflowId, runId);
      const { events } = await withTimeout(() => handle.fetchHistory());
      const dueTimes = (events ?? []).flatMap(
        ({ eventTime, timerStartedEventAttributes: timer }) =>
          timer ? tsToMs(eventTime) + tsToMs(timer.startToFireTimeout) : [],
      );
      return { started: dueTimes.length, lastDueAt: dueTimes.at(-1) ?? 0 };
    },

    async listOutdated() {
      const query =
        `ExecutionStatus = 'Running' AND TaskQueue STARTS_WITH '${installationId}' ` +
        `AND TaskQueue != '${taskQueue}'`;
      return readListing(client.workflow.list({ query }));
    },

    ensureSchedule: (schedule) =>
      withTimeout(() => ensureSchedule(client.schedule, { installationId, taskQueue }, schedule)),

    async listSchedules(namePrefix) {
      const idPrefix = scheduleIdOf(installationId, namePrefix);
      return (await readListing(client.schedule.list()))
        .filter(({ scheduleId }) => scheduleId.startsWith(idPrefix))
        .map(({ scheduleId, state }) => ({
          name: namePrefix + scheduleId.slice(idPrefix.length),
          isPaused: state.paused,
        }));
    },

    async deleteSchedule(name) {
      const handle = client.schedule.getHandle(scheduleIdOf(installationId, name));
      await withTimeout(() => handle.delete()).catch(ignoreMissingSchedule);
    },

    async check() {
      await withTimeout(() => client.workflowService.describeNamespace({ namespace }));
    },
  };
}
