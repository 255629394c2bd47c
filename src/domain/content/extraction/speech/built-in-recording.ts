// Reads the formats that need no other program. It seeks, and decodes only what is asked for.
import { createRequire } from 'node:module';
import type Libsamplerate from '@alexanderolsen/libsamplerate-js';
import * as media from 'mediabunny';
import { SAMPLE_RATE } from '../../../../adapters/models/speech/transcriber.js';
import { registerCodecs } from './codecs.js';
import { createMixer } from './mix-down.js';
import {
  describeOtherTracks,
  describeTruncation,
  toSamples,
  type Recording,
  type Sound,
} from './recording.js';

// It is marked as an ES module but has no default export, on which loaders disagree.
const require = createRequire(import.meta.url);
const libsamplerate: typeof Libsamplerate = require('@alexanderolsen/libsamplerate-js');

/** Not the library's list of all formats, which has playlists. */
const FORMATS = [
  media.WAVE,
  media.OGG,
  media.FLAC,
  media.WEBM,
  media.MATROSKA,
  media.MP4,
  media.QTFF,
  media.ADTS,
  media.MP3,
];
/** Lossy packets build on those before them, so decoding starts this many seconds early. */
const PRE_ROLL = 1;
/** The resampler's limit. */
const MAX_SAMPLE_RATE = 192_000;
const MAX_CHANNELS = 8;
/** A smaller difference between a block's time and the end of the block before it is rounding. */
const MAX_DRIFT = 0.1;

registerCodecs();

function channelsOf(block: media.AudioSample): Float32Array[] {
  return Array.from({ length: block.numberOfChannels }, (_, planeIndex) => {
    const channel = new Float32Array(block.numberOfFrames);
    block.copyTo(channel, { planeIndex, format: 'f32-planar' });
    return channel;
  });
}

async function decode(track: media.InputAudioTrack, start: number, end: number): Promise<Sound> {
  const samples = new Float32Array(toSamples(end - start));
  const mix = createMixer();
  const resampler = await libsamplerate.create(1, SAMPLE_RATE, SAMPLE_RATE);
  /** Where the next block belongs in `samples`. It is negative during the pre-roll. */
  let position = -Infinity;
  try {
    const blocks = new media.AudioSampleSink(track).samples(start - PRE_ROLL, end + MAX_DRIFT);
    for await (const block of blocks) {
      const { sampleRate, timestamp } = block;
      const mono = mix(channelsOf(block));
      block.close();
      if (resampler.inputSampleRate !== sampleRate) resampler.inputSampleRate = sampleRate;
      const resampled = resampler.full(mono);
      const stated = toSamples(timestamp - start);
      if (Math.abs(stated - position) > toSamples(MAX_DRIFT)) position = stated;
      const wanted = resampled.subarray(
        Math.max(0, -position),
        Math.max(0, samples.length - position),
      );
      if (wanted.length > 0) samples.set(wanted, Math.max(0, position));
      position += resampled.length;
    }
  } finally {
    resampler.destroy();
  }
  return { samples: samples.subarray(0, Math.max(0, position)) };
}

async function isDecodable(track: media.InputAudioTrack): Promise<boolean> {
  const isUsual =
    (await track.getSampleRate()) <= MAX_SAMPLE_RATE &&
    (await track.getNumberOfChannels()) <= MAX_CHANNELS;
  return isUsual && track.canDecode();
}

/** Undefined if the file's format or codec is not built in. Throws if the file is damaged. */
export async function openBuiltIn(path: string): Promise<Recording | undefined> {
  const input = new media.Input({ source: new media.FilePathSource(path), formats: FORMATS });
  let recording: Recording | undefined;
  try {
    if (!(await input.canRead())) return undefined;
    const track = await input.getPrimaryAudioTrack();
    if (track && !(await isDecodable(track))) return undefined;
    // A file with no track at all is damaged, not silent.
    if (!track && !(await input.getPrimaryVideoTrack())) throw new Error('it has no tracks');
    const duration = async (): Promise<number> => (await track?.computeDuration()) ?? 0;
    recording = {
      duration,
      read: async (start, end) =>
        track ? decode(track, start, end) : { samples: new Float32Array() },
      warnings: async () => [
        ...describeOtherTracks(
          (await input.getAudioTracks()).length,
          (await input.getVideoTracks()).length,
        ),
        // The stated length may be that of a video that outlasts its sound.
        ...describeTruncation(
          await input.computeDuration(),
          (await track?.getDurationFromMetadata()) ?? null,
        ),
      ],
      close: () => input.dispose(),
    };
    return recording;
  } finally {
    if (!recording) input.dispose();
  }
}
