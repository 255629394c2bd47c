import type { SelectQueryBuilder } from 'kysely';
import type { ObjectRow } from '../../../adapters/database/object-tables.js';
import type { Queryable } from '../../../adapters/database/database.js';
import type { Tables } from '../../../adapters/database/tables.js';
import { newShortId } from '../../../common/ids.js';
import type { Change } from '../../core/containers/change.js';
import { deleteCounted } from '../../core/containers/storage.js';
import { SHARED, visibleTo, type Scope } from '../../core/containers/scopes.js';
import { groupBy } from '../../../common/collections.js';

export function objectsOf(
  db: Queryable,
  containerId: string,
): SelectQueryBuilder<Tables, 'objects', ObjectRow> {
  return db.selectFrom('objects').selectAll().where('container_id', '=', containerId);
}

/** A container as a call sees it. */
export interface ObjectView {
  containerId: string;
  scope?: Scope;
}

export function visibleObjects(
  db: Queryable,
  { containerId, scope }: ObjectView,
): ReturnType<typeof objectsOf> {
  return objectsOf(db, containerId).where(visibleTo(scope));
}

/** The objects of one name that a call sees. */
export interface ObjectTable {
  name: string;
  /** The shared one comes first. */
  objects: ObjectRow[];
  /** A container that uses no scopes has no such column. */
  hasScopeColumn: boolean;
}

/** Groups the objects that a call sees into tables, in the order of their names. */
export function tablesOf(visible: ObjectRow[], scope: Scope): ObjectTable[] {
  const sorted = visible.toSorted((a, b) => (a.scope < b.scope ? -1 : 1));
  return [...groupBy(sorted, (object) => object.name_key)]
    .toSorted(([a], [b]) => (a < b ? -1 : 1))
    .map(([, objects]) => ({
      name: objects[0]!.name,
      objects,
      hasScopeColumn: scope !== undefined || objects.some((each) => each.scope !== SHARED),
    }));
}

export async function listTables(db: Queryable, view: ObjectView): Promise<ObjectTable[]> {
  return tablesOf(await visibleObjects(db, view).execute(), view.scope);
}

/** Finds the scope's own object with this name, in any letter case. */
export function findObject(
  { db, container }: Change,
  name: string,
  scope: string,
): Promise<ObjectRow | undefined> {
  return objectsOf(db, container.id)
    .where((where) => where.and({ scope, name_key: name.toLowerCase() }))
    .executeTakeFirst();
}

/** Finds or creates the object with this name. The limit is checked when it gets a profile. */
export async function ensureObject(
  change: Change,
  name: string,
  scope: string,
): Promise<ObjectRow> {
  const containerId = change.container.id;
  const existing = await findObject(change, name, scope);
  if (existing) return existing;
  const object = {
    container_id: containerId,
    id: newShortId('o'),
    scope,
    name,
    name_key: name.toLowerCase(),
    stamp: '',
  };
  await change.insertMany('objects', [object]);
  return object;
}

/**
 * Logs a change to the object, with the revisions of deleted records, for derived SQL tables to
 * replay.
 */
export async function logObjectChange(
  change: Change,
  objectId: string,
  removed: number[] = [],
): Promise<void> {
  const containerId = change.container.id;
  const stamp = newShortId('s');
  await change.insertMany('object_changes', [
    {
      container_id: containerId,
      object_id: objectId,
      revision: change.nextRevision(),
      stamp,
      removed: JSON.stringify(removed),
    },
  ]);
  await change.db
    .updateTable('objects')
    .set({ stamp })
    .where('container_id', '=', containerId)
    .where('id', '=', objectId)
    .execute();
}

export async function deleteObject(change: Change, id: string): Promise<void> {
  const { db, container } = change;
  await deleteCounted(
    change,
    'objects',
    db.deleteFrom('objects').where('container_id', '=', container.id).where('id', '=', id),
  );
  await db
    .deleteFrom('object_changes')
    .where('container_id', '=', container.id)
    .where('object_id', '=', id)
    .execute();
}

/** The ids of the objects with these names, in any letter case, that a call sees. */
export async function objectIdsOf(
  db: Queryable,
  view: ObjectView,
  names: string[],
): Promise<string[]> {
  const keys = names.map((name) => name.toLowerCase());
  const objects = await visibleObjects(db, view).where('name_key', 'in', keys).execute();
  return objects.map((object) => object.id);
}
