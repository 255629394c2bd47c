import { DAY } from '../../../../../common/time.js';
import { localTimeOf } from '../../../../core/entries/local-time.js';
import type { Preview } from '../../../../core/entries/previews.js';
import { datesIn, datesInQuery, namesYear, type Period } from '../../text/named-dates.js';
import type { ParsedQuery } from '../../text/query.js';
import { MAX_SCANNED_CHARACTERS, withComponent, type Candidates } from '../candidate.js';
import type { Signals } from '../signals.js';
import type { RankingWeights } from '../weights.js';

const MAX_MONTH_LENGTH = 31 * DAY;

function lengthOf({ after, before }: Period): number {
  return before - after;
}

/** 1 within the period, decaying exponentially outside it. */
function closenessTo({ after, before }: Period, time: number, weights: RankingWeights): number {
  if (time < after) return Math.exp((time - after) / weights.decayBeforePeriod);
  if (time < before) return 1;
  return weights.closenessAfterPeriod * Math.exp((before - time) / weights.decayAfterPeriod);
}

/** Whether the entry's text names a date in one of the periods. */
function namesPeriod(entry: Preview, periods: Period[], languages: string[]): boolean {
  const text = entry.content.slice(0, MAX_SCANNED_CHARACTERS);
  if (lengthOf(periods[0]!) > MAX_MONTH_LENGTH) {
    return namesYear(text, new Date(periods[0]!.after).getUTCFullYear(), languages);
  }
  return datesIn(text, languages, new Date(localTimeOf(entry))).some((named) =>
    periods.some(({ after, before }) => named.after >= after && named.before <= before),
  );
}

/** The query's periods by the clock of an entry's writer, whose "today" may be another day. */
function periodsByZone({
  head,
  language,
  now,
  periods,
}: ParsedQuery): (entry: Preview) => Period[] {
  const known = new Map([[0, periods]]);
  return ({ utc_offset }) => {
    if (!known.has(utc_offset)) {
      const there = new Date(localTimeOf({ created_at: now.getTime(), utc_offset }));
      known.set(utc_offset, datesInQuery(head, language.codes, there).periods);
    }
    return known.get(utc_offset)!;
  };
}

/** Boosts entries from a period that the query names, and those whose text names a date in it. */
export function boostPeriods(
  candidates: Candidates,
  { query }: Signals,
  weights: RankingWeights,
): Candidates {
  const periodsFor = periodsByZone(query);
  const byTime = candidates.map(({ entry }) =>
    Math.max(0, ...periodsFor(entry).map((each) => closenessTo(each, localTimeOf(entry), weights))),
  );
  const hasEntryInPeriod = byTime.includes(1);

  return candidates.map((candidate, at) => {
    const periods = periodsFor(candidate.entry);
    if (!periods[0]) return candidate;
    const length = lengthOf(periods[0]);
    // Keywords match a year already. It is boosted too only to keep up with entries from that year.
    const readsText = length <= MAX_MONTH_LENGTH || hasEntryInPeriod;
    const isIn =
      byTime[at] === 1 ||
      (readsText && namesPeriod(candidate.entry, periods, query.language.codes));
    const closeness = isIn ? 1 : byTime[at]!;
    if (closeness <= weights.minCloseness) return candidate;
    const boost = isIn && length === DAY ? weights.sameDayBoost : weights.periodBoost * closeness;
    return withComponent(candidate, 'date', boost);
  });
}
