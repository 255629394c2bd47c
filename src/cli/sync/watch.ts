// Syncs again after each change, and outlasts a server or a folder that is away for a while.
import type { FolderListing } from '../../adapters/folders/walk-folder.js';
import { ApiError } from '../../client/api-error.js';
import { describeError } from '../../common/errors.js';
import { removesMostFiles } from '../../common/sync-plan.js';
import { MINUTE, SECOND, sleep } from '../../common/time.js';
import type { ContainerConnection } from '../container-connection.js';
import type { Stage } from '../local-files.js';
import { stripControls } from '../output.js';
import { awaitReport, sendChanges } from './apply.js';
import { compare, scanFolder, type Checksums, type Comparison } from './compare.js';
import { FolderWatcher } from './folder-watcher.js';
import type { Report } from './report.js';
import { listStored, PrefixTakenError, type Target } from './target.js';

/** For changes that raise no event: on a network drive, or in the container. */
const RESCAN_INTERVAL = MINUTE;
const RETRY_INTERVAL = SECOND;
/** Some editors move a file away, or empty it, before they write it anew. */
const SETTLING_TIME = 0.5 * SECOND;
const MOST_SETTLING_ROUNDS = 10;

const quietly: Stage = (_name, _total, work) => work(() => undefined);

interface WatchOptions {
  mayRemoveMost: boolean;
  reconnect(): Promise<ContainerConnection>;
  onReport(report: Report): void;
}

/** A revoked key, a deleted container and a prefix that was taken over do not pass by themselves. */
function isFinal(error: unknown): boolean {
  if (error instanceof PrefixTakenError) return true;
  return error instanceof ApiError && [400, 401, 403, 404, 409].includes(error.status);
}

export class SyncWatch {
  private readonly checksums: Checksums = new Map();
  private readonly watcher = new FolderWatcher(
    (location) => this.checksums.delete(location),
    (error) => this.warn(`Some changes will show only within a minute: ${describeError(error)}`),
  );
  /** The version of each file that failed, by path. It is not sent again until it changes. */
  private readonly failedVersions = new Map<string, string | undefined>();
  private missing = new Set<string>();
  private heldCount = 0;
  private lastWarning = '';
  private isInterrupted = false;

  constructor(
    private readonly target: Target,
    private readonly options: WatchOptions,
  ) {}

  /** Ends only with an error. `first` gets the first walk, and resolves once that sync is done. */
  async run(listing: FolderListing, first: Promise<Report>): Promise<never> {
    void this.conclude(first, listing);
    await this.watcher.follow(listing.folders);
    for (;;) {
      await this.watcher.next(this.isInterrupted ? RETRY_INTERVAL : RESCAN_INTERVAL);
      try {
        await this.syncOnce();
        if (this.isInterrupted) this.warn('Syncing again.');
        this.isInterrupted = false;
      } catch (error) {
        if (isFinal(error)) throw error;
        this.interrupt(error);
        // A local server may come back on another port.
        if (error instanceof ApiError && error.code === 'UNREACHABLE') {
          this.target.connection = await this.options
            .reconnect()
            .catch(() => this.target.connection);
        }
      }
    }
  }

  private warn(message: string): void {
    if (message !== this.lastWarning) console.error(stripControls(message));
    this.lastWarning = message;
  }

  private interrupt(error: unknown): void {
    if (!this.isInterrupted) this.warn(`${describeError(error)}. Trying again until that passes.`);
    this.isInterrupted = true;
  }

  private async scan(): Promise<FolderListing> {
    const listing = await scanFolder(this.target.folder).catch(async (error: unknown) => {
      await this.watcher.follow([]);
      throw error;
    });
    await this.watcher.follow(listing.folders);
    return listing;
  }

  /** Looks again while files keep going missing, so that a save or an `rm -r` is seen as a whole. */
  private async compareSettled(): Promise<[Comparison, FolderListing]> {
    const stored = await listStored(this.target);
    for (let round = 0; ; round++) {
      const listing = await this.scan();
      const comparison = await compare(listing, stored, this.checksums);
      const { remove, rename } = comparison.plan;
      const missingBefore = this.missing;
      this.missing = new Set([...remove, ...rename.map(({ from }) => from)]);
      if ([...this.missing].every((path) => missingBefore.has(path))) return [comparison, listing];
      if (round === MOST_SETTLING_ROUNDS) {
        this.watcher.wake();
        return [{ ...comparison, plan: { ...comparison.plan, remove: [], rename: [] } }, listing];
      }
      await sleep(SETTLING_TIME);
    }
  }

  private async syncOnce(): Promise<void> {
    const [found, listing] = await this.compareSettled();
    const versions = this.versionsOf(listing);
    const isNews = ({ path }: { path: string }): boolean =>
      !this.failedVersions.has(path) || this.failedVersions.get(path) !== versions.get(path);
    const isHeld = !this.options.mayRemoveMost && removesMostFiles(found.plan);
    const held = isHeld ? found.plan.remove : [];
    const plan = {
      ...found.plan,
      add: found.plan.add.filter(isNews),
      replace: found.plan.replace.filter(isNews),
      remove: isHeld ? [] : found.plan.remove,
    };
    // Unless it was interrupted, an earlier round is still waiting for what it sent.
    const unfinished = this.isInterrupted ? found.unfinished : new Map<string, string>();
    const comparison = { plan, skipped: [], failed: found.failed.filter(isNews), unfinished };
    const outcomes = await sendChanges(this.target, comparison, quietly);
    if (!isHeld) this.missing.clear();

    const hasNews = outcomes.size + unfinished.size + comparison.failed.length > 0;
    const isNewlyHeld = isHeld && held.length !== this.heldCount;
    this.heldCount = held.length;
    if (!hasNews && !isNewlyHeld) return;
    const report = awaitReport(this.target, comparison, outcomes, quietly);
    void this.conclude(
      report.then((done) => ({ ...done, ...(isHeld && { held }) })),
      listing,
    );
  }

  private versionsOf({ files }: FolderListing): Map<string, string> {
    return new Map(files.map(({ path, version }) => [this.target.prefix + path, version]));
  }

  /** Runs beside the next rounds, so that a file that is slow to read holds up no edit. */
  private async conclude(pending: Promise<Report>, listing: FolderListing): Promise<void> {
    try {
      const report = await pending;
      const versions = this.versionsOf(listing);
      for (const { path } of report.failed) this.failedVersions.set(path, versions.get(path));
      this.options.onReport(report);
    } catch (error) {
      this.interrupt(error);
      this.watcher.wake();
    }
  }
}
