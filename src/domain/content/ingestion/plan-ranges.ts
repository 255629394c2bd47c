// Cuts what a file needs recognized into ranges, within the limits, and keeps its progress.
import type { FileRangeRow } from '../../../adapters/database/range-tables.js';
import type { FileRow, JobRow } from '../../../adapters/database/tables.js';
import { HOUR, SECOND } from '../../../common/time.js';
import type { Change } from '../../core/containers/change.js';
import { markJobAsLong } from '../../core/jobs/job-queue.js';
import { MAX_OCR_PAGES, MAX_SPEECH_HOURS } from '../extraction/limits.js';
import { INCOMPLETE } from '../extraction/reader-version.js';
import type { EngineKind, Range } from '../extraction/recognition/engine.js';
import type { Need } from '../extraction/recognized.js';
import { setProgress } from '../files/file-progress.js';
import { insertRanges, type NewRange, totalsOf, updateRange } from '../files/file-ranges.js';

interface RangeRules {
  first: number;
  /** The length of a range, and of the pieces in which it is tried again after a failure. */
  length: number;
  retryLength: number;
  /** For one uploaded file, with all that it holds. */
  limit: number;
  overLimit: string;
}

const RULES: Record<EngineKind, RangeRules> = {
  ocr: {
    first: 1,
    length: 4,
    retryLength: 1,
    limit: MAX_OCR_PAGES,
    overLimit: `OCR reads at most ${MAX_OCR_PAGES.toLocaleString('en')} pages and pictures of one file. Split it.`,
  },
  speech: {
    first: 0,
    length: 120,
    retryLength: 30,
    limit: (MAX_SPEECH_HOURS * HOUR) / SECOND,
    overLimit: `At most ${MAX_SPEECH_HOURS} hours of one file are transcribed. Split it.`,
  },
};

/** A range that cannot be cut any shorter is given up at this many failures. */
const MAX_FAILURES = 2;

function cut({ start, end }: Range, length: number): Range[] {
  return Array.from({ length: Math.ceil((end - start) / length) }, (_, at) => ({
    start: start + at * length,
    end: Math.min(start + (at + 1) * length, end),
  }));
}

/** Ranges that hold exactly these pages, which are in order. */
function rangesOfPages(pages: number[]): Range[] {
  const ranges: Range[] = [];
  for (const page of pages) {
    const last = ranges.at(-1);
    if (last?.end === page && page - last.start < RULES.ocr.length) last.end++;
    else ranges.push({ start: page, end: page + 1 });
  }
  return ranges;
}

async function roomOf(change: Change, file: FileRow): Promise<Record<EngineKind, number>> {
  const room = { ocr: RULES.ocr.limit, speech: RULES.speech.limit };
  for (const { kind, total } of await totalsOf(change.db, file)) room[kind] -= total;
  return room;
}

const refusalOf = (kind: EngineKind): Pick<NewRange, 'version' | 'error'> => ({
  version: INCOMPLETE,
  error: RULES[kind].overLimit,
});

/** Sets the file's progress from its ranges. Resolves to whether all of them have run. */
export async function countProgress(change: Change, file: FileRow): Promise<boolean> {
  const totals = await totalsOf(change.db, file);
  const unfinished = totals.find(({ done, total }) => done < total);
  const { kind, done, total } = unfinished ?? totals.at(-1)!;
  const stage = kind === 'ocr' ? 'recognizing' : 'transcribing';
  await setProgress(change, file, { stage, done, total });
  return !unfinished;
}

/** Stores the ranges for what a reader needs. An input that passes the limit is refused whole. */
export async function planRanges(
  change: Change,
  job: JobRow,
  file: FileRow,
  needs: Need[],
): Promise<void> {
  const room = await roomOf(change, file);
  const ranges = needs.flatMap(({ kind, input, mimeType, pages }): NewRange[] => {
    const size = pages?.length ?? 1;
    const fits = size <= room[kind];
    if (fits) room[kind] -= size;
    const range = { kind, input, mime_type: mimeType, ...(!fits && refusalOf(kind)) };
    if (!pages) return [{ ...range, starts_at: RULES[kind].first, ends_at: null }];
    return rangesOfPages(pages).map(({ start, end }) => ({
      ...range,
      starts_at: start,
      ends_at: end,
    }));
  });
  await insertRanges(change, file, ranges);
  await countProgress(change, file);
  await markJobAsLong(change, job);
}

/** Shortens a range to the first of the pieces, and adds the others. */
async function replaceByPieces(
  change: Change,
  file: FileRow,
  range: FileRangeRow,
  [first, ...others]: Range[],
): Promise<void> {
  const { kind, input, mime_type } = range;
  await updateRange(change, range, { ends_at: first!.end, failures: 0 });
  await insertRanges(
    change,
    file,
    others.map(({ start, end }) => ({ kind, input, mime_type, starts_at: start, ends_at: end })),
  );
}

/** Cuts an input into ranges, now that its pages or seconds are known. */
export async function storeLength(
  change: Change,
  file: FileRow,
  range: FileRangeRow,
  length: number,
): Promise<void> {
  const { kind, starts_at: start } = range;
  // Its row has counted as one so far.
  if (length - 1 > (await roomOf(change, file))[kind])
    return updateRange(change, range, refusalOf(kind));
  const pieces = cut({ start, end: start + Math.ceil(length) }, RULES[kind].length);
  await replaceByPieces(change, file, range, pieces);
}

/** Cuts a range that failed into pieces to be tried alone, or else counts the failure. */
export async function storeFailure(
  change: Change,
  file: FileRow,
  range: FileRangeRow,
  { cause, isCertain }: { cause: string; isCertain: boolean },
): Promise<void> {
  const { kind, starts_at: start, ends_at: end } = range;
  const pieces = end === null ? [] : cut({ start, end }, RULES[kind].retryLength);
  if (pieces.length > 1) return replaceByPieces(change, file, range, pieces);
  const failures = range.failures + 1;
  const isGivenUp = isCertain || failures >= MAX_FAILURES;
  await updateRange(change, range, {
    failures,
    ...(isGivenUp && { version: INCOMPLETE, error: cause }),
  });
}
