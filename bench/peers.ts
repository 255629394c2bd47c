// Runs Stowage, Hindsight, mem0 and txtai one after another on the same data and models. Linux
// only.
// npm run bench:peers -- FOLDER [--only NAME]… [--group NAME]… [--queries N] [--kills N] [--chart FILE]
import { writeFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { hindsight } from './peers/hindsight.js';
import { REQUIREMENTS } from './peers/install.js';
import { mem0, txtai } from './peers/libraries.js';
import { MEASURES } from './peers/measures.js';
import { chart, table, type Results } from './peers/report.js';
import { bareEmbeddingRate, stowage } from './peers/stowage.js';
import { readCollections } from './quality/beir.js';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    only: { type: 'string', multiple: true, default: [] },
    group: { type: 'string', multiple: true },
    queries: { type: 'string', default: '30' },
    kills: { type: 'string', default: '20' },
    chart: { type: 'string' },
  },
});
const [folder] = positionals;
if (!folder) throw new Error('Name a folder that holds locomo/ and scifact/ in BEIR layout');
const inputs = {
  conversations: readCollections(join(folder, 'locomo'), values.group),
  documents: readCollections(join(folder, 'scifact'))[0],
  queries: Number(values.queries),
  kills: Number(values.kills),
};

/** Those that `--only` names, or all if it names none of them. */
function chosen<T>(all: Record<string, T>): [string, T][] {
  const named = Object.entries(all).filter(([name]) => values.only.includes(name));
  return named.length > 0 ? named : Object.entries(all);
}

const results: Results = {};
const failures: Record<string, string> = {};

function record(measure: string, name: string, value: number): void {
  (results[measure] ??= {})[name] = Number(value.toPrecision(4));
  console.error(`${measure}, ${name}: ${results[measure][name]}`);
}

for (const [measureName, { run, appliesTo }] of chosen(MEASURES)) {
  for (const [name, create] of chosen({ stowage, hindsight, mem0, txtai })) {
    const contender = create();
    try {
      if (!appliesTo(contender)) continue;
      await contender.start();
      await run(contender, inputs, (measure, value, setting = '') =>
        record(measure, contender.name + setting, value),
      );
    } catch (error) {
      console.error(error);
      failures[`${measureName}, ${name}`] = error.message;
    } finally {
      await contender.stop();
    }
  }
}

if (results.turns) {
  const turns = inputs.conversations.flatMap(({ documents }) => documents);
  const rate = await bareEmbeddingRate(turns.map(({ write }) => write.content));
  record('turns', 'The model alone', rate);
}

const machine = `${cpus().length} × ${cpus()[0].model}, Node ${process.version}`;
console.log(`${table(results)}\n`);
const peers = {
  hindsight: REQUIREMENTS.hindsight,
  mem0: REQUIREMENTS.mem0,
  txtai: REQUIREMENTS.txtai,
};
console.log(JSON.stringify({ machine, peers, results, failures }, null, 2));
if (values.chart) writeFileSync(values.chart, chart(results));
if (Object.keys(failures).length > 0) process.exitCode = 1;
