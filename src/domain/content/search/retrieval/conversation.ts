import { sql, type RawBuilder } from 'kysely';
import type { Queryable } from '../../../../adapters/database/database.js';
import { indexBy } from '../../../../common/collections.js';
import { entriesOf } from '../../../core/entries/entry-lookup.js';
import { loadPreviews } from '../../../core/entries/previews.js';
import type { Candidates } from '../ranking/candidate.js';
import { NOTHING_LOADED, type LoadedSignals } from '../ranking/signals.js';
import { termsIn } from './candidate-text.js';
import { passesFilter, type SearchFilter } from './search-filter.js';

/** The revision of the note that is `offset` places later in time, among those of its source and scope. */
function neighbourAt(offset: number): RawBuilder<number | null> {
  const [beyond, order] = offset > 0 ? [sql`>`, sql`asc`] : [sql`<`, sql`desc`];
  return sql`(
    select other.revision from entries as other
    where other.container_id = entries.container_id and other.source = entries.source
      and other.scope = entries.scope and other.kind = 'note'
      and (other.created_at, other.revision) ${beyond} (entries.created_at, entries.revision)
    order by other.created_at ${order}, other.revision ${order}
    limit 1 offset ${sql.lit(Math.abs(offset) - 1)})`;
}

/** Finds the neighbours of these turns, and loads those that are not candidates yet. */
export async function loadConversation(
  db: Queryable,
  containerId: string,
  { turns, candidates, terms }: { turns: Candidates; candidates: Candidates; terms: string[] },
  filter: SearchFilter,
): Promise<LoadedSignals['conversation']> {
  if (turns.length === 0) return NOTHING_LOADED.conversation;
  const revisionsOf = (some: Candidates): number[] => some.map(({ entry }) => entry.revision);
  const rows = await entriesOf(db, containerId)
    .select('revision')
    .select([
      neighbourAt(-1).as('previous'),
      neighbourAt(1).as('next'),
      neighbourAt(2).as('secondNext'),
    ])
    .where('revision', 'in', revisionsOf(turns))
    .execute();
  const loaded = new Set(revisionsOf(candidates));
  const beside = new Set(
    rows.flatMap(({ previous, next, secondNext }) =>
      [previous ?? [], next ?? [], secondNext ?? []].flat(),
    ),
  );
  const missing = [...beside].filter((revision) => !loaded.has(revision));
  const entries = (await loadPreviews(db, containerId, missing)).filter((entry) =>
    passesFilter(entry, filter),
  );
  const involved = candidates.filter(
    (each) => turns.includes(each) || beside.has(each.entry.revision),
  );
  return {
    neighbours: indexBy(rows, (row) => row.revision),
    entries,
    terms: await termsIn([...involved.map(({ entry }) => entry), ...entries], terms),
  };
}
