import type { Change } from '../../../core/containers/change.js';
import { provenanceEdges, settledPairs } from '../../../core/entries/asserted-edges.js';
import { deleteEdge, insertEdges, newEdge } from '../../../core/entries/edges.js';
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
  // Of two entries with one time, an update of the earlier one's tags makes it look the later.
  const edges = await provenanceEdges(db, container.id).where('from_id', 'in', ids).execute();
  const joined = new Set(edges.map((edge) => `${edge.from_id} ${edge.to_id}`));
  const pairs = compared.filter(
    ({ earlier, later }) =>
      !isSettled(earlier.id, later.id) && !joined.has(`${earlier.id} ${later.id}`),
  );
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
  for (const edge of edges) {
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
