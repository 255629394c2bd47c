import assert from 'node:assert/strict';
import { readFileSync, statSync, truncateSync } from 'node:fs';
import fc from 'fast-check';
import { readSettings } from '#dist/app/settings.js';
import { SAMPLE_RATE } from '#dist/adapters/models/speech/transcriber.js';
import { toWav } from '#dist/adapters/models/speech/wav.js';
import { createMixer } from '#dist/domain/content/extraction/speech/mix-down.js';
import { openRecording } from '#dist/domain/content/extraction/speech/open-recording.js';
import { spokenText, toSentences } from '#dist/domain/content/extraction/speech/phrases.js';
import { toSamples } from '#dist/domain/content/extraction/speech/recording.js';
import { endpointSpeech, localSpeech } from '#dist/domain/content/extraction/speech/setup.js';
import { transcribeRange } from '#dist/domain/content/extraction/speech/transcribe-range.js';
import { serveOnLoopback } from '../support/loopback.js';
import {
  arrange,
  encode,
  hasFfmpeg,
  samplesOf,
  saved,
  synthesize,
  WITH_PICTURE,
} from '../support/recordings.js';
import { assertUnreadable } from './support.js';

// Awaited, so that this file is loaded as an ES module and shares classes with lazy imports.
const { engine } = await import('#dist/domain/content/extraction/speech/engine.js');
const { STOWAGE_CACHE: cacheFolder } = readSettings();
const sine = (hertz: number, time: number) => Math.sin(2 * Math.PI * hertz * time);
const BEEP = synthesize(0.4, (time) => 0.5 * sine(600, time));
const isLoud = (sample: number) => Math.abs(sample) > 0.2;

async function recognize(samples: Float32Array, setup = localSpeech({ cacheFolder })) {
  const file = { path: saved(toWav(samples)), mimeType: 'audio/wav' };
  const range = { start: 0, end: samples.length / SAMPLE_RATE };
  return engine.recognize(file, range, await setup.prepare(() => {}));
}

async function withoutFfmpeg(use: () => Promise<unknown>) {
  const { PATH } = process.env;
  process.env.PATH = '/nowhere';
  await use().finally(() => (process.env.PATH = PATH));
}

const inMemory = (samples: Float32Array) => ({
  duration: async () => samples.length / SAMPLE_RATE,
  read: async (start, end) => ({ samples: samples.subarray(toSamples(start), toSamples(end)) }),
  warnings: async () => [],
  close() {},
});

