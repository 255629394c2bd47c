import { sql } from 'kysely';
import type { ObjectRow, ProfileRow } from '../../../adapters/database/object-tables.js';
import { indexBy, sumBy } from '../../../common/collections.js';
import { StowageError, toolError } from '../../../common/errors.js';
import type { Limits } from '../../../common/limits.js';
import { offloadingOf, type Change } from '../../core/containers/change.js';
import { assertWithinStorage } from '../../core/containers/storage.js';
import { deleteLookupEdges, findEnds, insertEdges, newEdge } from '../../core/entries/edges.js';
import { deleteLookupsFrom, findLookups, insertLookups, type Lookup } from '../objects/lookups.js';
import type { EntryDraft } from '../writes/entry-draft.js';
import { entriesOf, hasScopes } from '../../core/entries/entry-lookup.js';
import { writeEntries } from '../writes/write-entries.js';
import type { UpsertResult } from '../../../contract/tools/objects.js';
import { resemblesScope } from '../../../contract/scope-spelling.js';
import { draftRecordsInThread, type Target } from './connector-records.js';
import { declareProfile } from '../writes/declarations.js';
import { findObject, ensureObject, objectIdsOf } from '../objects/objects.js';
import {
  declarationOf,
  findProfile,
  profilesInScope,
  type Declaration,
  profilesOf,
} from '../objects/profiles.js';
import { SHARED } from '../../core/containers/scopes.js';

/**
 * The spelling of the source that record ids derive from. Version 0.1.0 did not normalise sources,
 * and the records that it stored must keep their ids.
 */
async function idSourceOf({ db, container }: Change, source: string): Promise<string> {
  const declared = await profilesInScope(db, container.id, SHARED)
    .select('declaration')
    .where('source', '=', source)
    .where('declaration', 'like', '%"idSource":%')
    .execute();
  return declared.map((profile) => declarationOf(profile)?.idSource).find(Boolean) ?? source;
}

async function findTarget(
  change: Change,
  { object: name, source, scope }: Target,
): Promise<{ object: ObjectRow; profile: ProfileRow } | undefined> {
  const { db, container } = change;
  const object = await findObject(change, name, scope);
  const profile =
    object &&
    (await findProfile(db, container.id, { object_id: object.id, source, composite_id: '' }));
  return profile && { object, profile };
}

/** The source's declaration in the scope, or else the shared one. */
async function findDeclaration(change: Change, target: Target): Promise<Declaration | undefined> {
  for (const scope of new Set([target.scope, SHARED])) {
    const found = await findTarget(change, { ...target, scope });
    if (found?.profile.declaration) return declarationOf(found.profile);
  }
  return undefined;
}

/** Whether stored records are identified by the target's declaration. */
async function hasRecords(change: Change, target: Target): Promise<boolean> {
  if ((await findTarget(change, target))?.profile.seen) return true;
  if (target.scope !== SHARED) return false;
  const { db, container } = change;
  const ids = await objectIdsOf(db, { containerId: container.id }, [target.object]);
  const inheriting = await profilesOf(db, container.id)
    .select('source')
    .where('object_id', 'in', ids)
    .where((where) => where.and({ source: target.source, composite_id: '', declaration: null }))
    .limit(1)
    .execute();
  return inheriting.length > 0;
}

export async function declareConnectorObject(
  change: Change,
  target: Target,
  declaration: Declaration,
  limits: Limits,
): Promise<ObjectRow> {
  const before = change.container.stored_bytes;
  const { key: earlierKey, idSource } = (await findDeclaration(change, target)) ?? {};
  const changesKey = earlierKey !== undefined && earlierKey !== declaration.key;
  if (changesKey && (await hasRecords(change, target))) {
    const message = `Its records are identified by ${earlierKey}; under another key each would be stored twice. Delete them first`;
    throw new StowageError('CONFLICT', message);
  }
  const object = await declareProfile(change, target, { ...declaration, idSource });
  assertWithinStorage(change.container, limits, before);
  return object;
}

/**
 * Replaces these records' lookups, and adds the edges of earlier lookups whose targets have now
 * arrived.
 */
