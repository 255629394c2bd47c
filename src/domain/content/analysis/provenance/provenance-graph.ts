import type { Change } from '../../../core/containers/change.js';
import { settledPairs } from '../../../core/entries/asserted-edges.js';
import { deleteEdge, insertEdges, newEdge, PROVENANCE_TYPES } from '../../../core/entries/edges.js';
import { entriesOf } from '../../../core/entries/entry-lookup.js';
import type { Verdict } from '../annotator.js';
import type { ComparedEntries } from './neighbours.js';

export interface JudgedPair extends ComparedEntries {
  verdict: Verdict | undefined;
}

/**
 * Stores the verdicts as edges, except where an entry has since been deleted or rewritten, or a
 * caller has settled the pair.
 */
export async function saveProvenance(change: Change, compared: JudgedPair[]): Promise<void> {
  const { db, container } = change;
  const ids = compared.flatMap(({ earlier, later }) => [earlier.id, later.id]);
  const isSettled = await settledPairs(db, container.id, ids);
  const pairs = compared.filter(({ earlier, later }) => !isSettled(earlier.id, later.id));
  const judged = pairs.filter((pair) => pair.verdict);
  const stored = await entriesOf(db, container.id)
    .select('revision')
    .where(
      'revision',
      'in',
      judged.flatMap(({ earlier, later }) => [earlier.revision, later.revision]),
    )
    .execute();
  const current = new Set(stored.map((row) => row.revision));

  // A full pass judges pairs again, and the new verdict replaces the old.
  const known = await db
    .selectFrom('edges')
    .select(['from_id', 'type', 'to_id'])
    .where('container_id', '=', container.id)
    .where(
      'from_id',
      'in',
      pairs.map(({ later }) => later.id),
    )
    .where('type', 'in', PROVENANCE_TYPES)
    .execute();
  for (const edge of known) {
    if (!pairs.some(({ earlier, later }) => later.id === edge.from_id && earlier.id === edge.to_id))
      continue;
    await deleteEdge(change, edge);
  }

  await insertEdges(
    change,
    judged
      .filter(({ earlier, later }) => current.has(earlier.revision) && current.has(later.revision))
      .map(({ earlier, later, verdict }) =>
        newEdge(change, later, {
          type: verdict!.label,
          to_id: earlier.id,
          properties: JSON.stringify({
            confidence: Number(verdict!.confidence.toFixed(2)),
            spans: verdict!.spans,
          }),
        }),
      ),
  );
}
