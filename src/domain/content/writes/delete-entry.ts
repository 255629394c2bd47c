import { groupBy, indexBy, sumBy, takeWithin } from '../../../common/collections.js';
import { toolError } from '../../../common/errors.js';
import { changeContainer, type Change } from '../../core/containers/change.js';
import { BYTES_PER_COMMIT } from '../../core/containers/change-size.js';
import { visibleTo } from '../../core/containers/scopes.js';
import type { Store } from '../../core/containers/store.js';
import { addToJob } from '../../core/jobs/job-queue.js';
import type { DeleteArguments } from '../../../contract/tools/delete.js';
import { isBuiltInEdgeType } from '../../core/entries/edges.js';
import { REMOVALS_PER_COMMIT, removeEntries } from './entry-changes.js';
import { entriesOf } from '../../core/entries/entry-lookup.js';
import { entryHeads, updateEntry, type EntryHead } from '../../core/entries/entry-rows.js';
import { assertOwned } from './reach.js';

const MAX_LINKED = 500;

interface Deletion {
  workflowId: string;
  deleted: boolean;
  cascadedChunks: number;
  duplicates: number;
  linkedIds: string[];
}

function assertDeletable(entry: EntryHead): void {
  if (entry.file_id !== null) {
    throw toolError(
      `This entry stands for a file: use wire_files_delete with fileId ${entry.file_id}`,
    );
  }
  if (entry.kind === 'instance') {
    throw toolError(
      'This entry stands for a duplicate group: delete a member with includeDuplicates',
    );
  }
  if (entry.kind === 'part') {
    throw toolError(`This is only a part of a large entry: delete ${entry.parent_id}`);
  }
  if (entry.kind === 'schema') {
    throw toolError('This entry is a field profile: it goes when its records are deleted');
  }
}

async function linkedTo(change: Change, entry: EntryHead, types: string[]): Promise<EntryHead[]> {
  const callerTypes = types.filter((type) => !isBuiltInEdgeType(type));
  const sources = change.db
    .selectFrom('edges')
    .select('from_id')
    .where('container_id', '=', change.container.id)
    .where('to_id', '=', entry.id)
    .where('type', 'in', callerTypes);
  const linked = await entryHeads(change)
    .where('id', 'in', sources)
    .where('id', '<>', entry.id)
    .limit(MAX_LINKED + 1)
    .execute();
  if (linked.length > MAX_LINKED) {
    throw toolError(`withLinked matches more than ${MAX_LINKED} entries, so nothing was deleted`);
  }
  return linked;
}

/** Removes deleted chunks' text from their composite, which holds the whole text of the write. */
async function cutFromComposite(
  change: Change,
  compositeId: string,
  deleted: EntryHead[],
): Promise<void> {
  const entries = entriesOf(change.db, change.container.id).select(['id', 'content']);
  const head = await entryHeads(change).where('id', '=', compositeId).executeTakeFirst();
  if (!head || head.file_id !== null) return;
  change.expect({ rows: 1, bytes: head.size });
  const composite = await entries.where('id', '=', compositeId).executeTakeFirstOrThrow();
  const deletedIds = new Set(deleted.map((chunk) => chunk.id));
  const chunks = await entries.where('parent_id', '=', compositeId).orderBy('position').execute();
  let [content, offset] = ['', 0];
  for (const chunk of chunks) {
    const end = composite.content.indexOf(chunk.content, offset) + chunk.content.length;
    if (!deletedIds.has(chunk.id)) content += composite.content.slice(offset, end);
    offset = end;
  }
  await updateEntry(change, compositeId, { content });
}

interface DeletedBatch extends Deletion {
  isLast: boolean;
}

/**
 * Deletes as much as fits in one commit. The named entry goes last, so that a retry finishes a
 * large duplicate group.
 */
async function deleteBatch(change: Change, request: DeleteArguments): Promise<DeletedBatch> {
  const id = request.entryId.toLowerCase();
  const entry = await entryHeads(change)
    .where('id', '=', id)
    .where(visibleTo(request.scope))
    .executeTakeFirst();
  if (entry) {
    assertOwned(request.scope, 'entryId', entry);
    assertDeletable(entry);
  }

  const members =
    entry?.duplicate_key && request.includeDuplicates
      ? await entryHeads(change)
          .where('duplicate_key', '=', entry.duplicate_key)
          .where('id', '<>', id)
          .limit(REMOVALS_PER_COMMIT)
          .execute()
      : [];
  const linked =
    entry && request.withLinked ? await linkedTo(change, entry, request.withLinked.types) : [];
  const duplicates = takeWithin(members, BYTES_PER_COMMIT);
  const isLast = duplicates.length === members.length && members.length < REMOVALS_PER_COMMIT;
  const byId = indexBy(
    [...(entry && isLast ? [entry] : []), ...duplicates, ...linked],
    (head) => head.id,
  );
  const toDelete = [...byId.values()];

  for (const [parentId, chunks] of groupBy(toDelete, (head) => head.parent_id)) {
    if (parentId !== null) await cutFromComposite(change, parentId, chunks);
  }
  // The caller may follow the job even if it deletes nothing.
  const subjects =
    toDelete.length > 0
      ? toDelete.map((head) => ({ scope: head.scope, entryId: head.id }))
      : [{ scope: request.scope }];
  return {
    cascadedChunks: await removeEntries(change, toDelete),
    workflowId: await addToJob(change, { type: 'delete', entryIds: [...byId.keys()], subjects }),
    deleted: entry !== undefined,
    duplicates: duplicates.length,
    linkedIds: linked.map((head) => head.id),
    isLast,
  };
}

export async function deleteEntry(
  store: Store,
  containerId: string,
  request: DeleteArguments,
): Promise<Deletion> {
  const batches: DeletedBatch[] = [];
  while (!batches.at(-1)?.isLast) {
    batches.push(
      await changeContainer(store, containerId, (change) => deleteBatch(change, request)),
    );
  }
  return {
    workflowId: batches.at(-1)!.workflowId,
    deleted: batches[0]!.deleted,
    cascadedChunks: sumBy(batches, (batch) => batch.cascadedChunks),
    duplicates: sumBy(batches, (batch) => batch.duplicates),
    linkedIds: batches.flatMap((batch) => batch.linkedIds),
  };
}
