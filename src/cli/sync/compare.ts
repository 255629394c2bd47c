// Compares a folder with what is stored under its prefix.
import pLimit from 'p-limit';
import {
  describeFileError,
  hasVanished,
  walkFolder,
  type FolderListing,
  type FoundFile,
  type Omission,
} from '../../adapters/folders/walk-folder.js';
import { isBlankFile } from '../../common/blank-file.js';
import { sha256OfFile } from '../../common/file-checksum.js';
import { describeSize } from '../../common/limits.js';
import { planSync, type SyncPlan } from '../../common/sync-plan.js';
import type { PathListing } from '../../contract/tools/batches.js';
import { faultOfPath } from '../../contract/tools/paths.js';
import { isUnfinished } from '../local-files.js';

const CONCURRENT_READS = 16;

/** Its `path` is the stored one, and its `version` the SHA-256 of its bytes. */
type LocalFile = FoundFile;

export interface Comparison {
  plan: SyncPlan<LocalFile>;
  skipped: Omission[];
  failed: Omission[];
  /** The ids of files that an earlier sync sent and the server is still reading, by path. */
  unfinished: Map<string, string>;
}

/** The checksum of each location, with the version of the file that it was taken from. */
export type Checksums = Map<string, { version: string; sha256: string }>;

export function scanFolder(folder: string): Promise<FolderListing> {
  return walkFolder(folder, { readsParentIgnores: true });
}

async function checksumOf(
  { location, size, version }: FoundFile,
  known: Checksums,
): Promise<string> {
  const earlier = known.get(location);
  if (earlier?.version === version) return earlier.sha256;
  const sha256 = await sha256OfFile(location, size);
  known.set(location, { version, sha256 });
  return sha256;
}

export async function compare(
  listing: FolderListing,
  { prefix, files: stored, largestFile }: PathListing,
  checksums: Checksums = new Map(),
): Promise<Comparison> {
  const prefixed = <Item extends { path: string }>(items: Item[]): Item[] =>
    items.map((item) => ({ ...item, path: prefix + item.path }));
  const failed = prefixed(listing.failed);
  const skipped = prefixed(listing.skipped);
  const storedSizes = new Set(stored.map(({ size }) => size));

  async function identify(file: FoundFile): Promise<LocalFile[]> {
    const { path, location, size } = file;
    const fault = faultOfPath(path);
    if (fault) failed.push({ path, reason: `Its path ${fault}` });
    // One that cannot be read is reported when it is sent.
    else if (await isBlankFile(location, size).catch(() => false))
      skipped.push({ path, reason: 'It is empty' });
    // No stored file has these bytes, so there is no need to read them twice.
    else if (!storedSizes.has(size)) {
      if (size <= largestFile) return [{ ...file, version: 'new' }];
      failed.push({ path, reason: `A file may be at most ${describeSize(largestFile)}` });
    } else {
      try {
        return [{ ...file, version: await checksumOf(file, checksums) }];
      } catch (error) {
        if (hasVanished(error)) return [];
        failed.push({ path, reason: `Cannot read it: ${describeFileError(error)}` });
      }
    }
    return [];
  }

  const found = (await pLimit(CONCURRENT_READS).map(prefixed(listing.files), identify)).flat();
  const plan = planSync({
    found,
    // A file that failed is sent again, since the cause may have been the server's.
    stored: stored.map(({ path, sha256, isSynced, processingStatus }) => ({
      path,
      version: processingStatus === 'failed' ? 'failed' : sha256,
      isOwned: isSynced,
    })),
    unknown: failed.map(({ path }) => path),
    findsRenames: true,
    followsCase: true,
  });
  const unchanged = new Set(plan.unchanged.map(({ path }) => path));
  const unfinished = new Map(
    stored
      .filter((file) => unchanged.has(file.path) && isUnfinished(file))
      .map(({ path, fileId }) => [path, fileId]),
  );
  return { plan, skipped, failed, unfinished };
}
