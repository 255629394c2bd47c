// Decides what makes the files under a prefix equal to a folder or a source.
import { posix } from 'node:path';
import { groupBy, indexBy } from './collections.js';

interface Versioned {
  path: string;
  version: string;
}

export interface StoredVersion extends Versioned {
  /** Whether a sync of this prefix stored it. Only such a file is renamed or removed. */
  isOwned: boolean;
}

export interface SyncPlan<Found> {
  add: Found[];
  replace: Found[];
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

/** Pairs files that have left with equal ones that have appeared, those of the same name first. */
function pairRenames<Found extends Versioned>(
  gone: Set<Versioned>,
  fresh: Set<Found>,
): SyncPlan<Found>['rename'] {
  return [namesakeKey, contentKey].flatMap((keyOf) => {
    const candidates = groupBy([...gone].toReversed(), keyOf);
    return [...fresh].flatMap((to) => {
      const from = candidates.get(keyOf(to))?.pop();
      if (!from) return [];
      gone.delete(from);
      fresh.delete(to);
      return { from: from.path, to };
    });
  });
}

export function planSync<Found extends Versioned>({
  stored,
  found,
  unknown = [],
  findsRenames = false,
}: Comparison<Found>): SyncPlan<Found> {
  const storedByPath = indexBy(stored, ({ path }) => path);
  const foundPaths = new Set(found.map(({ path }) => path));
  const unread = new Set(unknown);
  const owned = stored.filter(({ isOwned }) => isOwned);
  const gone = new Set(
    owned.filter(({ path }) => !foundPaths.has(path) && !isAtOrUnder(unread, path)),
  );

  const [fresh, replace, unchanged] = [new Set<Found>(), [] as Found[], [] as Found[]];
  for (const file of found) {
    const before = storedByPath.get(file.path);
    if (!before) fresh.add(file);
    else if (before.isOwned && before.version === file.version) unchanged.push(file);
    else replace.push(file);
  }
  const rename = findsRenames ? pairRenames(gone, fresh) : [];
  const remove = [...gone].map(({ path }) => path);
  return { add: [...fresh], replace, rename, remove, unchanged, owned: owned.length };
}

/** Such a plan needs a person's consent: it is what a wrong or half-mounted folder looks like. */
export function removesMostFiles(plan: Pick<SyncPlan<unknown>, 'remove' | 'owned'>): boolean {
  return plan.remove.length > plan.owned / 2;
}
