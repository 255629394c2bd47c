import { DAY } from '../../../../common/time.js';
import { fold } from './folding.js';
import { isQuantity } from './quantities.js';

/** A span of time in UTC, `[after, before)`. */
export interface Period {
  after: number;
  before: number;
}

/** A date, which may be partial. Months count from 0. */
interface NamedDate {
  year?: number;
  month?: number;
  day?: number;
  /** The digits of its day and month, as written. */
  numbers: string[];
}

export interface QueryDates {
  /** The past periods that a query may mean, likeliest first. */
  periods: Period[];
  /** The numbers that spell the day and month of each day that it names. */
  dayNumbers: string[];
}

interface Vocabulary {
  months: Map<string, number>;
  monthPattern: RegExp;
  relatives: { pattern: RegExp; unit: Unit; offset: number }[];
}

type Unit = 'day' | 'week' | 'month' | 'year';

const YEAR = String.raw`(?<year>(?:19|20)\d\d)`;
const START = String.raw`(?<![a-z\d_.-])`;
const END = String.raw`(?![a-z\d_]|[.-]\d)`;
const ORDINAL = String.raw`(?:st|nd|rd|th|er|\.)?`;
const NUMERIC_DATES = [
  String.raw`${START}${YEAR}[-/](?<month>\d\d)(?:[-/](?<day>\d\d)|(?![-/]\d))(?!\d)`,
  String.raw`${START}(?<day>\d\d?)\.(?<month>\d\d?)\.${YEAR}${END}`,
  String.raw`(?<!\d)(?:${YEAR} ?[年년] ?)?(?<month>\d\d?) ?[月월](?: ?(?<day>\d\d?) ?[日号일])?`,
].map((pattern) => new RegExp(pattern, 'dg'));
const LONE_YEAR = new RegExp(`${START}${YEAR}${END}`, 'g');
/** Without a number or one of these before it, "May" or "March" is not taken for a month. */
const BEFORE_MONTH = 'in|during|of|early|mid|late|last|this|im|en|em|nel|i|w|в';

/** "May" as a verb: in lower case, and before a word that would not follow a date. */
const VERB_MAY = /\d may (?!(?:and|or|to|at|in|on|for|with|about|of|until|last|this)\b)[a-z]/;

const vocabularies = new Map<string, Vocabulary>();

/** The names of months, and phrases such as "last week", from the `Intl` locale data. */
function buildVocabulary(locales: string[]): Vocabulary {
  const months = new Map<string, number>();
  const relatives: Vocabulary['relatives'] = [];
  for (const locale of Intl.DateTimeFormat.supportedLocalesOf(locales)) {
    // Some languages inflect the month after a day.
    for (const form of [
      { month: 'long' },
      { month: 'long', day: 'numeric' },
      { month: 'short' },
    ] as const) {
      const format = new Intl.DateTimeFormat(locale, {
        ...form,
        timeZone: 'UTC',
        calendar: 'gregory',
      });
      for (let month = 0; month < 12; month++) {
        const part = format
          .formatToParts(Date.UTC(2000, month))
          .find(({ type }) => type === 'month');
        const name = fold(part?.value ?? '').replace(/\.$/, '');
        if (/^[\p{L}\p{M}]{3,}$/u.test(name)) months.set(name, month);
      }
    }
    const format = new Intl.RelativeTimeFormat(locale, { numeric: 'auto' });
    for (const unit of ['day', 'week', 'month', 'year'] as const) {
      for (const offset of [-1, 0]) {
        const phrase = fold(format.format(offset, unit)).replace(/[^\p{L}\p{M}]/gu, '.');
        relatives.push({ pattern: new RegExp(`${START}${phrase}${END}`), unit, offset });
      }
    }
  }
  const monthPattern = new RegExp(
    String.raw`(?<![\p{L}\d])(?:(?<lead>${BEFORE_MONTH})[ -]|(?<day>\d\d?)${ORDINAL} ?(?:of |de )?)?` +
      String.raw`(?<month>${[...months.keys()].join('|')})(?!\p{L})\.?` +
      String.raw`(?: (?<laterDay>\d\d?)${ORDINAL}(?![\p{L}\d]|:\d))?(?:,? ?(?:of |de )?${YEAR}(?!\d))?`,
    'dgu',
  );
  return { months, monthPattern, relatives };
}

function vocabularyOf(languages: string[]): Vocabulary {
  const locales = ['en', ...languages.slice(0, 2)];
  const key = locales.join();
  if (!vocabularies.has(key)) vocabularies.set(key, buildVocabulary(locales));
  return vocabularies.get(key)!;
}

function numberOf(digits: string | undefined): number | undefined {
  return digits === undefined ? undefined : Number(digits);
}

