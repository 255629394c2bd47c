import { SAMPLE_RATE, type Transcribe } from '../../../../adapters/models/speech/transcriber.js';
import { describeLocator } from '../../../../contract/tools/locator.js';
import type { Range, SpeechResult } from '../recognition/engine.js';
import { Loudness } from './loudness.js';
import { isDoubtful, toSentences } from './phrases.js';
import type { Recording } from './recording.js';
import { PAUSE_SEARCH, transcribeSound } from './transcribe-sound.js';

/** A recording that ends this soon after an edge is not cut there. */
const SHORTEST_REST = 1;
/** Shorter sounds without words, such as a jingle or a door, are not worth a warning. */
const NOTABLE_SECONDS = 10;
/** Stretches this close together are named as one. */
const NEAR_SECONDS = 3;

/**
 * The pause at which the two ranges around an edge meet. Each finds it by the same reading of the
 * same seconds, so they agree, whichever runs first and wherever it runs.
 */
async function cutNear(recording: Recording, edge: number): Promise<number> {
  if (edge === 0) return 0;
  const start = Math.max(0, edge - PAUSE_SEARCH);
  const { samples } = await recording.read(start, edge + PAUSE_SEARCH);
  const length = samples.length / SAMPLE_RATE;
  if (start + length < edge + SHORTEST_REST) return edge + SHORTEST_REST;
  return start + new Loudness(samples).pauseIn({ start: 0, end: length });
}

function joined(stretches: Range[]): Range[] {
  const result: Range[] = [];
  for (const { start, end } of stretches) {
    const last = result.at(-1);
    if (last && start - last.end < NEAR_SECONDS) last.end = end;
    else result.push({ start, end });
  }
  return result;
}

export async function transcribeRange(
  recording: Recording,
  range: Range,
  transcribe: Transcribe,
): Promise<SpeechResult> {
  const from = await cutNear(recording, range.start);
  const to = await cutNear(recording, range.end);
  if (to <= from) return { segments: [] };
  const { samples, isDamaged } = await recording.read(from, to);
  const { phrases, wordless, unclear } = await transcribeSound(samples, transcribe);

  const inFile = (time: number): number => Math.round((from + time) * 100) / 100;
  function warn(stretches: Range[], describe: (times: string) => string): string[] {
    const times = stretches.map(({ start, end }) =>
      describeLocator({ startSeconds: inFile(start), endSeconds: inFile(end) }),
    );
    return times.length === 0 ? [] : [describe(times.join(', '))];
  }
  return {
    segments: toSentences(phrases).map(({ start, end, text }) => ({
      start: inFile(start),
      end: inFile(end),
      text,
    })),
    warnings: [
      ...(range.start === 0 ? await recording.warnings() : []),
      ...warn(
        isDamaged ? [{ start: 0, end: samples.length / SAMPLE_RATE }] : [],
        (times) => `The sound is damaged within ${times}, so words may be missing.`,
      ),
      ...warn(
        joined(unclear),
        (times) => `Not transcribed: ${times}. The model could not make out any words.`,
      ),
      ...warn(
        joined(phrases.filter(isDoubtful)),
        (times) => `The transcript is doubtful at ${times}. Check it against the recording.`,
      ),
      ...warn(
        joined(wordless).filter(({ start, end }) => end - start >= NOTABLE_SECONDS),
        (times) => `No words were recognized in the sound at ${times}.`,
      ),
    ],
  };
}
