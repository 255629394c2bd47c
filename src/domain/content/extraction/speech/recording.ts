import { SAMPLE_RATE } from '../../../../adapters/models/speech/transcriber.js';
import { describeLocator } from '../../../../contract/tools/locator.js';

/** A stretch of a recording, in mono at `SAMPLE_RATE`. */
export interface Sound {
  samples: Float32Array;
  /** Set if the decoder met damage, so that some of the sound may be missing. */
  isDamaged?: boolean;
}

/** The sound track of a file. Times are in seconds. */
export interface Recording {
  /** 0 if the file has no sound track. */
  duration(): Promise<number>;
  /** The result is shorter than asked for if the sound ends before `end`. */
  read(start: number, end: number): Promise<Sound>;
  /** What the file holds besides, or lacks. */
  warnings(): Promise<string[]>;
  close(): void;
}

export const toSamples = (seconds: number): number => Math.round(seconds * SAMPLE_RATE);

export function describeOtherTracks(sound: number, video: number): string[] {
  return [
    ...(sound > 1 ? [`Only one of the file's ${sound} sound tracks is transcribed.`] : []),
    ...(video > 0 ? [`Not read: ${video} video track${video > 1 ? 's' : ''}.`] : []),
  ];
}

/** Headers round the length, or count an encoder's padding. */
const LENGTH_TOLERANCE = 2;

export function describeTruncation(found: number, stated: number | null): string[] {
  if (!stated || stated - found < Math.min(LENGTH_TOLERANCE, stated / 4)) return [];
  return [
    `The file is cut short: ${describeLocator({ startSeconds: found, endSeconds: stated })} is missing.`,
  ];
}
