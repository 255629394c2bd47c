import { DAY } from '../../../../../common/time.js';
import type { Preview } from '../../../../core/entries/previews.js';
import { datesIn, namesYear, type Period } from '../../text/named-dates.js';
import { MAX_SCANNED_CHARACTERS, withComponent, type Candidates } from '../candidate.js';
import type { Signals } from '../signals.js';
import type { RankingWeights } from '../weights.js';

const MAX_MONTH_LENGTH = 31 * DAY;

function yearOf(time: number): number {
  return new Date(time).getUTCFullYear();
}

/** 1 within the period, decaying exponentially outside it. */
function closenessTo({ after, before }: Period, time: number, weights: RankingWeights): number {
  if (time < after) return Math.exp((time - after) / weights.decayBeforePeriod);
  if (time < before) return 1;
  return weights.closenessAfterPeriod * Math.exp((before - time) / weights.decayAfterPeriod);
}

/** Boosts entries from a period that the query names, and those whose text names a date in it. */
export function boostPeriods(
  candidates: Candidates,
  { query: { periods, language } }: Signals,
  weights: RankingWeights,
): Candidates {
  const [likeliest] = periods;
  if (!likeliest) return candidates;
  const length = likeliest.before - likeliest.after;
  const byTime = candidates.map(({ entry }) =>
    Math.max(...periods.map((period) => closenessTo(period, entry.created_at, weights))),
  );
  const hasEntryInPeriod = byTime.includes(1);

  const namesPeriod = ({ content, created_at }: Preview): boolean => {
    const text = content.slice(0, MAX_SCANNED_CHARACTERS);
    if (length > MAX_MONTH_LENGTH) {
      // Keywords match a year already. It is boosted too only to keep up with entries from that
      // year.
      return hasEntryInPeriod && namesYear(text, yearOf(likeliest.after), language.codes);
    }
    return datesIn(text, language.codes, new Date(created_at)).some((named) =>
      periods.some(({ after, before }) => named.after >= after && named.before <= before),
    );
  };

  return candidates.map((candidate, at) => {
    const closeness = byTime[at] === 1 || namesPeriod(candidate.entry) ? 1 : byTime[at]!;
    if (closeness <= weights.minCloseness) return candidate;
    const isSameDay = closeness === 1 && length === DAY;
    const boost = isSameDay ? weights.sameDayBoost : weights.periodBoost * closeness;
    return withComponent(candidate, 'date', boost);
  });
}
