import { localTimeOf } from '../../../../core/entries/local-time.js';
import type { Preview } from '../../../../core/entries/previews.js';
import type { Period } from '../../text/named-dates.js';
import {
  asksForEarlierState,
  earlierStateMeant,
  isInPastTense,
} from '../../text/past-questions.js';
import {
  totalScore,
  unmatched,
  withComponent,
  type Candidate,
  type Candidates,
} from '../candidate.js';
import type { Signals } from '../signals.js';
import type { RankingWeights } from '../weights.js';

/** Two versions of a fact that follow each other among the candidates. */
interface Update {
  earlier: Preview;
  later: Preview;
}

/** Whether the earlier entry was still the current one when the period ended. */
function wasCurrentIn({ before }: Period, { earlier, later }: Update): boolean {
  return localTimeOf(earlier) < before && before <= localTimeOf(later);
}

/**
 * The candidates and their successors by id, and the updates to put in order, oldest first. Those
 * that ended the version of the query's period are apart, in `afterPeriod`.
 */
function followChains(
  candidates: Candidates,
  { successors, query: { periods } }: Signals,
): { byId: Map<string, Candidate>; updates: Update[]; afterPeriod: Update[] } {
  const byId = new Map(candidates.map((candidate) => [candidate.entry.id, candidate]));
  const updates: Update[] = [];
  const afterPeriod: Update[] = [];
  for (const { supersededId, successorId, next } of successors) {
    const superseded = byId.get(supersededId);
    if (!superseded) continue;
    byId.set(supersededId, { ...superseded, supersededBy: successorId });
    if (!next) continue;
    if (!byId.has(next.id)) byId.set(next.id, unmatched(next));
    const update = { earlier: superseded.entry, later: next };
    (periods[0] && wasCurrentIn(periods[0], update) ? afterPeriod : updates).push(update);
  }
  for (const { supersededId, next } of successors.toReversed()) {
    const superseded = byId.get(supersededId);
    if (!superseded || !next) continue;
    byId.set(supersededId, { ...superseded, current: byId.get(next.id)!.current ?? next });
  }
  return { byId, updates, afterPeriod };
}

function withTotal(candidate: Candidate, total: number): Candidate {
  const { superseding = 0 } = candidate.components;
  return withComponent(candidate, 'superseding', superseding + total - totalScore(candidate));
}

/**
 * Ranks the current version of a fact above those that it supersedes, and adds it if the query
 * matched only an older one. A question about the past reverses that order.
 */
export function orderSuperseded(
  candidates: Candidates,
  signals: Signals,
  { demotionFactor }: RankingWeights,
): Candidates {
  if (signals.successors.length === 0) return candidates;
  const { byId, updates, afterPeriod } = followChains(candidates, signals);
  const scoreOf = ({ id }: Preview): number => totalScore(byId.get(id)!);
  const setScore = ({ id }: Preview, total: number): unknown =>
    byId.set(id, withTotal(byId.get(id)!, total));

  function keepBelow(lower: Preview, upperScore: number): void {
    const cap = upperScore * demotionFactor;
    if (scoreOf(lower) > cap) setScore(lower, cap);
  }

  /** Gives `upper` the higher of the two scores, and keeps `lower` below it. */
  function putAbove(upper: Preview, lower: Preview): void {
    const best = Math.max(scoreOf(upper), scoreOf(lower));
    if (scoreOf(upper) < best) setScore(upper, best);
    keepBelow(lower, best);
  }

  function putCurrentFirst(): void {
    // The forward pass carries the best score to the end of a chain. The backward pass orders the
    // rest.
    for (const { earlier, later } of updates) putAbove(later, earlier);
    for (const { earlier, later } of updates.toReversed()) keepBelow(earlier, scoreOf(later));
  }

  function putEarlierFirst(some: Update[]): void {
    for (const { earlier, later } of some) if (scoreOf(later) > 0) putAbove(earlier, later);
  }

  // The best-matching superseded entry decides, as the others may word the fact differently.
  const [best] = updates.map(({ earlier }) => earlier).sort((a, b) => scoreOf(b) - scoreOf(a));
  const { head } = signals.query;
  const meant = best && asksForEarlierState(head, best.content) && earlierStateMeant(head);
  if (meant === 'first') putEarlierFirst(updates.toReversed());
  else if (meant === 'beforeEvent') putEarlierFirst(updates);
  else putCurrentFirst();
  if (meant === 'previous')
    putEarlierFirst(updates.filter(({ later }) => !byId.get(later.id)!.current));
  if (!meant && isInPastTense(head)) putEarlierFirst(afterPeriod);
  // The candidates come first in the map. An added successor stays only if it got a score.
  return [...byId.values()].filter((each, at) => at < candidates.length || totalScore(each) > 0);
}
