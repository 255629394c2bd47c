// Folders on disk, and `stowage sync` on them.
import { spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { BIN } from './stowage.js';

/** A temporary folder named `docs`. */
export class Tree {
  readonly parent = realpathSync(mkdtempSync(join(tmpdir(), 'stowage-tree-')));
  readonly root = join(this.parent, 'docs');

  constructor(files = {}) {
    mkdirSync(this.root);
    for (const [path, content] of Object.entries(files)) this.write(path, content);
  }

  at(path) {
    return join(this.root, path);
  }

  write(path, content) {
    mkdirSync(dirname(this.at(path)), { recursive: true });
    writeFileSync(this.at(path), content);
  }

  move(from, to) {
    mkdirSync(dirname(this.at(to)), { recursive: true });
    renameSync(this.at(from), this.at(to));
  }

  remove(path) {
    rmSync(this.at(path), { recursive: true });
  }

  dispose() {
    rmSync(this.parent, { recursive: true, force: true });
  }
}

export const remotely = (container) => ['--url', container.url, '--key', container.key];

/** Starts the command. `reports` and `errors` grow as it prints, and `ended` gives its exit code. */
export function startSync(server, folder, options) {
  const child = spawn(process.execPath, [BIN, 'sync', folder, '--json', ...options], {
    env: server.env,
  });
  const ended = new Promise((resolve) => child.on('close', resolve));
  const running = { child, ended, reports: [], errors: '' };
  createInterface({ input: child.stdout }).on('line', (line) =>
    running.reports.push(JSON.parse(line)),
  );
  child.stderr.on('data', (chunk) => (running.errors += chunk));
  return running;
}

/** Runs it to its end, as on another machine. */
export async function sync(container, folder, ...options) {
  const running = startSync(container.server, folder, [...remotely(container), ...options]);
  const code = await running.ended;
  return { code, errors: running.errors, ...running.reports[0] };
}

/** The text of each stored file, by path. It fails if a path has two versions. */
export async function storedTexts(container) {
  const texts = {};
  for (const { id, path } of await container.get('/files')) {
    if (path in texts) throw new Error(`${path} is stored twice`);
    texts[path] = (await container.request('GET', `/files/${id}/download`)).body;
  }
  return texts;
}
