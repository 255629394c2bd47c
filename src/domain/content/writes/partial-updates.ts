// Completes a partial update with what is stored. This happens under the container's lock, so two
// updates of different arguments both take effect.
import type { EntryRow } from '../../../adapters/database/tables.js';
import { groupBy, indexBy, sumBy } from '../../../common/collections.js';
import { toolError } from '../../../common/errors.js';
import { describeSize, MEGABYTE } from '../../../common/limits.js';
import { expectRows, type Change } from '../../core/containers/change.js';
import { IS_CALLER_LINK, IS_LOOKUP } from '../../core/entries/edges.js';
import { entriesOf } from '../../core/entries/entry-lookup.js';
import type { EntryHead, NewEntry } from '../../core/entries/entry-rows.js';
import { objectsOf } from '../objects/objects.js';
import type { EntryArgument, EntryDraft } from './entry-draft.js';

/** The most that several updates in one commit may load. */
const MAX_LOADED_BYTES = 32 * MEGABYTE;

export interface Version extends EntryDraft {
  /** Set for an update that leaves the entry's content, fields and time as they are. */
  saysTheSame?: boolean;
}

interface Stored {
  entry: EntryRow;
  chunks: EntryRow[];
  object?: string;
}

function sends({ update }: EntryDraft, ...names: EntryArgument[]): boolean {
  return names.some((name) => update!.sent.includes(name));
}

/** Whether the draft is an update after which a connector's record still has its lookups. */
export function keepsLookups(draft: EntryDraft): boolean {
  return draft.update !== undefined && !sends(draft, 'content', 'fields', 'object', 'source');
}

/** A record's values, or null when its content holds just those. */
function fieldsAfter(text: NewEntry, stored: EntryRow, sent: string | undefined): string | null {
  const isObject = text.content_type === 'application/json' && text.content.startsWith('{');
  const ofEarlierContent = stored.object_id === null ? '{}' : stored.content;
  const values = sent ?? stored.fields ?? (isObject ? text.content : ofEarlierContent);
  return isObject && values === text.content ? null : values;
}

function merge(draft: EntryDraft, stored: Stored): EntryDraft {
  const from = (name: EntryArgument): NewEntry => (sends(draft, name) ? draft.entry : stored.entry);
  const object = draft.object ?? stored.object;
  if (object === undefined && sends(draft, 'fields')) {
    throw toolError(`fields: ${draft.id} is not a record, so give an object too`);
  }
  const inherited = {
    scope: draft.entry.scope,
    source: from('source').source,
    tags: from('tags').tags,
    created_at: from('occurredAt').created_at,
    utc_offset: from('occurredAt').utc_offset,
  };
  const text = from('content');
  const entry = { ...text, ...inherited, properties: from('metadata').properties };
  if (object === undefined) {
    const chunks: NewEntry[] = sends(draft, 'content') ? draft.chunks : stored.chunks;
    return { ...draft, entry, chunks: chunks.map((chunk) => ({ ...chunk, ...inherited })) };
  }
  // A record is never chunked.
  const unchunked = { kind: 'note', chunk_count: null, total_chunks: null } as const;
  const fields = fieldsAfter(text, stored.entry, draft.update!.fields);
  return { ...draft, object, entry: { ...entry, ...unchunked, fields }, chunks: [] };
}

function saysTheSame({ entry, object }: EntryDraft, stored: Stored): boolean {
  return (
    object === stored.object &&
    entry.content === stored.entry.content &&
    entry.content_type === stored.entry.content_type &&
    entry.fields === stored.entry.fields &&
    entry.created_at === stored.entry.created_at
  );
}

async function loadStored(change: Change, heads: EntryHead[]): Promise<Map<string, Stored>> {
  const { db, container } = change;
  const bytes = sumBy(heads, (head) => head.size);
  if (heads.length > 1 && bytes > MAX_LOADED_BYTES) {
    throw toolError(`One batch can update at most ${describeSize(MAX_LOADED_BYTES)} of entries`);
  }
  change.expect({ rows: heads.length, bytes }, { isCountedLater: true });
  const ids = heads.map((head) => head.id);
  const all = entriesOf(db, container.id).selectAll();
  const entries = await all.where('id', 'in', ids).execute();
  const chunks = groupBy(
    await all
      .where('parent_id', 'in', ids)
      .where('kind', '=', 'chunk')
      .orderBy('position')
      .execute(),
    (chunk) => chunk.parent_id,
  );
  const objectIds = entries.flatMap((entry) => entry.object_id ?? []);
  const objects = indexBy(
    await objectsOf(db, container.id).where('id', 'in', objectIds).execute(),
    (object) => object.id,
  );
  return new Map(
    entries.map((entry) => [
      entry.id,
      {
        entry,
        chunks: chunks.get(entry.id) ?? [],
        object: objects.get(entry.object_id ?? '')?.name,
      },
    ]),
  );
}

/** The links and lookup edges that these updates leave as they are, by the id of their entry. */
async function keptLinks(
  change: Change,
  updates: EntryDraft[],
): Promise<Map<string, EntryDraft['links']>> {
  const from = (drafts: EntryDraft[]): string[] => drafts.map((draft) => draft.id);
  const edges = change.db.selectFrom('edges').where('container_id', '=', change.container.id);
  await expectRows(change, edges.where('from_id', 'in', from(updates)));
  const links = edges.select(['from_id', 'to_id as to', 'type', 'properties']);
  const kept = await links
    .where('from_id', 'in', from(updates.filter((draft) => !sends(draft, 'links'))))
    .where(IS_CALLER_LINK)
    .unionAll(links.where('from_id', 'in', from(updates.filter(keepsLookups))).where(IS_LOOKUP))
    .execute();
  return groupBy(kept, (link) => link.from_id);
}

/**
 * The drafts that make a new version of their entry, each one whole. An update that changes only
 * `supersedes` or `rejects` makes none. `earlier` has the stored entries that the drafts name.
 */
export async function completeUpdates(
  change: Change,
  drafts: EntryDraft[],
  earlier: Map<string, EntryHead>,
): Promise<Version[]> {
  const versions = drafts.filter(({ update }) => !update || update.sent.length > 0);
  const updates = versions.filter((draft) => draft.update);
  if (updates.length === 0) return versions;
  const stored = await loadStored(
    change,
    updates.map((draft) => earlier.get(draft.id)!),
  );
  const links = await keptLinks(change, updates);
  return versions.map((draft) => {
    if (!draft.update) return draft;
    const merged = merge(draft, stored.get(draft.id)!);
    return {
      ...merged,
      links: [...draft.links, ...(links.get(draft.id) ?? [])],
      saysTheSame: saysTheSame(merged, stored.get(draft.id)!),
    };
  });
}
