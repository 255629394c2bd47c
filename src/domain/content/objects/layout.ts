import type { ProfileRow } from '../../../adapters/database/object-tables.js';
import type { Queryable } from '../../../adapters/database/database.js';
import { groupBy, indexBy, sumBy } from '../../../common/collections.js';
import { fieldNames } from '../extraction/tables/field-names.js';
import { commonType, MAX_FIELDS, presenceOf, typeOfField, type FieldType } from './field-counts.js';
import { inferGeoPair } from './geo.js';
import { listTables, type ObjectTable, type ObjectView } from './objects.js';
import { countsOf, declarationOf, profilesOf } from './profiles.js';
import { ROW_ID, SCOPE_COLUMN } from './sql-names.js';
import { SHARED } from '../../core/containers/scopes.js';

export interface Column {
  name: string;
  type: FieldType;
  /** The spellings under which records hold its value. */
  keys: string[];
}

export interface SourceLayout {
  profile: ProfileRow;
  fields: { name: string; type: FieldType; present: number; geo: 'lat' | 'lng' | null }[];
}

/** An object as a table: its columns, and what each source puts in them. */
interface Layout {
  columns: Column[];
  sources: SourceLayout[];
}

interface Field {
  profile: ProfileRow;
  key: string;
  type: FieldType;
  present: number;
  /** Written fields sort by age, so that a new one only appends a column. */
  order: number;
  /** Another key differs from it only in case, and means something else. */
  clashes: boolean;
  geo: 'lat' | 'lng' | null;
}

function fieldsOf(profile: ProfileRow): Field[] {
  const counts = indexBy(countsOf(profile), (count) => count.key);
  const declaration = declarationOf(profile);
  const stated =
    declaration?.fields ??
    [...counts.values()].map((count) => ({ name: count.key, type: typeOfField(count) }));
  const numeric = stated.filter(({ type }) => type === 'integer' || type === 'number');
  const pair = declaration?.geo ?? inferGeoPair(numeric.map(({ name }) => name));
  const spellings = groupBy(stated, ({ name }) => name.toLowerCase());
  return stated.map(({ name: key, type }) => {
    const count = counts.get(key);
    return {
      profile,
      key,
      type,
      present: count ? presenceOf(count) : 0,
      order: declaration || profile.composite_id ? 0 : count!.since,
      clashes: declaration ? spellings.get(key.toLowerCase())!.length > 1 : count!.clashes > 0,
      geo: key === pair?.lat ? 'lat' : key === pair?.lng ? 'lng' : null,
    };
  });
}

/** SQL names ignore case: `Fare` and `fare` share a column, unless one record has both. */
function groupIntoColumns(fields: Field[]): Field[][] {
  const apart = new Set(
    fields.filter((field) => field.clashes).map(({ key }) => key.toLowerCase()),
  );
  const columns = groupBy(
    fields.toSorted((a, b) => a.order - b.order),
    ({ key }) => (apart.has(key.toLowerCase()) ? key : key.toLowerCase()),
  );
  return [...columns.values()].slice(0, MAX_FIELDS);
}

function layoutOf(profiles: ProfileRow[], reserved: string[]): Layout {
  const groups = groupIntoColumns(profiles.flatMap(fieldsOf));
  const headers = groups.map(([first]) => first!.key.toWellFormed());
  const names = fieldNames([...reserved, ...headers]).slice(reserved.length);
  const sources = new Map<ProfileRow, SourceLayout>(
    profiles.map((profile) => [profile, { profile, fields: [] }]),
  );
  const columns = groups.map((group, position) => {
    const name = names[position]!;
    for (const [profile, fields] of groupBy(group, (field) => field.profile)) {
      sources.get(profile)!.fields.push({
        name,
        type: commonType(fields.map((field) => field.type)),
        present: sumBy(fields, (field) => field.present),
        geo: fields.find((field) => field.geo)?.geo ?? null,
      });
    }
    const keys = [...new Set(group.map((field) => field.key))];
    return { name, type: commonType(group.map((field) => field.type)), keys };
  });
  return { columns, sources: [...sources.values()] };
}

/**
 * The table's profiles that SQL shows: the shared ones, and then those of scopes by age, so that a
 * new scope only appends columns. A scope's source without a declaration takes the shared one.
 */
async function shownProfiles(
  db: Queryable,
  { objects }: ObjectTable,
  limit: number,
): Promise<ProfileRow[]> {
  const { id: firstId, container_id: containerId, scope } = objects[0]!;
  const ids = objects.map(({ id }) => id);
  const profiles = await profilesOf(db, containerId)
    .selectAll()
    .where('object_id', 'in', ids)
    .where('is_shown', '=', 1)
    .orderBy('source')
    .orderBy('composite_id')
    // Those of scopes are put in order below, so all of them are needed.
    .$if(objects.length === 1 && scope === SHARED, (query) => query.limit(limit))
    .execute();
  const isShared = (profile: ProfileRow): boolean =>
    scope === SHARED && profile.object_id === firstId;
  const shared = profiles.filter(isShared);
  const declaring = indexBy(
    shared.filter((profile) => profile.declaration !== null),
    (profile) => profile.source,
  );
  const scoped = profiles
    .filter((profile) => !isShared(profile))
    .toSorted((a, b) => (a.entry_id < b.entry_id ? -1 : 1))
    .map((profile) => ({
      ...profile,
      declaration: profile.declaration ?? declaring.get(profile.source)?.declaration ?? null,
    }));
  return [...shared, ...scoped];
}

/** `limit` is the number of sources that are needed. */
export async function loadLayout(
  db: Queryable,
  table: ObjectTable,
  limit = Number.MAX_SAFE_INTEGER,
): Promise<Layout> {
  const reserved = table.hasScopeColumn ? [ROW_ID, SCOPE_COLUMN] : [ROW_ID];
  return layoutOf(await shownProfiles(db, table, limit), reserved);
}

export type ObjectSource = SourceLayout & { object: string };

/** One item for each object and source, by object name. */
export async function listObjectSources(
  db: Queryable,
  view: ObjectView,
  limit: number,
): Promise<ObjectSource[]> {
  const listed: ObjectSource[] = [];
  for (const table of await listTables(db, view)) {
    if (listed.length >= limit) break;
    const { sources } = await loadLayout(db, table, limit);
    listed.push(...sources.map((source) => ({ ...source, object: table.name })));
  }
  return listed.slice(0, limit);
}
