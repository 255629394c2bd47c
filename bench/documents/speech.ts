// Speech to text, through a running server. The folder is laid out as LJ Speech is: `wavs/ID.wav`,
// and in `metadata.csv` a line `ID|transcript|transcript with numbers in words` for each clip.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { SAMPLE_RATE } from '#dist/adapters/models/speech/transcriber.js';
import { toWav } from '#dist/adapters/models/speech/wav.js';
import { sumBy } from '#dist/common/collections.js';
import { arrange, samplesOf, wordsOf } from '../../test/support/recordings.js';
import { Stowage } from '../../test/support/stowage.js';
import { timed } from '../measure.js';

/** The fewest words to replace, drop and add. */
function editDistance(truth: string[], heard: string[]): number {
  let row = Array.from({ length: heard.length + 1 }, (_, at) => at);
  for (const word of truth) {
    const next = [row[0] + 1];
    for (const [at, other] of heard.entries())
      next.push(Math.min(row[at] + Number(word !== other), row[at + 1] + 1, next[at] + 1));
    row = next;
  }
  return row.at(-1);
}

/** Against the nearer transcript, as a number may be written either way. */
function score(transcripts: string[], text: string) {
  return transcripts
    .map(wordsOf)
    .map((truth) => ({ words: truth.length, errors: editDistance(truth, wordsOf(text)) }))
    .toSorted((a, b) => a.errors - b.errors)[0];
}

async function readClips(folder: string) {
  const clips = [];
  for (const line of readFileSync(join(folder, 'metadata.csv'), 'utf8').trim().split(/\r?\n/)) {
    const [id, ...transcripts] = line.split('|');
    const path = join(folder, 'wavs', `${id}.wav`);
    clips.push({ id, transcripts, bytes: readFileSync(path), samples: await samplesOf(path) });
  }
  return clips;
}

/** With no pause added, so that the edges of ranges and windows fall in running speech. */
function joinClips(clips) {
  let end = 0;
  const placed = clips.map(({ samples }) => [
    ((end += samples.length) - samples.length) / SAMPLE_RATE,
    samples,
  ]);
  const transcripts = [0, -1].map((at) => clips.map((clip) => clip.transcripts.at(at)).join(' '));
  return { id: 'joined', transcripts, bytes: toWav(arrange(end / SAMPLE_RATE, placed)) };
}

async function transcribe(container, { id, bytes }): Promise<string> {
  const { body } = await container.upload(`${id}.wav`, bytes);
  await container.ended(body.data.workflowId, Infinity);
  const { processingStatus, error, entryId } = await container.get(`/files/${body.data.id}`);
  assert.notEqual(processingStatus, 'failed', error);
  if (processingStatus === 'skipped') return '';
  const read = { mode: 'read', id: entryId, maxTokens: 2_000_000 };
  return (await container.tool('explore', read)).document.text;
}

export async function measureSpeech(folder: string, { isVerbose }) {
  const clips = await readClips(folder);
  const seconds = sumBy(clips, ({ samples }) => samples.length) / SAMPLE_RATE;
  const uploads = { 'Each clip a file': clips, 'All in one file': [joinClips(clips)] };
  const stowage = await Stowage.start();
  try {
    // So that downloading and loading the models is not timed.
    await transcribe(await stowage.container(), clips[0]);
    console.log(`Speech: ${clips.length} clips, ${seconds.toFixed(0)} s\n`);
    console.log('| Upload | Words | Word errors | Times real time |\n|---|---:|---:|---:|');
    for (const [upload, files] of Object.entries(uploads)) {
      const container = await stowage.container();
      const scores = [];
      const ms = await timed(async () => {
        for (const file of files) {
          const text = await transcribe(container, file);
          scores.push(score(file.transcripts, text));
          if (isVerbose) console.error(file.id, scores.at(-1).errors, text);
        }
      });
      const [words, errors] = ['words', 'errors'].map((key) => sumBy(scores, (one) => one[key]));
      const rate = ((100 * errors) / words).toFixed(1);
      console.log(`| ${upload} | ${words} | ${rate}% | ${((seconds * 1000) / ms).toFixed(1)} |`);
    }
  } finally {
    await stowage.dispose();
  }
}
