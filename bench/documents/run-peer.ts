import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { install } from '../peers/install.js';

/** Runs a script of this folder in a peer's environment, and returns the JSON lines that it prints. */
export function runPeer(peer: Parameters<typeof install>[0], script: string, paths: string[]) {
  const output = execFileSync(
    join(install(peer), 'bin', 'python'),
    [fileURLToPath(new URL(script, import.meta.url)), ...paths],
    { encoding: 'utf8', maxBuffer: 2 ** 28, stdio: ['ignore', 'pipe', 'ignore'] },
  );
  return output
    .split('\n')
    .filter((line) => line.startsWith('{'))
    .map((line) => JSON.parse(line));
}
