import type { Queryable } from '../../../adapters/database/database.js';
import { indexBy } from '../../../common/collections.js';
import type { Coordinates } from '../../../common/geo.js';
import type { JsonObject } from '../../../contract/json.js';
import { parseStoredObject } from '../../../common/json/lazy.js';
import type { Preview } from '../../core/entries/previews.js';
import { MAX_FIELDS } from './field-counts.js';
import { inferGeoPair, locationOf } from './geo.js';
import { objectsOf } from './objects.js';
import { declarationOf, declaredProfiles, type Declaration } from './profiles.js';
import { recordJsonOf } from './record-changes.js';

/** The most bytes of a record's values that a search result shows. */
export const MAX_SHOWN_BYTES = 4096;

export interface RecordDetails {
  object: string;
  values: JsonObject;
  /** The declaration of its source, or else of another source of the object. */
  declaration?: Declaration;
  /** Its long values were not loaded. */
  isPartial: boolean;
  readonly location: Coordinates | undefined;
}

/** The records among these entries of one container, by entry id. */
export async function recordDetails(
  db: Queryable,
  entries: Preview[],
): Promise<Map<string, RecordDetails>> {
  const records = entries.filter((entry) => entry.object_id !== null);
  const details = new Map<string, RecordDetails>();
  if (!records[0]) return details;
  const containerId = records[0].container_id;
  const objectIds = [...new Set(records.map((record) => record.object_id!))];
  const objects = await objectsOf(db, containerId).where('id', 'in', objectIds).execute();
  const declared = await declaredProfiles(db, objects);
  const parsed = new Map<object, Declaration | undefined>();
  const byId = indexBy(objects, (object) => object.id);
  for (const record of records) {
    // The record may have been deleted since it was read, and its object with it.
    const object = byId.get(record.object_id!);
    if (!object) continue;
    const ofObject = declared.get(object.id)!;
    const profile = ofObject.find(({ source }) => source === record.source) ?? ofObject[0];
    if (profile && !parsed.has(profile)) parsed.set(profile, declarationOf(profile));
    const declaration = profile && parsed.get(profile);
    const values = parseStoredObject(recordJsonOf(record));
    details.set(record.id, {
      object: object.name,
      values,
      declaration,
      isPartial: record.part !== undefined,
      // Found on demand, as it parses the values.
      get location() {
        return locationOf(values, declaration?.geo);
      },
    });
  }
  return details;
}

/** Picks the short values of a large record: its coordinates, and what a search result has room for. */
export function shortValuesOf(values: JsonObject): JsonObject {
  const keys = Object.keys(values);
  const numeric = keys.filter((key) => typeof values[key] === 'number');
  const pair = inferGeoPair(numeric);
  const wanted = new Set([
    ...(pair ? [pair.lat, pair.lng] : []),
    ...numeric.slice(0, MAX_FIELDS),
    ...keys.slice(0, MAX_FIELDS),
  ]);
  let room = 4 * MAX_SHOWN_BYTES;
  const kept = [...wanted].filter((key) => {
    const size = Buffer.byteLength(JSON.stringify([key, values[key]]));
    if (size > Math.min(room, MAX_SHOWN_BYTES)) return false;
    room -= size;
    return true;
  });
  return Object.fromEntries(kept.map((key) => [key, values[key]]));
}
