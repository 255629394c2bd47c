// Speech to text through an OpenAI-compatible `/audio/transcriptions`.
import { z } from 'zod';
import { MINUTE } from '../../../common/time.js';
import { Endpoint, type EndpointAddress } from '../endpoint.js';
import { SAMPLE_RATE, type Transcribe } from './transcriber.js';
import { toWav } from './wav.js';

const TIMEOUT = 2 * MINUTE;
/** OpenAI's newer models refuse to give times, so their text is cited by its clip. */
const GIVES_NO_TIMES = /(^|\/)gpt-/;

const answerSchema = z.object({
  text: z.string(),
  segments: z
    .array(
      z.object({
        start: z.number(),
        end: z.number(),
        text: z.string(),
        avg_logprob: z.number().nullish(),
        no_speech_prob: z.number().nullish(),
      }),
    )
    .nullish(),
});

export function endpointTranscriber(
  address: EndpointAddress,
  model: string,
  language?: string,
): Transcribe {
  const endpoint = new Endpoint('speech', address);
  return async (samples) => {
    const body = new FormData();
    body.set('file', new Blob([toWav(samples)], { type: 'audio/wav' }), 'clip.wav');
    body.set('model', model);
    body.set('response_format', GIVES_NO_TIMES.test(model) ? 'json' : 'verbose_json');
    if (language) body.set('language', language);
    const { text, segments } = await endpoint.request(
      { timeout: TIMEOUT },
      async (client, options) => {
        const answer = await client.post('/audio/transcriptions', { body, ...options });
        const { data } = answerSchema.safeParse(answer);
        if (!data) throw new Error('its answer is not a transcription');
        return data;
      },
    );
    if (!segments?.length) return [{ start: 0, end: samples.length / SAMPLE_RATE, text }];
    return segments.map((segment) => ({
      start: segment.start,
      end: segment.end,
      text: segment.text,
      logProbability: segment.avg_logprob ?? undefined,
      noSpeechProbability: segment.no_speech_prob ?? undefined,
    }));
  };
}
