import { LRUCache } from 'lru-cache';
import type { Queryable } from '../../../../adapters/database/database.js';
import type { ContainerRow } from '../../../../adapters/database/tables.js';
import { documentWeights } from '../../../../adapters/search-index/ranking.js';
import { visibleTo, type Scope } from '../../../core/containers/scopes.js';
import { entriesOf, SEARCHABLE_KINDS } from '../../../core/entries/entry-lookup.js';
import { loadPreviews } from '../../../core/entries/previews.js';
import { UNFINISHED_STATES } from '../../../core/jobs/job-types.js';
import { recordDetails } from '../../objects/record-details.js';
import { documentTerms } from '../text/analyzer.js';
import { analyzeEach, searchableText } from '../text/entry-text.js';
import type { Filterable } from './search-filter.js';

const MAX_ENTRIES = 200;
const MAX_CACHED_TERMS = 500_000;

export interface UnindexedEntry extends Filterable {
  weights: Map<number, number>;
}

export type UnindexedEntries = (container: ContainerRow, scope: Scope) => Promise<UnindexedEntry[]>;

async function newestRevisions(
  db: Queryable,
  containerId: string,
  scope: Scope,
): Promise<number[]> {
  const jobs = await db
    .selectFrom('jobs')
    .select(['id', 'first_revision', 'last_revision'])
    .where('state', 'in', UNFINISHED_STATES)
    .where('container_id', '=', containerId)
    .where('type', '=', 'write')
    .execute();
  const revisions: number[] = [];
  for (const job of jobs.toSorted((a, b) => b.last_revision - a.last_revision)) {
    if (revisions.length === MAX_ENTRIES) break;
    const entries = await entriesOf(db, containerId)
      .select('revision')
      .where('revision', '>', job.first_revision)
      .where('revision', '<=', job.last_revision)
      .where('job_id', '=', job.id)
      .where('kind', 'in', SEARCHABLE_KINDS)
      .where(visibleTo(scope))
      .orderBy('revision', 'desc')
      .limit(MAX_ENTRIES - revisions.length)
      .execute();
    revisions.push(...entries.map((entry) => entry.revision));
  }
  return revisions;
}

/**
 * Loads and analyzes the newest writes that await indexing, so that a writer can find them at once.
 */
export function createUnindexedEntries(db: Queryable): UnindexedEntries {
  // A revision names one version of an entry, so what is cached under it never goes stale.
  const analyzed = new LRUCache<string, UnindexedEntry>({
    maxSize: MAX_CACHED_TERMS,
    sizeCalculation: (entry) => entry.weights.size + 20,
  });

  return async ({ id: containerId, backlog }, scope) => {
    if (backlog === 0) return [];
    const revisions = await newestRevisions(db, containerId, scope);
    const known = revisions.map((revision) => analyzed.get(`${containerId} ${revision}`));
    const unknown = revisions.filter((_, position) => !known[position]);
    const rows = await loadPreviews(db, containerId, unknown);
    const records = await recordDetails(db, rows);
    const loaded = await analyzeEach(rows, (row) => {
      // Another search may have analyzed it meanwhile.
      const cached = analyzed.get(`${containerId} ${row.revision}`);
      if (cached) return cached;
      const { revision, source, tags, created_at, object_id } = row;
      const location = records.get(row.id)?.location;
      const weights = documentWeights(documentTerms(searchableText(row)));
      const entry = {
        revision,
        scope: row.scope,
        source,
        tags,
        created_at,
        object_id,
        location,
        weights,
      };
      analyzed.set(`${containerId} ${revision}`, entry);
      return entry;
    });
    return [...known.filter((entry) => entry !== undefined), ...loaded];
  };
}
