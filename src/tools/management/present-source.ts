import type { Queryable } from '../../adapters/database/database.js';
import type {
  SourceChangeRow,
  SourceRow,
  SourceRunRow,
} from '../../adapters/database/source-tables.js';
import type { ContainerRow } from '../../adapters/database/tables.js';
import { isoTime } from '../../common/time.js';
import {
  SOURCE_NEEDS,
  type Source,
  type SourceChange,
  type SourceRun,
} from '../../contract/management/sources.js';
import {
  countPaths,
  describeSource,
  filesOfSource,
  needsOf,
} from '../../domain/content/sources/source-rows.js';
import { countsOf, findLastRun, getRun } from '../../domain/content/sources/source-runs.js';
import { nextRunOf } from '../../domain/content/sources/source-schedules.js';
import { locationOf } from '../../domain/content/sources/source-settings.js';

export async function presentRun(db: Queryable, run: SourceRunRow): Promise<SourceRun> {
  const { added, changed, renamed, removed, failed, skipped, held } = await countsOf(db, run);
  return {
    workflowId: run.id,
    trigger: run.trigger,
    status: run.status,
    startedAt: isoTime(run.started_at),
    finishedAt: isoTime(run.finished_at),
    added,
    changed,
    renamed,
    removed,
    failed,
    skipped,
    held,
    error: run.error,
    errorCode: run.error_code,
  };
}

export function presentChange({ prefix }: SourceRow, row: SourceChangeRow): SourceChange {
  const { path, action, detail } = row;
  const details =
    action === 'renamed' ? { from: prefix + detail } : { reason: detail ?? undefined };
  // A page that was never stored has only its URL.
  return { path: /^https?:\/\//.test(path) ? path : prefix + path, action, ...details };
}

function statusOf(source: SourceRow, isBlocked: boolean, last?: SourceRunRow): Source['status'] {
  if (source.paused_at !== null) return 'paused';
  if (isBlocked) return 'blocked';
  if (last?.status === 'running' || last?.status === 'failed') return last.status;
  return source.held_run_id === null ? 'active' : 'held';
}

export async function presentSource(
  db: Queryable,
  container: ContainerRow,
  source: SourceRow,
): Promise<Source> {
  const described = describeSource(source);
  const { id, kind, settings, prefix, scope, tags = [], intervalMinutes } = described;
  const needs = await needsOf(db, source);
  const last = await findLastRun(db, source);
  const held = source.held_run_id === null ? null : await getRun(db, source, source.held_run_id);
  return {
    id,
    kind,
    settings,
    location: locationOf(described),
    hasCredentials: described.usesCredentials && !needs.includes('credentials'),
    prefix,
    scope,
    tags,
    intervalMinutes,
    status: statusOf(source, needs.length > 0, last),
    needs: needs.map((what) => ({ what, message: SOURCE_NEEDS[what] })),
    heldRemovals: held && { workflowId: held.id, count: (await countsOf(db, held)).held },
    fileCount: await countPaths(filesOfSource(db, source)),
    lastRun: last ? await presentRun(db, last) : null,
    nextRunAt: needs.length > 0 ? null : isoTime(nextRunOf(source, container)),
    createdAt: isoTime(source.created_at),
  };
}
