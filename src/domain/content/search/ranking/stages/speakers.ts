// A query that names a speaker asks about that person, who seldom says their own name.
import { groupBy } from '../../../../../common/collections.js';
import type { Preview } from '../../../../core/entries/previews.js';
import { analyzeQuery } from '../../text/analyzer.js';
import type { ParsedQuery } from '../../text/query.js';
import { speakerOf, speaksOf, wordsOf } from '../../text/turns.js';
import { MAX_SCANNED_CHARACTERS, withComponent, type Candidates } from '../candidate.js';
import type { Signals } from '../signals.js';
import type { RankingWeights } from '../weights.js';

/** The speakers of these entries whom the query names, in the query's order. */
export function namedSpeakers(
  entries: readonly Preview[],
  query: ParsedQuery,
  weights: RankingWeights,
): string[] {
  const terms = [...query.terms.keys()];
  return [...groupBy(entries, ({ content }) => speakerOf(content))]
    .flatMap(([speaker, turns]) => {
      if (speaker === undefined || turns.length < weights.minSpeakerTurns) return [];
      const [name = ''] = analyzeQuery(speaker, weights).terms.keys();
      return query.terms.has(name) ? { speaker, at: terms.indexOf(name) } : [];
    })
    .sort((a, b) => a.at - b.at)
    .map(({ speaker }) => speaker);
}

/** Boosts what the named speakers said, and what others say of them. */
export function boostSpeakers(
  candidates: Candidates,
  { speakers }: Signals,
  weights: RankingWeights,
): Candidates {
  if (speakers.length === 0) return candidates;
  const names = speakers.map((speaker) => wordsOf(speaker)[0]!);

  function boostOf({ content }: Preview): number {
    const speaker = speakerOf(content);
    const at = speakers.indexOf(speaker ?? '');
    if (at >= 0) return at === 0 ? weights.speakerBoost : weights.laterSpeakerBoost;
    const text = content.slice(0, MAX_SCANNED_CHARACTERS);
    const isAbout = (name: string): boolean =>
      speaker === undefined ? wordsOf(text).includes(name) : speaksOf(text, name);
    return names.some(isAbout) ? weights.speakerBoost : 0;
  }

  return candidates.map((candidate) => {
    const boost = boostOf(candidate.entry);
    return boost === 0 ? candidate : withComponent(candidate, 'speaker', boost);
  });
}
