import type { Omission } from '../../adapters/folders/walk-folder.js';
import type { Comparison } from './compare.js';

/** What a sync did or, in a dry run, would do. */
export interface Report {
  added: string[];
  changed: string[];
  renamed: { from: string; to: string }[];
  removed: string[];
  unchanged: number;
  skipped: Omission[];
  warnings: Omission[];
  failed: Omission[];
  /** Removals that await `--yes`. */
  held?: string[];
  dryRun?: true;
}

/** Past this many of a kind, a list of successes would bury the failures. */
const MOST_LISTED = 50;

export function plannedReport({ plan, skipped, failed }: Comparison): Report {
  return {
    added: plan.add.map(({ path }) => path),
    changed: plan.replace.map(({ path }) => path),
    renamed: plan.rename.map(({ from, to }) => ({ from, to: to.path })),
    removed: plan.remove,
    unchanged: plan.unchanged.length,
    skipped,
    warnings: [],
    failed,
  };
}

export function describeReport(report: Report): string {
  const { added, changed, renamed, removed, unchanged, skipped, warnings, failed, held } = report;
  function lines(
    verb: string,
    items: string[],
    most = report.dryRun ? Infinity : MOST_LISTED,
  ): string[] {
    const more = items.length > most ? [`and ${items.length - most} more`] : [];
    return [...items.slice(0, most), ...more].map((item) => `${verb.padEnd(8)} ${item}`);
  }
  const explained = (items: Omission[]): string[] =>
    items.map(({ path, reason }) => `${path}: ${reason}`);
  const counts = Object.entries({ added, changed, renamed, removed, skipped, failed })
    .filter(([, items]) => items.length > 0)
    .map(([verb, items]) => `${items.length} ${verb}`);
  return [
    ...lines('added', added),
    ...lines('changed', changed),
    ...lines(
      'renamed',
      renamed.map(({ from, to }) => `${from} -> ${to}`),
    ),
    ...lines('removed', removed),
    ...lines('skipped', explained(skipped)),
    ...lines('warning', explained(warnings)),
    ...lines('failed', explained(failed), Infinity),
    ...(held
      ? [`${held.length} files are gone, which is over half. Sync with --yes to remove them.`]
      : []),
    `${report.dryRun ? 'Dry run, nothing was changed: ' : ''}${[...counts, `${unchanged} unchanged`].join(', ')}`,
  ].join('\n');
}
