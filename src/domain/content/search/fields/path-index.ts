// The index does not know paths, so moving a file costs it nothing. A prefix reaches it as a list
// of revisions, as field filters do.
import { LRUCache } from 'lru-cache';
import type { Queryable } from '../../../../adapters/database/database.js';
import type { ContainerRow } from '../../../../adapters/database/tables.js';
import { toSizedBatches } from '../../../../common/collections.js';
import { yieldAfter } from '../../../../common/event-loop.js';
import { MINUTE } from '../../../../common/time.js';
import { visibleTo, type Scope } from '../../../core/containers/scopes.js';
import { entriesOf } from '../../../core/entries/entry-lookup.js';
import { partsBelow, revisionsBelow } from '../../../core/entries/hidden-entries.js';
import { filesOf, hasPathPrefix } from '../../files/file-rows.js';

const CHUNKS_PER_READ = 5000;
const MAX_CACHED_REVISIONS = 1_000_000;

/** Resolves to the revisions of the chunks and parts of the files whose paths have the prefix. */
export type PathIndex = (
  container: ContainerRow,
  scope: Scope,
  prefix: string,
) => Promise<Set<number>>;

async function* pagesBelow(
  db: Queryable,
  containerId: string,
  files: { entry_id: string; stored_parts: number }[],
): AsyncIterable<number[]> {
  for (const batch of toSizedBatches(files, CHUNKS_PER_READ, (file) => file.stored_parts + 1)) {
    const ids = batch.map((file) => file.entry_id);
    if (ids.length === 1) {
      yield* revisionsBelow(db, containerId, ids[0]!);
      continue;
    }
    const rows = await entriesOf(db, containerId)
      .select('revision')
      .where('parent_id', 'in', ids)
      .unionAll(partsBelow(db, containerId, ids))
      .execute();
    yield rows.map(({ revision }) => revision);
  }
}

export function createPathIndex(db: Queryable): PathIndex {
  const cache = new LRUCache<string, { revision: number; revisions: Set<number> }>({
    maxSize: MAX_CACHED_REVISIONS,
    sizeCalculation: ({ revisions }) => revisions.size + 100,
    ttl: 10 * MINUTE,
    ttlAutopurge: true,
  });

  return async ({ id, revision }, scope, prefix) => {
    const key = JSON.stringify([id, scope, prefix]);
    const cached = cache.get(key);
    if (cached?.revision === revision) return cached.revisions;
    const files = await filesOf(db, id)
      .select(['entry_id', 'stored_parts'])
      .where(hasPathPrefix(prefix))
      .where(visibleTo(scope))
      .execute();
    const revisions = new Set<number>();
    let startedAt = performance.now();
    for await (const page of pagesBelow(db, id, files)) {
      for (const each of page) revisions.add(each);
      if (revisions.size >= CHUNKS_PER_READ) await yieldAfter(id, performance.now() - startedAt);
      startedAt = performance.now();
    }
    cache.set(key, { revision, revisions });
    return revisions;
  };
}
