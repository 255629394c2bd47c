import type { Queryable } from '../../../adapters/database/database.js';
import type { EdgeRow, EntryRow, Tables } from '../../../adapters/database/tables.js';
import { groupBy, indexBy } from '../../../common/collections.js';
import type { Change } from '../containers/change.js';
import { deleteEdges, END_COLUMNS, insertEdges, newEdge, type End } from './edges.js';
import { entriesOf } from './entry-lookup.js';
import { deleteRows, entryHeads, insertRows, type EntryHead } from './entry-rows.js';

export type DuplicateGroup = Tables['duplicate_groups'];

export async function findGroups(
  db: Queryable,
  containerId: string,
  keys: string[],
): Promise<Map<string, DuplicateGroup>> {
  if (keys.length === 0) return new Map();
  const groups = await db
    .selectFrom('duplicate_groups')
    .selectAll()
    .where('container_id', '=', containerId)
    .where('duplicate_key', 'in', keys)
    .execute();
  return indexBy(groups, (group) => group.duplicate_key);
}

function byDuplicateKey<Entry extends Pick<EntryRow, 'duplicate_key'>>(
  entries: Entry[],
): Map<string, Entry[]> {
  const keyed = entries.filter((entry) => entry.duplicate_key !== null);
  return groupBy(keyed, (entry) => entry.duplicate_key!);
}

async function resize(change: Change, group: DuplicateGroup, size: number): Promise<void> {
  await change.db
    .updateTable('duplicate_groups')
    .set({ size })
    .where('container_id', '=', group.container_id)
    .where('duplicate_key', '=', group.duplicate_key)
    .execute();
}

/**
 * Adds new entries to their duplicate groups. A group, and the entry that represents it, is created
 * with its second member.
 */
export async function joinGroups(change: Change, inserted: EntryRow[]): Promise<void> {
  const containerId = change.container.id;
  const added = byDuplicateKey(inserted);
  const groups = await findGroups(change.db, containerId, [...added.keys()]);
  const edges: EdgeRow[] = [];
  const link = (members: End[], to_id: string): void => {
    for (const member of members)
      edges.push(newEdge(change, member, { type: 'instance_of', to_id }));
  };

  for (const [key, group] of groups) {
    const members = added.get(key)!;
    link(members, group.entry_id);
    await resize(change, group, group.size + members.length);
  }

  const ungrouped = [...added.keys()].filter((key) => !groups.has(key));
  const repeated = entriesOf(change.db, containerId)
    .select('duplicate_key')
    .where('duplicate_key', 'in', ungrouped)
    .groupBy('duplicate_key')
    .having(({ fn }) => fn.countAll(), '>', 1);
  const firstMembers = await entriesOf(change.db, containerId)
    .select([...END_COLUMNS, 'duplicate_key'])
    .where('duplicate_key', 'in', repeated)
    .execute();
  const newGroups = [...byDuplicateKey(firstMembers)];
  const groupEntries = await insertRows(
    change,
    // A group's entry holds none of its members' text, since they may be deleted before it.
    newGroups.map(([, members]) => ({
      kind: 'instance',
      scope: members[0]!.scope,
      content: 'Duplicate group',
      source: 'system',
      created_at: Date.now(),
    })),
  );
  await change.insertMany(
    'duplicate_groups',
    newGroups.map(([key, members], position) => {
      const entryId = groupEntries[position]!.id;
      link(members, entryId);
      return {
        container_id: containerId,
        duplicate_key: key,
        entry_id: entryId,
        size: members.length,
      };
    }),
  );
  await insertEdges(change, edges);
}

/** Removes deleted entries from their groups, and deletes each group that has one member left. */
export async function leaveGroups(change: Change, deleted: EntryHead[]): Promise<void> {
  const removed = byDuplicateKey(deleted);
  const emptied: DuplicateGroup[] = [];
  for (const [key, group] of await findGroups(change.db, change.container.id, [
    ...removed.keys(),
  ])) {
    const size = group.size - removed.get(key)!.length;
    if (size > 1) await resize(change, group, size);
    else emptied.push(group);
  }
  if (emptied.length === 0) return;

  const groupEntryIds = emptied.map((group) => group.entry_id);
  await deleteRows(change, await entryHeads(change).where('id', 'in', groupEntryIds).execute());
  await deleteEdges(change, groupEntryIds);
  await change.db
    .deleteFrom('duplicate_groups')
    .where('container_id', '=', change.container.id)
    .where(
      'duplicate_key',
      'in',
      emptied.map((group) => group.duplicate_key),
    )
    .execute();
}
