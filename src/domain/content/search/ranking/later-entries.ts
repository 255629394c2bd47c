// Chooses the later entries to show with each match, so that an outdated one is not read alone.
import type { Preview } from '../../../core/entries/previews.js';
import { byTime } from '../../../core/entries/time-order.js';
import type { RankedEntry } from './pipeline.js';
import { overlaps } from './shared-terms.js';
import { minSimilarity } from './subjects.js';
import type { RankingWeights } from './weights.js';

export type Contender = Pick<RankedEntry, 'entry' | 'score' | 'current'>;

export interface LaterSignals {
  /** The entries to choose from. One that the query missed has a score of 0. */
  contenders: readonly Contender[];
  /** From 0 for unrelated entries, and for one without a vector, to 1. */
  similarity(a: Preview, b: Preview): number;
  /** False across scopes, and if someone has said that neither of the two updates the other. */
  mayOutdate(match: Preview, later: Preview): boolean;
}

/** The later entries on the match's subject, the likeliest update first. */
function onSameSubject(
  { entry: match }: Contender,
  { bestScore, isFirst }: { bestScore: number; isFirst: boolean },
  signals: LaterSignals,
  weights: RankingWeights,
): Contender[] {
  const threshold = isFirst ? weights.firstMatchSimilarity : weights.sameSubjectSimilarity;
  const related = signals.contenders
    .filter(({ entry }) => byTime(match, entry) < 0)
    .map((each) => ({ ...each, similarity: signals.similarity(match, each.entry) }))
    .filter(
      ({ entry, similarity }) =>
        similarity >= threshold &&
        similarity >= minSimilarity(match, entry, threshold, weights) &&
        signals.mayOutdate(match, entry),
    )
    .sort((a, b) => byTime(a.entry, b.entry));
  // Comparing terms takes time, and matters where the threshold is low.
  const shared =
    isFirst && related.length > 1
      ? overlaps(
          match,
          related.map(({ entry }) => entry),
        )
      : [];
  return related
    .map((each, at) => ({
      ...each,
      likelihood:
        each.similarity +
        weights.laterTermsWeight * (shared[at]?.ofSubject ?? 0) +
        (weights.laterRelevanceWeight * each.score) / bestScore +
        (weights.laterRecencyWeight * at) / related.length,
    }))
    .sort((a, b) => b.likelihood - a.likelihood);
}

/**
 * The likeliest entry, and the likeliest other one that is not among the leading matches. The
 * reader sees those in any case, so one of them comes second only if there is no other.
 */
function bestTwo([likeliest, ...others]: Preview[], leading: readonly Contender[]): Preview[] {
  const isNews = ({ duplicate_key: key }: Preview): boolean =>
    leading.every(({ entry }) => entry.duplicate_key !== key);
  return [likeliest ?? [], others.find(isNews) ?? others[0] ?? []].flat();
}

/**
 * For each match, the end of its chain and the likeliest updates, in that order. The matches
 * above it are left out, as the reader has seen them.
 */
export function chooseLater(
  matches: readonly Contender[],
  signals: LaterSignals,
  weights: RankingWeights,
): Preview[][] {
  const bestScore = matches[0]?.score || 1;
  const leading = matches.slice(0, weights.leadingMatches);
  // The first match may have taken this one's place by an edge, which need not be its only update.
  const displaced = matches.find(({ current }) => current?.id === matches[0]!.entry.id);
  const above = new Set<string | null>();
  return matches.map((match, rank) => {
    above.add(match.entry.duplicate_key);
    const isFirst = rank === 0 || match === displaced;
    const isGuessedFor = isFirst || match.score >= weights.minScoreShareForLater * bestScore;
    const guesses = isGuessedFor
      ? onSameSubject(match, { bestScore, isFirst }, signals, weights)
      : [];
    // One for each note or document. A superseded entry gives way to the end of its chain.
    const chosen = new Map<string, Preview>();
    for (const entry of [match.current, ...guesses.map((each) => each.current ?? each.entry)]) {
      if (!entry || above.has(entry.duplicate_key)) continue;
      const wholeId = entry.parent_id ?? entry.id;
      if (!chosen.has(wholeId)) chosen.set(wholeId, entry);
    }
    const best = bestTwo([...chosen.values()], leading);
    // A second guess is seldom right, so it is spent only on the match that will be believed.
    return isFirst || match.current ? best : best.slice(0, 1);
  });
}
