import { sql, type RawBuilder } from 'kysely';
import type { Queryable } from '../../../../adapters/database/database.js';
import { indexBy } from '../../../../common/collections.js';
import { entriesOf } from '../../../core/entries/entry-lookup.js';
import { loadPreviews, type Preview } from '../../../core/entries/previews.js';
import type { Candidates } from '../ranking/candidate.js';
import { NOTHING_LOADED, type LoadedSignals } from '../ranking/signals.js';
import { boostingTurns, isSpokenTurn } from '../ranking/stages/conversation.js';
import type { RankingWeights } from '../ranking/weights.js';
import { termsIn } from './candidate-text.js';
import { passesFilter, type SearchFilter } from './search-filter.js';

/** A column of the note that is `offset` places later in time, among those of its source and scope. */
function neighbourAt(
  offset: number,
  column: 'revision' | 'created_at' = 'revision',
): RawBuilder<number | null> {
  const [beyond, order] = offset > 0 ? [sql`>`, sql`asc`] : [sql`<`, sql`desc`];
  return sql`(
    select ${sql.ref(`other.${column}`)} from entries as other
    where other.container_id = entries.container_id and other.source = entries.source
      and other.scope = entries.scope and other.kind = 'note'
      and (other.created_at, other.revision) ${beyond} (entries.created_at, entries.revision)
    order by other.created_at ${order}, other.revision ${order}
    limit 1 offset ${sql.lit(Math.abs(offset) - 1)})`;
}

/** The revisions of those that are among the first two turns of their session. */
async function findOpenings(
  db: Queryable,
  containerId: string,
  entries: Preview[],
  weights: RankingWeights,
): Promise<Set<number>> {
  const turns = entries.filter((entry) => isSpokenTurn(entry, weights));
  if (turns.length === 0) return new Set();
  const rows = await entriesOf(db, containerId)
    .select(['revision', 'created_at', neighbourAt(-2, 'created_at').as('earlier')])
    .where(
      'revision',
      'in',
      turns.map(({ revision }) => revision),
    )
    .execute();
  const openings = rows.filter(
    ({ created_at: time, earlier }) => time - (earlier ?? -Infinity) > weights.maxSessionGap,
  );
  return new Set(openings.map(({ revision }) => revision));
}

/** Finds the neighbours of the best turns, and loads those that are not candidates yet. */
export async function loadConversation(
  db: Queryable,
  containerId: string,
  { candidates, terms }: { candidates: Candidates; terms: string[] },
  filter: SearchFilter,
  weights: RankingWeights,
): Promise<LoadedSignals['conversation']> {
  const turns = boostingTurns(candidates, weights);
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
    openings: await findOpenings(
      db,
      containerId,
      [...candidates.map(({ entry }) => entry), ...entries],
      weights,
    ),
  };
}
