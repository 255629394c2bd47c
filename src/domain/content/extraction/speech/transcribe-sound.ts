// Cuts sound at its pauses into clips that a model can hear, and checks what the model answers.
import {
  isLoop,
  MAX_CLIP_SECONDS,
  SAMPLE_RATE,
  type Phrase,
  type Transcribe,
} from '../../../../adapters/models/speech/transcriber.js';
import type { Range } from '../recognition/engine.js';
import { Loudness } from './loudness.js';
import { isGuess, spokenText, withoutOverlap } from './phrases.js';
import { toSamples } from './recording.js';

/** Whisper leaves out a last phrase that reaches the end of its window, taking it for cut off. */
const LONGEST_CLIP = MAX_CLIP_SECONDS - 1.5;
/** How far a cut may move to find a pause. */
export const PAUSE_SEARCH = 3;
/** Kept around the sound of a clip, as words begin and end softly. */
const MARGIN = 0.4;
const SHORTEST_WORD = 0.15;
/** A model may skip speech. This much sound between its phrases is heard again alone. */
const SKIPPED_SOUND = 1.2;
const MAX_RETRIES = 2;
const PEAK = 0.9;

function clipsOf(loudness: Loudness, length: number): Range[] {
  const clips: Range[] = [];
  let start = 0;
  while (length - start > LONGEST_CLIP) {
    // Clips of equal length, since a short last one would give the model little context.
    const count = Math.ceil((length - start) / (LONGEST_CLIP - PAUSE_SEARCH));
    const ideal = start + (length - start) / count;
    const end = loudness.pauseIn({ start: ideal - PAUSE_SEARCH, end: ideal + PAUSE_SEARCH });
    clips.push({ start, end });
    start = end;
  }
  return [...clips, { start, end: length }];
}

function amplified(samples: Float32Array): Float32Array {
  const peak = samples.reduce((largest, sample) => Math.max(largest, Math.abs(sample)), 0);
  return samples.map((sample) => (sample * PEAK) / peak);
}

export interface Transcript {
  phrases: Phrase[];
  /** Stretches with sound, but no words. */
  wordless: Range[];
  /** Stretches for which the model only guessed or repeated itself. */
  unclear: Range[];
}

/** Times are in seconds from the start of the sound. */
export async function transcribeSound(
  samples: Float32Array,
  transcribe: Transcribe,
): Promise<Transcript> {
  const loudness = new Loudness(samples);
  const wordless: Range[] = [];
  const unclear: Range[] = [];

  async function ask({ start, end }: Range): Promise<Phrase[]> {
    const answer = await transcribe(amplified(samples.subarray(toSamples(start), toSamples(end))));
    const place = (time: number): number => Math.min(end, start + Math.max(0, time));
    return answer.map((phrase) => ({
      ...phrase,
      start: place(phrase.start),
      end: place(Math.max(phrase.start, phrase.end)),
    }));
  }

  async function hearHalves({ start, end }: Range, retries: number): Promise<Phrase[]> {
    const third = (end - start) / 3;
    const middle = loudness.pauseIn({ start: start + third, end: end - third });
    const first = await hear({ start, end: middle }, retries + 1);
    return [...first, ...(await hear({ start: middle, end }, retries + 1))];
  }

  async function hearSkipped(clip: Range, heard: Phrase[], retries: number): Promise<Phrase[]> {
    const phrases: Phrase[] = [];
    for (const [index, after] of [...heard, undefined].entries()) {
      const before = heard[index - 1];
      const gap = { start: before?.end ?? clip.start, end: after?.start ?? clip.end };
      if (loudness.activityIn(gap).seconds >= SKIPPED_SOUND) {
        // A model's times are rough, so the gap may hold words that it has already given.
        for (const phrase of await hear(gap, retries + 1)) {
          phrases.push({ ...phrase, text: withoutOverlap(phrase.text, before?.text, after?.text) });
        }
      }
      if (after) phrases.push(after);
    }
    return phrases.filter(({ text }) => text !== '');
  }

  async function hear(range: Range, retries: number): Promise<Phrase[]> {
    const activity = loudness.activityIn(range);
    if (activity.seconds < SHORTEST_WORD) return [];
    const clip = {
      start: Math.max(range.start, activity.start - MARGIN),
      end: Math.min(range.end, activity.end + MARGIN),
    };
    const mayRetry = retries < MAX_RETRIES;
    const answer = await ask(clip);
    if (isLoop(answer.map(({ text }) => text).join(''))) {
      if (mayRetry) return hearHalves(clip, retries);
      unclear.push(clip);
      return [];
    }
    const heard = answer
      .map((phrase) => ({ ...phrase, text: spokenText(phrase) }))
      .filter(({ text }) => text !== '');
    if (isGuess(heard)) {
      unclear.push(clip);
      return [];
    }
    if (heard.length === 0) wordless.push(clip);
    return heard.length > 0 && mayRetry ? hearSkipped(clip, heard, retries) : heard;
  }

  const phrases: Phrase[] = [];
  for (const clip of clipsOf(loudness, samples.length / SAMPLE_RATE)) {
    phrases.push(...(await hear(clip, 0)));
  }
  return { phrases, wordless, unclear };
}
