// Stages for conversations: notes that share a source, usually written as "Name: text".
import { indexBy, sumBy } from '../../../../../common/collections.js';
import { isDefaultSource } from '../../../../core/entries/default-source.js';
import type { Preview } from '../../../../core/entries/previews.js';
import { questionsIn, speakerOf } from '../../text/turns.js';
import { withComponent, type Candidate, type Candidates } from '../candidate.js';
import type { Hits, Signals } from '../signals.js';
import type { RankingWeights } from '../weights.js';
import { createFusion } from './fusion.js';

const BOOST_BY_POSITION = [
  ['previous', 'previousTurnBoost'],
  ['next', 'nextTurnBoost'],
  ['secondNext', 'secondNextTurnBoost'],
] as const;

function hasSpeaker({ content }: Preview): boolean {
  return speakerOf(content) !== undefined;
}

function mayBeTurn(entry: Preview, weights: RankingWeights): boolean {
  const { kind, content, content_type, source } = entry;
  if (kind !== 'note' || content_type === 'application/json' || isDefaultSource(source))
    return false;
  return content.length <= weights.maxTurnLengthWithoutSpeaker || hasSpeaker(entry);
}

export function isSpokenTurn(entry: Preview, weights: RankingWeights): boolean {
  return mayBeTurn(entry, weights) && hasSpeaker(entry);
}

export function inSameSession(a: Preview, b: Preview, { maxSessionGap }: RankingWeights): boolean {
  return a.source === b.source && Math.abs(a.created_at - b.created_at) <= maxSessionGap;
}

/** The candidates that boost their neighbours: the best ones that may be turns. */
export function boostingTurns(candidates: Candidates, weights: RankingWeights): Candidates {
  return candidates.slice(0, weights.boostingHits).filter(({ entry }) => mayBeTurn(entry, weights));
}

interface Hit {
  entry: Preview;
  /** Its fused score minus that of an entry that was not retrieved. */
  margin: number;
}

/** What a turn gains from the hits beside it. */
interface Context {
  boost: number;
  /** The query's terms that those hits have. */
  terms: readonly string[];
}

/** By revision, the context of each turn beside a hit. */
function contextsOf(
  hits: Hit[],
  turns: ReadonlyMap<number, Candidate>,
  { conversation }: Signals,
  weights: RankingWeights,
): Map<number, Context> {
  const contexts = new Map<number, Context>();
  for (const { entry: hit, margin } of hits) {
    for (const [position, weight] of BOOST_BY_POSITION) {
      const turn = turns.get(conversation.neighbours.get(hit.revision)?.[position] ?? -1)?.entry;
      if (!turn || !mayBeTurn(turn, weights) || !inSameSession(hit, turn, weights)) continue;
      const isDialogue = hasSpeaker(hit) && hasSpeaker(turn);
      const share = isDialogue ? weights[weight] : weights.noSpeakerBoost;
      const reply = position === 'next' && questionsIn(hit.content) ? weights.replyBoost : 0;
      const soFar = contexts.get(turn.revision);
      const repeatFactor = soFar ? weights.repeatedBoostFactor : 1;
      const boost = repeatFactor * (share + reply) * margin;
      const terms = (isDialogue && conversation.terms.get(hit.revision)) || [];
      contexts.set(turn.revision, {
        boost: (soFar?.boost ?? 0) + boost,
        terms: [...(soFar?.terms ?? []), ...terms],
      });
    }
  }
  return contexts;
}

/** By revision, what each turn among the hits and beside them replies to. */
function precedingTexts(
  hits: Hit[],
  turns: ReadonlyMap<number, Candidate>,
  { conversation }: Signals,
  weights: RankingWeights,
): Map<number, string | undefined> {
  const texts = new Map<number, string | undefined>();
  for (const { entry: hit } of hits) {
    const { previous, next, secondNext } = conversation.neighbours.get(hit.revision) ?? {};
    const run = [previous, hit.revision, next, secondNext].map((at) => turns.get(at ?? -1)?.entry);
    run.slice(1).forEach((turn, at) => {
      const before = run[at];
      if (!turn || !before || !inSameSession(before, turn, weights)) return;
      if (!mayBeTurn(before, weights) || !mayBeTurn(turn, weights)) return;
      const text = before.content.slice(-weights.previousTurnLength).toWellFormed();
      texts.set(turn.revision, hasSpeaker(before) && hasSpeaker(turn) ? text : questionsIn(text));
    });
  }
  return texts;
}

/** The weight of the query's terms that only a turn's context has, as a share of the best hit's. */
function termsGained(
  revision: number,
  { terms }: Context,
  { conversation, hits }: Signals,
  best: number,
): number {
  const own = conversation.terms.get(revision) ?? [];
  return (
    weightOfTerms(
      [...new Set(terms)].filter((term) => !own.includes(term)),
      hits,
    ) / best
  );
}

function weightOfTerms(terms: readonly string[], { matchedTerms }: Hits): number {
  return sumBy(terms, (term) => matchedTerms.get(term) ?? 0);
}

/**
 * Boosts the turns beside the best hits, and by less the rest of their sessions. A neighbouring
 * turn that was not retrieved becomes a candidate. Expects the candidates best first.
 */
export function boostNeighbours(
  candidates: Candidates,
  signals: Signals,
  weights: RankingWeights,
): Candidates {
  const boosting = boostingTurns(candidates, weights);
  if (boosting.length === 0) return candidates;
  const { scoresOf, floor } = createFusion(signals, weights);
  const hits = boosting.map(({ entry, components }) => ({
    entry,
    margin: components.fused - floor,
  }));
  const turns = indexBy([...candidates], ({ entry }) => entry.revision);
  const added = signals.conversation.entries
    .filter(({ revision }) => !turns.has(revision))
    .map((entry) => ({ entry, ...scoresOf(entry.revision) }));
  for (const turn of added) turns.set(turn.entry.revision, turn);
  const contexts = contextsOf(hits, turns, signals, weights);
  const preceding = precedingTexts(hits, turns, signals, weights);
  const mostTerms =
    Math.max(
      0,
      ...[...signals.conversation.terms.values()].map((terms) =>
        weightOfTerms(terms, signals.hits),
      ),
    ) || 1;

  function boostOf({ entry, components }: Candidate): number {
    const context = contexts.get(entry.revision);
    const best = hasSpeaker(entry) && hits.find((hit) => inSameSession(hit.entry, entry, weights));
    // Only what a turn lacks is made up for, so a note that stands alone competes on equal terms.
    const lag = best ? Math.max(0, best.margin - (components.fused - floor)) : 0;
    const gained = context ? termsGained(entry.revision, context, signals, mostTerms) : 0;
    return (context?.boost ?? 0) + weights.contextTermsBoost * gained + weights.sessionBoost * lag;
  }

  return [...candidates, ...added].flatMap((turn, at) => {
    const { revision } = turn.entry;
    const boost = boostOf(turn);
    if (at >= candidates.length && !(boost && contexts.has(revision))) return [];
    const reply = { ...turn, repliesTo: preceding.get(revision) };
    return boost === 0 ? reply : withComponent(reply, 'neighbours', boost);
  });
}
