// Much of a conversation is small talk. Facts are in the turns that tell of something.
import type { Preview } from '../../../../core/entries/previews.js';
import { asksForTime, tellsTime } from '../../text/time-words.js';
import { countNames, endsWithQuestion } from '../../text/turns.js';
import { MAX_SCANNED_CHARACTERS, withComponent, type Candidates } from '../candidate.js';
import type { Signals } from '../signals.js';
import type { RankingWeights } from '../weights.js';
import { isSpokenTurn } from './conversation.js';

/** Favours the turns that are likelier to hold an answer, whatever their subject. */
export function boostAnswers(
  candidates: Candidates,
  { query, conversation }: Signals,
  weights: RankingWeights,
): Candidates {
  const timeBoost = weights.eventBoost + (asksForTime(query.head) ? weights.timeBoost : 0);

  function boostOf({ content, revision }: Preview): number {
    const text = content.slice(0, MAX_SCANNED_CHARACTERS);
    return (
      (tellsTime(text) ? timeBoost : 0) +
      (conversation.openings.has(revision) ? weights.openingBoost : 0) +
      weights.namesBoost * (1 - 1 / (1 + countNames(text))) -
      (endsWithQuestion(content) ? weights.questionPenalty : 0) -
      weights.brevityPenalty * Math.max(0, 1 - text.length / weights.fullTurnLength)
    );
  }

  return candidates.map((turn) => {
    const boost = isSpokenTurn(turn.entry, weights) ? boostOf(turn.entry) : 0;
    return boost === 0 ? turn : withComponent(turn, 'answer', boost);
  });
}
