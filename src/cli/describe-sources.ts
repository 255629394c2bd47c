import type { Source, SourceRun, SourceRunDetails } from '../contract/management/sources.js';
import { table } from './output.js';
import { describeInterval } from './source-settings.js';

function describeCounts(run: SourceRun): string {
  const usual = (['added', 'changed', 'removed', 'failed'] as const).map(
    (name) => `${run[name]} ${name}`,
  );
  const others = (['renamed', 'skipped', 'held'] as const).filter((name) => run[name] > 0);
  return [...usual, ...others.map((name) => `${run[name]} ${name}`)].join(', ');
}

/** Without `listsAll` it names only the files that need attention. */
export function describeRun(sourceId: string, run: SourceRunDetails, listsAll = false): string {
  const shown = run.changes.filter(
    ({ action }) => listsAll || action === 'failed' || action === 'held',
  );
  return [
    ...shown.map(
      ({ action, path, from, reason }) =>
        `${action.padEnd(8)}${from ? `${from} -> ` : ''}${path}${reason ? `: ${reason}` : ''}`,
    ),
    `${sourceId} ${run.status}: ${describeCounts(run)}`,
    run.error,
    run.status === 'held' &&
      'More than half of its files have left the source, so none was removed. To remove them: ' +
        `stowage source approve ${sourceId} ${run.workflowId}`,
  ]
    .filter(Boolean)
    .join('\n');
}

export function describeSources(sources: Source[]): string {
  return table(
    ['ID', 'KIND', 'STATUS', 'FILES', 'EVERY', 'LAST RUN', 'PREFIX', 'LOCATION'],
    sources.map((source) => [
      source.id,
      source.kind,
      source.status,
      source.fileCount,
      describeInterval(source.intervalMinutes),
      source.lastRun?.startedAt ?? '',
      source.prefix || '/',
      source.location,
    ]),
  );
}

export function describeSource(source: Source, runs: SourceRun[] = []): string {
  const { settings, scope, hasCredentials, nextRunAt, heldRemovals, needs } = source;
  const rows = runs.map((run) => [
    run.workflowId,
    run.startedAt,
    run.status,
    run.error ?? describeCounts(run),
  ]);
  return [
    describeSources([source]),
    `Settings: ${JSON.stringify(settings)}${hasCredentials ? ', with credentials' : ''}`,
    scope && `Scope: ${scope}`,
    nextRunAt && `Next run: ${nextRunAt}`,
    heldRemovals &&
      `${heldRemovals.count} removals await approval: see run ${heldRemovals.workflowId}`,
    ...needs.map(({ message }) => `It cannot run. ${message}.`),
    rows.length > 0 && `\n${table(['RUN', 'STARTED', 'STATUS', 'RESULT'], rows)}`,
  ]
    .filter(Boolean)
    .join('\n');
}
