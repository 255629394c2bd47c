import { parse } from 'node:path';
import type { ObjectRow, ProfileRow } from '../../../adapters/database/object-tables.js';
import type { FileRow } from '../../../adapters/database/tables.js';
import { groupBy, indexBy } from '../../../common/collections.js';
import type { Change } from '../../core/containers/change.js';
import { MAX_FIELDS } from './field-counts.js';
import { isWithinObjectLimit, MAX_OBJECTS } from './object-limit.js';
import { ensureObject, logObjectChange, objectsOf } from './objects.js';
import { faultOfObjectName, LONGEST_OBJECT_NAME } from '../../../contract/tools/objects.js';
import {
  countsOf,
  deleteEmptyProfiles,
  ensureProfile,
  profilesInScope,
  profilesOf,
  setProfileShown,
  updateProfile,
  type ProfileKey,
} from './profiles.js';
import { SHARED } from '../../core/containers/scopes.js';

type FileProfile = ProfileKey & Pick<ProfileRow, 'sheet' | 'is_shown'> & { file: FileRow };

/** Cuts a name to a length, but not inside a character. */
function shortened(name: string, length = LONGEST_OBJECT_NAME): string {
  return name.slice(0, length).replace(/\p{Surrogate}$/u, '');
}

function objectNameFor(fileName: string, sheet: string): string {
  const stem = parse(fileName.replace(/\.gz$/i, '')).name + (sheet && `_${sheet}`);
  const name = shortened(stem.normalize().replace(/[^\p{L}\p{M}\p{Nd}_]+/gu, '_'));
  return faultOfObjectName(name) ? shortened(`t_${name}`) : name;
}

function numbered(name: string, number: number): string {
  if (number === 1) return name;
  const candidate = `${shortened(name, LONGEST_OBJECT_NAME - `_${number}`.length)}_${number}`;
  return faultOfObjectName(candidate) ? `t_${candidate}` : candidate;
}

async function fileProfiles({ db, container }: Change, scope: string): Promise<FileProfile[]> {
  const profiles = await profilesInScope(db, container.id, scope)
    .select(['object_id', 'source', 'composite_id', 'sheet', 'is_shown'])
    // With `>`, SQLite would read the file profiles of every scope.
    .where('composite_id', '<>', '')
    .execute();
  if (profiles.length === 0) return [];
  const compositeIds = profiles.map((profile) => profile.composite_id);
  const fileIds = db
    .selectFrom('entries')
    .select('file_id')
    .where('container_id', '=', container.id)
    .where('id', 'in', compositeIds);
  const files = await db
    .selectFrom('files')
    .selectAll()
    .where('container_id', '=', container.id)
    .where('id', 'in', fileIds)
    .execute();
  const byComposite = indexBy(files, (file) => file.entry_id);
  return profiles.map((profile) => ({ ...profile, file: byComposite.get(profile.composite_id)! }));
}

/** False for a deleted or failed file, whose rows are being removed. */
function keepsRows(file: FileRow): boolean {
  return file.deleted_at === null && file.error === null;
}

/**
 * The object that an earlier version of the file has for this sheet, unless another replacement has
 * taken it.
 */
function inheritedObjectId(
  earlierIds: string[],
  sheet: string,
  profiles: FileProfile[],
): string | undefined {
  const isEarlier = (id: string | null): boolean => id !== null && earlierIds.includes(id);
  const objectId = earlierIds.flatMap((id) =>
    profiles.filter((profile) => profile.file.id === id && profile.sheet === sheet),
  )[0]?.object_id;
  const isTakenOver = profiles.some(
    ({ object_id, file }) =>
      object_id === objectId && isEarlier(file.replaces_id) && !isEarlier(file.id),
  );
  return isTakenOver ? undefined : objectId;
}

/** Whether the object is in use. A file that is being removed no longer holds its name. */
async function isTaken(
  change: Change,
  object: ObjectRow,
  profiles: FileProfile[],
): Promise<boolean> {
  if (profiles.some((profile) => profile.object_id === object.id)) return true;
  const written = await profilesOf(change.db, change.container.id)
    .select('source')
    .where('object_id', '=', object.id)
    .where('composite_id', '=', '')
    .limit(1)
    .execute();
  return written.length > 0;
}

/** Whether a scope would see shared rows and its own in the table of this name, and sum both. */
async function wouldJoin({ db, container }: Change, name: string, scope: string): Promise<boolean> {
  const other = await objectsOf(db, container.id)
    .where('scope', scope === SHARED ? '>' : '=', SHARED)
    .where('name_key', '=', name.toLowerCase())
    .limit(1)
    .executeTakeFirst();
  return other !== undefined;
}

function adviceOn(isFreeInScope: boolean, scope: string): string {
  if (!isFreeInScope)
    return 'To upload a new version of a file, send its "path", or "replaces" with its id.';
  return scope === SHARED
    ? 'This file has no scope, so every scope sees it. If it belongs to one, delete it and upload it with "scope".'
    : 'A shared table has that name.';
}

