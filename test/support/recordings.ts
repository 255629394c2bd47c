// Sound with known words, for tests of speech to text.
import { execFile, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { SAMPLE_RATE } from '#dist/adapters/models/speech/transcriber.js';
import { toWav } from '#dist/adapters/models/speech/wav.js';
import { openRecording } from '#dist/domain/content/extraction/speech/open-recording.js';
import { toSamples } from '#dist/domain/content/extraction/speech/recording.js';

const run = promisify(execFile);
const FLITE = fileURLToPath(new URL('flite.js', import.meta.url));
const folder = mkdtempSync(join(tmpdir(), 'stowage-recordings-'));
process.on('exit', () => rmSync(folder, { recursive: true, force: true }));

export const hasFfmpeg = !spawnSync('ffmpeg', ['-version']).error;

export function saved(bytes: Uint8Array | string): string {
  const path = join(folder, randomUUID());
  writeFileSync(path, bytes);
  return path;
}

export async function samplesOf(path: string): Promise<Float32Array> {
  const recording = await openRecording(path);
  const { samples } = await recording.read(0, await recording.duration());
  recording.close();
  return samples;
}

export async function speak(text: string): Promise<Float32Array> {
  const name = `${randomUUID()}.wav`;
  await run(process.execPath, [FLITE, folder, '-voice', 'rms', '-t', text, '-o', name]);
  return samplesOf(join(folder, name));
}

/** `wave` gives the sample at a time. */
export function synthesize(seconds: number, wave = (_time: number) => 0): Float32Array {
  return new Float32Array(toSamples(seconds)).map((_, index) => wave(index / SAMPLE_RATE));
}

/** Silence, with each sound at its time. */
export function arrange(seconds: number, sounds: [number, Float32Array][]): Float32Array {
  const samples = new Float32Array(toSamples(seconds));
  for (const [start, sound] of sounds) samples.set(sound, toSamples(start));
  return samples;
}

/** Encodes sound with ffmpeg, and resolves to the file's path. `options` follow the input. */
export async function encode(samples: Float32Array, extension: string, options = '') {
  const path = join(folder, `${randomUUID()}.${extension}`);
  const rest = options.split(' ').filter(Boolean);
  await run('ffmpeg', ['-v', 'error', '-i', saved(toWav(samples)), ...rest, path]);
  return saved(readFileSync(path));
}

export const WITH_PICTURE = '-f lavfi -i color=s=16x16:r=2 -shortest';

export function wordsOf(text: string): string[] {
  return text.toLowerCase().match(/[\p{L}\p{N}]+(?:'\p{L}+)?/gu) ?? [];
}
