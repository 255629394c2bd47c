// Keeps one Temporal Schedule for each source. The rows are the truth, and any number of processes
// may do this at once.
import type { Logger } from 'pino';
import type { Schedule } from '../../adapters/temporal/schedules.js';
import type { WorkflowEngine } from '../../adapters/temporal/workflow-engine.js';
import { MINUTE, repeat, SECOND } from '../../common/time.js';
import {
  listSourceSchedules,
  type SourceSchedule,
} from '../../domain/content/sources/source-schedules.js';
import type { Store } from '../../domain/core/containers/store.js';
import type * as workflows from '../../workflows/index.js';
import type { SourceInput } from '../../workflows/steps/activity-types.js';

const NAME_PREFIX = 'source-';
const ROWS_INTERVAL = 2 * SECOND;
/** How often Temporal is asked which schedules it has, since it may have lost them. */
const LISTING_INTERVAL = MINUTE;

function scheduleOf({ containerId, sourceId, every, offset, isPaused }: SourceSchedule): Schedule {
  return {
    name: `${NAME_PREFIX}${containerId}-${sourceId}`,
    summary: `Start a run of ${sourceId} in ${containerId}`,
    workflow: 'startSourceRun' satisfies keyof typeof workflows,
    input: { containerId, sourceId } satisfies SourceInput,
    every,
    offset,
    isPaused,
  };
}

export function keepSourcesScheduled(
  store: Store,
  engine: WorkflowEngine,
  log: Logger,
  signal: AbortSignal,
): Promise<void> {
  /** The schedules that Temporal has, by name, with what this process last set them to. */
  let applied = new Map<string, Schedule | undefined>();
  let listAt = 0;

  async function readListing(): Promise<void> {
    const listed = await engine.listSchedules(NAME_PREFIX);
    applied = new Map(
      listed.map(({ name, isPaused }) => {
        const known = applied.get(name);
        return [name, known?.isPaused === isPaused ? known : undefined];
      }),
    );
    listAt = Date.now() + LISTING_INTERVAL;
  }

  async function reconcile(): Promise<void> {
    // Before the rows are read, so that a schedule without a row is not merely newer than they are.
    if (Date.now() >= listAt) await readListing();
    const unwanted = new Set(applied.keys());
    for (const source of await listSourceSchedules(store.db)) {
      const schedule = scheduleOf(source);
      unwanted.delete(schedule.name);
      if (signal.aborted) return;
      if (JSON.stringify(applied.get(schedule.name)) === JSON.stringify(schedule)) continue;
      await engine.ensureSchedule({ ...schedule, startsAtOnce: source.isOverdue });
      applied.set(schedule.name, schedule);
    }
    for (const name of unwanted) {
      await engine.deleteSchedule(name);
      applied.delete(name);
    }
  }

  function onError(err: unknown): void {
    // Temporal may come back without its database.
    listAt = 0;
    if (!signal.aborted) log.warn({ err }, 'Cannot schedule the sources yet');
  }
  return repeat(reconcile, { interval: ROWS_INTERVAL, signal, onError });
}
