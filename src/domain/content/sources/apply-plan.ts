// The steps of a run that follow its plan. Removals come last, so that content which has moved can
// be found throughout.
import type { Source } from '../../../adapters/sources/source.js';
import { indexBy, sumBy, toBatches } from '../../../common/collections.js';
import { BadItemError } from '../../../common/errors.js';
import { removesMostFiles } from '../../../common/sync-plan.js';
import { SECOND, sleep } from '../../../common/time.js';
import { SOURCE_FAILURES } from '../../../contract/jobs.js';
import type { WorkOptions } from '../../core/jobs/work-options.js';
import { listStoredPaths, roomInBacklog, withSource, type ActiveRun } from './active-run.js';
import {
  changesOf,
  countChanges,
  pendingChanges,
  ROWS_PER_COMMIT,
  settleChanges,
  settleRemaining,
  type Settlement,
} from './source-changes.js';
import { itemsOf, loadItems } from './source-items.js';
import { countPaths, filesOfSource } from './source-rows.js';
import { FILES_PER_BATCH, storeBatch, type ItemResult } from './store-batch.js';

/** So many items in a row that meet a source that is down, or a full container, are no accident. */
const FAILURES_TO_GIVE_UP = 20;
/** A longer wait is the workflow's, where it holds no worker. */
const WAIT_IN_STEP = 3 * SECOND;
const POLL_INTERVAL = SECOND / 5;

/** Returns the cause, if a whole batch failed for one that the next batch would meet too. */
function commonCause(results: ItemResult[]): string | undefined {
  const isGeneral = ({ error }: ItemResult): boolean =>
    error?.code === 'SOURCE_UNAVAILABLE' || error?.code === 'PAYLOAD_TOO_LARGE';
  const hasFailed = results.length >= FAILURES_TO_GIVE_UP && results.every(isGeneral);
  return hasFailed ? results[0]!.detail : undefined;
}

/** Resolves to false if the backlog has no room. */
async function storeNextBatch(
  active: ActiveRun,
  opened: Source,
  action: 'added' | 'changed',
): Promise<boolean> {
  const { store, source, run } = active;
  const room = Math.min(FILES_PER_BATCH, await roomInBacklog(active));
  if (room === 0) return false;
  const changes = await pendingChanges(store.db, run, action).limit(room).execute();
  const paths = changes.map(({ path }) => path);
  const items = await loadItems(itemsOf(store.db, source).where('path', 'in', paths));
  await opened.prefetch?.(items);
  const byPath = indexBy(items, ({ path }) => path);
  const results = await storeBatch(active, changes, ({ path }) => opened.read(byPath.get(path)!));
  const cause = commonCause(results);
  if (cause !== undefined) {
    const detail = `Not tried, as the items before it had failed: ${cause}`;
    await active.commit((change) =>
      settleRemaining(change, run, action, { action: 'failed', detail }),
    );
  }
  return results.length > 0;
}

/** Reads and stores new and changed items. Resolves to whether none is left. */
export async function storeSourceItems(active: ActiveRun, options: WorkOptions): Promise<boolean> {
  const { store, run } = active;
  async function nextAction(): Promise<'added' | 'changed' | undefined> {
    const { added, changed } = await countChanges(store.db, run, false);
    const made = await countChanges(store.db, run);
    const done = made.added + made.changed + made.renamed + made.failed;
    options.onProgress(done, done + added + changed);
    // Changes first: stale content misleads, and a new version may fit where a new file does not.
    if (changed > 0) return 'changed';
    return added > 0 ? 'added' : undefined;
  }
  let action = await nextAction();
  if (!action) return true;
  return withSource(active, options.signal, async (opened) => {
    while (action && options.hasTime() && (await storeNextBatch(active, opened, action))) {
      action = await nextAction();
    }
    return !action;
  });
}

/** Counts the files that turned out to be unreadable as failed. The next run tries them again. */
async function noteFailedFiles(active: ActiveRun): Promise<void> {
  const failures = (await listStoredPaths(active))
    .filter(({ storedBy, status }) => storedBy === active.source.id && status === 'failed')
    .map(({ path, error }): Settlement => ({ path, action: 'failed', detail: error ?? undefined }));
  const gone = await pendingChanges(active.store.db, active.run, 'removed').execute();
  const leaving = new Set(gone.map(({ path }) => path));
  for (const batch of toBatches(
    failures.filter(({ path }) => !leaving.has(path)),
    ROWS_PER_COMMIT,
  )) {
    await active.commit((change) => settleChanges(change, active.run, batch));
  }
}

/** Resolves to whether all of the source's files are searchable or have failed. */
export async function awaitSourceFiles(active: ActiveRun, options: WorkOptions): Promise<boolean> {
  const { store, source, run } = active;
  const { added, changed } = await countChanges(store.db, run);
  const total = added + changed;
  const files = filesOfSource(store.db, source).where('status', 'in', ['pending', 'processing']);
  for (const deadline = Date.now() + WAIT_IN_STEP; ; await sleep(POLL_INTERVAL, options.signal)) {
    const waiting = await countPaths(files);
    options.onProgress(Math.max(0, total - waiting), total);
    if (waiting === 0) break;
    if (Date.now() > deadline || !options.hasTime()) return false;
  }
  if (total > 0) await noteFailedFiles(active);
  return true;
}

/** Removals that have been made count too, so that a step that resumes decides as before. */
async function needsApproval({ store: { db }, source, run }: ActiveRun): Promise<boolean> {
  // Its one file goes only when another has taken its place.
  if (source.kind === 'url') return (await countChanges(db, run)).failed > 0;
  async function pathsOf(id: string, action: 'removed' | 'held'): Promise<string[]> {
    const rows = await changesOf(db, { ...run, id })
      .select('path')
      .where('action', '=', action)
      .execute();
    return rows.map(({ path }) => path);
  }
  const removals = await pathsOf(run.id, 'removed');
  const approved = new Set(run.approved_run_id ? await pathsOf(run.approved_run_id, 'held') : []);
  const remove = removals.filter((path) => !approved.has(path));
  const owned = run.baseline - sumBy(removals, (path) => Number(approved.has(path)));
  return remove.length > 0 && removesMostFiles({ remove, owned });
}

/** Removes what has left the source, and resolves to whether it is done. Fails if the listing did. */
export async function removeSourceFiles(active: ActiveRun, options: WorkOptions): Promise<boolean> {
  const { store, source, run } = active;
  // A site's page limit is the admin's own choice, so a listing that reached it has not failed.
  const isAtPageLimit = source.kind === 'site' && run.error_code === 'SOURCE_LIMIT';
  if (run.listing === 'incomplete' && !isAtPageLimit) {
    const code = run.error_code as keyof typeof SOURCE_FAILURES;
    throw new BadItemError(code, SOURCE_FAILURES[code]);
  }
  if (await needsApproval(active)) {
    await active.commit((change) => settleRemaining(change, run, 'removed', { action: 'held' }));
  }
  do {
    const gone = await pendingChanges(store.db, run, 'removed').limit(FILES_PER_BATCH).execute();
    options.onProgress((await countChanges(store.db, run)).removed, null);
    if (gone.length === 0) return true;
    const outcomes = await active.apply(
      gone.map(({ path }) => ({ type: 'delete', path: source.prefix + path })),
    );
    const settlements = outcomes.map((outcome, at): Settlement => {
      const { path } = gone[at]!;
      if (outcome.result !== 'refused') return { path, action: 'removed' };
      return { path, action: 'failed', detail: outcome.error.message };
    });
    await active.commit((change) => settleChanges(change, run, settlements));
  } while (options.hasTime());
  return false;
}
