// Gives Mediabunny, which reads containers and PCM itself, decoders for compressed sound.
import { FLACDecoder } from '@wasm-audio-decoders/flac';
import { OggVorbisDecoder } from '@wasm-audio-decoders/ogg-vorbis';
import {
  AudioSample,
  CustomAudioDecoder,
  registerDecoder,
  type AudioCodec,
  type EncodedPacket,
} from 'mediabunny';
import { MPEGDecoder } from 'mpg123-decoder';
import { OpusDecoder } from 'opus-decoder';
import { SAMPLE_RATE } from '../../../../adapters/models/speech/transcriber.js';

interface Decoded {
  channelData: Float32Array[];
  samplesDecoded: number;
  sampleRate: number;
}

interface Codec {
  library: { ready: Promise<void>; free(): void };
  decode(packet: Uint8Array): Decoded | Promise<Decoded>;
}

/** `header` is the codec's description, as the WebCodecs registry defines it. */
type OpenCodec = (header: Buffer, channels: number) => Codec;

const openMp3: OpenCodec = () => {
  const library = new MPEGDecoder({ enableGapless: false });
  return { library, decode: (packet) => library.decodeFrame(packet) };
};

const openFlac: OpenCodec = () => {
  const library = new FLACDecoder();
  return { library, decode: (packet) => library.decodeFrames([packet]) };
};

const openOpus: OpenCodec = (header, channels) => {
  // RFC 7845, 5.1: a mapping family other than 0 is followed by the layout of the streams.
  const layout = header[18] && {
    streamCount: header[19],
    coupledStreamCount: header[20],
    channelMappingTable: [...header.subarray(21, 21 + channels)],
  };
  const library = new OpusDecoder({ sampleRate: SAMPLE_RATE, channels, ...layout });
  return { library, decode: (packet) => library.decodeFrame(packet) };
};

/** Vorbis's three headers follow their count and the lengths of two, each a sum of bytes. */
function splitVorbisHeaders(header: Buffer): { identification: Buffer; setup: Buffer } {
  let at = 1;
  const [first = 0, second = 0] = [0, 0].map((length) => {
    do length += header[at] ?? 0;
    while (header[at++] === 255);
    return length;
  });
  return {
    identification: header.subarray(at, at + first),
    setup: header.subarray(at + first + second),
  };
}

const openVorbis: OpenCodec = (header) => {
  const library = new OggVorbisDecoder();
  const { identification, setup } = splitVorbisHeaders(header);
  // The library takes packets only in Ogg pages, of which it reads these fields.
  type Pages = Parameters<typeof library.decodeOggPages>[0];
  const pageOf = (data: Uint8Array): object => ({
    data: identification,
    codecFrames: [{ data, header: { vorbisSetup: setup } }],
  });
  return { library, decode: (packet) => library.decodeOggPages([pageOf(packet)] as Pages) };
};

const CODECS: Partial<Record<AudioCodec, OpenCodec>> = {
  mp3: openMp3,
  flac: openFlac,
  opus: openOpus,
  vorbis: openVorbis,
};

class WasmDecoder extends CustomAudioDecoder {
  #codec: Codec | undefined;

  static override supports(codec: AudioCodec): boolean {
    return codec in CODECS;
  }

  async init(): Promise<void> {
    const { description = [], numberOfChannels } = this.config;
    const codec = CODECS[this.codec]!(Buffer.from(description as Uint8Array), numberOfChannels);
    await codec.library.ready;
    this.#codec = codec;
  }

  /** A damaged packet gives no samples. */
  async decode({ data: packet, timestamp }: EncodedPacket): Promise<void> {
    const { channelData, samplesDecoded, sampleRate } = await this.#codec!.decode(packet);
    if (samplesDecoded === 0) return;
    // The MP3 decoder doubles a mono channel.
    const channels = channelData.slice(0, this.config.numberOfChannels);
    const data = new Float32Array(samplesDecoded * channels.length);
    for (const [index, channel] of channels.entries()) data.set(channel, index * samplesDecoded);
    const numberOfChannels = channels.length;
    this.onSample(
      new AudioSample({ data, format: 'f32-planar', numberOfChannels, sampleRate, timestamp }),
    );
  }

  flush(): void {}

  close(): void {
    this.#codec?.library.free();
  }
}

export function registerCodecs(): void {
  registerDecoder(WasmDecoder);
}
