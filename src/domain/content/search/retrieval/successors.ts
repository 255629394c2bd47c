// The signals that come from the candidates' chains.
import type { Queryable } from '../../../../adapters/database/database.js';
import { originOf } from '../../../core/entries/edges.js';
import type { Preview } from '../../../core/entries/previews.js';
import type { Hits, LoadedSignals } from '../ranking/signals.js';
import { chainEdges, createWalk, idsOf, loadVersions, type ChainEdge } from './chains.js';
import { updatesAskedAbout } from './partly-outdated.js';
import { passesFilter, type SearchFilter } from './search-filter.js';

type NextIds = Map<string, string>;

/** The ids that follow an entry, up to the end of its chain. */
function pathFrom(ids: string[], nextIds: NextIds): string[] {
  const seen = new Set(ids);
  let id = ids.map((each) => nextIds.get(each)).find(Boolean);
  for (; id !== undefined && !seen.has(id); id = nextIds.get(id)) seen.add(id);
  return [...seen].slice(ids.length);
}

/**
 * Chooses one successor for each entry: one that a caller named before an inferred one, and then
 * the latest. An inferred edge that would close a cycle is ignored.
 */
function chooseSuccessors(edges: ChainEdge[]): NextIds {
  const isInferred = (edge: ChainEdge): boolean => originOf(edge) === 'inferred';
  const preferredFirst = edges.toSorted(
    (a, b) =>
      Number(isInferred(a)) - Number(isInferred(b)) ||
      b.from_created_at - a.from_created_at ||
      b.from_revision - a.from_revision,
  );
  const nextIds: NextIds = new Map();
  for (const edge of preferredFirst) {
    if (nextIds.has(edge.to_id)) continue;
    if (isInferred(edge) && pathFrom([edge.from_id], nextIds).includes(edge.to_id)) continue;
    nextIds.set(edge.to_id, edge.from_id);
  }
  return nextIds;
}

/** Follows the chain of each entry to its end. Expects the entries best first. */
export async function loadSuccessors(
  db: Queryable,
  containerId: string,
  entries: Preview[],
  { filter, asOf, queryTerms }: { filter: SearchFilter; asOf?: number } & Pick<Hits, 'queryTerms'>,
): Promise<LoadedSignals['successors']> {
  const edges = await chainEdges(db, entries, 'later', asOf);
  if (edges.length === 0) return [];
  // Reversed, so that the best of a document's chunks stands for it.
  const candidates = new Map(
    entries.toReversed().flatMap((entry) => idsOf(entry).map((id) => [id, entry] as const)),
  );
  const nextIds = chooseSuccessors(updatesAskedAbout(edges, candidates, queryTerms));
  const chains = entries
    .map((entry) => ({ entry, path: pathFrom(idsOf(entry), nextIds) }))
    .filter(({ path }) => path.length > 0)
    .sort((a, b) => b.path.length - a.path.length);
  const passing = new Map(candidates);
  async function load(ids: string[]): Promise<void> {
    const missing = ids.filter((id) => !passing.has(id));
    for (const [id, entry] of await loadVersions(db, containerId, missing)) {
      if (passesFilter(entry, filter)) passing.set(id, entry);
    }
  }
  await load(chains.map(({ path }) => path.at(-1)!));
  // Where the filter excludes the end of a chain, the last version that passes takes its place.
  await load(chains.flatMap(({ path }) => (passing.has(path.at(-1)!) ? [] : path.slice(0, -1))));

  return chains.map(({ entry, path }) => {
    const nextId = path.find((id) => candidates.has(id)) ?? path.findLast((id) => passing.has(id));
    return { supersededId: entry.id, successorId: path[0]!, next: passing.get(nextId ?? '') };
  });
}

/** What each entry directly supersedes, and the first version in its chain, within the filter. */
export async function loadPredecessors(
  db: Queryable,
  containerId: string,
  entries: Preview[],
  filter: SearchFilter,
): Promise<LoadedSignals['predecessors']> {
  const walk = createWalk(await chainEdges(db, entries, 'earlier'), 'earlier');
  const ids = entries.map(walk).flatMap((steps) => [steps[0] ?? [], steps.at(-1) ?? []].flat());
  const versions = await loadVersions(db, containerId, ids);
  return [...versions.values()].filter((entry) => passesFilter(entry, filter));
}
