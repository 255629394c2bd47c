/**
 * A date in ISO form, parsed both day first and month first. Undefined for an order that is
 * invalid.
 */
export interface ParsedDate {
  dayFirst: string | undefined;
  monthFirst: string | undefined;
  lacksCentury?: boolean;
}

/** As in POSIX: 68 is 2068, and 69 is 1969. */
export const FIRST_SHORT_YEAR = 1969;

const TIME =
  /(?:T|,? +(?:at )?)(\d\d?):(\d\d)(?::(\d\d)(\.\d+)?)?(?:\s?([ap])\.?m\.?)?(?: ?(Z|UTC|GMT|[+-]\d\d(?::?\d\d)?))?$/i;
const YEAR_FIRST = /^(\d{4})(?:([-/.])(\d\d?)\2|年(\d\d?)月)(\d\d?)[日.]?$/;
const YEAR_LAST = /^(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)$/;
const DAY_THEN_NAME =
  /^(?:\p{L}+,? )?(?<day>\d\d?)(?:st|nd|rd|th|er|\.)?[-/ ]?(?:de )?(?<month>\p{L}{3,})\.?,?[-/ ]?(?:de )?(?<year>\d{4}|\d\d)$/u;
const NAME_THEN_DAY =
  /^(?:\p{L}+,? )?(?<month>\p{L}{3,})\.?[-/ ](?<day>\d\d?)(?:st|nd|rd|th)?(?:, ?|[-/ ])(?<year>\d{4}|\d\d)$/u;
const MONTH_LOCALES = ['en', 'en-GB', 'de', 'fr', 'es', 'it', 'pt', 'nl'];
const DAYS_IN_MONTH = [31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];

let monthsByName: Map<string, number> | undefined;

export function parseDate(text: string): ParsedDate | undefined {
  if (text.length < 6 || text.length > 60 || !/\d\d/.test(text)) return;
  const clock = text.includes(':') ? TIME.exec(text) : null;
  const time = clock ? isoTime(clock) : '';
  if (time === undefined) return;
  const date = clock ? text.slice(0, clock.index) : text;

  const ordered = YEAR_FIRST.exec(date);
  if (ordered) return unambiguous(ordered[1]!, Number(ordered[3] ?? ordered[4]), ordered[5]!, time);
  const numeric = YEAR_LAST.exec(date);
  if (numeric) {
    const [, first = '', separator, second = '', year = ''] = numeric;
    // With dots the day comes first everywhere, and 1.2.10 is a version.
    if (separator === '.')
      return date.length < 8 ? undefined : unambiguous(year, +second, first, time);
    const dayFirst = isoDate(year, +second, first, time);
    const monthFirst = isoDate(year, +first, second, time);
    return dayFirst || monthFirst
      ? { dayFirst, monthFirst, lacksCentury: year.length < 4 }
      : undefined;
  }
  const named = (DAY_THEN_NAME.exec(date) ?? NAME_THEN_DAY.exec(date))?.groups;
  return named && unambiguous(named.year!, monthNumber(named.month!), named.day!, time);
}

function unambiguous(
  year: string,
  month: number,
  day: string,
  time: string,
): ParsedDate | undefined {
  const iso = isoDate(year, month, day, time);
  return iso ? { dayFirst: iso, monthFirst: iso, lacksCentury: year.length < 4 } : undefined;
}

function isoDate(written: string, month: number, day: string, time: string): string | undefined {
  let year = Number(written);
  if (written.length < 4) year += year + 1900 >= FIRST_SHORT_YEAR ? 1900 : 2000;
  const isLeap = year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0);
  const days = month === 2 && !isLeap ? 28 : (DAYS_IN_MONTH[month - 1] ?? 0);
  if (+day < 1 || +day > days) return;
  return `${String(year).padStart(4, '0')}-${twoDigits(month)}-${twoDigits(+day)}${time}`;
}

function isoTime(clock: RegExpExecArray): string | undefined {
  const [, written = '', minute = '', second = '00', fraction = '', half, zone = ''] = clock;
  const hour = half ? (+written % 12) + (half.toLowerCase() === 'p' ? 12 : 0) : +written;
  if (+written > (half ? 12 : 23) || +minute > 59 || +second > 60) return;
  const offset = /^[+-]/.test(zone)
    ? `${zone.slice(0, 3)}:${zone.length > 3 ? zone.slice(-2) : '00'}`
    : zone && 'Z';
  return `T${twoDigits(hour)}:${minute}:${second}${fraction}${offset}`;
}

function twoDigits(value: number): string {
  return value < 10 ? `0${value}` : String(value);
}

/** 0 for a word that names no month. */
function monthNumber(name: string): number {
  monthsByName ??= new Map(
    MONTH_LOCALES.flatMap((locale) =>
      (['long', 'short'] as const).flatMap((month) => {
        const format = new Intl.DateTimeFormat(locale, { month });
        return DAYS_IN_MONTH.map((_, index): [string, number] => [
          format
            .format(new Date(2000, index, 15))
            .toLowerCase()
            .replace('.', ''),
          index + 1,
        ]);
      }),
    ),
  );
  return monthsByName.get(name.toLowerCase()) ?? 0;
}
