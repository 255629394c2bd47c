// Speech to text through an OpenAI-compatible `/audio/transcriptions`.
import { z } from 'zod';
import { MINUTE } from '../../../common/time.js';
import { Endpoint, type EndpointAddress } from '../endpoint.js';
import { SAMPLE_RATE, type Transcribe } from './transcriber.js';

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

/** 16-bit mono WAV, which every server reads. */
function toWav(samples: Float32Array): Buffer<ArrayBuffer> {
  const wav = Buffer.alloc(44 + samples.length * 2);
  wav.write('RIFF____WAVEfmt ');
  wav.writeUInt32LE(wav.length - 8, 4);
  // The format's length; PCM and one channel; the rates; 2 bytes and 16 bits a sample.
  const format = [16, 0x1_0001, SAMPLE_RATE, SAMPLE_RATE * 2, 0x10_0002];
  for (const [index, value] of format.entries()) wav.writeUInt32LE(value, 16 + index * 4);
  wav.write('data', 36);
  wav.writeUInt32LE(samples.length * 2, 40);
  for (const [index, sample] of samples.entries()) {
    wav.writeInt16LE(Math.round(Math.max(-1, Math.min(1, sample)) * 0x7fff), 44 + index * 2);
  }
  return wav;
}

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
