// The first step of a run: list the source, then plan what must change.
import type { SourceRunRow } from '../../../adapters/database/source-tables.js';
import type {
  ListedItem,
  ListingEnd,
  ListingPage,
  SourceItem,
} from '../../../adapters/sources/source.js';
import { indexBy, toBatches } from '../../../common/collections.js';
import { planSync } from '../../../common/sync-plan.js';
import { toStorableText } from '../../../common/text.js';
import { faultOfPath } from '../../../contract/tools/paths.js';
import type { Change } from '../../core/containers/change.js';
import type { WorkOptions } from '../../core/jobs/work-options.js';
import type { StoredPath } from '../files/file-paths.js';
import { listStoredPaths, roomInBacklog, withSource, type ActiveRun } from './active-run.js';
import {
  addChanges,
  changesOf,
  countChanges,
  ROWS_PER_COMMIT,
  type PathChange,
} from './source-changes.js';
import { deleteItems, itemsOf, loadItems, saveItems } from './source-items.js';
import { updateSourceRow } from './source-rows.js';
import { getRun, updateRun } from './source-runs.js';
import { versionStamperOf } from './source-settings.js';
import { FILES_PER_BATCH, storeBatch } from './store-batch.js';

/** No valid path is longer, and a longer one would not fit in a key. */
const MAX_PATH_BYTES = 1024;

type StoredPaths = Map<string, StoredPath>;

function problem(action: 'failed' | 'skipped', path: string, detail: string): PathChange {
  const start = Buffer.from(toStorableText(path)).subarray(0, MAX_PATH_BYTES).toString();
  return { action, path: start, detail };
}

/** Like `commit`, but does nothing once another attempt has ended the listing. */
function commitListing(active: ActiveRun, work: (change: Change) => Promise<void>): Promise<void> {
  return active.commit(async (change) => {
    const { listing } = await getRun(change.db, active.source, active.run.id);
    if (listing === null) await work(change);
  });
}

/** What must change for the stored files to equal these items. */
function planChanges(
  { source }: ActiveRun,
  stored: StoredPaths,
  items: SourceItem[],
  unknown: string[],
): PathChange[] {
  const stamp = versionStamperOf(source);
  const plan = planSync({
    stored: [...stored.values()].map(({ path, status, sourceVersion, storedBy }) => ({
      path,
      version: status === 'failed' ? '' : (sourceVersion ?? ''),
      isOwned: storedBy === source.id,
    })),
    found: items.map(({ path, version }) => ({ path, version: stamp(version) })),
    unknown,
  });
  function change(action: PathChange['action'], path: string): PathChange {
    const file = stored.get(path);
    return { action, path, contentHash: file?.status === 'failed' ? undefined : file?.contentHash };
  }
  return [
    ...plan.add.map(({ path }) => change('added', path)),
    ...plan.replace.map(({ path }) => change('changed', path)),
    ...plan.remove.map((path) => change('removed', path)),
  ];
}

/** Stores the changed items that the listing had to fetch, so that the source is asked only once. */
async function storeFetched(
  active: ActiveRun,
  fetched: ListedItem[],
  stored: StoredPaths,
): Promise<void> {
  for (const batch of toBatches(fetched, FILES_PER_BATCH)) {
    const items = batch.slice(0, await roomInBacklog(active));
    if (items.length === 0) return;
    const before = items.flatMap(({ path }) => stored.get(path) ?? []);
    const changes = planChanges(
      active,
      indexBy(before, ({ path }) => path),
      items,
      [''],
    );
    await commitListing(active, (change) => addChanges(change, active.run, changes));
    const paths = changes.map(({ path }) => path);
    const pending = await changesOf(active.store.db, active.run)
      .selectAll()
      .where('path', 'in', paths)
      .where('is_done', '=', 0)
      .execute();
    const byPath = indexBy(items, ({ path }) => path);
    await storeBatch(active, pending, async ({ path }) => byPath.get(path)!.content!);
  }
}

