import type { FileRow } from '../../../adapters/database/tables.js';
import type { Change } from '../../core/containers/change.js';
import { deleteRanges } from './file-ranges.js';
import { updateFile } from './file-rows.js';

/** How far OCR or speech to text has come: in bytes of a model, pages or seconds. */
export interface RecognitionProgress {
  stage: 'downloading' | 'recognizing' | 'transcribing';
  done: number;
  total: number;
}

export function progressOf(file: FileRow): RecognitionProgress | undefined {
  return file.progress === null ? undefined : (JSON.parse(file.progress) as RecognitionProgress);
}

export function setProgress(
  change: Change,
  file: FileRow,
  progress: RecognitionProgress,
): Promise<void> {
  return updateFile(change, file, { progress: JSON.stringify(progress) });
}

/** Deletes the stored results, once they have become entries or never can. */
export async function endRecognition(change: Change, file: FileRow): Promise<void> {
  if (file.progress === null) return;
  await deleteRanges(change, file);
  await updateFile(change, file, { progress: null });
}
