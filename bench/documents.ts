// Scores what Stowage reads from documents against their ground truth, beside peers.
// Usage: tsx bench/documents.ts [--tables FOLDER] [--receipts FOLDER] [--speech FOLDER]
//   [--no-peers] [--verbose]
import { parseArgs } from 'node:util';
import { measureReceipts } from './documents/receipts.js';
import { measureSpeech } from './documents/speech.js';
import { measureTables } from './documents/tables.js';

/** Each is an option that names the folder of its data. */
const MEASURES = { tables: measureTables, receipts: measureReceipts, speech: measureSpeech };

const { values } = parseArgs({
  options: {
    ...Object.fromEntries(Object.keys(MEASURES).map((name) => [name, { type: 'string' }])),
    'no-peers': { type: 'boolean' },
    verbose: { type: 'boolean' },
  },
});
const wanted = Object.entries(MEASURES).filter(([name]) => values[name]);
if (wanted.length === 0) {
  const options = Object.keys(MEASURES).map((name) => `--${name} FOLDER`);
  console.error(`Name the data to measure on: ${options.join(', ')}`);
  process.exit(2);
}
for (const [name, measure] of wanted) {
  await measure(values[name], { hasPeers: !values['no-peers'], isVerbose: values.verbose });
}
