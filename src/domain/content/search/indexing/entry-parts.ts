// A record or a table row is never chunked, and can be megabytes. Its text is also kept in parts,
// which are embedded, indexed and shown as matches in its place.
import { splitText } from '../../../../adapters/models/split-text.js';
import type { EntryRow, JobRow } from '../../../../adapters/database/tables.js';
import { FairBudget } from '../../../../common/fair-budget.js';
import type { JsonObject } from '../../../../contract/json.js';
import { MEGABYTE } from '../../../../common/limits.js';
import { offloadable } from '../../../../common/offload.js';
import { toStorableText } from '../../../../common/text.js';
import type { Change } from '../../../core/containers/change.js';
import type { Store } from '../../../core/containers/store.js';
import { ENTRY_SIZE, entriesOf, loadInBatches } from '../../../core/entries/entry-lookup.js';
import { insertRows } from '../../../core/entries/entry-rows.js';
import { hideWithEntry } from '../../../core/entries/hidden-entries.js';
import { IS_LARGE, PART_BYTES } from '../../../core/entries/previews.js';
import { updateJob } from '../../../core/jobs/job-queue.js';
import { changeForJob } from '../../../core/jobs/job-runs.js';
import { recordJsonOf } from '../../objects/record-changes.js';
import { shortValuesOf } from '../../objects/record-details.js';
import { passageOf } from '../text/entry-text.js';
import type { TimeBudget } from '../../../core/jobs/work-options.js';

const PARTS_PER_COMMIT = 12;

/** Limits the bytes of entries being split at once, as each is in memory several times. */
const splitting = new FairBudget(32 * MEGABYTE, 16 * MEGABYTE);

interface Split {
  texts: string[];
  /** A record's short values as JSON, so that a search need not load the whole record. */
  shortValues: string | null;
}

/** @offloaded */
export function splitEntry(entry: EntryRow): Split {
  const isRecord = entry.object_id !== null;
  const values = isRecord && shortValuesOf(JSON.parse(recordJsonOf(entry)) as JsonObject);
  return {
    texts: [...splitText(toStorableText(passageOf(entry).text), PART_BYTES)],
    shortValues: values ? JSON.stringify(values) : null,
  };
}

const splitInThread = offloadable(import.meta.url, splitEntry);

type Source = Pick<EntryRow, 'id' | 'revision' | 'scope' | 'source' | 'created_at' | 'utc_offset'>;

/** How many parts the entry has, and whether that is all. Undefined once the entry is gone. */
async function progressOf(
  db: Change['db'],
  containerId: string,
  entry: Source,
): Promise<{ stored: number; isDone: boolean } | undefined> {
  const entries = entriesOf(db, containerId).select(['position', 'total_chunks']);
  if (!(await entries.where('revision', '=', entry.revision).executeTakeFirst())) return undefined;
  const last = await entries
    .where('parent_id', '=', entry.id)
    .orderBy('position', 'desc')
    .limit(1)
    .executeTakeFirst();
  const stored = last ? last.position! + 1 : 0;
  return { stored, isDone: stored === last?.total_chunks };
}

/** Adds the next parts, which the job then embeds. Resolves to whether none is left to add. */
async function addParts(
  change: Change,
  job: JobRow,
  entry: Source,
  split: Split,
): Promise<boolean> {
  const progress = await progressOf(change.db, job.container_id, entry);
  if (!progress || progress.isDone) return true;
  const { texts, shortValues } = split;
  const next = texts.slice(progress.stored, progress.stored + PARTS_PER_COMMIT);
  const parts = await insertRows(
    change,
    next.map((content, at) => ({
      kind: 'part',
      content,
      fields: progress.stored + at === 0 ? shortValues : null,
      scope: entry.scope,
      source: entry.source,
      parent_id: entry.id,
      position: progress.stored + at,
      total_chunks: texts.length,
      job_id: job.id,
      created_at: entry.created_at,
      utc_offset: entry.utc_offset,
    })),
  );
  await hideWithEntry(
    change,
    entry.revision,
    parts.map(({ revision }) => revision),
  );
  await updateJob(change, job, { last_revision: change.container.revision });
  return progress.stored + next.length >= texts.length;
}

async function storeParts(
  store: Store,
  job: JobRow,
  entry: Source & { size: number },
  hasTime: () => boolean,
): Promise<boolean> {
  const { container_id: containerId } = job;
  const [whole] = await loadInBatches(containerId, [entry], (revisions) =>
    entriesOf(store.db, containerId).selectAll().where('revision', 'in', revisions).execute(),
  );
  if (!whole) return true;
  const split = await splitInThread({ containerId, isLarge: true }, { ...whole, properties: '{}' });
  const add = (): Promise<boolean> =>
    changeForJob(store, job, async (change, current) => {
      const isDone = await addParts(change, current, entry, split);
      job.last_revision = current.last_revision;
      return isDone;
    });
  while (!(await add())) if (!hasTime()) return false;
  return true;
}

/**
 * Splits the job's next large entry into parts, and extends the job to cover them. Resolves to the
 * revision up to which the job can now be embedded, or to undefined if time ran out.
 */
export async function splitNextLargeEntry(
  store: Store,
  job: JobRow,
  after: number,
  { hasTime, signal }: TimeBudget,
): Promise<number | undefined> {
  const { container_id: containerId } = job;
  const entry = await entriesOf(store.db, containerId)
    .select([
      'id',
      'revision',
      'scope',
      'source',
      'created_at',
      'utc_offset',
      ENTRY_SIZE.as('size'),
    ])
    .where(IS_LARGE)
    .where('revision', '>', after)
    .where('revision', '<=', job.last_revision)
    .orderBy('revision')
    .limit(1)
    .executeTakeFirst();
  if (!entry) return job.last_revision;
  if ((await progressOf(store.db, containerId, entry))?.isDone ?? true) return entry.revision;
  const release = await splitting.acquire(containerId, entry.size, signal);
  const isDone = await storeParts(store, job, entry, hasTime).finally(release);
  return isDone ? entry.revision : undefined;
}
