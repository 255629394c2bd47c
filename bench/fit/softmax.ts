// Fits weights by the listwise softmax loss (ListNet), on scores taken as linear in the weights.
import { sumBy } from '#dist/common/collections.js';

const STEPS = 150;
const LEARNING_RATE = 0.02;
const MOMENTUM = 0.8;
/** How fast the estimate of a gradient's size forgets. */
const DECAY = 0.95;
/** Pulls each weight toward 0, so that one which explains nothing stays small. */
const RIDGE = 0.05;

/** One query's candidates. */
export interface Example {
  scores: number[];
  /** By weight and then by candidate, how the score changes with the weight. */
  slopes: number[][];
  /** Each candidate's share of the query's relevant documents. */
  shares: number[];
}

/** The mean loss's gradient by each weight, and last by the logarithm of the softmax's scale. */
function gradientOf(examples: Example[], changes: number[], logScale: number): number[] {
  const gradient = [...changes.map(() => 0), 0];
  const scale = Math.exp(logScale);
  for (const { scores: before, slopes, shares } of examples) {
    const scores = Float64Array.from(before);
    slopes.forEach((slope, weight) => {
      for (let at = 0; at < scores.length; at++) scores[at] += changes[weight] * slope[at];
    });
    const odds = scores.map((score) => Math.exp(scale * (score - scores[0])));
    const factor = sumBy(shares, (share) => share) / odds.reduce((sum, each) => sum + each, 0);
    const errors = odds.map((each, at) => (scale * (factor * each - shares[at])) / examples.length);
    [...slopes, scores].forEach((slope, weight) => {
      for (let at = 0; at < scores.length; at++) gradient[weight] += errors[at] * slope[at];
    });
  }
  return gradient;
}

/**
 * The weights, from 0 to 1, with the least loss. The examples were made with `start`. Each set
 * counts the same, and has a scale of its own.
 */
export function fitWeights(sets: Example[][], start: number[]): number[] {
  const values = [...start, ...sets.map(() => 2)];
  const [means, squares] = [values.map(() => 0), values.map(() => 0)];
  for (let step = 1; step <= STEPS; step++) {
    const changes = start.map((value, at) => values[at] - value);
    const bySet = sets.map((set, at) => gradientOf(set, changes, values[start.length + at]));
    const gradient = [
      ...start.map((_, at) => sumBy(bySet, (each) => each[at]) + RIDGE * values[at]),
      ...bySet.map((each) => each.at(-1)),
    ];
    // Adam, with a rate that falls to 0.
    const rate = LEARNING_RATE * (1 - step / STEPS);
    gradient.forEach((slope, at) => {
      means[at] += (1 - MOMENTUM) * (slope - means[at]);
      squares[at] += (1 - DECAY) * (slope ** 2 - squares[at]);
      values[at] -= (rate * means[at]) / (Math.sqrt(squares[at] / (1 - DECAY ** step)) + 1e-9);
      if (at < start.length) values[at] = Math.min(1, Math.max(0, values[at]));
    });
  }
  return values.slice(0, start.length).map((value) => Number(value.toFixed(2)));
}
