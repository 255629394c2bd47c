import { setTimeout as delay } from 'node:timers/promises';

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export function isoTime(epochMilliseconds: number): string;
export function isoTime(epochMilliseconds: number | null): string | null;
export function isoTime(epochMilliseconds: number | null): string | null {
  return epochMilliseconds === null ? null : new Date(epochMilliseconds).toISOString();
}

/** Waits, and ends early without an error when the signal aborts. */
export async function sleep(milliseconds: number, signal?: AbortSignal): Promise<void> {
  await delay(milliseconds, undefined, { signal }).catch(() => undefined);
}

/** For a loop that sleeps until it has work. After a `wake` outside a wait, the next returns at once. */
export function createWakeUp(signal: AbortSignal): {
  wake: () => void;
  wait: (milliseconds: number) => Promise<void>;
} {
  let woken = new AbortController();
  const wake = (): void => woken.abort();
  signal.addEventListener('abort', wake, { once: true });
  async function wait(milliseconds: number): Promise<void> {
    if (!signal.aborted) await sleep(milliseconds, woken.signal);
    woken = new AbortController();
  }
  return { wake, wait };
}

export async function withTimeout<Result>(
  milliseconds: number,
  work: Promise<Result>,
): Promise<Result> {
  let timer: NodeJS.Timeout | undefined;
  const timeout = new Promise<never>((_, reject) => {
    timer = setTimeout(
      () => reject(new Error(`No answer within ${milliseconds} ms`)),
      milliseconds,
    );
  });
  try {
    return await Promise.race([work, timeout]);
  } finally {
    clearTimeout(timer);
  }
}

/** Runs the task now and after every interval, never overlapping, until the signal aborts. */
export async function repeat(
  task: () => Promise<void>,
  options: { interval: number; signal: AbortSignal; onError: (error: unknown) => void },
): Promise<void> {
  while (!options.signal.aborted) {
    await task().catch(options.onError);
    await sleep(options.interval, options.signal);
  }
}
