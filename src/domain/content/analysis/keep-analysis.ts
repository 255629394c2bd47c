// Carries what analysis found over to the new version of an entry that still says the same.
import { expectRows, type Change } from '../../core/containers/change.js';
import { provenanceEdges } from '../../core/entries/asserted-edges.js';
import { findEnds, insertEdges, newEdge, originOf } from '../../core/entries/edges.js';
import type { Edge } from '../../core/entries/relationships.js';

/** The inferred provenance edges that start or end at these entries. */
async function inferredEdgesAt(change: Change, ids: string[]): Promise<Edge[]> {
  const all = provenanceEdges(change.db, change.container.id);
  const incoming = all.where('to_id', 'in', ids).where('from_id', 'not in', ids);
  await expectRows(change, incoming);
  const edges = await all.where('from_id', 'in', ids).unionAll(incoming).execute();
  return edges.filter((edge) => originOf(edge) === 'inferred');
}

/**
 * Call it before the entries are rewritten, and what it returns afterwards. That restores the
 * inferred provenance edges of those that are `unchanged`, except to an entry that has `changed`,
 * and marks them as paid for.
 */
export async function keepAnalysis(
  change: Change,
  { unchanged, changed }: { unchanged: string[]; changed: string[] },
): Promise<(() => Promise<void>) | undefined> {
  if (unchanged.length === 0) return undefined;
  const { db, container } = change;
  const stale = new Set(changed);
  const edges = (await inferredEdgesAt(change, unchanged)).filter(
    (edge) => !stale.has(edge.from_id) && !stale.has(edge.to_id),
  );
  const analyses = await db
    .selectFrom('entries')
    .innerJoin('analyses', (join) =>
      join
        .onRef('analyses.container_id', '=', 'entries.container_id')
        .onRef('analyses.entry_revision', '=', 'entries.revision'),
    )
    .select(['entries.id', 'analyses.graph'])
    .where('entries.container_id', '=', container.id)
    .where('entries.id', 'in', unchanged)
    .execute();

  return async () => {
    const ends = await findEnds(change, [
      ...unchanged,
      ...edges.flatMap((edge) => [edge.from_id, edge.to_id]),
    ]);
    await insertEdges(
      change,
      edges
        .filter((edge) => ends.has(edge.from_id) && ends.has(edge.to_id))
        .map((edge) => newEdge(change, ends.get(edge.from_id)!, edge)),
    );
    await change.insertMany(
      'analyses',
      analyses.map(({ id, graph }) => ({
        container_id: container.id,
        entry_revision: ends.get(id)!.revision,
        graph,
      })),
    );
  };
}
