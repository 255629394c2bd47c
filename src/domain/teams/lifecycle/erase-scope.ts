// Erases a scope. Its job's `subject_id` names it until nothing is left, and writes to it are refused
// meanwhile. Each commit reads that again, so a late worker cannot take what was written afterwards.
import type { ByteStore } from '../../../adapters/bytes/byte-store.js';
import type { EntryKind, FileRow, JobRow } from '../../../adapters/database/tables.js';
import { takeWithin } from '../../../common/collections.js';
import { OutageError } from '../../../common/errors.js';
import { SECOND } from '../../../common/time.js';
import {
  deleteFileRows,
  filesOf,
  isBeingIngested,
  updateFile,
} from '../../content/files/file-rows.js';
import { deleteClaimsOfScope } from '../../content/files/prefix-claims.js';
import { profilesInScope } from '../../content/objects/profiles.js';
import { eraseSomeSources } from '../../content/sources/remove-source.js';
import { withdrawDeclaration } from '../../content/writes/declarations.js';
import { REMOVALS_PER_COMMIT, removeEntries } from '../../content/writes/entry-changes.js';
import { BYTES_PER_COMMIT } from '../../core/containers/change-size.js';
import { changeContainer, type Change } from '../../core/containers/change.js';
import { ownedBy } from '../../core/containers/scopes.js';
import type { Store } from '../../core/containers/store.js';
import { entryHeads } from '../../core/entries/entry-rows.js';
import { eraseSomeEvents } from '../../core/events/event-retention.js';
import { deleteSomeEvents } from '../../core/feed/feed.js';
import { getJob } from '../../core/jobs/job-lookup.js';
import { addToJob, reopenJob, updateJob } from '../../core/jobs/job-queue.js';
import { findErasure, unlinkSomeJobs } from '../../core/jobs/job-scopes.js';
import { STOPPED_STATES } from '../../core/jobs/job-types.js';
import type { WorkOptions } from '../../core/jobs/work-options.js';
import { deleteEndedKeys } from '../access/api-keys.js';
import { stopJob } from './job-outcomes.js';

const ITEMS_PER_COMMIT = 20;
/** How long the request works on the erasure itself, so that a small scope is gone by its answer. */
const TIME_IN_REQUEST = 2 * SECOND;
/** Chunks go before their composite, which would take them all in one commit. */
const REMOVAL_ORDER: EntryKind[][] = [['note', 'chunk'], ['composite'], ['entity']];

interface Dependencies {
  store: Store;
  bytes: ByteStore;
}

/** Does one commit's share of a stage. Resolves to false if the stage had nothing left to do. */
type Stage = (change: Change, scope: string, job: JobRow) => Promise<boolean>;

const hideFiles: Stage = async (change, scope) => {
  const { db, container } = change;
  const files = await filesOf(db, container.id)
    .selectAll()
    .where('scope', '=', scope)
    .limit(ITEMS_PER_COMMIT)
    .execute();
  for (const file of files) {
    await updateFile(change, file, { deleted_at: Date.now() });
    if (!isBeingIngested(file)) continue;
    const failure = { code: 'CANCELLED', cause: 'Its scope was erased' } as const;
    const job = await getJob(db, container.id, file.job_id!);
    // Small files share a job, which the first of them has stopped.
    if (job.finished_at === null) await stopJob(change, job, 'cancelled', failure);
  }
  return files.length > 0;
};

/** The job's cursor counts the entries. */
const removeContent: Stage = async (change, scope, job) => {
  for (const kinds of REMOVAL_ORDER) {
    const heads = await entryHeads(change)
      .where(ownedBy(scope))
      .where('kind', 'in', kinds)
      .limit(REMOVALS_PER_COMMIT)
      .execute();
    if (heads.length === 0) continue;
    const batch = takeWithin(heads, BYTES_PER_COMMIT);
    await removeEntries(change, batch);
    await updateJob(change, job, { cursor: `${Number(job.cursor) + batch.length}` });
    return true;
  }
  return false;
};

const withdrawDeclarations: Stage = async (change, scope) => {
  const declared = await profilesInScope(change.db, change.container.id, scope)
    .innerJoin('objects', (join) =>
      join
        .onRef('objects.container_id', '=', 'profiles.container_id')
        .onRef('id', '=', 'object_id'),
    )
    .select(['name as object', 'source'])
    .where('declaration', 'is not', null)
    .limit(ITEMS_PER_COMMIT)
    .execute();
  for (const target of declared) await withdrawDeclaration(change, { ...target, scope });
  return declared.length > 0;
};

const deleteEvents: Stage = (change, scope) => deleteSomeEvents(change, change.container.id, scope);

const STAGES = [
  eraseSomeSources,
  hideFiles,
  removeContent,
  withdrawDeclarations,
  unlinkSomeJobs,
  deleteEvents,
  eraseSomeEvents,
];

/**
 * Makes one commit. `emptied` are files whose bytes are gone. Resolves to the job, and to the files
 * whose bytes must go next.
 */
async function advance(
  change: Change,
  jobId: string,
  emptied: FileRow[],
): Promise<{ job: JobRow; files: FileRow[] }> {
  const { db, container } = change;
  const job = await getJob(db, container.id, jobId);
  const scope = job.subject_id;
  if (scope === null) return { job, files: [] };
  await deleteFileRows(
    change,
    emptied.map((file) => file.id),
  );
  for (const stage of STAGES) if (await stage(change, scope, job)) return { job, files: [] };

  const files = await db
    .selectFrom('files')
    .selectAll()
    .where((where) => where.and({ container_id: container.id, scope }))
    .limit(ITEMS_PER_COMMIT)
    .execute();
  if (files.length === 0) {
    await deleteEndedKeys(change, scope);
    await deleteClaimsOfScope(change, scope);
    await updateJob(change, job, { subject_id: null });
    change.afterCommit((events) => events.emit('contentDeleted', container.id));
  }
  return { job, files };
}

/** Works while there is time, and resolves to whether the scope is empty. Safe to run twice at once. */
export async function eraseScope(
  { store, bytes }: Dependencies,
  { id, container_id: containerId }: Pick<JobRow, 'id' | 'container_id'>,
  { hasTime, onProgress }: Pick<WorkOptions, 'hasTime'> & Partial<WorkOptions>,
): Promise<boolean> {
  let emptied: FileRow[] = [];
  do {
    const { job, files } = await changeContainer(store, containerId, (change) =>
      advance(change, id, emptied),
    );
    onProgress?.(Number(job.cursor), null);
    if (job.subject_id === null) return true;
    for (const file of files) await bytes.remove({ containerId, fileId: file.id });
    emptied = files;
  } while (hasTime());
  return false;
}

/** Commits the job, or finds the one that is at it already, and begins its work. */
export async function requestErasure(
  dependencies: Dependencies,
  containerId: string,
  scope: string,
): Promise<string> {
  const id = await changeContainer(dependencies.store, containerId, async (change) => {
    const begun = await findErasure(change, [scope]);
    if (!begun)
      return addToJob(change, { type: 'erase_scope', subjectId: scope, subjects: [{ scope }] });
    if (STOPPED_STATES.includes(begun.state)) await reopenJob(change, begun);
    return begun.id;
  });
  const deadline = Date.now() + TIME_IN_REQUEST;
  const hasTime = (): boolean => Date.now() < deadline;
  await eraseScope(dependencies, { id, container_id: containerId }, { hasTime }).catch(
    (error: unknown) => {
      // The workflow waits the outage out, and reports it.
      if (!(error instanceof OutageError)) throw error;
    },
  );
  return id;
}
