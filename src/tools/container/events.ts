// Follows a container's event log for one caller. Nothing is buffered: each message is read from
// the database when the reader is ready for it.
import type { z } from 'zod';
import type { Queryable } from '../../adapters/database/database.js';
import type { EventRow } from '../../adapters/database/event-tables.js';
import { createWakeUp, SECOND, sleep } from '../../common/time.js';
import {
  BEGINNING,
  type ContainerEvent,
  type StreamMessage,
  type streamOptions,
} from '../../contract/events.js';
import { digestOfScope } from '../../domain/core/containers/scopes.js';
import type { Store } from '../../domain/core/containers/store.js';
import {
  eventsOf,
  findEvent,
  findLastEvent,
  toContainerEvent,
} from '../../domain/core/events/event-log.js';
import { listJobs, getJob } from '../../domain/core/jobs/job-lookup.js';
import { jobLinksOf } from '../../domain/core/jobs/job-scopes.js';
import type { Caller } from '../../domain/teams/access/caller.js';
import { presentWorkflowProgress } from '../presenters/workflow-progress.js';
import { presentWorkflows } from '../presenters/workflows.js';
import type { Positions } from './event-positions.js';

const EVENTS_PER_PAGE = 200;
const JOBS_WITH_PROGRESS = 50;
/** How often to check the caller's access, and to look for progress and other processes' events. */
const POLL_INTERVAL = SECOND;
/** Keeps proxies from closing the stream, and moves a quiet reader's position on. */
const HEARTBEAT_INTERVAL = 15 * SECOND;
/** Under load, events that come close together share a read. */
const REST_MS = 100;

type Position = Pick<EventRow, 'id' | 'revision'>;
type Options = Omit<z.output<typeof streamOptions>, 'scope'>;

const START: Position = { id: BEGINNING, revision: 0 };

function gap(cause: string): StreamMessage {
  const message = `${cause} All events that are kept follow; read the current state to catch up.`;
  return { type: 'stream.gap', data: { message } };
}

/** A batch fails if the model refused any entry, which may be another scope's. */
async function asSeenInScope(
  db: Queryable,
  caller: Caller,
  event: ContainerEvent,
): Promise<ContainerEvent> {
  if (event.type !== 'workflow.failed' || event.data.errorCode !== 'MODEL_REFUSED') return event;
  const job = await getJob(db, caller.container.id, event.data.workflowId);
  const [shown] = await presentWorkflows(db, caller, [job]);
  if (job.state !== 'failed' || shown!.status !== 'completed') return event;
  const data = { ...event.data, status: 'completed', errorCode: null } as const;
  return { ...event, type: 'workflow.completed', data };
}

/** A call with a scope sees that scope's own events, and those of the jobs that worked for it. */
async function visibleEvents(
  db: Queryable,
  caller: Caller,
  rows: EventRow[],
): Promise<ContainerEvent[]> {
  const { container, scope } = caller;
  const eventsIn = (some: EventRow[]): ContainerEvent[] =>
    some.flatMap((row) => toContainerEvent(row) ?? []);
  if (scope === undefined || rows.length === 0) return eventsIn(rows);
  const links = await jobLinksOf(db, container.id, scope)
    .select('job_id')
    .distinct()
    .where(
      'job_id',
      'in',
      rows.flatMap((row) => row.job_id ?? []),
    )
    .execute();
  const [jobIds, digest] = [new Set(links.map((link) => link.job_id)), digestOfScope(scope)];
  const own = rows.filter((row) => row.scope_digest === digest || jobIds.has(row.job_id ?? ''));
  return Promise.all(eventsIn(own).map((event) => asSeenInScope(db, caller, event)));
}

/** Gives a function that tells the progress which has changed since its last call. */
function trackProgress(db: Queryable): (caller: Caller) => Promise<StreamMessage[]> {
  let told = new Set<string>();
  return async ({ container, scope }) => {
    const filter = { scope, limit: JOBS_WITH_PROGRESS };
    const jobs = await listJobs(db, container.id, { ...filter, states: ['running'] });
    const current = await presentWorkflowProgress(db, jobs);
    const changed = current.filter((data) => !told.has(JSON.stringify(data)));
    told = new Set(current.map((data) => JSON.stringify(data)));
    return changed.map((data) => ({ type: 'workflow.progress', data }));
  };
}

/**
 * Yields the events after a position and then each new one, until the signal aborts.
 * `reauthorize` gives the caller as of now, and throws once their access has ended.
 */
export async function* followEvents(
  { store, positions }: { store: Store; positions: Positions },
  reauthorize: () => Promise<Caller>,
  { after: given, types }: Options,
  signal: AbortSignal,
): AsyncGenerator<StreamMessage> {
  const { db } = store;
  const isWanted = ({ type }: Pick<StreamMessage, 'type'>): boolean =>
    types?.some((wanted) => wanted === type) ?? true;
  const reader = await reauthorize();
  const containerId = reader.container.id;
  const after = given && positions.decode(reader, given);
  const found = await (after === undefined
    ? findLastEvent(db, containerId)
    : findEvent(db, containerId, after));
  const isUnknown = !found && after !== undefined && after !== BEGINNING;
  if (isUnknown) yield gap("That position has expired, or is not this container's.");

  let position: Position = found ?? START;
  let [readRevision, progressRevision, progressAt, heartbeatAt] = [0, 0, 0, 0];
  const changedProgress = trackProgress(db);
  const { wake, wait } = createWakeUp(signal);
  function onEvent(id: string): void {
    if (id === containerId) wake();
  }
  store.events.on('eventEmitted', onEvent);
  try {
    while (!signal.aborted) {
      if (Date.now() >= heartbeatAt) {
        heartbeatAt = Date.now() + HEARTBEAT_INTERVAL;
        yield { type: 'stream.position', id: positions.encode(reader, position.id) };
      }
      const caller = await reauthorize();
      // Every event and all progress moves the revision, so an idle container costs no more reads.
      const { revision } = caller.container;
      if (revision !== readRevision) {
        const rows = await eventsOf(db, containerId)
          .where('revision', '>', position.revision)
          .orderBy('revision')
          .limit(EVENTS_PER_PAGE)
          .execute();
        const isToldOfGap = isUnknown && position === START;
        if (rows[0]?.type === 'expired' && !isToldOfGap) yield gap('Some events have expired.');
        yield* (await visibleEvents(db, caller, rows)).filter(isWanted);
        position = rows.at(-1) ?? position;
        if (rows.length === EVENTS_PER_PAGE) continue;
        readRevision = revision;
      }
      const wantsProgress = isWanted({ type: 'workflow.progress' }) && Date.now() >= progressAt;
      if (wantsProgress && revision !== progressRevision) {
        [progressRevision, progressAt] = [revision, Date.now() + POLL_INTERVAL];
        yield* await changedProgress(caller);
      }
      await sleep(REST_MS, signal);
      await wait(POLL_INTERVAL - REST_MS);
    }
  } finally {
    store.events.off('eventEmitted', onEvent);
  }
}
