import type { Queryable } from '../../../../adapters/database/database.js';
import type { BackgroundWork } from '../../../../adapters/models/models.js';
import { groupBy } from '../../../../common/collections.js';
import { spansOf, type Span } from '../../../core/entries/outdated-spans.js';
import { byTime } from '../../../core/entries/time-order.js';
import type { Annotator } from '../annotator.js';
import { analyzedText } from '../pending-entries.js';
import type { ComparedEntries } from './neighbours.js';
import type { JudgedPair } from './provenance-graph.js';

const isConflict = ({ verdict }: JudgedPair): boolean =>
  verdict?.label === 'supersedes' || verdict?.label === 'contradicts';

/** Without spans, an update is of the whole entry. */
const overlap = (a?: Span[], b?: Span[]): boolean =>
  !a || !b || a.some(([start]) => b.some(([other]) => other === start));

/**
 * Drops conflicts with a statement that was already superseded. So versions form a chain, and a
 * note that only repeats an update does not count as another.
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
    .select(['edges.to_id', 'edges.properties', 'entries.created_at', 'entries.revision'])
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
    .map(({ earlier, later, verdict }) => ({ ...later, to_id: earlier.id, spans: verdict?.spans }));
  const successors = groupBy(
    [...stored.map((edge) => ({ ...edge, spans: spansOf(edge) })), ...found],
    (successor) => successor.to_id,
  );
  const isLate = ({ earlier, later, verdict }: JudgedPair): boolean =>
    (successors.get(earlier.id) ?? []).some(
      (successor) => byTime(successor, later) < 0 && overlap(successor.spans, verdict?.spans),
    );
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
  const judged = pairs.map((pair) => {
    const verdict = pair.verdict ?? verdicts.shift();
    // JSON is read as lines of keys and values, so the offsets would not fit its content.
    const isReadAsStored = analyzedText(pair.earlier) === pair.earlier.content;
    return {
      ...pair,
      verdict: verdict && !isReadAsStored ? { ...verdict, spans: undefined } : verdict,
    };
  });
  return withoutLateConflicts(db, work.containerId, judged);
}
