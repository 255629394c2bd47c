import type { Graph } from '../../../adapters/database/analysis-tables.js';
import type { Queryable } from '../../../adapters/database/database.js';
import type { EntryRow } from '../../../adapters/database/tables.js';
import { takeWithin } from '../../../common/collections.js';
import { ENTRY_SIZE, entriesOf, SEARCHABLE_KINDS } from '../../core/entries/entry-lookup.js';
import { loadPreviews } from '../../core/entries/previews.js';
import { UNFINISHED_STATES } from '../../core/jobs/job-types.js';
import { needsEmbedding, passageOf } from '../search/text/entry-text.js';

const STRUCTURED = 'application/json';
/** Analyzing every row of a larger table would take hours, and flood the graph. */
const MAX_ROWS_PER_FILE = 1000;
/** How much of an entry is analyzed. Only records can be longer. */
const MAX_CHARACTERS = 8000;
/** These bound the work of one query and one commit. */
const BATCH_BYTES = 8 * 1024;
const BATCH_REVISIONS = 4096;

/** The revisions `(after, through]`. */
export interface RevisionRange {
  after: number;
  through: number;
}

/** Whether the graph covers the entry. The rows of a file all look alike, and get no provenance. */
export function isAnalyzedFor(graph: Graph, entry: EntryRow): boolean {
  if (graph === 'entity') return needsEmbedding(entry);
  return entry.kind === 'note' || entry.content_type !== STRUCTURED;
}

export function analyzedText(entry: EntryRow): string {
  return passageOf(entry).text.slice(0, MAX_CHARACTERS);
}

export function eligibleEntries(
  db: Queryable,
  containerId: string,
  { after, through }: RevisionRange,
): ReturnType<typeof entriesOf> {
  return entriesOf(db, containerId)
    .where('revision', '>', after)
    .where('revision', '<=', through)
    .where('kind', 'in', SEARCHABLE_KINDS);
}

/**
 * The revision up to which all entries are indexed. Analysis needs the index to find neighbours.
 */
export async function indexedThrough(db: Queryable, containerId: string): Promise<number> {
  const { first } = await db
    .selectFrom('jobs')
    .select(({ fn }) => fn.min<number | null>('first_revision').as('first'))
    .where('state', 'in', UNFINISHED_STATES)
    .where('container_id', '=', containerId)
    .where('type', 'in', ['write', 'ingest_file', 'copy', 'import'])
    .executeTakeFirstOrThrow();
  return first ?? Infinity;
}

/** The next entries to analyze, oldest first, and the range of revisions that they complete. */
export async function nextBatch(
  db: Queryable,
  containerId: string,
  pending: RevisionRange,
  limit: number,
): Promise<RevisionRange & { entries: EntryRow[] }> {
  const { after } = pending;
  const end = Math.min(pending.through, after + BATCH_REVISIONS);
  const waiting = await eligibleEntries(db, containerId, { after, through: end })
    .select(['revision', ENTRY_SIZE.as('size')])
    .where(({ or, eb }) =>
      or([
        eb('kind', '=', 'note'),
        eb('content_type', '<>', STRUCTURED),
        eb('position', '<', MAX_ROWS_PER_FILE),
      ]),
    )
    .orderBy('revision')
    .limit(limit + 1)
    .execute();
  const revisions = takeWithin(waiting.slice(0, limit), BATCH_BYTES).map((row) => row.revision);
  const entries = await loadPreviews(db, containerId, revisions);
  return {
    after,
    through: revisions.length === waiting.length ? end : revisions.at(-1)!,
    entries: entries.sort((a, b) => a.revision - b.revision),
  };
}
