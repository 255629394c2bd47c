// Uploads folders of sample files over REST, and checks each by its expected.json or cases.json.
// Usage: tsx bench/files.ts FOLDER…
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Stowage } from '../test/support/stowage.js';
import { caseChecks } from './files/cases.js';
import { expectedChecks } from './files/expected.js';

function checksOf(folder: string) {
  const read = (name: string) => JSON.parse(readFileSync(join(folder, name), 'utf8'));
  return existsSync(join(folder, 'cases.json'))
    ? caseChecks(folder, read('cases.json'))
    : expectedChecks(folder, read('expected.json'));
}

const checks = process.argv.slice(2).flatMap(checksOf);
if (checks.length === 0) throw new Error('Name a folder that holds expected.json or cases.json');
const stowage = await Stowage.start();
let passed = 0;
for (const { name, run } of checks) {
  try {
    const container = await stowage.container({ enable: ['wire_query'] });
    await run(container);
    passed++;
  } catch (error) {
    console.log(`${name}: ${error.errors?.join() ?? error.message}`);
  }
}
await stowage.dispose();
console.log(`${passed} of ${checks.length} files give the expected result`);
process.exitCode = passed === checks.length ? 0 : 1;
