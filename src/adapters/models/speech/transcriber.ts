import { deflateSync } from 'node:zlib';

export const SAMPLE_RATE = 16_000;
/** The most that Whisper hears at once. */
export const MAX_CLIP_SECONDS = 30;
/** Whisper's authors found that text which compresses better than this is a loop. */
const LOOP_COMPRESSION_RATIO = 2.4;

export interface Phrase {
  /** In seconds from the start of the clip. */
  start: number;
  end: number;
  text: string;
  /** The mean natural logarithm of its tokens' probabilities, if the model tells. */
  logProbability?: number;
  /** That its clip holds no speech, if the model tells. */
  noSpeechProbability?: number;
}

/** Turns a clip of mono sound, of at most `MAX_CLIP_SECONDS`, into text. */
export type Transcribe = (samples: Float32Array) => Promise<Phrase[]>;

/** Whether a model got stuck repeating itself. */
export function isLoop(text: string): boolean {
  return Buffer.byteLength(text) > LOOP_COMPRESSION_RATIO * deflateSync(text).length;
}