/** The date fields of a match. A number beside a month's name is dropped if it is a quantity. */
function fieldsOf(match: RegExpExecArray): Record<string, string | undefined> {
  const { month, lead } = match.groups!;
  const [day, laterDay, year] = ['day', 'laterDay', 'year'].map((name) => {
    const at = match.indices!.groups![name];
    const isSpelled = at && !/\d/.test(month!);
    return isSpelled && isQuantity(match.input, ...at) ? undefined : match.groups![name];
  });
  // Of two numbers, the day is the one that the year follows: "gate 5 May 8, 2023".
  const ownDay = year ? (laterDay ?? day) : (day ?? laterDay);
  return { month, lead, year, day: ownDay, spelling: match[0] };
}

/** Whether the digits are a word of their own, unlike those of "8th". */
function standsAlone(digits: string, spelling = ''): boolean {
  return spelling.match(/\d+[a-z]*/g)?.includes(digits) ?? false;
}

function namedDates(text: string, { months, monthPattern }: Vocabulary): NamedDate[] {
  const folded = fold(text);
  const isVerb = ({ index, 0: { length } }: RegExpExecArray): boolean =>
    !/May|MAY/.test(text) && VERB_MAY.test(folded.slice(index, index + length + 8));
  return [...NUMERIC_DATES, monthPattern]
    .flatMap((pattern) => [...folded.matchAll(pattern)])
    .filter((match) => !isVerb(match))
    .map(fieldsOf)
    .filter(({ month, lead, day, year }) => !months.has(month!) || (lead ?? day ?? year))
    .map(({ year, month, day, spelling }) => ({
      year: numberOf(year),
      month: months.get(month!) ?? Number(month) - 1,
      day: numberOf(day),
      numbers: day === undefined ? [] : [day, month!].filter((part) => standsAlone(part, spelling)),
    }))
    .filter(({ month }) => month >= 0 && month < 12);
}

/** The years that stand by themselves in a folded text. */
function loneYears(folded: string): number[] {
  return [...folded.matchAll(LONE_YEAR)]
    .filter(({ index, 0: digits }) => !isQuantity(folded, index, index + digits.length))
    .map(([digits]) => Number(digits));
}

function span(year: number, month?: number, day?: number, days = 1): Period {
  if (month === undefined) return { after: Date.UTC(year, 0), before: Date.UTC(year + 1, 0) };
  if (day === undefined) return { after: Date.UTC(year, month), before: Date.UTC(year, month + 1) };
  const after = Date.UTC(year, month, day);
  return { after, before: after + days * DAY };
}

function relativePeriod(unit: Unit, offset: number, now: Date): Period {
  const [year, month, day] = [now.getUTCFullYear(), now.getUTCMonth(), now.getUTCDate()];
  if (unit === 'year') return span(year + offset);
  if (unit === 'month') return span(year, month + offset);
  if (unit === 'day') return span(year, month, day + offset);
  return span(year, month, day - ((now.getUTCDay() + 6) % 7) + 7 * offset, 7);
}

/** A date without a year is taken in each of `years` that has it. */
function periodsOf({ year, month, day }: NamedDate, years: number[]): Period[] {
  return (year === undefined ? years : [year])
    .map((each) => span(each, month, day))
    .filter(({ after }) => new Date(after).getUTCMonth() === month);
}

function relativePeriods(folded: string, { relatives }: Vocabulary, now: Date): Period[] {
  return relatives
    .filter(({ pattern }) => pattern.test(folded))
    .map(({ unit, offset }) => relativePeriod(unit, offset, now));
}

/** The periods that a text names. "Yesterday", and a date without a year, count from `writtenAt`. */
export function datesIn(text: string, languages: string[], writtenAt: Date): Period[] {
  const vocabulary = vocabularyOf(languages);
  return [
    ...namedDates(text, vocabulary).flatMap((date) =>
      periodsOf(date, [writtenAt.getUTCFullYear()]),
    ),
    ...relativePeriods(fold(text), vocabulary, writtenAt),
  ];
}

/** Whether a text names the year, alone or in a date. */
export function namesYear(text: string, year: number, languages: string[]): boolean {
  if (!text.includes(`${year}`)) return false;
  return (
    loneYears(fold(text)).includes(year) ||
    namedDates(text, vocabularyOf(languages)).some((date) => date.year === year)
  );
}

export function datesInQuery(query: string, languages: string[], now: Date): QueryDates {
  const folded = fold(query);
  const vocabulary = vocabularyOf(languages);
  const [year] = loneYears(folded);
  const years =
    year === undefined
      ? Array.from({ length: 10 }, (_, age) => now.getUTCFullYear() - age)
      : [year];
  const dates = namedDates(query, vocabulary);
  const periods = [
    ...dates.flatMap((date) => periodsOf(date, years)),
    ...relativePeriods(folded, vocabulary, now),
  ];
  if (periods.length === 0 && year !== undefined) periods.push(span(year));
  const hasBegun = ({ after }: Period): boolean => after <= now.getTime();
  return {
    periods: periods.filter(hasBegun),
    dayNumbers: dates
      .filter((date) => periodsOf(date, years).some(hasBegun))
      .flatMap((date) => date.numbers),
  };
}
