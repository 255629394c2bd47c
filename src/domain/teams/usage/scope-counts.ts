// What scopes hold. These are counted on demand, from the index of scoped entries.
import { sql } from 'kysely';
import type { Queryable } from '../../../adapters/database/database.js';
import { sumOfSizes } from '../../../adapters/database/row-sizes.js';
import type { ContainerRow } from '../../../adapters/database/tables.js';
import { indexBy } from '../../../common/collections.js';
import type { ScopeSummary } from '../../../contract/tools/scopes.js';
import type { AnalysisState } from '../../content/analysis/analysis-state.js';
import { eligibleEntries } from '../../content/analysis/pending-entries.js';
import { filesOf } from '../../content/files/file-rows.js';
import { servingGenerationOf } from '../../content/search/indexing/search-state.js';
import { ownedBy, visibleTo } from '../../core/containers/scopes.js';
import { entriesOf, SEARCHABLE_KINDS } from '../../core/entries/entry-lookup.js';
import { visibleCounts } from '../../core/entries/list-entries.js';

/** Lists the scopes that hold anything, by name. The cursor is the last name already seen. */
export async function listScopes(
  db: Queryable,
  containerId: string,
  { cursor = '', only, limit }: { cursor?: string; only?: string; limit: number },
): Promise<ScopeSummary[]> {
  const scopes = await entriesOf(db, containerId)
    .select(({ fn }) => [
      'scope',
      fn.countAll<number>().filterWhere('kind', 'in', SEARCHABLE_KINDS).as('entries'),
    ])
    // Spelled as in the partial index, so that it is used.
    .where(sql<boolean>`scope <> ''`)
    .where('scope', only === undefined ? '>' : '=', only ?? cursor)
    .groupBy('scope')
    .orderBy('scope')
    .limit(limit)
    .execute();
  const names = scopes.map(({ scope }) => scope);
  const files = await filesOf(db, containerId)
    .select(({ fn }) => ['scope', fn.countAll<number>().as('count')])
    .where('scope', 'in', names)
    .groupBy('scope')
    .execute();
  const filesByScope = indexBy(files, ({ scope }) => scope);
  return scopes.map((row) => ({ ...row, files: filesByScope.get(row.scope)?.count ?? 0 }));
}

/** What one scope holds, as the list would show it. */
export async function summarizeScope(
  db: Queryable,
  containerId: string,
  scope: string,
): Promise<ScopeSummary> {
  const [found] = await listScopes(db, containerId, { only: scope, limit: 1 });
  return found ?? { scope, entries: 0, files: 0 };
}

export interface ContentCounts {
  entries: number;
  composites: number;
  analyzed: number;
  unanalyzed: number;
  vectors: number;
  bytes: number;
}

/** The counts of a status under a scope. Vectors and bytes are its own, the others all that it sees. */
export async function countInScope(
  db: Queryable,
  container: ContainerRow,
  scope: string,
  { analyzedRevision }: AnalysisState,
): Promise<ContentCounts> {
  const { id, revision } = container;
  const visible = await visibleCounts(db, container, scope);
  const pending = await eligibleEntries(db, id, { after: analyzedRevision, through: revision })
    .select(({ fn }) => fn.countAll<number>().as('count'))
    .where(visibleTo(scope))
    .executeTakeFirstOrThrow();
  const pieces = sql`select pieces from embeddings where embeddings.container_id = entries.container_id
    and entry_revision = entries.revision and generation = ${servingGenerationOf(id)}`;
  const own = await entriesOf(db, id)
    .select([
      sumOfSizes('entries').as('bytes'),
      sql<number>`cast(coalesce(sum((${pieces})), 0) as bigint)`.as('vectors'),
    ])
    .where(ownedBy(scope))
    .executeTakeFirstOrThrow();
  const files = await filesOf(db, id)
    .select(sumOfSizes('files').as('bytes'))
    .where('scope', '=', scope)
    .executeTakeFirstOrThrow();
  const unanalyzed = Math.min(pending.count, visible.eligible_count);
  return {
    entries: visible.entry_count,
    composites: visible.composite_count,
    analyzed: visible.eligible_count - unanalyzed,
    unanalyzed,
    vectors: own.vectors,
    bytes: own.bytes + files.bytes,
  };
}
