import type { Logger } from 'pino';
import { isVisibleTo } from '../../../core/containers/scopes.js';
import { rejectedPairs } from '../../../core/entries/asserted-edges.js';
import type { Preview } from '../../../core/entries/previews.js';
import type { Contender, LaterSignals } from '../ranking/later-entries.js';
import { formOf } from '../ranking/subjects.js';
import type { RankingWeights } from '../ranking/weights.js';
import { idsOf } from './chains.js';
import type { Embedding, IndexDependencies } from './find-hits.js';
import { nearestEntries } from './nearest-entries.js';
import type { SearchFilter } from './search-filter.js';
import { createSimilarities } from './similarities.js';

type Dependencies = Pick<IndexDependencies, 'db' | 'index'> & { log: Logger };

interface Searched {
  embedding: Embedding | undefined;
  filter: SearchFilter;
  weights: RankingWeights;
}

/** The later entries that are nearest to a note, as its update may share no word with the query. */
async function laterNeighbours(
  dependencies: Dependencies,
  note: Preview,
  vector: Float32Array | undefined,
  { embedding, filter, weights }: Searched,
): Promise<Preview[]> {
  if (!embedding || !vector || !['note', 'json'].includes(formOf(note, weights))) return [];
  const { serving, baseline } = embedding;
  const nearest = await nearestEntries(dependencies, serving, {
    vector,
    filter: { ...filter, scope: filter.scope ?? note.scope, after: note.created_at },
    minCosine: baseline + (1 - baseline) * weights.firstMatchSimilarity,
    limit: weights.laterNeighbours,
  }).catch((err: unknown) => {
    dependencies.log.warn({ err }, "Searching without the best match's later neighbours");
    return [];
  });
  return nearest.map(({ entry }) => entry);
}

/**
 * Loads what `chooseLater` needs. It chooses among the query's best candidates, and only the first
 * match costs another search of the index.
 */
export async function loadLaterSignals(
  dependencies: Dependencies,
  { matches, ranked }: { matches: Contender[]; ranked: Contender[] },
  searched: Searched,
): Promise<LaterSignals> {
  const { db } = dependencies;
  const { embedding, weights } = searched;
  const first = matches[0]!.entry;
  const best = ranked.slice(0, Math.max(weights.laterCandidates, matches.length));
  const entries = [...matches, ...best].map(({ entry }) => entry);
  const similarities = createSimilarities(db, embedding);
  const [isRejected] = await Promise.all([
    rejectedPairs(
      db,
      first.container_id,
      matches.flatMap(({ entry }) => idsOf(entry)),
    ),
    similarities.load(entries),
  ]);
  const vector = similarities.vectorOf(first);
  const neighbours = await laterNeighbours(dependencies, first, vector, searched);
  const added = neighbours.filter((entry) => !similarities.vectorOf(entry));
  await similarities.load(added);
  const scored = (entry: Preview): Contender =>
    ranked.find((each) => each.entry.id === entry.id) ?? { entry, score: 0 };
  return {
    contenders: [...best, ...added.map(scored)],
    similarity: (a, b) => similarities.between(a, b),
    // Even for a caller who sees all, one scope's entry outdates nothing of another.
    mayOutdate: (match, later) =>
      isVisibleTo(searched.filter.scope ?? match.scope, later) &&
      !idsOf(match).some((aId) => idsOf(later).some((bId) => isRejected(aId, bId))),
  };
}
