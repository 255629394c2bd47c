import { rethrowAsOutage } from '../../../../adapters/models/model-errors.js';
import type { Transcribe } from '../../../../adapters/models/speech/transcriber.js';
import type { Whisper } from '../../../../adapters/models/speech/whisper.js';
import { BadItemError } from '../../../../common/errors.js';
import { UnreadableFileError } from '../extracted.js';
import type { Engine, MediaFile, SpeechResult } from '../recognition/engine.js';
import { openRecording } from './open-recording.js';
import type { Recording } from './recording.js';
import type { SpeechConfig } from './setup.js';
import { transcribeRange } from './transcribe-range.js';

/** The process lives on between ranges, and loading takes as long as several seconds of speech. */
let loaded: { folder: string; whisper: Whisper } | undefined;

async function transcriberFor(config: SpeechConfig): Promise<Transcribe> {
  if ('endpoint' in config) {
    const { endpointTranscriber } =
      await import('../../../../adapters/models/speech/endpoint-transcriber.js');
    const transcribe = endpointTranscriber(config.endpoint, config.model, config.language);
    return (samples) =>
      transcribe(samples).catch((error: unknown) => {
        throw error instanceof BadItemError ? new UnreadableFileError(error.message) : error;
      });
  }
  const { folder, language } = config;
  if (loaded?.folder !== folder) {
    const { Whisper } = await import('../../../../adapters/models/speech/whisper.js');
    loaded = { folder, whisper: await Whisper.load(folder).catch(rethrowAsOutage) };
  }
  return loaded.whisper.transcriber(language);
}

async function withRecording<T>(
  { path }: MediaFile,
  use: (recording: Recording) => Promise<T>,
): Promise<T> {
  const recording = await openRecording(path);
  return use(recording).finally(() => recording.close());
}

export const engine: Engine<SpeechConfig, SpeechResult> = {
  measure: (file) => withRecording(file, (recording) => recording.duration()),
  recognize: (file, range, config) =>
    withRecording(file, async (recording) =>
      transcribeRange(recording, range, await transcriberFor(config)),
    ),
};
