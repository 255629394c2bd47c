import type { SelectQueryBuilder } from 'kysely';
import type { ObjectRow, ProfileRow } from '../../../adapters/database/object-tables.js';
import type { Queryable, Database } from '../../../adapters/database/database.js';
import type { Tables } from '../../../adapters/database/tables.js';
import { groupBy, indexBy, sumBy, takeWithin } from '../../../common/collections.js';
import { sha256 } from '../../../common/ids.js';
import { MEGABYTE } from '../../../common/limits.js';
import { ENTRY_SIZE, entriesOf } from '../../core/entries/entry-lookup.js';
import { SHARED } from '../../core/containers/scopes.js';
import { loadLayout, type Column, type SourceLayout } from '../objects/layout.js';
import { commonType } from '../objects/field-counts.js';
import { tablesOf, visibleObjects, type ObjectTable } from '../objects/objects.js';
import { declarationOf } from '../objects/profiles.js';
import { RECORD_JSON } from '../objects/record-changes.js';
import type { ObjectState, RecordPage, RecordTuple, TableSource, TableState } from './messages.js';
import type { QueryProcess } from './query-process.js';
import { objectsIn, versionOf, type View } from './views.js';

// A page is read on the event loop, so it is kept to a few milliseconds of work.
const PAGE_RECORDS = 2000;
const PAGE_BYTES = MEGABYTE;
const PAGE_CHANGES = 200;

function changesOf(
  db: Queryable,
  object: ObjectRow,
): SelectQueryBuilder<Tables, 'object_changes', object> {
  return db
    .selectFrom('object_changes')
    .where('container_id', '=', object.container_id)
    .where('object_id', '=', object.id);
}

/** Whether the table's definition needs at most more columns. */
function keepsDefinition(built: TableState, wanted: Omit<TableState, 'objects'>): boolean {
  const isKept = (column: Column, at: number): boolean =>
    JSON.stringify(column) === JSON.stringify(wanted.columns[at]);
  return (
    built.name === wanted.name &&
    built.hasScopeColumn === wanted.hasScopeColumn &&
    built.columns.every(isKept)
  );
}

/** How to bring one object's rows up to date. */
interface ObjectUpdate {
  object: ObjectRow;
  file?: ProfileRow;
  declared: RecordPage['declared'];
  wanted: ObjectState;
  /** The state of its rows, if they can be updated in place. */
  kept?: ObjectState;
}

/** Rows are kept if they have the same basis, and their last change is in the database. */
async function planUpdate(
  db: Queryable,
  object: ObjectRow,
  profiles: ProfileRow[],
  built: ObjectState | undefined,
): Promise<ObjectUpdate> {
  const file = profiles.find((profile) => profile.composite_id !== '');
  const declared = profiles.flatMap((profile): RecordPage['declared'] => {
    const fields = declarationOf(profile)?.fields;
    return fields ? [[profile.source, fields.map((field) => field.name)]] : [];
  });
  const { id, scope, stamp } = object;
  const basis = sha256(JSON.stringify([file?.entry_id, declared]));
  const update = { object, file, declared };
  const similar = built?.basis === basis ? built : undefined;
  if (similar?.stamp === stamp) return { ...update, wanted: similar, kept: similar };

  const changes = changesOf(db, object).select(['revision', 'stamp']);
  const latest = await changes.orderBy('revision', 'desc').limit(1).executeTakeFirst();
  const common =
    similar && (await changes.where('revision', '=', similar.revision).executeTakeFirst());
  return {
    ...update,
    wanted: { id, scope, stamp, basis, revision: latest?.revision ?? 0 },
    kept: common?.stamp === similar?.stamp ? similar : undefined,
  };
}

async function* removals(db: Queryable, object: ObjectRow, after: number): AsyncIterable<number[]> {
  for (let position = after; ;) {
    const page = await changesOf(db, object)
      .select(['revision', 'removed'])
      .where('revision', '>', position)
      .orderBy('revision')
      .limit(PAGE_CHANGES)
      .execute();
    yield page.flatMap((change) => JSON.parse(change.removed) as number[]);
    if (page.length < PAGE_CHANGES) return;
    position = page.at(-1)!.revision;
  }
}

/** A file's rows, or the written records after a revision. */
async function* records(
  db: Queryable,
  object: ObjectRow,
  { file, after = -1 }: { file?: ProfileRow; after?: number },
): AsyncIterable<RecordTuple[]> {
  const entries = entriesOf(db, object.container_id);
  const order = file ? 'position' : 'revision';
  const candidates = (
    file
      ? entries.where('parent_id', '=', file.composite_id)
      : entries.where('parent_id', 'is', null).where('object_id', '=', object.id)
  ).orderBy(order);
  let remaining = file?.seen ?? Infinity;
  for (let position = after; remaining > 0;) {
    const upcoming = candidates.where(order, '>', position);
    const sizes = await upcoming
      .select([`${order} as place`, ENTRY_SIZE.as('size')])
      .limit(PAGE_RECORDS)
      .execute();
    if (sizes.length === 0) return;
    position = takeWithin(sizes, PAGE_BYTES).at(-1)!.place!;
    const rows = await upcoming
      .select(['revision', 'id', 'source', RECORD_JSON.as('json')])
      .where(order, '<=', position)
      .where('object_id', '=', object.id)
      .execute();
    remaining -= rows.length;
    yield rows.map(({ revision, id, source, json }) => [revision, id, source, json]);
  }
}

