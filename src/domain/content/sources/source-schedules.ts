// When sources run. Temporal's Schedules are derived from this, and decide nothing themselves.
import type { Queryable } from '../../../adapters/database/database.js';
import type { SourceRow } from '../../../adapters/database/source-tables.js';
import type { ContainerRow } from '../../../adapters/database/tables.js';
import { ignoreNotFound } from '../../../common/errors.js';
import { MINUTE, SECOND } from '../../../common/time.js';
import { changeContainer } from '../../core/containers/change.js';
import { hasExpired } from '../../core/containers/containers.js';
import type { Store } from '../../core/containers/store.js';
import { getSource, needsOf } from './source-rows.js';
import { beginRun } from './source-runs.js';

type Timed = Pick<SourceRow, 'interval_minutes' | 'created_at'>;
type ContainerState = Pick<ContainerRow, 'paused_at' | 'trashed_at' | 'expires_at'>;

/** In milliseconds. It is due whenever the time since the epoch, less `offset`, divides by `every`. */
interface Timing {
  every: number;
  offset: number;
}

export interface SourceSchedule extends Timing {
  containerId: string;
  sourceId: string;
  isPaused: boolean;
  /** It has missed a run, as when Temporal has lost its schedule. */
  isOverdue: boolean;
}

/** Counted from the source's creation, so that sources do not all run at once. */
function timingOf({ interval_minutes: minutes, created_at: createdAt }: Timed): Timing {
  const every = minutes! * MINUTE;
  return { every, offset: (Math.floor(createdAt / SECOND) * SECOND) % every };
}

function dueAfter({ every, offset }: Timing, time: number): number {
  return offset + (Math.floor((time - offset) / every) + 1) * every;
}

function isScheduled(
  source: Pick<SourceRow, 'paused_at' | 'interval_minutes'>,
  container: ContainerState,
): boolean {
  const isOpen = !container.paused_at && !container.trashed_at && !hasExpired(container);
  return isOpen && source.paused_at === null && source.interval_minutes !== null;
}

export function nextRunOf(source: SourceRow, container: ContainerRow): number | null {
  return isScheduled(source, container) ? dueAfter(timingOf(source), Date.now()) : null;
}

/** The schedules that the sources of all containers should have. */
export async function listSourceSchedules(db: Queryable): Promise<SourceSchedule[]> {
  const rows = await db
    .selectFrom('sources as s')
    .innerJoin('containers as c', 'c.id', 's.container_id')
    .select(['container_id', 's.id', 'interval_minutes', 'last_run_at', 's.created_at'])
    .select(['s.paused_at', 'c.paused_at as containerPausedAt', 'trashed_at', 'expires_at'])
    .where('deleted_at', 'is', null)
    .where('interval_minutes', 'is not', null)
    .execute();
  return rows.map((row) => ({
    containerId: row.container_id,
    sourceId: row.id,
    ...timingOf(row),
    isPaused: !isScheduled(row, { ...row, paused_at: row.containerPausedAt }),
    isOverdue: dueAfter(timingOf(row), row.last_run_at ?? 0) <= Date.now(),
  }));
}

/** Resolves to the run's id, or to undefined if the source should not run, whatever Temporal says. */
export function beginScheduledRun(
  store: Store,
  containerId: string,
  sourceId: string,
): Promise<string | undefined> {
  return changeContainer(store, containerId, async (change) => {
    const source = await getSource(change.db, containerId, sourceId);
    const isDue = isScheduled(source, change.container);
    if (!isDue || (await needsOf(change.db, source)).length > 0) return undefined;
    return (await beginRun(change, source, 'schedule')).id;
  }).catch(ignoreNotFound);
}
