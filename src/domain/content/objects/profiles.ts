import type { SelectQueryBuilder } from 'kysely';
import type { ObjectRow, ProfileRow } from '../../../adapters/database/object-tables.js';
import type { Queryable } from '../../../adapters/database/database.js';
import type { Tables } from '../../../adapters/database/tables.js';
import type { Change } from '../../core/containers/change.js';
import { countUpdate, deleteCounted } from '../../core/containers/storage.js';
import { deleteEdges } from '../../core/entries/edges.js';
import { deleteRows, entryHeads, insertRows } from '../../core/entries/entry-rows.js';
import type { FieldCount } from './field-counts.js';
import type { ValueType } from '../../../contract/tools/objects.js';
import { assertWithinObjectLimit } from './object-limit.js';
import { deleteObject, logObjectChange, objectsOf } from './objects.js';
import { SHARED } from '../../core/containers/scopes.js';
import { groupBy, indexBy } from '../../../common/collections.js';

export interface GeoPair {
  lat: string;
  lng: string;
}

/** An object's fields as a connector or an agent states them. */
export interface Declaration {
  fields: { name: string; type: ValueType; lookup?: string }[];
  /** The field that identifies a connector's record. */
  key?: string;
  geo?: GeoPair;
  /** The spelling of the source that its records' ids follow from, where that is not NFC. */
  idSource?: string;
}

export type ProfileKey = Pick<ProfileRow, 'object_id' | 'source' | 'composite_id'>;

export function profilesOf(
  db: Queryable,
  containerId: string,
): SelectQueryBuilder<Tables, 'profiles', object> {
  return db.selectFrom('profiles').where('profiles.container_id', '=', containerId);
}

export function findProfile(
  db: Queryable,
  containerId: string,
  key: ProfileKey,
): Promise<ProfileRow | undefined> {
  return profilesOf(db, containerId)
    .selectAll()
    .where('object_id', '=', key.object_id)
    .where('source', '=', key.source)
    .where('composite_id', '=', key.composite_id)
    .executeTakeFirst();
}

/** The profiles of a scope's own objects. */
export function profilesInScope(
  db: Queryable,
  containerId: string,
  scope: string,
): ReturnType<typeof profilesOf> {
  const objects = objectsOf(db, containerId).clearSelect().select('id').where('scope', '=', scope);
  return profilesOf(db, containerId).where('object_id', 'in', objects);
}

/**
 * The declared profiles that apply to each object, by its id: its own, and then those of the shared
 * object of its name. So what is declared once holds in every scope.
 */
export async function declaredProfiles(
  db: Queryable,
  objects: ObjectRow[],
): Promise<Map<string, ProfileRow[]>> {
  if (!objects[0]) return new Map();
  const containerId = objects[0].container_id;
  const names = objects.filter(({ scope }) => scope !== SHARED).map((object) => object.name_key);
  const namesakes = objectsOf(db, containerId)
    .where('scope', '=', SHARED)
    .where('name_key', 'in', names);
  const shared = names.length > 0 ? await namesakes.execute() : [];
  const ids = [...objects, ...shared].map(({ id }) => id);
  const declared = await profilesOf(db, containerId)
    .selectAll()
    .where('object_id', 'in', ids)
    .where('declaration', 'is not', null)
    .execute();
  const byObject = groupBy(declared, (profile) => profile.object_id);
  const sharedByName = indexBy(shared, (object) => object.name_key);
  return new Map(
    objects.map(({ id, name_key }) => {
      const declaring = new Set([id, sharedByName.get(name_key)?.id ?? id]);
      return [id, [...declaring].flatMap((each) => byObject.get(each) ?? [])];
    }),
  );
}

export function declarationOf(profile: Pick<ProfileRow, 'declaration'>): Declaration | undefined {
  return profile.declaration === null
    ? undefined
    : (JSON.parse(profile.declaration) as Declaration);
}

export function countsOf(profile: Pick<ProfileRow, 'counts'>): FieldCount[] {
  return JSON.parse(profile.counts) as FieldCount[];
}

/** Finds or creates the profile of this source in the object. A file's profile starts hidden. */
export async function ensureProfile(
  change: Change,
  object: ObjectRow,
  source: string,
  file?: { compositeId: string; sheet: string },
): Promise<ProfileRow> {
  const key = { object_id: object.id, source, composite_id: file?.compositeId ?? '' };
  const existing = await findProfile(change.db, change.container.id, key);
  if (existing) return existing;
  await assertWithinObjectLimit(change, file ? 'files' : 'writes', object);
  const [entry] = await insertRows(change, [
    {
      kind: 'schema',
      content: `Field profile of ${object.name}`,
      source,
      scope: object.scope,
      properties: JSON.stringify({ _object: object.name }),
      created_at: Date.now(),
    },
  ]);
  const profile: ProfileRow = {
    ...key,
    container_id: change.container.id,
    sheet: file?.sheet ?? '',
    entry_id: entry!.id,
    is_shown: file ? 0 : 1,
    seen: 0,
    declaration: null,
    counts: '[]',
  };
  await change.insertMany('profiles', [profile]);
  return profile;
}

async function setColumns(
  { db, container }: Change,
  key: ProfileKey,
  values: Partial<ProfileRow>,
): Promise<void> {
  await db
    .updateTable('profiles')
    .set(values)
    .where('container_id', '=', container.id)
    .where('object_id', '=', key.object_id)
    .where('source', '=', key.source)
    .where('composite_id', '=', key.composite_id)
    .execute();
}

export function updateProfile(
  change: Change,
  profile: ProfileRow,
  values: Partial<ProfileRow>,
): Promise<void> {
  countUpdate(change, 'profiles', profile, values);
  return setColumns(change, profile, values);
}

export function setProfileShown(change: Change, key: ProfileKey, isShown: 0 | 1): Promise<void> {
  return setColumns(change, key, { is_shown: isShown });
}

/** Deletes undeclared profiles that have no records, and objects that have no profile left. */
export async function deleteEmptyProfiles(change: Change): Promise<void> {
  const { db, container } = change;
  const empty = await deleteCounted(
    change,
    'profiles',
    db
      .deleteFrom('profiles')
      .where('container_id', '=', container.id)
      .where('seen', '=', 0)
      .where('declaration', 'is', null)
      .returning(['object_id', 'entry_id']),
  );
  if (empty.length === 0) return;
  const entryIds = empty.map((profile) => profile.entry_id);
  await deleteRows(change, await entryHeads(change).where('id', 'in', entryIds).execute());
  await deleteEdges(change, entryIds);
  for (const objectId of new Set(empty.map((profile) => profile.object_id))) {
    const remaining = await profilesOf(db, container.id)
      .select('source')
      .where('object_id', '=', objectId)
      .limit(1)
      .executeTakeFirst();
    await (remaining ? logObjectChange(change, objectId) : deleteObject(change, objectId));
  }
}
