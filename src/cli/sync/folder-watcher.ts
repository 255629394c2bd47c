// Says when a folder may have changed. What has changed is always found by walking it.
import { once } from 'node:events';
import { basename } from 'node:path';
import { watch, type FSWatcher } from 'chokidar';
import { IGNORE_FILE } from '../../adapters/folders/ignore-rules.js';
import { SECOND, sleep } from '../../common/time.js';

/** An editor's save is several events. Chokidar also drops a change within 50 ms of another. */
const QUIET_MS = 100;
const LONGEST_DELAY = SECOND;

export class FolderWatcher {
  /** One for each folder that the walk entered, so that ignored folders cost nothing. */
  private readonly watchers = new Map<string, FSWatcher>();
  private changed = new AbortController();
  private lastEventAt = 0;

  constructor(
    private readonly onChange: (location: string) => void,
    private readonly onError: (error: unknown) => void,
  ) {}

  /** Makes `next` resolve. */
  wake(): void {
    this.lastEventAt = performance.now();
    this.changed.abort();
  }

  /** Watches exactly these folders. */
  async follow(folders: string[]): Promise<void> {
    const wanted = new Set(folders);
    for (const folder of this.watchers.keys()) if (!wanted.has(folder)) this.unwatch(folder);
    const fresh = folders.filter((folder) => !this.watchers.has(folder));
    await Promise.allSettled(fresh.map((folder) => once(this.watch(folder), 'ready')));
    // They may have changed since they were walked.
    if (fresh.length > 0) this.wake();
  }

  /** Resolves once a change is followed by a quiet moment, or after `timeout` without one. */
  async next(timeout: number): Promise<void> {
    await sleep(timeout, this.changed.signal);
    const deadline = performance.now() + LONGEST_DELAY;
    const left = (): number => Math.min(deadline, this.lastEventAt + QUIET_MS) - performance.now();
    while (left() > 0) await sleep(left());
    this.changed = new AbortController();
  }

  private watch(folder: string): FSWatcher {
    const isHidden = (location: string): boolean =>
      location !== folder &&
      basename(location).startsWith('.') &&
      basename(location) !== IGNORE_FILE;
    const watcher = watch(folder, {
      depth: 0,
      ignoreInitial: true,
      followSymlinks: false,
      ignorePermissionErrors: true,
      atomic: false,
      ignored: isHidden,
    });
    watcher.on('error', this.onError).on('all', (event, location) => {
      // A folder that is made again under this name needs a new watcher.
      if (event === 'unlinkDir') this.unwatch(location);
      this.onChange(location);
      this.wake();
    });
    this.watchers.set(folder, watcher);
    return watcher;
  }

  private unwatch(folder: string): void {
    void this.watchers.get(folder)?.close();
    this.watchers.delete(folder);
  }
}
