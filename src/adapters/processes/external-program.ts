// Runs a program that is not Node, and so cannot use `serve`.
import { execFile, spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { readFile, rm, writeFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';

const MAX_OUTPUT_LENGTH = 8000;

// The shell starts a watcher and then execs the program. The watcher kills the process group when
// our end of the pipe closes, which happens however this process ends. Windows ends children with
// their parent by itself.
const WATCHER_SCRIPT =
  'exec 3<&0; (read -r _ <&3; kill -KILL 0) >/dev/null 2>&1 & exec "$@" 3<&- </dev/null';

export interface TetheredProcess {
  /** Resolves, once it has exited, to the tail of its output. */
  exited: Promise<string>;
  /** The tail of its output so far. */
  output(): string;
  stop(): Promise<void>;
}

function spawnChild(command: string, parameters: string[]): ChildProcess {
  if (process.platform === 'win32') return spawn(command, parameters, { windowsHide: true });
  // In a group of its own, so that Ctrl-C reaches us first and we stop things in order.
  return spawn('/bin/sh', ['-c', WATCHER_SCRIPT, 'sh', command, ...parameters], { detached: true });
}

/** Kills the process in the pid file, if its command line shows that it is still that process. */
export async function killLeftover(pidFile: string, marker: string): Promise<void> {
  const pid = Number(await readFile(pidFile, 'utf8').catch(() => ''));
  if (!pid) return;
  const commandLine =
    process.platform === 'linux'
      ? readFile(`/proc/${pid}/cmdline`, 'utf8')
      : promisify(execFile)('ps', ['-o', 'command=', '-p', `${pid}`]).then(({ stdout }) => stdout);
  if ((await commandLine.catch(() => '')).includes(marker)) process.kill(pid, 'SIGKILL');
}

/** Starts a program that does not outlive this process. */
export async function startTethered(
  command: string,
  parameters: string[],
  pidFile: string,
): Promise<TetheredProcess> {
  const child = spawnChild(command, parameters);
  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream?.on(
      'data',
      (chunk: Buffer) => (output = (output + chunk.toString()).slice(-MAX_OUTPUT_LENGTH)),
    );
  }
  const exited = once(child, 'close').then(() => output.trim());
  await writeFile(pidFile, `${child.pid}`);
  return {
    exited,
    output: () => output,
    async stop() {
      child.kill('SIGTERM');
      const killTimer = setTimeout(() => child.kill('SIGKILL'), 2000);
      await exited;
      clearTimeout(killTimer);
      await rm(pidFile, { force: true });
    },
  };
}

export interface Finished {
  isSuccess: boolean;
  output: Buffer;
  /** The start and the end of its stderr. */
  errors: string;
}

/** The shell's exit code for a program that it cannot find. */
const NOT_FOUND = 127;

/** Runs a program that does not outlive this process to its end. Undefined if it is not on PATH. */
export async function runTethered(
  command: string,
  parameters: string[],
): Promise<Finished | undefined> {
  const child = spawnChild(command, parameters);
  let errors = '';
  child.stderr!.setEncoding('utf8').on('data', (text: string) => {
    errors += text;
    if (errors.length <= 2 * MAX_OUTPUT_LENGTH) return;
    errors = errors.slice(0, MAX_OUTPUT_LENGTH) + errors.slice(-MAX_OUTPUT_LENGTH);
  });
  try {
    const [output, [code]] = await Promise.all([buffer(child.stdout!), once(child, 'close')]);
    return code === NOT_FOUND ? undefined : { isSuccess: code === 0, output, errors };
  } catch (error) {
    // Windows starts it without a shell.
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw error;
  }
}
