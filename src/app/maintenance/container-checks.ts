// Each check may run beside writes, and reports no difference that they alone explain.
import type { ContainerRow } from '../../adapters/database/tables.js';
import {
  getSearchState,
  type Generation,
  type SearchState,
} from '../../domain/content/search/indexing/search-state.js';
import { filesOf } from '../../domain/content/files/file-rows.js';
import { getContainer } from '../../domain/core/containers/containers.js';
import { orphanedDocuments } from '../../domain/content/search/indexing/orphaned-documents.js';
import { indexingStatus } from '../../domain/content/search/indexing/indexing-status.js';
import { embeddingsOf } from '../../domain/content/search/indexing/embedding-rows.js';
import type { Dependencies } from '../dependencies/dependencies.js';
import { readFailure } from '../../domain/core/jobs/failures.js';
import { SOURCE_NEEDS } from '../../contract/management/sources.js';
import { listSources, needsOf } from '../../domain/content/sources/source-rows.js';
import { findLastRun } from '../../domain/content/sources/source-runs.js';
import { wrongCounters } from './counters.js';
import { note, problem, type Finding } from './findings.js';
import { filesLacking, stillRecorded } from './stored-files.js';

const LONG_WAIT_SECONDS = 300;
const NAMED_FILES = 10;
const PAGE = 10_000;

export async function checkCounters(
  { store }: Pick<Dependencies, 'store'>,
  { id }: ContainerRow,
): Promise<Finding[]> {
  return (await wrongCounters(store.db, id)).map(({ name, stored, actual }) =>
    problem(id, `${name} is ${stored}, not ${actual}`, 'Run `stowage doctor --recount`.'),
  );
}

export async function checkJobs(
  { store }: Pick<Dependencies, 'store'>,
  container: ContainerRow,
): Promise<Finding[]> {
  const { id } = container;
  const search = await getSearchState(store.db, id);
  const status = await indexingStatus(store.db, { container, scope: undefined }, search);
  const { pending, failed, oldestPendingSeconds: waited, failure } = status;
  const lastError = failure && readFailure(failure).cause;
  const findings: Finding[] = [];
  if (waited > LONG_WAIT_SECONDS) {
    const cause = lastError === null ? '' : `: ${lastError}`;
    const remedy = `Is a worker running? \`stowage workflow list -c ${id}\` shows what holds them up.`;
    findings.push(
      problem(id, `${pending} changes wait, the oldest for ${waited} s${cause}`, remedy),
    );
  }
  if (failed > 0) {
    const remedy = `See \`stowage workflow list --status failed -c ${id}\`, then retry or delete them.`;
    findings.push(note(id, `${failed} entries or files failed: ${lastError}`, remedy));
  }
  return findings;
}

/** Notes each source that is meant to be current and is not. The fault is seldom the server's. */
export async function checkSources(
  { store: { db } }: Pick<Dependencies, 'store'>,
  { id }: ContainerRow,
): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const source of await listSources(db, id)) {
    if (source.paused_at !== null) continue;
    const last = await findLastRun(db, source);
    const faults = [
      ...(await needsOf(db, source)).map((need) => SOURCE_NEEDS[need]),
      last?.status === 'failed' && `Its last run failed with ${last.error_code}`,
      source.held_run_id !== null && 'Removals await approval',
    ].filter(Boolean);
    if (faults.length === 0) continue;
    const message = `The source ${source.id} is not current. ${faults.join('. ')}`;
    findings.push(note(id, message, `See \`stowage source show ${source.id} -c ${id}\`.`));
  }
  return findings;
}

export async function checkFiles(
  { store: { db }, bytes }: Pick<Dependencies, 'store' | 'bytes'>,
  { id }: ContainerRow,
): Promise<Finding[]> {
  const lacking = await stillRecorded(db, await filesLacking(db, bytes, id));
  if (lacking.length === 0) return [];
  const named = lacking.slice(0, NAMED_FILES).map((key) => key.fileId);
  const message = `The bytes of ${lacking.length} files are missing or of another size: ${named.join(', ')}`;
  return [problem(id, message, 'Copy them from a backup, or upload these files again.')];
}

