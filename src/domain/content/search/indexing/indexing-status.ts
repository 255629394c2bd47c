import { sql } from 'kysely';
import type { Models } from '../../../../adapters/models/models.js';
import type { Queryable } from '../../../../adapters/database/database.js';
import { SECOND } from '../../../../common/time.js';
import { filesOf } from '../../files/file-rows.js';
import { failureOf, storeFailure } from '../../../core/jobs/failures.js';
import { STOPPED_STATES, UNFINISHED_STATES } from '../../../core/jobs/job-types.js';
import { summarizeFailures } from './embedding-failures.js';
import { findMove } from './language-move.js';
import { languageInEffect, type SearchState } from './search-state.js';
import { visibleTo, type ScopedContainer } from '../../../core/containers/scopes.js';
import { visibleJobSize } from '../../../core/jobs/job-scopes.js';

export interface IndexingStatus {
  pending: number;
  failed: number;
  oldestPendingSeconds: number;
  /** The most pressing failure, as `storeFailure` writes it. */
  failure: string | null;
}

/**
 * `pending` includes a move to other models, from when it may be due until it ends.
 * `failed` counts entries that the model refused, changes whose workflow was stopped, and failed
 * files.
 */
export async function indexingStatus(
  db: Queryable,
  { container, scope }: ScopedContainer,
  { serving }: SearchState,
  models?: Pick<Models, 'mismatchOf'>,
): Promise<IndexingStatus> {
  const size = visibleJobSize(scope);
  const count = sql<number>`cast(coalesce(sum(${size}), 0) as bigint)`.as('count');
  const jobs = db
    .selectFrom('jobs')
    .where('container_id', '=', container.id)
    .where('size', '>', 0)
    .where(size, '>', 0);
  const [unfinished, stopped, refused, failedFiles] = await Promise.all([
    jobs
      .select(({ fn }) => [
        count,
        fn.min<number | null>('created_at').as('since'),
        fn.max('error').as('error'),
      ])
      .where('state', 'in', UNFINISHED_STATES)
      .executeTakeFirstOrThrow(),
    jobs
      .select(({ fn }) => [count, fn.max('error').as('error')])
      .where('state', 'in', STOPPED_STATES)
      .where('type', '<>', 'ingest_file')
      .where('error', 'is not', null)
      .executeTakeFirstOrThrow(),
    summarizeFailures(db, { container, scope }),
    filesOf(db, container.id)
      .select(({ fn }) => [fn.countAll<number>().as('count'), fn.max('error').as('error')])
      .where('status', '=', 'failed')
      .where(visibleTo(scope))
      .executeTakeFirstOrThrow(),
  ]);
  // Read last: a write starts a move before its own job ends, so one of the two is always seen.
  const move = await findMove(db, container.id);
  const mayMove = move !== undefined || languageInEffect(container) === 'unknown';
  const waited = Date.now() - (unfinished.since ?? move?.created_at ?? Date.now());
  const fileError =
    failedFiles.error && storeFailure({ code: 'FILE_FAILED', cause: failedFiles.error });
  // A model mismatch fails searches even while no job is waiting.
  const mismatch = models?.mismatchOf(serving?.model ?? '');
  const searchError = mismatch && storeFailure(failureOf(mismatch));
  return {
    pending: (scope === undefined ? container.backlog : unfinished.count) + (mayMove ? 1 : 0),
    failed: refused.count + stopped.count + failedFiles.count,
    oldestPendingSeconds: Math.max(0, Math.floor(waited / SECOND)),
    failure:
      unfinished.error ?? move?.error ?? searchError ?? refused.error ?? stopped.error ?? fileError,
  };
}
