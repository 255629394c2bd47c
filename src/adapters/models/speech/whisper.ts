// Runs a prepared Whisper model, with greedy decoding and times for each phrase.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Tokenizer } from '@huggingface/tokenizers';
import { InferenceSession, Tensor } from 'onnxruntime-node';
import { sumBy } from '../../../common/collections.js';
import { DECODER_FILES, PREPARED_FILES, type SpeechSettings } from '../prepared-model.js';
import { nextToken, survey, TIMES_PER_SECOND, type Choice } from './next-token.js';
import {
  isLoop,
  MAX_CLIP_SECONDS,
  SAMPLE_RATE,
  type Phrase,
  type Transcribe,
} from './transcriber.js';

const LOOP_CHECK_TOKENS = 16;
/** A clip whose language is less certain than this keeps that of the clip before it. */
const CERTAIN_LANGUAGE = 0.7;

function openSession(path: string): Promise<InferenceSession> {
  return InferenceSession.create(path, {
    // One thread does the most for its CPU time, and leaves the other cores to searches.
    intraOpNumThreads: 1,
    graphOptimizationLevel: 'disabled',
    enableMemPattern: false,
    logSeverityLevel: 3,
  });
}

export class Whisper {
  private constructor(
    private readonly encoder: InferenceSession,
    private readonly decoder: InferenceSession,
    private readonly tokenizer: Tokenizer,
    private readonly settings: SpeechSettings,
  ) {}

  static async load(folder: string): Promise<Whisper> {
    const read = (file: string): Promise<string> => readFile(join(folder, file), 'utf8');
    return new Whisper(
      await openSession(join(folder, PREPARED_FILES.graph)),
      await openSession(join(folder, DECODER_FILES.graph)),
      new Tokenizer(JSON.parse(await read(PREPARED_FILES.tokenizer)), {}),
      JSON.parse(await read(PREPARED_FILES.settings)),
    );
  }

  /** For the clips of one recording, in order. Without a language, each clip's is detected. */
  transcriber(language?: string): Transcribe {
    const { startToken, noTimestampsToken, multilingual } = this.settings;
    let lastCertain: number | undefined;

    function detectLanguage(logits: Float32Array, tokens: number[]): number {
      const candidates = Float32Array.from(tokens, (token) => logits[token]!);
      const best = survey(candidates, 0, tokens.length);
      const token = tokens[best.token]!;
      if (Math.exp(best.logit - best.logWeight) >= CERTAIN_LANGUAGE) lastCertain = token;
      return lastCertain ?? token;
    }

    return async (samples) => {
      const step = await this.#listen(samples);
      let logits = await step(startToken);
      const { logWeight } = survey(logits, 0, logits.length);
      const noSpeechProbability = Math.exp(logits[noTimestampsToken - 1]! - logWeight);
      if (multilingual) {
        const { languageTokens: tokens, transcribeToken } = multilingual;
        await step(language ? tokens[language]! : detectLanguage(logits, Object.values(tokens)));
        logits = await step(transcribeToken);
      }
      const phrases = this.#phrasesOf(await this.#generate(logits, step), samples.length);
      return phrases.map((phrase) => ({ ...phrase, noSpeechProbability }));
    };
  }

  /** Encodes a clip. The result feeds the decoder one token, and gives the logits of the next. */
  async #listen(samples: Float32Array): Promise<(token: number) => Promise<Float32Array>> {
    const padded = new Float32Array(MAX_CLIP_SECONDS * SAMPLE_RATE);
    padded.set(samples);
    const heard = await this.encoder.run({ samples: new Tensor(padded, [1, 1, padded.length]) });
    const pastNames = this.decoder.inputNames.filter((name) => name.startsWith('past_'));
    const empty = new Tensor(new Float32Array(), [1, 0, this.settings.width]);
    const integer = (value: number): Tensor => new Tensor(Int32Array.of(value), [1, 1]);
    let outputs: InferenceSession.ReturnType = {};
    let position = 0;
    return async (token) => {
      outputs = await this.decoder.run({
        ...heard,
        ...Object.fromEntries(pastNames.map((name) => [name, outputs[`next_${name}`] ?? empty])),
        ids: integer(token),
        positions: integer(position++),
      });
      return outputs.logits!.data as Float32Array;
    };
  }

  async #generate(
    first: Float32Array,
    step: (token: number) => Promise<Float32Array>,
  ): Promise<Choice[]> {
    const chosen: Choice[] = [];
    // The prompt takes up to three positions.
    for (let logits = first; chosen.length < this.settings.maxTokens - 3;) {
      const choice = nextToken(logits, chosen, this.settings);
      if (choice.token === this.settings.endToken) break;
      chosen.push(choice);
      if (chosen.length % LOOP_CHECK_TOKENS === 0 && isLoop(this.#textOf(chosen))) break;
      logits = await step(choice.token);
    }
    return chosen;
  }

  #textOf(choices: Choice[]): string {
    const ids = choices.map(({ token }) => token).filter((id) => id < this.settings.endToken);
    return ids.length === 0 ? '' : this.tokenizer.decode(ids);
  }

  #phrasesOf(chosen: Choice[], sampleCount: number): Phrase[] {
    const firstTime = this.settings.noTimestampsToken + 1;
    const phrases: Phrase[] = [];
    let start = 0;
    let words: Choice[] = [];
    const close = (end: number): void => {
      if (words.length > 0) {
        const logProbability = sumBy(words, (word) => word.logProbability) / words.length;
        phrases.push({ start, end, text: this.#textOf(words), logProbability });
      }
      [start, words] = [end, []];
    };
    for (const choice of chosen) {
      if (choice.token < firstTime) words.push(choice);
      else close((choice.token - firstTime) / TIMES_PER_SECOND);
    }
    close(sampleCount / SAMPLE_RATE);
    return phrases;
  }
}
