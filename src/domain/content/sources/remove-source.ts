import type { SourceRow } from '../../../adapters/database/source-tables.js';
import type { JobRow } from '../../../adapters/database/tables.js';
import type { Change } from '../../core/containers/change.js';
import { addToJob } from '../../core/jobs/job-queue.js';
import { changeForJob, getStartedJob } from '../../core/jobs/job-runs.js';
import type { WorkOptions } from '../../core/jobs/work-options.js';
import { deleteSecret } from '../../core/secrets/secrets.js';
import { releaseClaims } from '../files/prefix-claims.js';
import { applyAsSource, type RunDependencies } from './active-run.js';
import { deleteItems } from './source-items.js';
import { allSourcesOf, credentialsRefOf, filesOfSource, updateSourceRow } from './source-rows.js';
import { cancelRun, deleteRun, findLastRun } from './source-runs.js';
import { FILES_PER_BATCH } from './store-batch.js';

async function hideSource(change: Change, source: SourceRow): Promise<void> {
  await cancelRun(change, source, 'Its source was removed');
  await deleteSecret(change, credentialsRefOf(source));
  await updateSourceRow(change, source, { deleted_at: Date.now() });
}

/** Hides the source, and commits the job that deletes its rows and whichever files are still its. */
export async function beginRemoval(
  change: Change,
  source: SourceRow,
  { keepsFiles }: { keepsFiles: boolean },
): Promise<string> {
  await hideSource(change, source);
  if (keepsFiles) await releaseClaims(change, source.id);
  const subjects = [{ scope: source.scope }];
  return addToJob(change, { type: 'remove_source', subjectId: source.id, subjects });
}

/** Deletes one commit's share of a hidden source's rows, its own last. */
async function deleteSomeRows(change: Change, source: SourceRow): Promise<void> {
  const run = await findLastRun(change.db, source);
  if (run) return deleteRun(change, run);
  await deleteItems(change, source);
  await releaseClaims(change, source.id);
  await change.db
    .deleteFrom('sources')
    .where((where) => where.and({ container_id: source.container_id, id: source.id }))
    .execute();
}

/** Resolves to whether nothing is left of the source. */
export async function removeSource(
  dependencies: Pick<RunDependencies, 'store' | 'bytes' | 'limits'>,
  job: JobRow,
  { hasTime, onProgress }: WorkOptions,
): Promise<boolean> {
  const { store } = dependencies;
  for (let removed = 0; hasTime(); onProgress(removed, null)) {
    const source = await allSourcesOf(store.db, job.container_id)
      .where('id', '=', job.subject_id)
      .executeTakeFirst();
    if (!source) return true;
    const files = await filesOfSource(store.db, source)
      .select('path')
      .distinct()
      .limit(FILES_PER_BATCH)
      .execute();
    const outcomes = await applyAsSource(
      dependencies,
      source,
      files.map(({ path }) => ({ type: 'delete', path: path! })),
      async ({ db }) => {
        await getStartedJob(db, job.id, job.run);
      },
    );
    const { length: deleted } = outcomes.filter(({ result }) => result === 'deleted');
    removed += deleted;
    if (deleted === 0) await changeForJob(store, job, (change) => deleteSomeRows(change, source));
  }
  return false;
}

/** A stage of a scope's erasure. Resolves to false once the scope has no source. */
export async function eraseSomeSources(change: Change, scope: string): Promise<boolean> {
  const source = await allSourcesOf(change.db, change.container.id)
    .where('scope', '=', scope)
    .orderBy('deleted_at', (order) => order.asc().nullsFirst())
    .executeTakeFirst();
  if (!source) return false;
  await (source.deleted_at === null ? hideSource : deleteSomeRows)(change, source);
  return true;
}
