import { outageOf } from '../../../../common/errors.js';
import { toUnreadable } from '../extracted.js';
import { openBuiltIn } from './built-in-recording.js';
import { openWithFfmpeg } from './ffmpeg-recording.js';
import type { Recording } from './recording.js';

function blameFile(error: unknown): never {
  throw outageOf(error) ?? toUnreadable(error);
}

/** Opens a file by its content, whatever its type says. Its failures are `UnreadableFileError`s. */
export async function openRecording(path: string): Promise<Recording> {
  const recording = (await openBuiltIn(path).catch(blameFile)) ?? openWithFfmpeg(path);
  return {
    duration: () => recording.duration().catch(blameFile),
    read: (start, end) => recording.read(start, end).catch(blameFile),
    warnings: () => recording.warnings().catch(blameFile),
    close: () => recording.close(),
  };
}
