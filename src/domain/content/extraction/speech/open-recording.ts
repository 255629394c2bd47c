import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { outageOf } from '../../../../common/errors.js';
import { toUnreadable } from '../extracted.js';
import { openBuiltIn } from './built-in-recording.js';
import { openWithFfmpeg } from './ffmpeg-recording.js';
import { describeTruncation, type Recording } from './recording.js';

/** A program that writes to a pipe cannot know the size, and states one from here up. */
const UNKNOWN_SIZE = 0x7f00_0000;

function blameFile(error: unknown): never {
  throw outageOf(error) ?? toUnreadable(error);
}

/** The decoders end a WAV or AIFF where its bytes do, so only its header shows what is missing. */
async function describeMissingBytes(path: string, recording: Recording): Promise<string[]> {
  const head = await buffer(createReadStream(path, { end: 11 }));
  const [, isWave, isAiff] =
    /^(?:RIFF.{4}(WAVE)|FORM.{4}(AIF))/s.exec(head.toString('latin1')) ?? [];
  const stated = isWave ? head.readUInt32LE(4) : isAiff ? head.readUInt32BE(4) : 0;
  const { size } = await stat(path);
  if (stated <= size || stated >= UNKNOWN_SIZE) return [];
  const found = await recording.duration();
  return describeTruncation(found, (found * stated) / size);
}

async function warningsOf(path: string, recording: Recording): Promise<string[]> {
  const missing = await describeMissingBytes(path, recording);
  return missing.length > 0 ? missing : recording.warnings();
}

/** Opens a file by its content, whatever its type says. Its failures are `UnreadableFileError`s. */
export async function openRecording(path: string): Promise<Recording> {
  const recording = (await openBuiltIn(path).catch(blameFile)) ?? openWithFfmpeg(path);
  return {
    duration: () => recording.duration().catch(blameFile),
    read: (start, end) => recording.read(start, end).catch(blameFile),
    warnings: () => warningsOf(path, recording).catch(blameFile),
    close: () => recording.close(),
  };
}
