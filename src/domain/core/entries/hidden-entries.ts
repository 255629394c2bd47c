// While a file is being replaced, the chunks of both versions are stored and indexed. Those of the
// version that is not in use are hidden by revision, so one commit switches any number of them.
import type { SelectQueryBuilder } from 'kysely';
import type { Queryable } from '../../../adapters/database/database.js';
import type { Tables } from '../../../adapters/database/tables.js';
import type { RevisionSpan } from '../../../adapters/search-index/revision-spans.js';
import type { Change } from '../containers/change.js';
import { entriesOf } from './entry-lookup.js';
import { IS_LARGE } from './previews.js';

const CHUNKS_PER_READ = 5000;

function rangesOf(
  db: Queryable,
  containerId: string,
): SelectQueryBuilder<Tables, 'hidden_ranges', object> {
  return db.selectFrom('hidden_ranges').where('container_id', '=', containerId);
}

/** The container's hidden revisions, in ascending order. */
export function hiddenSpans(db: Queryable, containerId: string): Promise<RevisionSpan[]> {
  return rangesOf(db, containerId)
    .select(['first_revision as first', 'last_revision as last'])
    .orderBy('first_revision')
    .execute();
}

/** Hides entries of this composite that are not hidden yet. */
export async function hideRevisions(
  change: Change,
  compositeId: string,
  revisions: number[],
): Promise<void> {
  const spans: RevisionSpan[] = [];
  for (const revision of revisions.toSorted((a, b) => a - b)) {
    const span = spans.at(-1);
    if (span?.last === revision - 1) span.last = revision;
    else spans.push({ first: revision, last: revision });
  }
  await change.insertMany(
    'hidden_ranges',
    spans.map(({ first, last }) => ({
      container_id: change.container.id,
      composite_id: compositeId,
      first_revision: first,
      last_revision: last,
    })),
  );
}

/** Hides the new parts of a large entry, if that is hidden. */
export async function hideWithEntry(
  change: Change,
  entryRevision: number,
  revisions: number[],
): Promise<void> {
  const range = await rangesOf(change.db, change.container.id)
    .select('composite_id')
    .where('first_revision', '<=', entryRevision)
    .where('last_revision', '>=', entryRevision)
    .executeTakeFirst();
  if (range) await hideRevisions(change, range.composite_id, revisions);
}

export async function unhideChunks(
  { db, container }: Change,
  compositeIds: string[],
): Promise<void> {
  await db
    .deleteFrom('hidden_ranges')
    .where('container_id', '=', container.id)
    .where('composite_id', 'in', compositeIds)
    .execute();
}

/** The parts of these composites' large chunks. */
export function partsBelow(
  db: Queryable,
  containerId: string,
  compositeIds: string[],
): SelectQueryBuilder<Tables, 'entries', { revision: number }> {
  const entries = entriesOf(db, containerId);
  const large = entries.select('id').where(IS_LARGE).where('parent_id', 'in', compositeIds);
  return entries.select('revision').where('parent_id', 'in', large);
}

/** Yields the revisions of a composite's chunks, and then of their parts, a page at a time. */
export async function* revisionsBelow(
  db: Queryable,
  containerId: string,
  compositeId: string,
): AsyncIterable<number[]> {
  const chunks = entriesOf(db, containerId)
    .select(['revision', 'position'])
    .where('parent_id', '=', compositeId)
    .orderBy('position')
    .limit(CHUNKS_PER_READ);
  for (let after = -1; ;) {
    const page = await chunks.where('position', '>', after).execute();
    yield page.map(({ revision }) => revision);
    if (page.length < CHUNKS_PER_READ) break;
    after = page.at(-1)!.position!;
  }
  const parts = await partsBelow(db, containerId, [compositeId]).execute();
  yield parts.map(({ revision }) => revision);
}

/** Hides all that a composite has. */
export async function hideChunks(change: Change, compositeId: string): Promise<void> {
  await unhideChunks(change, [compositeId]);
  for await (const revisions of revisionsBelow(change.db, change.container.id, compositeId)) {
    change.expect({ rows: revisions.length, bytes: 0 });
    await hideRevisions(change, compositeId, revisions);
  }
}
