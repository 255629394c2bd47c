// The `.gitignore` files that apply in a folder. As in git, a deeper one overrules those above it.
import { existsSync } from 'node:fs';
import { lstat, readFile } from 'node:fs/promises';
import { dirname, join, relative, sep } from 'node:path';
import ignore, { type Ignore } from 'ignore';

export const IGNORE_FILE = '.gitignore';

/** Git ignores case where the file system usually does. */
const OPTIONS = { ignorecase: process.platform !== 'linux' };

interface Level {
  patterns: Ignore;
  /** From the folder of its `.gitignore` to the current one: empty, or ending in `/`. */
  route: string;
}

/** Deepest first. */
export type IgnoreRules = Level[];

/** `name` is in the current folder, and ends in `/` if it is a folder. */
export function isIgnored(rules: IgnoreRules, name: string): boolean {
  for (const { patterns, route } of rules) {
    const { ignored, unignored } = patterns.test(route + name);
    if (ignored || unignored) return ignored;
  }
  return false;
}

/** The rules for a subfolder that is not ignored, without its own. */
export function descend(rules: IgnoreRules, name: string): IgnoreRules {
  return rules.map(({ patterns, route: above }) => {
    const route = `${above}${name}/`;
    if (!patterns.ignores(route)) return { patterns, route };
    // A deeper file has let the folder back in, so this one must judge its content by itself.
    const anyFolderThisDeep = `!/${route.replace(/[^/]+/g, '*')}`;
    return { patterns: ignore(OPTIONS).add(patterns).add(anyFolderThisDeep), route };
  });
}

/** Adds the folder's own `.gitignore`. Like git, it does not follow a link to one. */
export async function withOwnRules(rules: IgnoreRules, folder: string): Promise<IgnoreRules> {
  const file = join(folder, IGNORE_FILE);
  if (!existsSync(file) || !(await lstat(file)).isFile()) return rules;
  return [{ patterns: ignore(OPTIONS).add(await readFile(file, 'utf8')), route: '' }, ...rules];
}

function repositoryAround(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return folder;
  return dirname(folder) === folder ? undefined : repositoryAround(dirname(folder));
}

/** The rules that a folder inherits from its repository. None, if that ignores the whole folder. */
export async function inheritedRules(folder: string): Promise<IgnoreRules> {
  let current = repositoryAround(folder) ?? folder;
  let rules: IgnoreRules = [];
  for (const name of relative(current, folder).split(sep).filter(Boolean)) {
    rules = await withOwnRules(rules, current);
    rules = isIgnored(rules, `${name}/`) ? [] : descend(rules, name);
    current = join(current, name);
  }
  return rules;
}
