import {
  ScheduleAlreadyRunning,
  ScheduleNotFoundError,
  type ScheduleClient,
  type ScheduleDescription,
} from '@temporalio/client';
import { DAY } from '../../common/time.js';

export interface Schedule {
  /** Unique within the installation, whose id is put before it. */
  name: string;
  summary: string;
  workflow: string;
  input: unknown;
  /** Milliseconds between runs. */
  every: number;
  /** Milliseconds by which each run is shifted, so that schedules do not all start at once. */
  offset: number;
  /** If given, it and the interval are enforced. Otherwise an operator may change both in Temporal. */
  isPaused?: boolean;
  /** If the schedule has to be created, it also runs at once. */
  startsAtOnce?: boolean;
}

export function scheduleIdOf(installationId: string, name: string): string {
  return `${installationId}-${name}`;
}

function hasTiming({ spec, state }: ScheduleDescription, wanted: Schedule): boolean {
  const interval = spec.intervals?.[0];
  const [every, offset] = [interval?.every, interval?.offset ?? 0];
  return every === wanted.every && offset === wanted.offset && state.paused === wanted.isPaused;
}

export function ignoreMissingSchedule(error: unknown): undefined {
  if (!(error instanceof ScheduleNotFoundError)) throw error;
  return undefined;
}

/** Creates the schedule if it is missing, and points it at the current task queue. */
export async function ensureSchedule(
  client: ScheduleClient,
  { installationId, taskQueue }: { installationId: string; taskQueue: string },
  schedule: Schedule,
): Promise<void> {
  const { name, summary, workflow, input, every, offset, isPaused, startsAtOnce } = schedule;
  const scheduleId = scheduleIdOf(installationId, name);
  const action = {
    type: 'startWorkflow' as const,
    workflowType: workflow,
    workflowId: scheduleId,
    args: [input],
    taskQueue,
    staticSummary: summary,
  };
  const isEnforced = isPaused !== undefined;
  const timing = {
    spec: { intervals: [{ every, offset }] },
    // A machine that is often off must still do the work: all missed runs become one at its start.
    policies: { overlap: 'SKIP' as const, catchupWindow: isEnforced ? every : 365 * DAY },
    state: { note: summary, paused: isPaused },
  };
  const handle = client.getHandle(scheduleId);
  const found = await handle.describe().catch(ignoreMissingSchedule);
  if (found) {
    if (found.action.taskQueue === taskQueue && (!isEnforced || hasTiming(found, schedule))) return;
    return handle.update((current) => ({ ...current, ...(isEnforced && timing), action }));
  }
  try {
    const state = { ...timing.state, triggerImmediately: startsAtOnce && !isPaused };
    await client.create({ scheduleId, action, ...timing, state });
  } catch (error) {
    // Another process was first.
    if (!(error instanceof ScheduleAlreadyRunning)) throw error;
  }
}
