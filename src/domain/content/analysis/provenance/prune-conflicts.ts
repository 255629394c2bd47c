// Weighs the verdicts of single pairs against each other, and against the edges that exist.
import type { Queryable } from '../../../../adapters/database/database.js';
import { groupBy } from '../../../../common/collections.js';
import { spansOf, type Span } from '../../../core/entries/outdated-spans.js';
import { byTime } from '../../../core/entries/time-order.js';
import type { Verdict } from '../annotator.js';
import type { JudgedPair } from './provenance-graph.js';

type Conflict = JudgedPair & { verdict: Verdict };

/** An entry that supersedes the entry `to_id`, or these spans of it. */
interface Successor {
  to_id: string;
  created_at: number;
  revision: number;
  spans?: Span[];
}

const isConflict = (pair: JudgedPair): pair is Conflict =>
  pair.verdict?.label === 'supersedes' || pair.verdict?.label === 'contradicts';

/** Without spans, an update is of the whole entry. */
const overlap = (a?: Span[], b?: Span[]): boolean =>
  !a || !b || a.some(([start]) => b.some(([other]) => other === start));

async function storedSuccessors(
  db: Queryable,
  containerId: string,
  ids: string[],
): Promise<Successor[]> {
  const edges = await db
    .selectFrom('edges')
    .select(['to_id', 'properties', 'from_created_at as created_at', 'from_revision as revision'])
    .where('container_id', '=', containerId)
    .where('to_id', 'in', ids)
    .where('type', '=', 'supersedes')
    .execute();
  return edges.map((edge) => ({ ...edge, spans: spansOf(edge) }));
}

/**
 * Drops conflicts with a statement that was already superseded, so that versions form a chain and a
 * note that repeats an update does not count as another. Of an entry's other conflicts, drops those
 * whose confidence trails the likeliest by more than `maxGap`.
 */
export async function pruneConflicts(
  db: Queryable,
  containerId: string,
  pairs: JudgedPair[],
  maxGap: number,
): Promise<JudgedPair[]> {
  const conflicts = pairs.filter(isConflict).sort((a, b) => byTime(a.later, b.later));
  if (conflicts.length === 0) return pairs;
  const successors = await storedSuccessors(
    db,
    containerId,
    conflicts.map(({ earlier }) => earlier.id),
  );
  const isLate = ({ earlier, later, verdict }: Conflict): boolean =>
    successors.some(
      (successor) =>
        successor.to_id === earlier.id &&
        byTime(successor, later) < 0 &&
        overlap(successor.spans, verdict.spans),
    );

  const dropped = new Set<JudgedPair>(conflicts);
  for (const rivals of groupBy(conflicts, ({ later }) => later.id).values()) {
    const timely = rivals.filter((conflict) => !isLate(conflict));
    const best = Math.max(...timely.map(({ verdict }) => verdict.confidence));
    for (const conflict of timely.filter(({ verdict }) => verdict.confidence >= best - maxGap)) {
      const { earlier, later, verdict } = conflict;
      dropped.delete(conflict);
      if (verdict.label === 'supersedes')
        successors.push({ ...later, to_id: earlier.id, spans: verdict.spans });
    }
  }
  return pairs.map((pair) => (dropped.has(pair) ? { ...pair, verdict: undefined } : pair));
}
