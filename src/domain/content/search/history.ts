// Adds to finished matches what their chains say of them.
import type { Queryable } from '../../../adapters/database/database.js';
import type { Preview } from '../../core/entries/previews.js';
import { byTime } from '../../core/entries/time-order.js';
import type { Match } from './matches.js';
import { chainEdges, createWalk, loadVersions, type Towards } from './retrieval/chains.js';
import { passesFilter, type SearchFilter } from './retrieval/search-filter.js';
import { loadSuccessors } from './retrieval/successors.js';

/** How many versions a history shows on each side of its match. */
const MAX_VERSIONS_EACH_WAY = 16;

/** For each entry, the versions on one side of it that pass the filter, the nearest first. */
async function versionsBeside(
  db: Queryable,
  containerId: string,
  entries: Preview[],
  { towards, filter }: { towards: Towards; filter: SearchFilter },
): Promise<Preview[][]> {
  const walks = entries.map(createWalk(await chainEdges(db, entries, towards), towards));
  const versions = await loadVersions(db, containerId, walks.flat(2));
  const passing = (id: string): Preview[] => {
    const entry = versions.get(id);
    // A document is shown under its own id, with the text of its first chunk.
    return entry && passesFilter(entry, filter) ? [{ ...entry, id }] : [];
  };
  const nearestFirst = (a: Preview, b: Preview): number =>
    towards === 'later' ? byTime(a, b) : byTime(b, a);
  return walks.map((steps) =>
    steps.flatMap((ids) => ids.flatMap(passing).sort(nearestFirst)).slice(0, MAX_VERSIONS_EACH_WAY),
  );
}

/** Gives each match that has other versions its chain, from the first version to the last. */
export async function withHistory<Found extends Match>(
  db: Queryable,
  containerId: string,
  matches: Found[],
  filter: SearchFilter,
): Promise<Found[]> {
  const entries = matches.map(({ entry }) => entry);
  const [earlier, later] = await Promise.all([
    versionsBeside(db, containerId, entries, { towards: 'earlier', filter }),
    versionsBeside(db, containerId, entries, { towards: 'later', filter }),
  ]);
  return matches.map((match, at) => {
    const chain = [...earlier[at]!.toReversed(), match.entry, ...later[at]!];
    // On a cycle, a version lies on both sides.
    const history = [...new Map(chain.map((entry) => [entry.id, entry])).values()];
    return history.length > 1 ? { ...match, history } : match;
  });
}

/**
 * Marks the superseded ones among matches that were not ranked. Where no later version is among the
 * matches, `later` has the last one that passes the filter.
 */
export async function withSupersededBy<Found extends Match>(
  db: Queryable,
  containerId: string,
  matches: Found[],
  { filter, asOf }: { filter: SearchFilter; asOf?: number },
): Promise<Found[]> {
  const entries = matches.map(({ entry }) => entry);
  const links = await loadSuccessors(db, containerId, entries, {
    filter,
    asOf,
    queryTerms: new Map(),
  });
  const linkOf = new Map(links.map((link) => [link.supersededId, link]));
  const shown = new Set(entries.map(({ id }) => id));
  return matches.map((match) => {
    const { successorId, next } = linkOf.get(match.entry.id) ?? {};
    const later = next && !shown.has(next.id) ? [next] : undefined;
    return { ...match, supersededBy: successorId, later };
  });
}
