// Reads other formats through an `ffmpeg` on PATH.
import { resolve } from 'node:path';
import { SAMPLE_RATE } from '../../../../adapters/models/speech/transcriber.js';
import { runTethered, type Finished } from '../../../../adapters/processes/external-program.js';
import { UnreadableFileError } from '../extracted.js';
import { createMixer } from './mix-down.js';
import { describeOtherTracks, describeTruncation, toSamples, type Recording } from './recording.js';

/**
 * Only formats that hold their sound themselves. Playlists and lists of files would make ffmpeg
 * read whatever an uploader names.
 */
const FORMATS =
  'aac,ac3,aiff,amr,ape,asf,au,avi,caf,dts,eac3,flac,flv,matroska,mov,mp3,mpeg,mpegts,mxf,ogg,rm,w64,wav,wv';
const OPTIONS = `-nostdin -hide_banner -nostats -threads 1 -protocol_whitelist file -format_whitelist ${FORMATS}`;
/** Gaps are filled with silence, so that a sample's position is its time. */
const RESAMPLE = `aresample=${SAMPLE_RATE}:async=1:first_pts=0`;
/** In seconds. A seek lands on a packet, and lossy packets build on those before them. */
const PRE_ROLL = 1;
const MAX_CAUSE_LENGTH = 200;

/** Its last message, without the path and the addresses that it starts with. */
function causeOf({ errors }: Finished): string {
  const last = errors.trim().split('\n').at(-1) ?? '';
  return last.replace(/^.*file:.*?: |^\[.*?\] /, '').slice(0, MAX_CAUSE_LENGTH);
}

/** `before` are the options of the input, and `after` those of the output. */
async function ffmpeg(path: string, before: string, after: string): Promise<Finished> {
  const finished = await runTethered('ffmpeg', [
    ...`${OPTIONS} ${before} -i`.split(/ +/),
    `file:${resolve(path)}`,
    ...after.split(' '),
  ]);
  if (finished) return finished;
  throw new UnreadableFileError(
    'Its format is read through ffmpeg, which is not on the server’s PATH. Install it, then run `stowage reprocess`.',
  );
}

function secondsOf(time = ''): number {
  return time.split(':').reduce((sum, part) => sum * 60 + Number(part), 0);
}

/** Passes over the track's packets without decoding them, since headers lie or give no length. */
async function inspect(path: string): Promise<{ duration: number; warnings: string[] }> {
  const finished = await ffmpeg(path, '', '-map 0:a:0 -c copy -f null -progress - -');
  const [input = ''] = finished.errors.split(/^(?:Output #0|Stream mapping)/m);
  const count = (kind: string): number =>
    input.match(new RegExp(String.raw`^ +Stream #0:\S+ ${kind}:(?!.*attached pic)`, 'gm'))
      ?.length ?? 0;
  if (count('Audio') === 0 && count('Video') > 0) return { duration: 0, warnings: [] };
  if (!finished.isSuccess) throw new Error(causeOf(finished));
  const last = [...String(finished.output).matchAll(/^out_time=([\d:.]+)$/gm)].at(-1);
  const duration = secondsOf(last?.[1]);
  // A video may well outlast its sound, and some lengths are only guessed.
  const isCutShort = /partial file|ended prematurely|Packet corrupt/.test(finished.errors);
  const stated = isCutShort ? secondsOf(/^ +Duration: ([\d:.]+)/m.exec(input)?.[1]) : null;
  return {
    duration,
    warnings: [
      ...describeOtherTracks(count('Audio'), count('Video')),
      ...describeTruncation(duration, stated),
    ],
  };
}

export function openWithFfmpeg(path: string): Recording {
  return {
    duration: async () => (await inspect(path)).duration,
    warnings: async () => (await inspect(path)).warnings,
    async read(start, end) {
      const from = Math.max(0, start - PRE_ROLL);
      const finished = await ffmpeg(
        path,
        `-v error ${from > 0 ? `-ss ${from.toFixed(3)}` : ''}`,
        `-map 0:a:0 -t ${(end - from).toFixed(3)} -af ${RESAMPLE} -ac 2 -f f32le -`,
      );
      const { output, errors, isSuccess } = finished;
      if (!isSuccess && output.length === 0) throw new Error(causeOf(finished));
      const channels = [0, 4].map((offset) =>
        new Float32Array(output.length >> 3).map((_, i) => output.readFloatLE(i * 8 + offset)),
      );
      const samples = createMixer()(channels).subarray(toSamples(start - from));
      return {
        samples,
        isDamaged: !isSuccess || /Error while decoding|Error submitting/.test(errors),
      };
    },
    close() {},
  };
}
