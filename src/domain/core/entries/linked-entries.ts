import type { EntryRow } from '../../../adapters/database/tables.js';
import { toolError } from '../../../common/errors.js';
import type { Direction } from '../../../contract/tools/entries.js';
import { entriesOf, entriesThatFit, type Loader } from './entry-lookup.js';
import { olderThan, findStoredNeighbours, type SortKey, type Neighbour } from './neighbours.js';
import { byTime } from './time-order.js';
import { matchesType } from './relationships.js';

export interface LinkedPage {
  /** Each entry with the types of the edges that lead to it, sorted. */
  neighbours: { entry: EntryRow; types: string[]; direction: Direction }[];
  /** The number of entries on all pages. */
  total: number;
  nextCursor?: string;
}

interface LinkedEntry extends SortKey {
  types: Set<string>;
  direction: Direction;
}

function parseCursor(cursor: string): SortKey {
  const [, time, revision] = /^(-?\d{1,15}):(\d{1,15})$/.exec(cursor) ?? [];
  if (revision === undefined) throw toolError('cursor must be the nextCursor of an earlier result');
  return { created_at: Number(time), revision: Number(revision) };
}

/** Lists the entries that edges connect to the anchor, newest first. */
export async function linkedEntries(
  loader: Loader,
  anchor: EntryRow,
  wanted: { types: string[]; direction: Direction; limit: number; cursor?: string },
): Promise<LinkedPage> {
  const { db, scope } = loader;
  const { types, direction, cursor } = wanted;
  const before = cursor === undefined ? undefined : parseCursor(cursor);
  // One more than the page holds, to learn whether another follows.
  const limit = wanted.limit + 1;
  const found = new Map<number, LinkedEntry>();
  function add(reached: Neighbour[], way: Direction): void {
    for (const { revision, created_at, type } of reached) {
      const end = found.get(revision) ?? {
        revision,
        created_at,
        types: new Set(),
        direction: way,
      };
      if (end.direction !== way) end.direction = 'both';
      end.types.add(type);
      found.set(revision, end);
    }
  }

  const sortKeys = entriesOf(db, anchor.container_id).select(['revision', 'created_at']);
  const asPartOf = (rows: Omit<Neighbour, 'type'>[]): Neighbour[] =>
    rows.map((row) => ({ ...row, type: 'part_of' }));
  const followsPartOf = matchesType(types, 'part_of');
  const ways = { outgoing: direction !== 'incoming', incoming: direction !== 'outgoing' };
  const stored = await findStoredNeighbours(db, anchor, { types, limit, before, scope, ...ways });
  add(stored.outgoing, 'outgoing');
  add(stored.incoming, 'incoming');
  let total = stored.total;
  if (followsPartOf && ways.outgoing && anchor.parent_id) {
    add(asPartOf(await sortKeys.where('id', '=', anchor.parent_id).execute()), 'outgoing');
    total++;
  }
  if (followsPartOf && ways.incoming && anchor.chunk_count) {
    const chunks = sortKeys
      .where('parent_id', '=', anchor.id)
      .where(olderThan(before))
      .orderBy('position', 'desc');
    add(asPartOf(await chunks.limit(limit).execute()), 'incoming');
    total += anchor.chunk_count;
  }

  const remaining = [...found.values()]
    .filter((end) => !before || byTime(end, before) < 0)
    .toSorted((a, b) => byTime(b, a));
  const page = remaining.slice(0, wanted.limit);
  const newest = page.map((end) => end.revision);
  const { entries, isTruncated } = await entriesThatFit(loader, anchor.container_id, newest);
  const neighbours = entries.map((entry) => {
    const end = found.get(entry.revision)!;
    return { entry, types: [...end.types].toSorted(), direction: end.direction };
  });
  const last = isTruncated ? entries.at(-1) : remaining.length > wanted.limit && page.at(-1);
  return {
    neighbours,
    total,
    nextCursor: last ? `${last.created_at}:${last.revision}` : undefined,
  };
}
