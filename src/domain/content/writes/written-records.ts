import type { ObjectRow } from '../../../adapters/database/object-tables.js';
import { groupBy } from '../../../common/collections.js';
import type { JsonObject } from '../../../contract/json.js';
import { offloadable } from '../../../common/offload.js';
import { offloadingOf, type Change } from '../../core/containers/change.js';
import type { EntryDraft } from './entry-draft.js';
import { MAX_FIELDS, unknownKeys } from '../objects/field-counts.js';
import { ensureObject } from '../objects/objects.js';
import { countsOf, declarationOf, declaredProfiles, ensureProfile } from '../objects/profiles.js';
import { recordJsonOf } from '../objects/record-changes.js';

/** What the response to a write says about its record. */
export interface RecordReceipt {
  object: string;
  unknownFields?: string[];
}

export interface RecordGroup {
  object: ObjectRow;
  source: string;
  drafts: EntryDraft[];
}

/** Creates, where missing, the object and profile of every draft that is a record. */
export async function ensureProfiles(change: Change, drafts: EntryDraft[]): Promise<RecordGroup[]> {
  const byProfile = groupBy(
    drafts.filter((draft) => draft.object !== undefined),
    ({ object, entry }) => `${entry.scope}\n${object!.toLowerCase()} ${entry.source}`,
  );
  const groups: RecordGroup[] = [];
  for (const members of byProfile.values()) {
    const { source, scope } = members[0]!.entry;
    const object = await ensureObject(change, members[0]!.object!, scope);
    await ensureProfile(change, object, source);
    groups.push({ object, source, drafts: members });
  }
  return groups;
}

/**
 * The keys that become columns: the declared fields, or those within the field limit. Undefined if
 * any key will.
 */
async function knownKeys(
  change: Change,
  { object, source }: RecordGroup,
): Promise<Set<string> | undefined> {
  const declared = (await declaredProfiles(change.db, [object])).get(object.id)!;
  if (declared.length > 0) {
    const own = declared.find((profile) => profile.source === source);
    const fields = (own ? [own] : declared).flatMap((each) => declarationOf(each)!.fields);
    return new Set(fields.map((field) => field.name));
  }
  const counts = countsOf(await ensureProfile(change, object, source));
  return counts.length < MAX_FIELDS ? undefined : new Set(counts.map((field) => field.key));
}

/** @offloaded */
export function unknownKeysOfEach(records: string[], known: Set<string>): string[][] {
  return records.map((json) => unknownKeys([JSON.parse(json) as JsonObject], known));
}

const unknownKeysInThread = offloadable(import.meta.url, unknownKeysOfEach);

/** A receipt for each stored record, by its id. */
export async function recordReceipts(
  change: Change,
  groups: RecordGroup[],
): Promise<Map<string, RecordReceipt>> {
  const receipts = new Map<string, RecordReceipt>();
  for (const group of groups) {
    const known = await knownKeys(change, group);
    const records = group.drafts.map((draft) => recordJsonOf(draft.entry));
    const unknown = known && (await unknownKeysInThread(offloadingOf(change), records, known));
    for (const [at, draft] of group.drafts.entries()) {
      const unknownFields = unknown?.[at] ?? [];
      receipts.set(draft.id, {
        object: group.object.name,
        ...(unknownFields.length > 0 && { unknownFields }),
      });
    }
  }
  return receipts;
}
