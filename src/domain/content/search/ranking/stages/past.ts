// Stages for a question that plainly asks for an earlier state, such as "Where was it originally?".
import { byTime } from '../../../../core/entries/time-order.js';
import { asksForEarlierState, earlierStateMeant } from '../../text/past-questions.js';
import {
  sortAndDeduplicate,
  totalScore,
  unmatched,
  withComponent,
  type Candidates,
} from '../candidate.js';
import type { QuerySignals, Signals } from '../signals.js';
import { minSimilarity } from '../subjects.js';
import type { RankingWeights } from '../weights.js';

/** The best few candidates, best first, if the question is about the past. Otherwise none. */
export function pastCandidates(
  candidates: Candidates,
  { query }: QuerySignals,
  weights: RankingWeights,
): Candidates {
  return query.isAboutPast ? sortAndDeduplicate(candidates).slice(0, weights.pastCandidates) : [];
}

/** Adds the earlier versions that the query missed, for `orderSuperseded` to score. */
export function addPredecessors(candidates: Candidates, { predecessors }: Signals): Candidates {
  const missed = predecessors.filter(({ id }) => !candidates.some(({ entry }) => entry.id === id));
  return [...candidates, ...missed.map(unmatched)];
}

/**
 * Where no edge names the best candidate's other version, takes the likeliest among the next few.
 * If that is the earlier of the two, it comes first.
 */
export function preferEarlier(
  candidates: Candidates,
  signals: Signals,
  weights: RankingWeights,
): Candidates {
  const [best, ...others] = pastCandidates(candidates, signals, weights);
  if (!best || best.supersededBy) return candidates;
  const namesChange = earlierStateMeant(signals.query.head) === 'beforeEvent';
  const minLikelihood = namesChange
    ? weights.minLikelihoodBeforeEvent
    : weights.minVersionLikelihood;
  const bestScore = totalScore(best);
  const versions = others.flatMap((candidate) => {
    const share = totalScore(candidate) / bestScore;
    const similarity = signals.similarityToBest.get(candidate.entry.revision) ?? 0;
    const needed = minSimilarity(
      candidate.entry,
      best.entry,
      weights.firstMatchSimilarity,
      weights,
    );
    const likelihood = similarity + weights.versionRelevanceWeight * share;
    const isVersion = similarity >= needed && likelihood >= minLikelihood;
    return isVersion ? { candidate, likelihood } : [];
  });
  const other = versions.sort((a, b) => b.likelihood - a.likelihood)[0]?.candidate;
  if (!other || byTime(other.entry, best.entry) > 0) return candidates;
  if (!asksForEarlierState(signals.query.head, other.entry.content)) return candidates;
  const boost = bestScore / weights.demotionFactor - totalScore(other);
  return candidates.map((each) => (each === other ? withComponent(each, 'past', boost) : each));
}