/** Stores a page's items and problems, and resolves to the items whose paths are valid. */
async function savePage(active: ActiveRun, page: ListingPage): Promise<ListedItem[]> {
  const { source, run } = active;
  const items: ListedItem[] = [];
  const problems = [
    ...page.failed.map(({ path, reason }) => problem('failed', path, reason)),
    ...page.skipped.map(({ path, reason }) => problem('skipped', path, reason)),
  ];
  for (const item of page.items) {
    const fault = faultOfPath(source.prefix + item.path);
    if (fault) problems.push(problem('failed', item.path, `Its path ${fault}`));
    else items.push(item);
  }
  for (const batch of toBatches(problems, ROWS_PER_COMMIT)) {
    await commitListing(active, (change) => addChanges(change, run, batch));
  }
  for (const batch of toBatches(items, ROWS_PER_COMMIT)) {
    await commitListing(active, async (change) => {
      await updateSourceRow(change, source, { listed_revision: null });
      await saveItems(change, run, batch);
    });
  }
  return items;
}

async function endListing(
  change: Change,
  { source, run }: ActiveRun,
  end: ListingEnd,
): Promise<void> {
  const cut = end.outcome === 'incomplete' && {
    error_code: end.code,
    error: toStorableText(end.reason),
  };
  await updateRun(change, run, { listing: end.outcome, cursor: null, ...cut });
  if (end.outcome !== 'complete') return;
  await deleteItems(change, source, run);
  // With failures the items are not the whole revision, so the next run must list it again.
  const { failed } = await countChanges(change.db, run);
  await updateSourceRow(change, source, {
    listed_revision: (failed === 0 && end.revision) || null,
  });
}

/** Lists until the end, or until time is up at a page from which the listing can resume. */
async function listPages(active: ActiveRun, options: WorkOptions): Promise<void> {
  const { store, source, run } = active;
  const request = {
    known: indexBy(await loadItems(itemsOf(store.db, source)), ({ path }) => path),
    revision: source.listed_revision ?? undefined,
    cursor: run.cursor ?? undefined,
  };
  let stored: StoredPaths | undefined;
  await withSource(active, options.signal, async (opened) => {
    for await (const page of opened.list(request)) {
      const fetched = (await savePage(active, page)).filter(({ content }) => content);
      if (fetched.length > 0) {
        stored ??= indexBy(await listStoredPaths(active), ({ path }) => path);
        await storeFetched(active, fetched, stored);
      }
      const { end, cursor } = page;
      if (end) return commitListing(active, (change) => endListing(change, active, end));
      if (cursor === undefined) continue;
      await commitListing(active, (change) => updateRun(change, run, { cursor }));
      if (!options.hasTime()) return;
    }
    throw new Error('The listing stopped without saying how it ended');
  });
}

async function planRun(active: ActiveRun, run: SourceRunRow, items: SourceItem[]): Promise<void> {
  const failed = await changesOf(active.store.db, run)
    .select('path')
    .where('action', '=', 'failed')
    .execute();
  const unknown = run.listing === 'incomplete' ? [''] : failed.map(({ path }) => path);
  const stored = indexBy(await listStoredPaths(active), ({ path }) => path);
  for (const batch of toBatches(planChanges(active, stored, items, unknown), ROWS_PER_COMMIT)) {
    await active.commit((change) => addChanges(change, run, batch));
  }
  await active.commit((change) => updateRun(change, run, { is_planned: 1 }));
}

/** Resolves to whether the run has its plan. */
export async function listSource(active: ActiveRun, options: WorkOptions): Promise<boolean> {
  const { store, source } = active;
  if (active.run.listing === null) await listPages(active, options);
  const run = await getRun(store.db, source, active.run.id);
  const listed = itemsOf(store.db, source).$if(run.listing !== 'unchanged', (items) =>
    items.where('run_id', '=', run.id),
  );
  const { count } = await listed
    .select(({ fn }) => fn.countAll<number>().as('count'))
    .executeTakeFirstOrThrow();
  options.onProgress(count, run.listing === null ? null : count);
  if (run.listing === null) return false;
  if (!run.is_planned) await planRun(active, run, await loadItems(listed));
  return true;
}
