// Measures the memory and open files of a process tree. Linux only.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { groupBy, sumBy } from '#dist/common/collections.js';

export function withDescendants(roots: number[]): number[] {
  const rows = execFileSync('ps', ['-A', '-o', 'pid=,ppid='], { encoding: 'utf8' })
    .trim()
    .split('\n')
    .map((line) => line.trim().split(/\s+/).map(Number));
  const children = groupBy(rows, ([, parent]) => parent);
  const tree = (pid) => [pid, ...(children.get(pid) ?? []).flatMap(([child]) => tree(child))];
  return roots.flatMap(tree);
}

/** Reads a value of each process in the trees. A process that has just exited counts as 0. */
function readEach(roots: number[], read: (pid: number) => number): number[] {
  return withDescendants(roots).map((pid) => {
    try {
      return read(pid);
    } catch (error) {
      if (['ENOENT', 'ESRCH'].includes(error.code)) return 0;
      throw error;
    }
  });
}

function sumOver(roots: number[], read: (pid: number) => number): number {
  return sumBy(readEach(roots, read), (value) => value);
}

function kilobytes(pid: number, kind: 'Pss' | 'Rss'): number {
  const rollup = readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8');
  return Number(new RegExp(`^${kind}:\\s+(\\d+)`, 'm').exec(rollup)?.[1] ?? 0);
}

/** Proportional set size, which counts a page that they share once. */
export function megabytes(roots: number[]): number {
  return Math.round(sumOver(roots, (pid) => kilobytes(pid, 'Pss')) / 1024);
}

/** The measure to which a child process's memory limit applies. */
export function largestResidentMegabytes(roots: number[]): number {
  return Math.round(Math.max(...readEach(roots, (pid) => kilobytes(pid, 'Rss'))) / 1024);
}

export function openFiles(roots: number[]): number {
  return sumOver(roots, (pid) => readdirSync(`/proc/${pid}/fd`).length);
}

export function pidsOf(stowage): number[] {
  return stowage.processes.map(({ pid }) => pid);
}

/** The CPU time used so far, with that of children that have exited. */
export function cpuSeconds(roots: number[]): number {
  const ticks = (pid) => {
    const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1).split(' ');
    return sumBy(fields.slice(11, 15), Number);
  };
  return sumOver(roots, ticks) / 100;
}
