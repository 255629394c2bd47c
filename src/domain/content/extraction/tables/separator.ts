import Papa from 'papaparse';
import { parseNumber } from './numbers.js';

/** Stands in for the separator of a file with one column. */
const NO_SEPARATOR = '\x1f';

/** The comma is last, and so loses a tie, because values often contain commas. */
const CANDIDATES = ['\t', ';', '|', ','];
const SAMPLE_CHARACTERS = 256 * 1024;
const SAMPLE_ROWS = 300;

const BY_NAME: Record<string, string> = {
  comma: ',',
  semicolon: ';',
  tab: '\t',
  pipe: '|',
  space: ' ',
  none: NO_SEPARATOR,
};
/** Too common in values to be chosen unasked, but worth a warning if every row has as many. */
const UNUSUAL = ['^', '~', ':', '\x01'];

/** Removes the space in `a, "b, c"`, which would make Papa Parse treat the quote as text. */
export function withoutPaddingBeforeQuotes(text: string, separator: string): string {
  const boundary = `[\n\\u${separator.charCodeAt(0).toString(16).padStart(4, '0')}]`;
  if (separator === ' ' || !new RegExp(`${boundary} +"`).test(text)) return text;
  return text.replace(new RegExp(`(^|${boundary}) *("[^"]*(?:""[^"]*)*")`, 'g'), '$1$2');
}

function nameOf(separator: string): string {
  return JSON.stringify(
    Object.keys(BY_NAME).find((name) => BY_NAME[name] === separator) ?? separator,
  );
}

/**
 * Detects the separator, unless it is stated. Papa Parse's guess reads ten rows, and titles or
 * decimal commas mislead it.
 */
export function chooseSeparator(
  text: string,
  stated: string | undefined,
): { delimiter: string; warnings: string[] } {
  if (stated) return { delimiter: BY_NAME[stated] ?? stated, warnings: [] };
  const sample = text.slice(0, SAMPLE_CHARACTERS);
  const fitsOf = (separators: string[]): (Fit & { separator: string })[] =>
    separators
      .map((separator) => ({ separator, ...fit(sample, separator) }))
      .filter(({ run }) => run > 0)
      .sort((a, b) => b.run - a.run || b.regular - a.regular);
  const [best, ...others] = fitsOf(CANDIDATES);
  const rival = (best ? others : fitsOf(UNUSUAL)).find(
    ({ commonWidth = 0 }) => commonWidth * 2 > (best?.commonWidth ?? 0),
  );
  const delimiter = best?.separator ?? NO_SEPARATOR;
  const warning =
    rival &&
    `The separator was taken to be ${nameOf(delimiter)}, but ${nameOf(rival.separator)} fits too. If that is right, upload the file again with separator ${nameOf(rival.separator)}.`;
  return { delimiter, warnings: warning ? [warning] : [] };
}

interface Fit {
  /** The longest run of rows that the separator splits. */
  run: number;
  /** How many rows have the usual width, and that width if all have it. */
  regular: number;
  commonWidth?: number;
}

function fit(sample: string, separator: string): Fit {
  const { data } = Papa.parse<string[]>(withoutPaddingBeforeQuotes(sample, separator), {
    delimiter: separator,
    newline: '\n',
    preview: SAMPLE_ROWS,
  });
  const rows = data.filter((cells) => cells.some((cell) => cell.trim() !== ''));
  const split = rows.filter((cells) => cells.length > 1);
  const isFromTop = split[0] === rows[0];
  const spanned = rows.indexOf(split.at(-1)!) - rows.indexOf(split[0]!) + 1;
  const isOneColumn =
    !isFromTop &&
    (split.length < Math.max(2, rows.length / 4, spanned * 0.55) ||
      (separator === ',' && split.every((cells) => parseNumber(cells.join(',')))));
  // Such as "Takings, May 2026" above one column.
  const isOnlyInTitle =
    split.length === 1 && rows.length > 2 && split[0]!.slice(1).every((cell) => cell[0] === ' ');
  if (isOneColumn || isOnlyInTitle) return { run: 0, regular: 0 };

  const counts = new Map<number, number>();
  for (const { length } of split) counts.set(length, (counts.get(length) ?? 0) + 1);
  const [usualWidth, regular = 0] = [...counts].sort((a, b) => b[1] - a[1] || b[0] - a[0])[0] ?? [];
  let run = 0;
  let length = 0;
  for (const cells of rows) {
    length = cells.length > 1 ? length + 1 : 0;
    if (cells.length === usualWidth) run = Math.max(run, length);
  }
  return {
    run,
    regular,
    commonWidth: regular === rows.length && regular > 1 ? usualWidth : undefined,
  };
}
