import { describeSize } from '../../common/limits.js';
import type { FileProgress } from '../../contract/tools/files.js';
import { clockTime } from '../../contract/tools/locator.js';
import { progressOf } from '../../domain/content/files/file-progress.js';
import { type FileState, isBeingIngested } from '../../domain/content/files/file-rows.js';
import { showFailure } from '../../domain/core/jobs/failures.js';

type Stage = Exclude<FileProgress['stage'], 'waiting'>;

const STAGES: Record<Stage, [FileProgress['unit'], string, (amount: number) => string]> = {
  downloading: ['bytes', 'Downloading a model', describeSize],
  recognizing: ['pages', 'Reading pages with OCR', String],
  transcribing: ['seconds', 'Transcribing speech', clockTime],
  indexing: ['chunks', 'Indexing', String],
};

/** Undefined once the file has ended, and while it only waits for its turn. */
export function presentProgress(file: FileState, showsCauses: boolean): FileProgress | undefined {
  if (!isBeingIngested(file) || (file.status === 'pending' && !file.delay && !file.progress))
    return undefined;
  const { stage, done, total } = progressOf(file) ?? {
    stage: 'indexing' as const,
    done: file.embedded_parts,
    total: file.total_parts ?? file.stored_parts,
  };
  const [unit, doing, describe] = STAGES[stage];
  if (file.delay) {
    const message = `Waiting: ${showFailure(file.delay, showsCauses).error}`;
    return { stage: 'waiting', done, total, unit, message };
  }
  // A recording counts as one second until it is measured.
  const message = total > 1 ? `${doing}: ${describe(done)} of ${describe(total)}` : doing;
  return { stage, done, total, unit, message };
}
