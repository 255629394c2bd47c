// Decides what makes the files under a prefix equal to a folder or a source.
import { posix } from 'node:path';
import { groupBy, indexBy } from './collections.js';

interface Versioned {
  path: string;
  version: string;
}

interface StoredVersion extends Versioned {
  /** Whether a sync of this prefix stored it. Only such a file is renamed or removed. */
  isOwned: boolean;
}

export interface SyncPlan<Found> {
  add: Found[];
  replace: Found[];
  /** Comes first. A file that was edited as its path changed case is in `replace` too. */
  rename: { from: string; to: Found }[];
  remove: string[];
  unchanged: Found[];
  /** How many stored files are the sync's own. */
  owned: number;
}

interface Comparison<Found> {
  stored: StoredVersion[];
  found: Found[];
  /** Files and folders that could not be read, and so keep what is stored. `''` is the root. */
  unknown?: string[];
  /** Set only if equal versions mean equal bytes. */
  findsRenames?: boolean;
  /** Takes a path that has changed only its case for the same file, even if it was edited too. */
  followsCase?: boolean;
}

function isAtOrUnder(places: Set<string>, path: string): boolean {
  const names = path.split('/');
  return places.has('') || names.some((_, last) => places.has(names.slice(0, last + 1).join('/')));
}

/** The extension decides how a file is read, so a file that changes it must be read again. */
function contentKey({ path, version }: Versioned): string {
  return `${posix.extname(path).toLowerCase()}/${version}`;
}

function namesakeKey(file: Versioned): string {
  return `${posix.basename(file.path).toLowerCase()}/${file.version}`;
}

function caselessKey({ path }: Versioned): string {
  return path.toLowerCase();
}

/** Takes the files that have the same key out of both sets, and pairs them. */
function takePairs<Found extends Versioned>(
  gone: Set<Versioned>,
  arrived: Set<Found>,
  keyOf: (file: Versioned) => string,
): { from: Versioned; to: Found }[] {
  const candidates = groupBy([...gone].toReversed(), keyOf);
  return [...arrived].flatMap((to) => {
    const from = candidates.get(keyOf(to))?.pop();
    if (!from) return [];
    gone.delete(from);
    arrived.delete(to);
    return { from, to };
  });
}

export function planSync<Found extends Versioned>({
  stored,
  found,
  unknown = [],
  findsRenames = false,
  followsCase = false,
}: Comparison<Found>): SyncPlan<Found> {
  const storedByPath = indexBy(stored, ({ path }) => path);
  const foundPaths = new Set(found.map(({ path }) => path));
  const unread = new Set(unknown);
  const owned = stored.filter(({ isOwned }) => isOwned);
  const gone = new Set(
    owned.filter(({ path }) => !foundPaths.has(path) && !isAtOrUnder(unread, path)),
  );

  const [fresh, changed, unchanged] = [new Set<Found>(), new Set<Found>(), [] as Found[]];
  for (const file of found) {
    const before = storedByPath.get(file.path);
    if (!before) fresh.add(file);
    else if (before.isOwned && before.version === file.version) unchanged.push(file);
    else changed.add(file);
  }
  // The surest signs come first. The last is a file that was moved over another.
  const recased = followsCase ? takePairs(gone, fresh, caselessKey) : [];
  const moved = findsRenames
    ? [
        ...takePairs(gone, fresh, namesakeKey),
        ...takePairs(gone, fresh, contentKey),
        ...takePairs(gone, changed, contentKey),
      ]
    : [];
  const edited = recased.filter(({ from, to }) => from.version !== to.version);
  return {
    add: [...fresh],
    replace: [...changed, ...edited.map(({ to }) => to)],
    rename: [...recased, ...moved].map(({ from, to }) => ({ from: from.path, to })),
    remove: [...gone].map(({ path }) => path),
    unchanged,
    owned: owned.length,
  };
}

/** Such a plan needs a person's consent: it is what a wrong or half-mounted folder looks like. */
export function removesMostFiles(plan: Pick<SyncPlan<unknown>, 'remove' | 'owned'>): boolean {
  return plan.remove.length > plan.owned / 2;
}
