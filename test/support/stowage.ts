import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { setAnalysisSettings } from '#dist/domain/content/analysis/analysis-state.js';
import { createOperatorContainer } from '#dist/app/local/operator-container.js';
import { openStore } from '#dist/app/dependencies/open-store.js';
import { readSettings } from '#dist/app/settings.js';
import { changeContainer } from '#dist/domain/core/containers/change.js';
import { agentHost } from './agent-host.js';
import { clusterSettings, isWholeCluster } from './cluster.js';
import { Container } from './container.js';

export const BIN = fileURLToPath(new URL('../../bin/stowage.js', import.meta.url));

/** The developer's own settings must not point a test at real data. The cache is shared. */
const INHERITED = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) =>
      ['STOWAGE_CACHE', 'AWS_EC2_METADATA_DISABLED'].includes(name) ||
      !/^(STOWAGE_|TEMPORAL_|QDRANT_|S3_|AWS_|DATABASE_URL$)/.test(name),
  ),
);

const undisposed = new Set<Stowage>();

/**
 * One installation: a data folder, and a real Stowage that can be stopped and started. It uses the
 * servers that TEST_SERVERS names, and with all four it runs as `stowage api` and `stowage worker`.
 */
export class Stowage {
  readonly data = mkdtempSync(join(tmpdir(), 'stowage-test-'));
  env;
  /** The one that answers requests. */
  process;
  processes = [];
  /** What it printed with `--json`. */
  started;
  log = '';

  constructor(env = {}, parts = clusterSettings()) {
    this.env = { ...INHERITED, ...parts, STOWAGE_DATA: this.data, STOWAGE_PORT: '0', ...env };
    undisposed.add(this);
  }

  static async start(env = {}) {
    return new Stowage(env).start();
  }

  get url() {
    return this.started.url;
  }

  async start(env = {}, commands?) {
    Object.assign(this.env, env);
    commands ??= isWholeCluster(this.env) ? ['api', 'worker'] : ['serve'];
    this.processes = commands.map((command) =>
      spawn(process.execPath, [BIN, command, '--json'], { env: this.env }),
    );
    [this.process] = this.processes;
    [this.started] = await Promise.all(this.processes.map((child) => this.announcement(child)));
    return this;
  }

  async announcement(child) {
    child.stderr.on('data', (chunk) => (this.log += chunk));
    for await (const line of createInterface({ input: child.stdout })) return JSON.parse(line);
    throw new Error(`Stowage did not start: ${this.log}`);
  }

  /** Resolves to the exit code. */
  async stop(signal = 'SIGTERM') {
    const running = this.processes.filter((child) => child.exitCode === null && !child.signalCode);
    for (const child of running) child.kill(signal);
    await Promise.all(running.map((child) => once(child, 'exit')));
    return this.process?.exitCode;
  }

  async dispose() {
    undisposed.delete(this);
    // Stopping in good order takes a second, and nothing is kept.
    await this.stop('SIGKILL');
    rmSync(this.data, { recursive: true, force: true, maxRetries: 5 });
  }

  /** Runs the command line against this installation. */
  cli(parameters, { input = '', env = {} } = {}) {
    return new Promise<{ code; stdout; stderr }>((resolve) => {
      const options = { env: { ...this.env, ...env }, maxBuffer: Infinity };
      const child = execFile(process.execPath, [BIN, ...parameters], options, (_, stdout, stderr) =>
        resolve({ code: child.exitCode, stdout, stderr }),
      );
      child.stdin.end(input);
    });
  }

  async json(...parameters) {
    const { code, stdout, stderr } = await this.cli([...parameters, '--json']);
    if (code !== 0) throw new Error(`stowage ${parameters.join(' ')} failed: ${stderr}${stdout}`);
    return JSON.parse(stdout);
  }

  /** The records, as the command line opens them. */
  async withStore(use) {
    const { store, installation } = await openStore(readSettings(this.env));
    return use(store, installation).finally(() => store.close());
  }

  /** What `stowage container create` does, without the cost of a process. */
  async container({ name = 'Test', enable = [], analysis = {}, language } = {}) {
    const { containerId, apiKey } = await this.withStore(async (store) => {
      const created = await createOperatorContainer(store, this.url, { name, enable, language });
      await changeContainer(store, created.containerId, (change) =>
        setAnalysisSettings(change, analysis),
      );
      return created;
    });
    return new Container(this, containerId, apiKey);
  }
}

let shared;

/** A parallel run has no hook for the end of a worker's last file. */
function keepUntilExit(stowage) {
  undisposed.delete(stowage);
  // First, because a worker that takes long to exit is killed.
  process.prependListener('exit', () => {
    for (const child of stowage.processes) child.kill('SIGKILL');
    rmSync(stowage.data, { recursive: true, force: true, maxRetries: 5 });
  });
  return stowage;
}

/** One server for all tests that need no settings of their own. */
export function sharedStowage(): Promise<Stowage> {
  return (shared ??= agentHost().then((origin) =>
    Stowage.start({
      STOWAGE_ATTEMPTS_PER_MINUTE: '1000',
      STOWAGE_EPHEMERAL: 'on',
      STOWAGE_OUTBOUND_OVERRIDES: `shelf.example=${origin}`,
    }).then(keepUntilExit),
  ));
}

/** Each test works in containers of its own. */
export async function newContainer(options?) {
  return (await sharedStowage()).container(options);
}

export async function disposeAll() {
  await Promise.all([...undisposed].map((stowage) => stowage.dispose()));
}
