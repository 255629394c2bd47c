import type { ObjectRow, ProfileRow } from '../../../adapters/database/object-tables.js';
import { toolError } from '../../../common/errors.js';
import { expectRows, type Change } from '../../core/containers/change.js';
import { entriesOf } from '../../core/entries/entry-lookup.js';
import { reindexEntries } from '../search/indexing/embedding-rows.js';
import { MAX_FIELDS } from '../objects/field-counts.js';
import { ensureObject, findObject, logObjectChange, objectIdsOf } from '../objects/objects.js';
import { faultOfObjectName } from '../../../contract/tools/objects.js';
import {
  declarationOf,
  findProfile,
  deleteEmptyProfiles,
  ensureProfile,
  updateProfile,
  type Declaration,
} from '../objects/profiles.js';
import { SHARED } from '../../core/containers/scopes.js';

/** A source within an object. Default: the shared object. */
interface Target {
  object: string;
  source: string;
  scope?: string;
}

function check(name: string, { fields, key, geo }: Declaration): void {
  const fault = faultOfObjectName(name);
  if (fault) throw toolError(`object ${fault}`);
  if (fields.length > MAX_FIELDS) throw toolError(`fields must have at most ${MAX_FIELDS} items`);
  const types = new Map<string, string>();
  for (const field of fields) {
    if (types.has(field.name)) throw toolError(`fields names ${field.name} twice`);
    types.set(field.name, field.type);
  }
  if (key !== undefined && !types.has(key)) throw toolError(`key: ${key} is not among the fields`);
  const isNumeric = (field: string): boolean => ['integer', 'number'].includes(types.get(field)!);
  if (geo && (geo.lat === geo.lng || !isNumeric(geo.lat) || !isNumeric(geo.lng))) {
    throw toolError('geo must name two different fields, each a number or an integer');
  }
}

async function setDeclaration(
  change: Change,
  object: ObjectRow,
  profile: ProfileRow,
  declaration: Declaration | undefined,
): Promise<void> {
  const json = declaration ? JSON.stringify(declaration) : null;
  if (json === profile.declaration) return;
  await updateProfile(change, profile, { declaration: json });
  await logObjectChange(change, profile.object_id);
  if (JSON.stringify(declaration?.geo) === JSON.stringify(declarationOf(profile)?.geo)) return;
  // The search index holds each record's location, which has just changed.
  const entries = entriesOf(change.db, change.container.id);
  // A shared declaration also applies to the scopes' objects of its name.
  const objectIds =
    object.scope === SHARED
      ? await objectIdsOf(change.db, { containerId: change.container.id }, [object.name])
      : [object.id];
  const written = entries.where('object_id', 'in', objectIds).where('parent_id', 'is', null);
  const parts = entries.select('revision').where('parent_id', 'in', written.select('id'));
  await expectRows(change, written);
  const records = await written.select('revision').unionAll(parts).execute();
  await reindexEntries(
    change,
    records.map((record) => record.revision),
  );
}

/**
 * Declares the fields that a source has in an object. Its table exists from then on, even when
 * empty.
 */
export async function declareProfile(
  change: Change,
  { object: name, source, scope = SHARED }: Target,
  declaration: Declaration,
): Promise<ObjectRow> {
  check(name, declaration);
  const object = await ensureObject(change, name, scope);
  await setDeclaration(change, object, await ensureProfile(change, object, source), declaration);
  return object;
}

/**
 * Removes a declaration. The fields are inferred from then on, and the profile stays only while it
 * has records.
 */
export async function withdrawDeclaration(
  change: Change,
  { object: name, source, scope = SHARED }: Target,
): Promise<void> {
  const object = await findObject(change, name, scope);
  if (!object) return;
  const key = { object_id: object.id, source, composite_id: '' };
  const profile = await findProfile(change.db, change.container.id, key);
  if (profile) await setDeclaration(change, object, profile, undefined);
  await deleteEmptyProfiles(change);
}
