import type { Preview } from '../../../core/entries/previews.js';
import { sortAndDeduplicate, totalScore, type Candidates, type Explanation } from './candidate.js';
import { NOTHING_LOADED, type LoadedSignals, type QuerySignals, type Signals } from './signals.js';
import { boostAnswers } from './stages/answers.js';
import { estimateConfidence, overallConfidence } from './stages/confidence.js';
import { boostNeighbours } from './stages/conversation.js';
import { boostPeriods } from './stages/dates.js';
import { fuseScores } from './stages/fusion.js';
import { addGrades, addRerankerScores } from './stages/model-scores.js';
import { addPredecessors, preferEarlier } from './stages/past.js';
import { boostSpeakers } from './stages/speakers.js';
import { orderSuperseded } from './stages/superseded.js';
import type { RankingWeights } from './weights.js';

interface Stage {
  /** The signal to load before it runs. Later stages can read that signal too. */
  loads?: keyof LoadedSignals;
  /** A pure function: it does no I/O, reads no clock and changes no argument. */
  apply(candidates: Candidates, signals: Signals, weights: RankingWeights): Candidates;
}

export const STAGES: readonly Stage[] = [
  { apply: fuseScores, loads: 'entries' },
  { apply: sortAndDeduplicate },
  { apply: boostNeighbours, loads: 'conversation' },
  { apply: boostSpeakers },
  { apply: boostAnswers },
  { apply: boostPeriods },
  { apply: sortAndDeduplicate },
  { apply: addRerankerScores, loads: 'modelScores' },
  { apply: addGrades },
  { apply: sortAndDeduplicate },
  { apply: estimateConfidence, loads: 'coverage' },
  { apply: addPredecessors, loads: 'predecessors' },
  { apply: orderSuperseded, loads: 'successors' },
  { apply: preferEarlier, loads: 'similarityToBest' },
];

/** The I/O behind each signal. To rank a query again without I/O, return what was loaded before. */
export type SignalLoaders = {
  [Name in keyof LoadedSignals]: (candidates: Candidates) => Promise<LoadedSignals[Name]>;
};

export interface RankedEntry {
  entry: Preview;
  /** From 0 to 1. */
  score: number;
  supersededBy?: string;
  /** The last version in its chain that passes the search's filter. */
  current?: Preview;
  explanation: Explanation;
}

/** Sorts the candidates, and scales their scores so that the best one's is the confidence. */
function finalScores(
  candidates: Candidates,
  signals: Signals,
  weights: RankingWeights,
): RankedEntry[] {
  const confidence = overallConfidence(candidates, signals, weights);
  const sorted = sortAndDeduplicate(candidates);
  const best = totalScore(sorted[0]!) || 1;
  return sorted.map((candidate) => {
    const { entry, keywords, vectors, components, supersededBy, current } = candidate;
    const score = (confidence * Math.max(0, totalScore(candidate))) / best;
    return { entry, score, supersededBy, current, explanation: { keywords, vectors, components } };
  });
}

/** Runs the stages in order. The result is best first, with one entry of each duplicate group. */
export async function rank(
  known: QuerySignals,
  loaders: SignalLoaders,
  weights: RankingWeights,
): Promise<RankedEntry[]> {
  let signals: Signals = { ...known, ...NOTHING_LOADED };
  let candidates: Candidates = [];
  for (const { apply, loads } of STAGES) {
    if (loads) signals = { ...signals, [loads]: await loaders[loads](candidates) };
    candidates = apply(candidates, signals, weights);
    if (candidates.length === 0) return [];
  }
  return finalScores(candidates, signals, weights);
}
