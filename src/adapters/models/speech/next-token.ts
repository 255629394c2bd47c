// Chooses Whisper's next token. A transcript is a row of phrases: a time, text, and a later time.
import type { SpeechSettings } from '../prepared-model.js';

export const TIMES_PER_SECOND = 50;
/** The model was trained on transcripts that begin within a second. */
const LATEST_FIRST_TIME = TIMES_PER_SECOND;

export interface Choice {
  token: number;
  logProbability: number;
}

/** The best token of [from, to), and the logarithm of the summed weight of them all. */
export function survey(
  logits: Float32Array,
  from: number,
  to: number,
): { token: number; logit: number; logWeight: number } {
  let token = from;
  for (let id = from; id < to; id++) if (logits[id]! > logits[token]!) token = id;
  const logit = logits[token]!;
  let weight = 0;
  // Most of the vocabulary is too improbable to be worth an exponential.
  for (let id = from; id < to; id++) {
    if (logits[id]! > logit - 16) weight += Math.exp(logits[id]! - logit);
  }
  return { token, logit, logWeight: logit + Math.log(weight) };
}

/** The most probable token that may follow those `chosen` so far. */
export function nextToken(
  logits: Float32Array,
  chosen: Choice[],
  { endToken, noTimestampsToken }: SpeechSettings,
): Choice {
  const firstTime = noTimestampsToken + 1;
  const times = chosen.filter(({ token }) => token >= firstTime);
  const isInPhrase = times.length % 2 === 1;
  const lastTime = times.at(-1)?.token ?? firstTime;
  const total = survey(logits, 0, logits.length).logWeight;
  const choose = ({ token, logit }: { token: number; logit: number }): Choice => ({
    token,
    logProbability: logit - total,
  });

  if (chosen.length === 0) {
    return choose(survey(logits, firstTime, firstTime + LATEST_FIRST_TIME + 1));
  }
  const earliest = Math.min(lastTime + (isInPhrase ? 1 : 0), logits.length - 1);
  const time = survey(logits, earliest, logits.length);
  const other = survey(logits, isInPhrase ? 0 : endToken, endToken + 1);
  const needsText = isInPhrase && chosen.at(-1) === times.at(-1);
  // Neighbouring times share their probability, so they count together against the best word.
  return choose(!needsText && time.logWeight > other.logit ? time : other);
}
