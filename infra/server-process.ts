import { execFileSync, spawn, type ChildProcess, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const START_TIMEOUT_MS = 120_000;
const START_ATTEMPTS = 5;
const TAKEN_PORT = /can't set .*port|address already in use/;

export interface ServerDefinition {
  command: string;
  /** A function is asked anew at each start. */
  parameters: string[] | (() => Promise<string[]>);
  options?: SpawnOptions;
  /** What Stowage needs to use it. */
  settings: Record<string, string>;
  /** Throws until it serves. */
  probe(): unknown;
}

/** PostgreSQL's processes leave its group, so they are found by their parent. */
export function signalWithChildren(pid: number, signal: NodeJS.Signals): void {
  // Stopped first, so that it starts no more of them.
  process.kill(pid, 'SIGSTOP');
  const children = execFileSync('ps', ['-A', '-o', 'pid=,ppid='], { encoding: 'utf8' })
    .split('\n')
    .map((line) => line.trim().split(/\s+/).map(Number))
    .filter(([, parent]) => parent === pid);
  for (const [target] of [...children, [pid]]) {
    try {
      process.kill(target!, signal);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
    }
  }
}

/** A server that can be stopped, killed or frozen, and started again on the same ports and data. */
export class ServerProcess {
  private child: ChildProcess | undefined;

  constructor(
    private readonly definition: ServerDefinition,
    private readonly logPath: string,
  ) {
    process.on('exit', () => this.signal('SIGKILL'));
  }

  get settings(): Record<string, string> {
    return this.definition.settings;
  }

  get folder(): string {
    return dirname(this.logPath);
  }

  get pid(): number | undefined {
    return this.child?.pid;
  }

  private get isRunning(): boolean {
    return this.child?.exitCode === null && this.child.signalCode === null;
  }

  async start(attempt = 1): Promise<this> {
    const { command, parameters, options } = this.definition;
    const words = Array.isArray(parameters) ? parameters : await parameters();
    const log = openSync(this.logPath, 'a');
    this.child = spawn(command, words, { ...options, stdio: ['ignore', log, log] });
    closeSync(log);
    const deadline = Date.now() + START_TIMEOUT_MS;
    let cause: unknown;
    while (this.isRunning && Date.now() < deadline) {
      try {
        await this.definition.probe();
        return this;
      } catch (error) {
        cause = error;
        await sleep(200);
      }
    }
    const lastWords = readFileSync(this.logPath, 'utf8').slice(-2000);
    // Two servers that start together can pick the same port.
    const lostPort = !this.isRunning && TAKEN_PORT.test(lastWords);
    if (lostPort && attempt < START_ATTEMPTS) return this.start(attempt + 1);
    throw new Error(`${command} did not start:\n${lastWords}`, { cause });
  }

  signal(signal: NodeJS.Signals): void {
    if (this.isRunning) signalWithChildren(this.child!.pid!, signal);
  }

  async stop(signal: 'SIGINT' | 'SIGKILL' = 'SIGINT'): Promise<void> {
    if (!this.isRunning) return;
    const exited = once(this.child!, 'exit');
    if (signal === 'SIGKILL') this.signal(signal);
    else this.child!.kill(signal);
    const impatience = setTimeout(() => this.signal('SIGKILL'), 3000);
    await exited;
    clearTimeout(impatience);
  }
}