/** Assigns an object to one of the file's tables. Returns warnings for the uploader. */
export async function assignObject(
  change: Change,
  file: FileRow,
  { sheet, source }: { sheet: string; source: string },
  earlierVersions: FileRow[],
): Promise<string[]> {
  const { container_id: containerId, scope } = file;
  const profiles = (await fileProfiles(change, scope)).filter((profile) => keepsRows(profile.file));
  const objects = await objectsOf(change.db, containerId).where('scope', '=', scope).execute();
  const inheritedId = inheritedObjectId(
    earlierVersions.map(({ id }) => id),
    sheet,
    profiles,
  );
  let object = objects.find(({ id }) => id === inheritedId);
  const warnings: string[] = [];
  if (!object) {
    const byName = indexBy(objects, (each) => each.name_key);
    const wanted = objectNameFor(file.name, sheet);
    let name = wanted;
    let advice: string | undefined;
    for (let number = 2; ; number++) {
      const holder = byName.get(name.toLowerCase());
      const isFree = !holder || !(await isTaken(change, holder, profiles));
      if (isFree && !(await wouldJoin(change, name, scope))) break;
      advice ??= adviceOn(isFree, scope);
      name = numbered(wanted, number);
    }
    const id = byName.get(name.toLowerCase())?.id;
    if (!(await isWithinObjectLimit(change, 'files', { id, scope }))) {
      return [
        `The ${scope === SHARED ? 'container' : 'scope'}'s files have ${MAX_OBJECTS} objects, which is the limit, so the rows of ${wanted} ` +
          'can be searched but not queried with SQL.',
      ];
    }
    object = await ensureObject(change, name, scope);
    if (name !== wanted) {
      warnings.push(`The object name ${wanted} is taken, so these rows are in ${name}. ${advice}`);
    }
  }
  await ensureProfile(change, object, source, { compositeId: file.entry_id, sheet });
  return warnings;
}

/** The objects that the file has claimed, by sheet. */
export async function objectIdsOfFile(change: Change, file: FileRow): Promise<Map<string, string>> {
  const profiles = await profilesOf(change.db, change.container.id)
    .select(['sheet', 'object_id'])
    .where('composite_id', '=', file.entry_id)
    .execute();
  return new Map(profiles.map((profile) => [profile.sheet, profile.object_id]));
}

export async function fieldCapWarnings(change: Change, file: FileRow): Promise<string[]> {
  const profiles = await profilesOf(change.db, change.container.id)
    .select(['sheet', 'counts'])
    .where('composite_id', '=', file.entry_id)
    .execute();
  return profiles
    .filter((profile) => countsOf(profile).length === MAX_FIELDS)
    .map(
      ({ sheet }) =>
        `${sheet || 'The table'} reaches the limit of ${MAX_FIELDS} fields. Any further ones can be ` +
        'searched but not queried with SQL.',
    );
}

/**
 * Updates which files' rows SQL shows, after a file's state has changed. It shows only fully
 * extracted files that are in use, and in each object one of them, so no sum is partial or doubled.
 */
export async function updateFileVisibility(change: Change, scope: string): Promise<void> {
  const profiles = await fileProfiles(change, scope);
  const candidates = profiles
    .filter(({ file }) => keepsRows(file) && file.is_extracted && file.replaces_id === null)
    .toSorted((a, b) => (a.file.id < b.file.id ? 1 : -1));
  const byObject = groupBy(candidates, (profile) => profile.object_id);
  for (const profile of profiles) {
    const isShown = byObject.get(profile.object_id)?.[0] === profile ? 1 : 0;
    if (isShown === profile.is_shown) continue;
    await setProfileShown(change, profile, isShown);
    await logObjectChange(change, profile.object_id);
  }
}

function profilesOfFiles({ db, container }: Change, compositeIds: string[]): Promise<ProfileRow[]> {
  return profilesOf(db, container.id)
    .selectAll()
    .where('composite_id', 'in', compositeIds)
    .execute();
}

/**
 * Empties the profiles of files that have no rows left. They still count the rows that one version
 * was to take over from another. Resolves to whether there were any.
 */
export async function emptyFileProfiles(change: Change, compositeIds: string[]): Promise<boolean> {
  const profiles = await profilesOfFiles(change, compositeIds);
  for (const profile of profiles) await updateProfile(change, profile, { seen: 0 });
  return profiles.length > 0;
}

/** Moves a renamed file's profiles to its new source. Its tables keep their names. */
export async function moveFileProfiles(
  change: Change,
  compositeId: string,
  source: string,
): Promise<void> {
  const profiles = await profilesOfFiles(change, [compositeId]);
  for (const profile of profiles) {
    const { object_id: objectId, sheet, seen, counts, is_shown } = profile;
    const object = await objectsOf(change.db, change.container.id)
      .where('id', '=', objectId)
      .executeTakeFirstOrThrow();
    const moved = await ensureProfile(change, object, source, { compositeId, sheet });
    await updateProfile(change, moved, { seen, counts, is_shown });
    await updateProfile(change, profile, { seen: 0 });
  }
  if (profiles.length > 0) await deleteEmptyProfiles(change);
}
