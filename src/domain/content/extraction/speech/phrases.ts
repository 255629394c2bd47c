// Decides which of a model's phrases were really spoken.
import type { Phrase } from '../../../../adapters/models/speech/transcriber.js';
import { groupBy, sumBy } from '../../../../common/collections.js';

/** Whisper's own limits: text this improbable, for a clip this likely to be silent, is invented. */
const IMPROBABLE = -1;
const LIKELY_SILENT = 0.6;
const DOUBTFUL = -0.8;
const GUESSED = -1.25;

/** Whisper learned from subtitles, and describes other sounds as they do: [Music], (laughs), ♪. */
const DESCRIPTION = /\[[^\]]*(?:\]|$)|^\s*[(（][^)）]*[)）]\s*$|^\s*\*[^*]*\*\s*$|[♪♫♬🎵🎶]/gu;

/** Its words, without descriptions of sounds. Empty if the phrase is not speech. */
export function spokenText({ text, logProbability = 0, noSpeechProbability = 0 }: Phrase): string {
  if (logProbability < IMPROBABLE && noSpeechProbability > LIKELY_SILENT) return '';
  const spoken = text.replace(DESCRIPTION, ' ').replace(/\s+/g, ' ').trim();
  return /[\p{L}\p{N}]/u.test(spoken) ? spoken.toWellFormed() : '';
}

export const isDoubtful = ({ logProbability = 0 }: Phrase): boolean => logProbability < DOUBTFUL;

/** Whether a clip's text is made up, as for music. Repeats do not count, as they are always probable. */
export function isGuess(phrases: Phrase[]): boolean {
  const distinct = [...groupBy(phrases, ({ text }) => text).values()].map(([first]) => first!);
  const total = sumBy(distinct, ({ text, logProbability = 0 }) => text.length * logProbability);
  return total < GUESSED * sumBy(distinct, ({ text }) => text.length);
}

const SENTENCE_END = /\p{Sentence_Terminal}[\p{Pe}\p{Pf}"']*$/u;
/** In seconds. */
const LONGEST_PAUSE = 2;
const LONGEST_SENTENCE = 30;

/** Joins the phrases of a sentence, so that no chunk or paragraph ends in its middle. */
export function toSentences(phrases: Phrase[]): Phrase[] {
  const sentences: Phrase[] = [];
  for (const { start, end, text } of phrases) {
    const last = sentences.at(-1);
    const isNear = last && start - last.end < LONGEST_PAUSE && end - last.start < LONGEST_SENTENCE;
    if (isNear && !SENTENCE_END.test(last.text))
      Object.assign(last, { end, text: `${last.text} ${text}` });
    else sentences.push({ start, end, text });
  }
  return sentences;
}

const lettersOf = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

/** Leaves out the first words of `text` if `before` ends with them, and its last if `after` begins so. */
export function withoutOverlap(text: string, before = '', after = ''): string {
  const words = text.split(' ');
  const [earlier, later] = [lettersOf(before), lettersOf(after)];
  const lettersIn = (start: number, end?: number): string =>
    lettersOf(words.slice(start, end).join(''));
  const start = words.findLastIndex((_, last) => earlier.endsWith(lettersIn(0, last + 1))) + 1;
  const end = words.findIndex((_, first) => first >= start && later.startsWith(lettersIn(first)));
  return words.slice(start, end < 0 ? undefined : end).join(' ');
}
