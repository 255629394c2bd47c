// Turns a connector's records into drafts and lookups. For many records this runs in a thread.
import { v5 } from 'uuid';
import { toolError } from '../../../common/errors.js';
import type { JsonObject } from '../../../contract/json.js';
import { offloadable } from '../../../common/offload.js';
import { LOOKUP_PREFIX } from '../../core/entries/edges.js';
import type { Lookup } from '../objects/lookups.js';
import { draftEntry, type EntryDraft } from '../writes/entry-draft.js';
import { unknownKeys } from '../objects/field-counts.js';
import type { Declaration } from '../objects/profiles.js';
import { SHARED } from '../../core/containers/scopes.js';

const RECORD_NAMESPACE = '6f1c7a52-3b0e-4d8f-9a41-c25d7e90b6a3';
const MAX_LOOKUPS = 20_000;

export interface Target {
  source: string;
  object: string;
  scope: string;
}

export interface DraftedRecords {
  /** One for each record as it was sent. */
  entryIds: string[];
  /** One for each key: the last record that has it. */
  drafts: EntryDraft[];
  lookups: Lookup[];
  unknownFields: string[];
}

function isKey(value: unknown): value is string | number {
  return typeof value === 'number' || (typeof value === 'string' && value !== '');
}

/** The id follows from the key, so a record can be pointed at before it arrives. */
function recordId({ source, object, scope }: Target, key: string | number): string {
  const name = [source, object.toLowerCase(), String(key), ...(scope === SHARED ? [] : [scope])];
  return v5(JSON.stringify(name), RECORD_NAMESPACE);
}

function lookupsOf(
  { source, scope }: Target,
  { fields }: Declaration,
  records: Map<string, JsonObject>,
): Lookup[] {
  const pointing = fields.filter((field) => field.lookup !== undefined);
  const lookups = [...records].flatMap(([id, record]) =>
    pointing.flatMap(({ name, lookup }) =>
      [...new Set([record[name]].flat().filter(isKey).map(String))].map((key) => ({
        from: id,
        type: LOOKUP_PREFIX + name,
        object: lookup!,
        key,
      })),
    ),
  );
  if (lookups.length > MAX_LOOKUPS) {
    throw toolError(`records must hold at most ${MAX_LOOKUPS} lookup values; send fewer at once`);
  }
  // A scope's record may point at one of its own, or at a shared one.
  return [...new Set([scope, SHARED])].flatMap((reached) =>
    lookups.map(({ from, type, object, key }) => ({
      from_id: from,
      type,
      to_id: recordId({ source, object, scope: reached }, key),
    })),
  );
}

/**
 * Builds the drafts and lookups of records, each a JSON object as text. The declaration must have a
 * key.
 * @offloaded
 */
export function draftRecords(
  target: Target & { idSource: string },
  declaration: Declaration,
  texts: string[],
): DraftedRecords {
  const key = declaration.key!;
  const idTarget = { ...target, source: target.idSource };
  const records = texts.map((text) => JSON.parse(text) as JsonObject);
  const entryIds = records.map((record, position) => {
    const value = record[key];
    if (isKey(value)) return recordId(idTarget, value);
    throw toolError(`records[${position}].${key} is the key, and must be a string or a number`);
  });
  const latest = new Map(entryIds.map((id, position) => [id, records[position]!]));
  return {
    entryIds,
    drafts: [...latest].map(([id, content]) => ({
      ...draftEntry({ id, content, object: target.object, scope: target.scope }, target.source),
      isNamedById: false,
    })),
    lookups: lookupsOf(idTarget, declaration, latest),
    unknownFields: unknownKeys(records, new Set(declaration.fields.map(({ name }) => name))),
  };
}

export const draftRecordsInThread = offloadable(import.meta.url, draftRecords);