/** Sends pages to the process, reading each while it stores the one before. */
async function sendPages<Page>(
  pages: AsyncIterable<Page>,
  store: (page: Page) => Promise<void>,
): Promise<void> {
  let storing: Promise<void> | undefined;
  for await (const page of pages) {
    await storing;
    storing = store(page);
    // Prevents an unhandled rejection. The error is thrown by the next `await storing`.
    storing.catch(() => undefined);
  }
  await storing;
}

/** The rows of `fields`. A source that several scopes use is described once. */
function describeSources(sources: SourceLayout[]): TableSource[] {
  return [...groupBy(sources, ({ profile }) => profile.source)].map(([source, uses]) => {
    const byName = groupBy(
      uses.flatMap(({ fields }) => fields),
      ({ name }) => name,
    );
    const fields = [...byName].map(([name, namesakes]) => ({
      name,
      type: commonType(namesakes.map(({ type }) => type)),
      present: sumBy(namesakes, ({ present }) => present),
      geo: namesakes.find(({ geo }) => geo)?.geo ?? null,
    }));
    return { source, seen: sumBy(uses, ({ profile }) => profile.seen), fields };
  });
}

async function updateRows(
  db: Queryable,
  process: QueryProcess,
  { object, file, declared, wanted, kept }: ObjectUpdate,
): Promise<void> {
  if (kept === wanted) return;
  const scope = object.scope === SHARED ? null : object.scope;
  const insert = (page: RecordTuple[]): Promise<void> =>
    process.call('insert', { scope, declared, records: page });
  if (kept)
    await sendPages(removals(db, object, kept.revision), (page) => process.call('remove', page));
  else if (file) await sendPages(records(db, object, { file }), insert);
  await sendPages(records(db, object, { after: kept?.revision ?? 0 }), insert);
}

async function updateTable(
  db: Queryable,
  process: QueryProcess,
  table: ObjectTable,
  built: TableState | undefined,
): Promise<void> {
  const { columns, sources } = await loadLayout(db, table);
  if (sources.length === 0) return built && process.call('dropTable', built.name);
  const definition = { name: table.name, hasScopeColumn: table.hasScopeColumn, columns };
  const earlier = built && keepsDefinition(built, definition) ? built.objects : [];
  const earlierById = indexBy(earlier, ({ id }) => id);
  const profiles = groupBy(
    sources.map(({ profile }) => profile),
    (profile) => profile.object_id,
  );
  const updates: ObjectUpdate[] = [];
  for (const object of table.objects) {
    const { id } = object;
    updates.push(await planUpdate(db, object, profiles.get(id) ?? [], earlierById.get(id)));
  }

  const kept = new Set(updates.flatMap((update) => update.kept ?? []));
  if (built && kept.size === 0) await process.call('dropTable', built.name);
  const objects = updates.map(({ wanted }) => wanted);
  await process.call('openTable', [{ ...definition, objects }, describeSources(sources)]);
  const outdated = earlier.filter((state) => !kept.has(state)).map(({ scope }) => scope);
  if (kept.size > 0 && outdated.length > 0) await process.call('removeScopes', outdated);
  for (const update of updates) await updateRows(db, process, update);
}

/**
 * Updates a derived database from one snapshot of the main database. The snapshot is taken after
 * locking the derived one, so it is never older than what another process has written there.
 */
export async function catchUp(
  store: Pick<Database, 'snapshot'>,
  process: QueryProcess,
  view: View,
  path: string,
): Promise<void> {
  try {
    const built = indexBy(await process.call('begin', path), ({ name }) => name.toLowerCase());
    const version = await store.snapshot(async (db) => {
      const objects = objectsIn(view, await visibleObjects(db, view).execute());
      const names = new Set(objects.map((object) => object.name_key));
      for (const [key, { name }] of built) {
        if (!names.has(key)) await process.call('dropTable', name);
      }
      for (const table of tablesOf(objects, view.scope)) {
        const state = built.get(table.name.toLowerCase());
        if (!state || versionOf(state.objects) !== versionOf(table.objects)) {
          await updateTable(db, process, table, state);
        }
      }
      return versionOf(objects);
    });
    await process.call('commit', version);
  } catch (error) {
    process.kill();
    throw error;
  }
}
