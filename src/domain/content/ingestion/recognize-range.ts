// Runs one range of a file through its engine, and stores the result.
import type { FileRangeRow } from '../../../adapters/database/range-tables.js';
import type { FileRow, JobRow } from '../../../adapters/database/tables.js';
import type { OnDownload } from '../../../adapters/http/download.js';
import { rethrowAsOutage } from '../../../adapters/models/model-errors.js';
import { outageOf } from '../../../common/errors.js';
import type { Release } from '../../../common/fair-budget.js';
import type { Limits } from '../../../common/limits.js';
import { toStorableText } from '../../../common/text.js';
import { SECOND } from '../../../common/time.js';
import type { Change } from '../../core/containers/change.js';
import { isOverStorage } from '../../core/containers/storage.js';
import type { Store } from '../../core/containers/store.js';
import { updateJob } from '../../core/jobs/job-queue.js';
import type { ProgressOptions } from '../../core/jobs/work-options.js';
import { UnreadableFileError } from '../extraction/extracted.js';
import { EngineFault, runEngine } from '../extraction/process/run-engine.js';
import { OFF } from '../extraction/reader-version.js';
import type { EngineKind, EngineSetup, Recognizers } from '../extraction/recognition/engine.js';
import { SWITCHED_OFF } from '../extraction/recognized.js';
import { progressOf, setProgress } from '../files/file-progress.js';
import {
  findPendingRange,
  isOnlyRangeOf,
  pendingRangeIds,
  updateRange,
} from '../files/file-ranges.js';
import { changeFile, getFile } from '../files/file-rows.js';
import type { LocalCopies } from './local-copies.js';
import { countProgress, storeFailure, storeLength } from './plan-ranges.js';
import { doesNotFit } from './storage-check.js';

const DOWNLOAD_REPORT_INTERVAL = SECOND;
const EMPTY: Record<EngineKind, string> = {
  ocr: 'The picture is empty.',
  speech: 'The recording has no sound.',
};

interface Dependencies {
  store: Store;
  limits: Limits;
  recognizers: Recognizers;
  copies: LocalCopies;
  /** Resolves to undefined if no process of that engine is free yet. */
  acquireSlot: (kind: EngineKind) => Promise<Release | undefined>;
}

export interface RangeOutcome {
  /** All of the file's ranges have run. */
  isFinished: boolean;
  /** Nothing was done, as the worker had no free process. */
  isBusy?: boolean;
}

type Update = (change: Change, file: FileRow, range: FileRangeRow) => Promise<void>;

/** Applies an update, unless another attempt has changed the range since it was read. */
function commit(store: Store, job: JobRow, seen: FileRangeRow, update: Update): Promise<void> {
  return changeFile(store, job, async (change, file) => {
    const range = await findPendingRange(change.db, file, seen.id);
    if (!range || range.ends_at !== seen.ends_at) return;
    await update(change, file, range);
    await countProgress(change, file);
  });
}

/** Gets the engine's models, and shows their download as the file's progress. */
async function prepare(store: Store, job: JobRow, setup: EngineSetup): Promise<unknown> {
  let reportedAt = 0;
  let reports: Promise<void> | undefined;
  let isWaiting = true;
  const onDownload: OnDownload = ({ received: done, total }) => {
    if (!isWaiting || Date.now() - reportedAt < DOWNLOAD_REPORT_INTERVAL) return;
    reportedAt = Date.now();
    const report = (): Promise<void> =>
      changeFile(store, job, async (change, file, current) => {
        await setProgress(change, file, { stage: 'downloading', done, total });
        // An outage that delayed the job is over once bytes arrive.
        await updateJob(change, current, { error: null });
      });
    // A report that fails must not stop a download that other files need too.
    reports = Promise.resolve(reports).then(() => report().catch(() => undefined));
  };
  try {
    return await setup.prepare(onDownload).catch(rethrowAsOutage);
  } finally {
    isWaiting = false;
    await reports?.then(() => changeFile(store, job, countProgress));
  }
}

/** Measures an input of unknown length, or else recognizes the range. Resolves to what to store. */
async function attempt(
  { copies, limits }: Dependencies,
  file: FileRow,
  { kind, input, mime_type: mimeType, starts_at: start, ends_at: end }: FileRangeRow,
  { version, config }: { version: string; config: unknown },
  signal: AbortSignal,
): Promise<Update> {
  try {
    return await copies.use(file, input, async (path): Promise<Update> => {
      const engine = runEngine({ kind, file: { path, mimeType }, config }, signal);
      if (end === null) {
        const length = await engine.measure();
        if (length > 0) return (...locked) => storeLength(...locked, length);
        return (change, _, range) => updateRange(change, range, { version, error: EMPTY[kind] });
      }
      const result = await engine.recognize({ start, end });
      return async (change, _, range) => {
        await updateRange(change, range, { version, result });
        if (isOverStorage(change.container, limits)) throw doesNotFit(limits);
      };
    });
  } catch (error) {
    const isCertain = error instanceof UnreadableFileError;
    if (!isCertain && !(error instanceof EngineFault)) throw error;
    const cause = toStorableText(error.message);
    return (...locked) => storeFailure(...locked, { cause, isCertain });
  }
}

/** Resolves to false if the range must wait for a slot. */
async function runRange(
  dependencies: Dependencies,
  job: JobRow,
  file: FileRow,
  range: FileRangeRow,
  signal: AbortSignal,
): Promise<boolean> {
  const { store, recognizers, acquireSlot } = dependencies;
  const setup = recognizers[range.kind];
  if (!setup) {
    const values = { version: OFF, error: SWITCHED_OFF[range.kind] };
    await commit(store, job, range, (change, _, current) => updateRange(change, current, values));
    return true;
  }
  const engine = { version: setup.version, config: await prepare(store, job, setup) };
  const release = await acquireSlot(range.kind);
  if (!release) return false;
  try {
    await commit(store, job, range, await attempt(dependencies, file, range, engine, signal));
    // A picture or a short recording is now a single range, which is not worth another turn.
    const isNew = range.ends_at === null;
    const first = isNew && (await findPendingRange(store.db, file, range.id));
    if (first && first.ends_at !== null && (await isOnlyRangeOf(store.db, file, first)))
      await commit(store, job, first, await attempt(dependencies, file, first, engine, signal));
    return true;
  } finally {
    release();
  }
}

/** Safe to run twice, also at the same time. A range that has run is not run again. */
export async function recognizeRange(
  dependencies: Dependencies,
  job: JobRow,
  rangeId: number,
  { signal, onProgress }: ProgressOptions,
): Promise<RangeOutcome> {
  const { store, copies } = dependencies;
  const load = (): Promise<FileRow> => getFile(store.db, job.container_id, job.file_id!);
  function report(file: FileRow): void {
    const { done = 0, total = null } = progressOf(file) ?? {};
    onProgress(done, total);
  }

  const before = await load();
  report(before);
  const range = await findPendingRange(store.db, before, rangeId);
  const hasRun =
    !range ||
    (await runRange(dependencies, job, before, range, signal).catch((error: unknown) => {
      // The file may have been cancelled or erased, so no copy of it may stay.
      if (!outageOf(error)) copies.drop(job.id);
      throw error;
    }));
  if (!hasRun) return { isFinished: false, isBusy: true };
  const after = await load();
  report(after);
  const isFinished = (await pendingRangeIds(store.db, after, 1)).length === 0;
  if (isFinished) copies.drop(job.id);
  return { isFinished };
}