// The files are encoded by ffmpeg.
(hasFfmpeg ? describe : describe.skip)('formats of recordings', () => {
  const SOUND = arrange(6, [[4, BEEP]]);

  async function assertKeepsTime(path: string, options: string) {
    const recording = await openRecording(path);
    assert.ok(Math.abs((await recording.duration()) - 6) < 0.6);
    const { samples } = await recording.read(3, 5);
    const beep = 3 + samples.findIndex(isLoud) / SAMPLE_RATE;
    assert.ok(Math.abs(beep - 4) < 0.15, `The beep is at ${beep} s`);
    const unread = options === WITH_PICTURE ? ['Not read: 1 video track.'] : [];
    assert.deepEqual(await recording.warnings(), unread);
    recording.close();
  }

  for (const extension of ['wav', 'aiff']) {
    it(`names what is missing of a ${extension} that was cut`, async () => {
      const path = await encode(SOUND, extension, '');
      truncateSync(path, statSync(path).size >> 1);
      const recording = await openRecording(path);
      assert.match((await recording.warnings()).join(), /cut short: 0:0[23]-0:0[56]/);
      recording.close();
    });
  }

  const BUILT_IN = {
    wav: '-ar 44100 -ac 2 -c:a pcm_s24le',
    mp3: '-ar 44100',
    flac: '-ar 48000',
    ogg: '-c:a libvorbis',
    opus: '-ac 2',
    webm: WITH_PICTURE,
  };
  for (const [extension, options] of Object.entries(BUILT_IN)) {
    it(`seeks in ${extension} without ffmpeg`, async () => {
      const path = await encode(SOUND, extension, options);
      await withoutFfmpeg(() => assertKeepsTime(path, options));
    });
  }

  for (const [extension, options] of Object.entries({ m4a: '', mp4: WITH_PICTURE, wma: '' })) {
    it(`seeks in ${extension} through ffmpeg, and names it if it is missing`, async () => {
      const path = await encode(SOUND, extension, options);
      await assertKeepsTime(path, options);
      await withoutFfmpeg(() => assertUnreadable(samplesOf(path), /ffmpeg.*PATH/));
    });
  }

  it('finds no sound in a silent film', async () => {
    const path = await encode(SOUND, 'mp4', `${WITH_PICTURE} -an -t 1`);
    assert.equal((await samplesOf(path)).length, 0);
  });

  it('warns of a second sound track, and of a missing end', async () => {
    const warningsOf = async (path) => (await (await openRecording(path)).warnings()).join();
    const dubbed = await encode(SOUND, 'mka', '-map 0 -map 0 -c:a flac');
    assert.match(await warningsOf(dubbed), /Only one of the file's 2 sound tracks/);
    const whole = readFileSync(await encode(SOUND, 'mp3'));
    assert.match(await warningsOf(saved(whole.subarray(0, whole.length / 2))), /cut short: 0:0/);
  });

  it('refuses a damaged file, and a playlist that names another file', async () => {
    const path = await encode(SOUND, 'm4a');
    await assertUnreadable(samplesOf(saved(readFileSync(path).subarray(0, 200))), /damaged/);
    const list = `ffconcat version 1.0\nfile ${path.split('/').at(-1)}\n`;
    await assertUnreadable(samplesOf(saved(list)), /damaged/);
  });
});

describe('speech to text', () => {
  it('invents no words for silence, hum or music', async () => {
    const NOTES = [262, 330, 392, 523, 440, 349, 294, 392];
    const music = synthesize(12, (time) => {
      const hertz = NOTES[Math.floor(time * 3) % NOTES.length];
      const chord = sine(hertz, time) + sine(2 * hertz, time) / 2 + sine(131, time) / 2;
      return 0.3 * chord * Math.exp(-4 * ((time * 3) % 1));
    });
    for (const sound of [synthesize(5), synthesize(5, (time) => 0.3 * sine(100, time))]) {
      assert.deepEqual(await recognize(sound), { segments: [], warnings: [] });
    }
    const { segments, warnings } = await recognize(music);
    assert.deepEqual(segments, []);
    assert.match(warnings.join(), /0:00-0:12/);
  });

  it('names the languages that the model knows if another is set', async () => {
    const setup = localSpeech({ cacheFolder, language: 'xx' });
    await assert.rejects(recognize(BEEP, setup), /"xx" of STOWAGE_SPEECH_LANGUAGE.*\bde\b/);
  });

  it('hears each sound once and at its time, wherever ranges and clips end', async () => {
    const gaps = fc.array(fc.integer({ min: 8, max: 40 }), { minLength: 12, maxLength: 24 });
    const property = fc.asyncProperty(gaps, fc.integer({ min: 10, max: 40 }), async (all, step) => {
      let time = 0;
      const times = all.map((gap) => (time += gap / 10));
      const placed = times.map((start): [number, Float32Array] => [start, BEEP]);
      const recording = inMemory(arrange(time + 0.5, placed));
      let count = 0;
      const hearBeeps = async (samples: Float32Array) => {
        const phrases = [];
        for (let at = 0; at < samples.length; at++) {
          if (!isLoud(samples[at])) continue;
          const start = at / SAMPLE_RATE;
          phrases.push({ start, end: start + 0.4, text: `${(++count * 7919).toString(36)}.` });
          at += BEEP.length;
        }
        return phrases;
      };
      const heard = [];
      for (let start = 0; start < time + 0.5; start += step) {
        const range = { start, end: Math.min(start + step, time + 0.5) };
        heard.push(...(await transcribeRange(recording, range, hearBeeps)).segments);
      }
      assert.deepEqual(
        heard.map(({ start }) => start.toFixed(1)),
        times.map((start) => start.toFixed(1)),
      );
    });
    await fc.assert(property, { seed: 1, numRuns: 10 });
  });

  it('leaves out what a model only repeats or guesses, and says where', async () => {
    const stuck = [{ start: 0, end: 1, text: 'Thank you. '.repeat(30) }];
    const guessed = [-2, -0.3, -0.1].map((logProbability) => ({
      start: 0,
      end: 1,
      text: 'So',
      logProbability,
    }));
    const recording = inMemory(arrange(4, [[2, BEEP]]));
    for (const answer of [stuck, guessed]) {
      const result = await transcribeRange(recording, { start: 0, end: 4 }, async () => answer);
      assert.deepEqual(result.segments, []);
      assert.match(result.warnings.join(), /Not transcribed: 0:0.*could not make out/);
    }
  });

  it('leaves out descriptions of sounds', () => {
    const texts = ['[Music]', ' (dog barks)', '♪ ♪', '...', 'Come in. [door] Sit (please) down.'];
    assert.deepEqual(
      texts.map((text) => spokenText({ start: 0, end: 1, text })),
      ['', '', '', '', 'Come in. Sit (please) down.'],
    );
  });

  it('joins the phrases of a sentence, unless a long pause parts them', () => {
    const phrases = [
      { start: 0, end: 1, text: 'She said' },
      { start: 1, end: 2, text: '"Go."' },
      { start: 2, end: 3, text: 'And then' },
      { start: 9, end: 10, text: 'we left.' },
    ];
    assert.deepEqual(toSentences(phrases), [
      { start: 0, end: 2, text: 'She said "Go."' },
      ...phrases.slice(2),
    ]);
  });

  it('keeps the sound of two channels that would cancel each other', () => {
    assert.deepEqual(createMixer()([BEEP, BEEP.map((sample) => -sample)]), BEEP);
  });

  it('sends sound to an endpoint, and tells its refusal from its outage', async () => {
    let status = 200;
    let answer;
    let sent;
    const server = await serveOnLoopback(async (request, response) => {
      const { url, headers } = request;
      sent = { url, headers, form: await new Response(request, { headers }).formData() };
      response.writeHead(status, { 'content-type': 'application/json' });
      response.end(JSON.stringify(answer));
    });
    const endpoint = { url: `${server.origin}/v1`, apiKey: 'secret' };
    const hear = (model = 'ears') =>
      recognize(arrange(9, [[5, BEEP]]), endpointSpeech({ endpoint, model, language: 'de' }));
    const fields = () => ['model', 'language', 'response_format'].map((key) => sent.form.get(key));
    try {
      answer = { text: 'Hallo.', segments: [{ start: 0.5, end: 0.9, text: ' Hallo.' }] };
      const [{ start, text }] = (await hear()).segments;
      assert.deepEqual([Math.round(start), text], [5, 'Hallo.']);
      assert.equal(sent.url, '/v1/audio/transcriptions');
      assert.equal(sent.headers.authorization, 'Bearer secret');
      assert.deepEqual(fields(), ['ears', 'de', 'verbose_json']);
      const clip = await samplesOf(saved(Buffer.from(await sent.form.get('file').arrayBuffer())));
      assert.ok(clip.some(isLoud) && clip.length < toSamples(2), 'Only the beep is sent');

      answer = { text: 'Ohne Zeiten.' };
      assert.equal((await hear('gpt-4o-transcribe')).segments[0].text, 'Ohne Zeiten.');
      assert.equal(fields().at(-1), 'json');

      [status, answer] = [400, { error: { message: 'No such language' } }];
      await assertUnreadable(hear(), /No such language/);
      status = 503;
      await assert.rejects(hear(), { code: 'MODEL_UNAVAILABLE' });
    } finally {
      await server.close();
    }
  });
});