/** A path must have one version in use, and none of its chunks may be hidden. */
export async function checkVersions(
  { store: { db } }: Pick<Dependencies, 'store'>,
  { id }: ContainerRow,
): Promise<Finding[]> {
  const inUse = filesOf(db, id).where('replaces_id', 'is', null);
  const doubled = await inUse
    .select(({ fn }) => fn.min('id').as('id'))
    .where('path', 'is not', null)
    .groupBy(['path', 'scope'])
    .having(({ fn }) => fn.countAll(), '>', 1)
    .execute();
  const hiding = db.selectFrom('hidden_ranges').select('composite_id');
  const hidden = await inUse
    .select('id')
    .where('entry_id', 'in', hiding.where('hidden_ranges.container_id', '=', id))
    .execute();
  const report = (files: { id: string }[], fault: string, remedy: string): Finding[] => {
    const named = files.slice(0, NAMED_FILES).map((file) => file.id);
    return files[0]
      ? [problem(id, `${files.length} files ${fault}: ${named.join(', ')}`, remedy)]
      : [];
  };
  return [
    ...report(doubled, 'share their path with a newer one', 'Delete them.'),
    ...report(hidden, 'are hidden from search', 'Delete them, and upload them again.'),
  ];
}

/** How many entries the index lacks, of those that its position says it has. */
async function countUnindexed(
  { store, index }: Pick<Dependencies, 'store' | 'index'>,
  serving: Generation,
  position: number,
): Promise<number> {
  const indexed = new Set<number>();
  for await (const page of index.revisions(serving)) for (const each of page) indexed.add(each);
  let lacking = 0;
  for (let after = 0; after < position; after += PAGE) {
    const rows = await embeddingsOf(store.db, serving)
      .select('entry_revision')
      .where('revision', '>', after)
      .where('revision', '<=', Math.min(after + PAGE, position))
      .execute();
    lacking += rows.filter((row) => !indexed.has(row.entry_revision)).length;
  }
  return lacking;
}

async function countOrphans(
  { store, index }: Pick<Dependencies, 'store' | 'index'>,
  state: SearchState,
  position: number,
): Promise<number> {
  let orphans = 0;
  for await (const revisions of orphanedDocuments(store.db, index, state)) {
    const stillToReplay = await store.db
      .selectFrom('tombstones')
      .select('entry_revision')
      .where('container_id', '=', state.containerId)
      .where('revision', '>', position)
      .where('entry_revision', 'in', revisions)
      .execute();
    orphans += revisions.length - stillToReplay.length;
  }
  return orphans;
}

/** Of the embedded index only the last snapshot can be seen, and that may lag. */
export async function checkIndex(
  stores: Pick<Dependencies, 'store' | 'index'>,
  container: ContainerRow,
  { isSnapshot }: { isSnapshot: boolean },
): Promise<Finding[]> {
  const state = await getSearchState(stores.store.db, container.id);
  const { containerId: id, serving, indexedRevision: reached } = state;
  if (!serving) return [];
  const rebuild = (message: string): Finding[] => [
    problem(id, message, `Run \`stowage reindex ${id}\`.`),
  ];
  const position = await stores.index.position(serving);
  if (position > (await getContainer(stores.store.db, id)).revision) {
    return rebuild('The index is ahead of the database, as after a restore of it');
  }
  if (position < reached && !isSnapshot) {
    return rebuild(`The index has lost data: it is at revision ${position} of ${reached}`);
  }
  const lacking = await countUnindexed(stores, serving, position);
  if (lacking > 0) return rebuild(`The index lacks ${lacking} entries`);
  const orphans = await countOrphans(stores, state, position);
  if (orphans === 0) return [];
  const remedy = 'No search shows them, and a worker removes them within six hours.';
  return [note(id, `The index still holds ${orphans} deleted entries`, remedy)];
}
