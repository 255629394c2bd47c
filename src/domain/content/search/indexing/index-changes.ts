import type { Queryable } from '../../../../adapters/database/database.js';
import type {
  IndexChanges,
  IndexDocument,
} from '../../../../adapters/search-index/search-index.js';
import { indexBy, takeWithin } from '../../../../common/collections.js';
import { ENTRY_SIZE, tagsOf } from '../../../core/entries/entry-lookup.js';
import { loadPreviews, type Preview } from '../../../core/entries/previews.js';
import { recordDetails } from '../../objects/record-details.js';
import { documentTerms } from '../text/analyzer.js';
import { embeddingsOf } from './embedding-rows.js';
import { analyzeEach, searchableText } from '../text/entry-text.js';
import type { Generation } from './search-state.js';
import { unpackVectors } from './stored-vectors.js';

// A page is added to the embedded index on the event loop, so it is kept to a few milliseconds of
// work.
const PAGE_ENTRIES = 256;
const PAGE_BYTES = 64 * 1024;
const PAGE_REMOVALS = 2000;

function indexDocumentOf(entry: Preview, vectors: Float32Array[]): IndexDocument {
  return {
    revision: entry.revision,
    terms: documentTerms(searchableText(entry)),
    vectors,
    duplicateKey: entry.duplicate_key!,
    scope: entry.scope,
    source: entry.source,
    tags: tagsOf(entry),
    createdAt: entry.created_at,
    objectId: entry.object_id ?? undefined,
  };
}

/** The next page of additions and removals for the index, from `after` up to at most `target`. */
export async function readIndexChanges(
  db: Queryable,
  generation: Generation,
  after: number,
  target: number,
): Promise<IndexChanges> {
  const embedded = embeddingsOf(db, generation)
    .crossJoin('entries')
    .where('entries.container_id', '=', generation.containerId)
    .whereRef('entries.revision', '=', 'embeddings.entry_revision')
    .where('embeddings.revision', '>', after)
    .orderBy('embeddings.revision');
  const upcoming = await embedded
    .select(['embeddings.revision', ENTRY_SIZE.as('size')])
    .where('embeddings.revision', '<=', target)
    .limit(PAGE_ENTRIES)
    .execute();
  const page = takeWithin(upcoming, PAGE_BYTES);
  const isTruncated = page.length < upcoming.length || page.length === PAGE_ENTRIES;
  let through = isTruncated ? page.at(-1)!.revision : target;

  const tombstones = await db
    .selectFrom('tombstones')
    .select(['revision', 'entry_revision'])
    .where('container_id', '=', generation.containerId)
    .where('revision', '>', after)
    .where('revision', '<=', through)
    .orderBy('revision')
    .limit(PAGE_REMOVALS)
    .execute();
  if (tombstones.length === PAGE_REMOVALS) through = tombstones.at(-1)!.revision;

  const rows = await embedded
    .select(['entries.revision', 'embeddings.vectors', 'embeddings.pieces'])
    .where('embeddings.revision', '<=', through)
    .execute();
  const revisions = rows.map((row) => row.revision);
  const previews = await loadPreviews(db, generation.containerId, revisions);
  const stored = indexBy(rows, (row) => row.revision);
  const records = await recordDetails(db, previews);
  return {
    after,
    through,
    added: await analyzeEach(
      previews.toSorted((a, b) => a.revision - b.revision),
      (entry) => {
        const { vectors, pieces } = stored.get(entry.revision)!;
        const location = records.get(entry.id)?.location;
        return { ...indexDocumentOf(entry, unpackVectors(vectors, pieces)), location };
      },
    ),
    removed: tombstones.map((tombstone) => tombstone.entry_revision),
  };
}
