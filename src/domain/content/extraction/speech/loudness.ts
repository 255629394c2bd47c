// Finds pauses, and the stretches in which someone may be speaking.
import type { Range } from '../recognition/engine.js';
import { toSamples } from './recording.js';

const FRAMES_PER_SECOND = 50;
/** Speech is strongest between about 250 and 2,000 Hz. These are one-pole filters for that band. */
const LOW_EDGE = 0.094;
const HIGH_EDGE = 0.544;
/** Wider than the gap inside a word before a `t` or `p`. In frames to each side. */
const PAUSE_RADIUS = 10;
const SYLLABLE_RADIUS = 3;
/** Speech rises and falls within this many frames. Hum and hiss do not. */
const FLOOR_RADIUS = FRAMES_PER_SECOND;
const ABOVE_FLOOR = 2;
/** -80 dB, a few steps of a 16-bit sample. */
const SILENCE = 1e-8;

function powerOfFrames(samples: Float32Array): Float32Array {
  const size = toSamples(1 / FRAMES_PER_SECOND);
  const power = new Float32Array(Math.ceil(samples.length / size));
  let low = samples[0] ?? 0;
  let high = low;
  for (let i = 0; i < samples.length; i++) {
    low += LOW_EDGE * (samples[i]! - low);
    high += HIGH_EDGE * (samples[i]! - high);
    power[Math.floor(i / size)]! += (high - low) ** 2 / size;
  }
  return power;
}

/** A moving average that weighs near frames more. */
function smooth(power: Float32Array, radius: number): Float32Array {
  return power.map((_, frame) => {
    let [sum, weights] = [0, 0];
    const last = Math.min(power.length - 1, frame + radius);
    for (let other = Math.max(0, frame - radius); other <= last; other++) {
      const weight = radius + 1 - Math.abs(other - frame);
      sum += power[other]! * weight;
      weights += weight;
    }
    return sum / weights;
  });
}

const frameAt = (seconds: number): number => Math.max(0, Math.round(seconds * FRAMES_PER_SECOND));

/** The loudness of a sound over time. Times are in seconds from its start. */
export class Loudness {
  readonly #level: Float32Array;
  readonly #isActive: boolean[];

  constructor(samples: Float32Array) {
    const power = powerOfFrames(samples);
    this.#level = smooth(power, PAUSE_RADIUS);
    const syllables = smooth(power, SYLLABLE_RADIUS);
    this.#isActive = Array.from(syllables, (level, frame) => {
      const near = syllables.subarray(Math.max(0, frame - FLOOR_RADIUS), frame + FLOOR_RADIUS);
      return level > SILENCE && level > ABOVE_FLOOR * Math.min(...near);
    });
  }

  /** The quietest moment of a stretch. */
  pauseIn({ start, end }: Range): number {
    const levels = this.#level.subarray(frameAt(start), frameAt(end));
    const quietest = Math.max(0, levels.indexOf(Math.min(...levels)));
    return (frameAt(start) + quietest) / FRAMES_PER_SECOND;
  }

  /** From the first to the last sound that could be speech, and how many seconds of that are so. */
  activityIn({ start, end }: Range): Range & { seconds: number } {
    const first = frameAt(start);
    const frames = this.#isActive.slice(first, frameAt(end));
    return {
      start: (first + frames.indexOf(true)) / FRAMES_PER_SECOND,
      end: (first + frames.lastIndexOf(true) + 1) / FRAMES_PER_SECOND,
      seconds: frames.filter(Boolean).length / FRAMES_PER_SECOND,
    };
  }
}