async function linkRecords(
  change: Change,
  ids: { sent: string[]; created: string[] },
  lookups: Lookup[],
): Promise<void> {
  await deleteLookupsFrom(change, ids.sent);
  await deleteLookupEdges(change, ids.sent);
  const waiting = await findLookups(change, 'to_id', ids.created);
  await insertLookups(change, lookups);
  const all = [...waiting, ...lookups];
  const ends = await findEnds(
    change,
    all.flatMap((lookup) => [lookup.from_id, lookup.to_id]),
  );
  await insertEdges(
    change,
    all
      .filter((lookup) => ends.has(lookup.from_id) && ends.has(lookup.to_id))
      .map((lookup) => newEdge(change, ends.get(lookup.from_id)!, lookup)),
  );
}

/** Finds which of the drafts are stored already, and which are new or differ from what is stored. */
async function compareWithStored(
  { db, container }: Change,
  { objectId, source }: { objectId: string; source: string },
  drafts: EntryDraft[],
): Promise<{ storedIds: Set<string>; changed: EntryDraft[] }> {
  const entries = entriesOf(db, container.id);
  const byId = indexBy(drafts, ({ id }) => id);
  const stored = await entries
    .select(['id', 'object_id', 'source', sql<number>`octet_length(content)`.as('bytes')])
    .where('id', 'in', [...byId.keys()])
    .execute();
  // Only what could be equal is read, so no more is loaded than was sent.
  const alike = stored.filter(
    (row) =>
      row.object_id === objectId &&
      row.source === source &&
      row.bytes === Buffer.byteLength(byId.get(row.id)!.entry.content),
  );
  const rows = await entries
    .select(['id', 'content'])
    .where(
      'id',
      'in',
      alike.map(({ id }) => id),
    )
    .execute();
  for (const { id, content } of rows) if (content === byId.get(id)!.entry.content) byId.delete(id);
  return { storedIds: new Set(stored.map(({ id }) => id)), changed: [...byId.values()] };
}

/** Where no scopes are in use, an undeclared field of that name is only data. */
async function refuseScopeField(
  { db, container }: Change,
  { scope }: Target,
  undeclared: string[],
): Promise<void> {
  const field = undeclared.find(resemblesScope);
  if (field === undefined || (scope === SHARED && !(await hasScopes(db, container.id)))) return;
  throw toolError(
    `A record's field ${field} does not give it a scope. Send "scope" beside "records" or, if the field is data, declare it`,
  );
}

/**
 * Stores records, each a JSON object as text, by their key. One that has not changed is left alone,
 * and not embedded again.
 */
export async function upsertRecords(
  change: Change,
  target: Target,
  records: string[],
  limits: Limits,
): Promise<UpsertResult> {
  const { container } = change;
  const before = container.stored_bytes;
  const declaration = await findDeclaration(change, target);
  if (declaration?.key === undefined) {
    const message = `${target.source} has not declared ${target.object}; PUT its fields first`;
    throw new StowageError('NOT_FOUND', message);
  }
  // Each may bring lookups, and their edges.
  const size = { rows: 4 * records.length, bytes: 4 * sumBy(records, ({ length }) => length) };
  change.expect(size, { isCountedLater: true });
  const { entryIds, drafts, lookups, unknownFields } = await draftRecordsInThread(
    offloadingOf(change),
    { ...target, idSource: await idSourceOf(change, target.source) },
    declaration,
    records,
  );
  await refuseScopeField(change, target, unknownFields);
  const object = await ensureObject(change, target.object, target.scope);
  const place = { objectId: object.id, source: target.source };
  const { storedIds, changed } = await compareWithStored(change, place, drafts);
  const written = changed.length > 0 ? await writeEntries(change, changed, limits) : undefined;

  const sent = drafts.map(({ id }) => id);
  const created = sent.filter((id) => !storedIds.has(id));
  await linkRecords(change, { sent, created }, lookups);
  assertWithinStorage(container, limits, before);
  return {
    object: object.name,
    entryIds,
    created: created.length,
    updated: changed.length - created.length,
    unchanged: sent.length - changed.length,
    ...(written && { workflowId: written.workflowId }),
    ...(unknownFields.length > 0 && { unknownFields }),
  };
}
