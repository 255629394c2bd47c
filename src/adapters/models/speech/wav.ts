import { SAMPLE_RATE } from './transcriber.js';

/** 16-bit mono WAV, which every server reads. */
export function toWav(samples: Float32Array): Buffer<ArrayBuffer> {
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
