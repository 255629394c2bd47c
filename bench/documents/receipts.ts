// OCR of receipts. The folder holds img/NAME.jpg and box/NAME.csv, as ICDAR 2019 SROIE has them.
import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Stowage } from '../../test/support/stowage.js';
import { textsOf } from '../files/file-text.js';
import { timed } from '../measure.js';
import { runPeer } from './run-peer.js';

/** The transcripts space punctuation freely, so the first is the main score. */
const TOKENIZERS = {
  words: (text: string) => text.toUpperCase().match(/[\p{L}\p{N}]+/gu) ?? [],
  withPunctuation: (text: string) =>
    text
      .toUpperCase()
      .split(/\s+/)
      .filter((token) => !/^(?:\||---|#+|)$/.test(token)),
};

function f1Of(found: string[], truth: string[]): number {
  const left = [...truth];
  const hits = found.filter((word) => left.includes(word) && left.splice(left.indexOf(word), 1));
  return (2 * hits.length) / (found.length + truth.length);
}

/** Each line has the eight coordinates of a box, then its text. */
const transcriptOf = (path: string) => readFileSync(path, 'utf8').replace(/^(?:[^,\n]*,){8}/gm, '');

/** From the upload until the text can be searched. */
async function readWithStowage(paths: string[]) {
  const stowage = await Stowage.start();
  try {
    const results = [];
    for (const path of paths) {
      const container = await stowage.container();
      let file;
      const ms = await timed(
        async () => (file = await container.ingest(basename(path), readFileSync(path))),
      );
      const isRead = file.processingStatus === 'complete';
      results.push({ text: isRead ? (await textsOf(container, file)).join('\n') : '', ms });
    }
    return results;
  } finally {
    await stowage.dispose();
  }
}

export async function measureReceipts(folder: string, { hasPeers, isVerbose }) {
  const names = readdirSync(join(folder, 'img'))
    .map((name) => basename(name, '.jpg'))
    .sort();
  const paths = names.map((name) => join(folder, 'img', `${name}.jpg`));
  const truths = names.map((name) => transcriptOf(join(folder, 'box', `${name}.csv`)));
  const readers = {
    Stowage: readWithStowage,
    ...(hasPeers && { RapidOCR: (all: string[]) => runPeer('rapidocr', 'to_text.py', all) }),
  };
  console.log(`Receipts: ${names.length}\n`);
  console.log('| Reader | Word F1 | With punctuation | ms a receipt |\n|---|---:|---:|---:|');
  for (const [reader, read] of Object.entries(readers)) {
    // The first file is read once more beforehand, so that starting up is not timed.
    const results = (await read([paths[0], ...paths])).slice(1);
    const mean = (values: number[]) => values.reduce((a, b) => a + b) / values.length;
    const [words, strict] = Object.values(TOKENIZERS).map((split) =>
      results.map(({ text }, at) => f1Of(split(text), split(truths[at]))),
    );
    const ms = mean(results.map((result) => result.ms));
    console.log(
      `| ${reader} | ${mean(words).toFixed(3)} | ${mean(strict).toFixed(3)} | ${ms.toFixed(0)} |`,
    );
    if (isVerbose)
      console.error(names.map((name, at) => `${name} ${words[at].toFixed(2)}`).join(', '));
  }
}
