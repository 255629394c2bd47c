import type { Queryable } from '../../../../adapters/database/database.js';
import type { BackgroundWork } from '../../../../adapters/models/models.js';
import { groupBy } from '../../../../common/collections.js';
import { byTime } from '../../../core/entries/time-order.js';
import type { Annotator } from '../annotator.js';
import { analyzedText } from '../pending-entries.js';
import type { ComparedEntries } from './neighbours.js';
import type { JudgedPair } from './provenance-graph.js';

const isConflict = ({ verdict }: JudgedPair): boolean =>
  verdict?.label === 'supersedes' || verdict?.label === 'contradicts';

/**
 * Drops conflicts with an entry that was already superseded. So versions form a chain, and a note
 * that only repeats an update does not count as another.
 */
async function withoutLateConflicts(
  db: Queryable,
  containerId: string,
  pairs: JudgedPair[],
): Promise<JudgedPair[]> {
  const conflicts = pairs.filter(isConflict);
  if (conflicts.length === 0) return pairs;
  const stored = await db
    .selectFrom('edges')
    .innerJoin('entries', (join) =>
      join
        .onRef('entries.container_id', '=', 'edges.container_id')
        .onRef('entries.id', '=', 'edges.from_id'),
    )
    .select(['edges.to_id', 'entries.created_at', 'entries.revision'])
    .where('edges.container_id', '=', containerId)
    .where(
      'edges.to_id',
      'in',
      conflicts.map(({ earlier }) => earlier.id),
    )
    .where('edges.type', '=', 'supersedes')
    .execute();
  const found = conflicts
    .filter(({ verdict }) => verdict?.label === 'supersedes')
    .map(({ earlier, later }) => ({ ...later, to_id: earlier.id }));
  const successors = groupBy([...stored, ...found], (successor) => successor.to_id);
  const isLate = ({ earlier, later }: JudgedPair): boolean =>
    successors.get(earlier.id)?.some((successor) => byTime(successor, later) < 0) ?? false;
  return pairs.map((pair) =>
    isConflict(pair) && isLate(pair) ? { ...pair, verdict: undefined } : pair,
  );
}

/** Has the annotator label the pairs that have no verdict yet. */
export async function judgePairs(
  { db, annotator }: { db: Queryable; annotator: Annotator },
  pairs: ComparedEntries[],
  work: BackgroundWork,
): Promise<JudgedPair[]> {
  const verdicts = await annotator.classifyPairs(
    pairs
      .filter(({ verdict }) => !verdict)
      .map(({ earlier, later, cosine }) => ({
        earlier: analyzedText(earlier),
        later: analyzedText(later),
        cosine,
      })),
    work,
  );
  const judged = pairs.map((pair) => ({ ...pair, verdict: pair.verdict ?? verdicts.shift() }));
  return withoutLateConflicts(db, work.containerId, judged);
}
